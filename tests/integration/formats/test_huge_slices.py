"""Slices that are too large to hold are read in bands, or refused from their headers."""

import struct
import zlib
from pathlib import Path

import numpy as np
import pytest
import tifffile
from formats.instruments import save_pages
from formats.microscopy import noise, serve, xyztc
from harness import SANITIZED, TOKEN, wait_until, write_nrrd
from PIL import Image

VIEW = dict(size=[64, 64], mode="mip", samples=1, layers=[dict(window=[0, 255])])


def png(width, height, rows, interlaced=False):
    """Returns a grey PNG of `rows`, each of which starts with its filter's number."""
    packer = zlib.compressobj(1)
    return png_of(width, height, b"".join(map(packer.compress, rows)) + packer.flush(), interlaced)


def png_of(width, height, stream, interlaced=False):
    header = struct.pack(">2I5B", width, height, 8, 0, 0, 0, interlaced)
    chunks = [b"IHDR" + header, b"IDAT" + stream, b"IEND"]
    return b"\x89PNG\r\n\x1a\n" + b"".join(
        struct.pack(">I", len(chunk) - 4) + chunk + struct.pack(">I", zlib.crc32(chunk)) for chunk in chunks)


def peak_kib(server):
    return int(Path(f"/proc/{server.process.pid}/status").read_text().split("VmHWM:")[1].split()[0])


def striped(height, width):
    """Returns a plane of 8-bit values that differ along both axes, but compress well."""
    return np.add.outer((np.arange(height) // 37 % 150).astype("u1"), (np.arange(width) // 900).astype("u1"))


def save_plane(path, plane, **options):
    if path.suffix == ".png":
        path.write_bytes(png(*plane.shape[::-1], (b"\0" + row.tobytes() for row in plane)))
    else:
        save_pages(path, plane, **options)


ONE_STRIP = dict(rowsperstrip=10**6, compression="zlib", compressionargs=dict(level=1))


@pytest.mark.parametrize("name, options", [("png", {}), ("tif", ONE_STRIP)])
def test_huge_slice_is_decoded_once_in_little_memory(start, tmp_path, name, options):
    (tmp_path / "slices").mkdir()
    first = tmp_path / f"slices/0.{name}"
    save_plane(first, striped(16500, 16500), **options)
    first.with_stem("1").hardlink_to(first)
    server = start(first.parent, "--token", TOKEN, "--memory", "32M")
    before = server.bytes_read(), peak_kib(server)
    assert np.asarray(server.picture(VIEW, "slices")).max() > 100
    assert server.bytes_read() - before[0] < 3 * first.stat().st_size + 2**20
    assert SANITIZED or peak_kib(server) - before[1] < 150 * 1024


@pytest.mark.parametrize("name", ["a.png", "a.tif"])
def test_load_stops_within_a_slice_when_its_client_leaves(start, tmp_path, name):
    side, path = 2**17, tmp_path / name
    packer = zlib.compressobj(9, wbits=-15)
    zeros = packer.compress(bytes(2**24)) + packer.flush(zlib.Z_FULL_FLUSH)
    # The stream has no proper end, which a load that stops never sees.
    stream = b"\x78\xda" + zeros * 1024
    if name == "a.png":
        path.write_bytes(png_of(side, side, stream))
    else:
        tifffile.imwrite(path, iter([stream]), shape=(side, side), dtype="u1", compression="zlib",
                         rowsperstrip=side, bigtiff=True)
    server = start(path, "--token", TOKEN, "--memory", "32M")
    with server.begin_render(VIEW, name):
        wait_until(lambda: server.metrics()["voxcast_resident_bytes"] > 2**20)
    wait_until(lambda: server.metrics()["voxcast_resident_bytes"] < 2**20)
    # libtiff reads the bytes of a strip all at once, so only a PNG shows how far the load came.
    assert name == "a.tif" or server.bytes_read() < len(stream) / 2
    assert SANITIZED or peak_kib(server) < 300 * 1024


@pytest.mark.parametrize("name, options", [
    ("png", {}), ("tif", ONE_STRIP), ("tif", dict(rowsperstrip=10**6)),
    ("tif", dict(ONE_STRIP, tile=(1008, 1008))), ("tif", dict(ONE_STRIP, rowsperstrip=999)),
])
def test_bands_join_up(check, start, tmp_path, name, options):
    """The twin is handed over whole, and the slice in bands that end within blocks of the reduction."""
    plane = striped(5803, 5801)
    path = tmp_path / f"plane.{name}"
    save_plane(path, plane, **options)
    check(path, xyztc(plane, "yx"))
    write_nrrd(tmp_path / "twin.nrrd", plane[None])
    server = serve(start, path, tmp_path / "twin.nrrd")
    for layer in [dict(window=[0, 160]), dict(labels={})]:
        view = dict(size=[200, 200], mode="slice", level=5, layers=[layer])
        drawn, twin = (np.asarray(server.picture(view, volume)) for volume in [path.name, "twin.nrrd"])
        assert len(np.unique(twin)) > 20 and np.array_equal(drawn, twin)


def test_samples_in_long_strips_of_their_own(check, tmp_path):
    planes = np.stack([striped(2900, 2901), striped(2900, 2901)[::-1]]).astype("u4")
    check(save_pages(tmp_path / "a.tif", planes, planarconfig="separate", **ONE_STRIP), xyztc(planes, "cyx"))


def test_interlaced_png(check, tmp_path):
    values = noise((11, 13))
    passes = [(0, 0, 8, 8), (0, 4, 8, 8), (4, 0, 8, 4), (0, 2, 4, 4), (2, 0, 4, 2), (0, 1, 2, 2),
              (1, 0, 2, 1)]
    rows = [b"\0" + row.tobytes() for y, x, down, across in passes for row in values[y::down, x::across]]
    path = tmp_path / "a.png"
    path.write_bytes(png(13, 11, rows, interlaced=True))
    assert np.array_equal(Image.open(path), values)
    check(path, xyztc(values, "yx"))


def test_what_cannot_be_read_in_parts_is_refused_from_its_header(refused, tmp_path):
    filler = [np.random.default_rng(1).bytes(400_000)]
    path = tmp_path / "a.png"
    path.write_bytes(png(17000, 17000, filler, interlaced=True))
    refused(path, "save it without interlacing")
    path.write_bytes(png(70_000_000, 2, filler))
    refused(path, "limit of 64 MiB")
    path = save_pages(tmp_path / "a.tif", noise((512, 512)), tile=(512, 512), compression="zlib")
    with tifffile.TiffFile(path, mode="r+b") as file:
        for name in ["ImageWidth", "ImageLength", "TileWidth", "TileLength"]:
            file.pages[0].tags[name].overwrite(9600)
    refused(path, "the limit is 64 MiB")
