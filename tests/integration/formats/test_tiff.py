"""Plain, ImageJ and tifffile stacks, written by tifffile and by Pillow."""

import struct

import numpy as np
import pytest
import tifffile
from formats.microscopy import (HYPERSTACK, STACK, arranged, assert_drawn_as, cut, grid, labels_of, noise,
                                serve, xyztc)
from formats.samples import TYPES, warns, write
from PIL import Image, ImageOps


@pytest.fixture
def path(tmp_path):
    return tmp_path / "stack.tif"


def save(path, values=STACK, **options):
    tifffile.imwrite(path, values, **{"photometric": "minisblack"} | options)
    return path


def save_with_pillow(path, pages, **options):
    pages[0].save(path, save_all=True, append_images=pages[1:], **options)
    return path


def set_tags(path, **values):
    with tifffile.TiffFile(path, mode="r+b") as file:
        for page in list(file.pages):
            for name, value in values.items():
                page.tags[name].overwrite(value)
    return path


@pytest.mark.parametrize("order", "<>")
@pytest.mark.parametrize("dtype", TYPES + ["float16", "bool"])
def test_types(check, path, dtype, order):
    values = noise(STACK.shape, "i2") - (0 if dtype[0] == "u" else 50)
    values = values > 0 if dtype == "bool" else values.astype(dtype)
    assert check(save(path, values, byteorder=order), xyztc(values))["warnings"] == []


@pytest.mark.parametrize("options", [
    dict(bigtiff=True, byteorder=">", rowsperstrip=7),
    dict(tile=(16, 32)),
    dict(tile=(16, 16), compression="zlib", predictor=True, bigtiff=True),
    dict(compression="lzma", rowsperstrip=16, metadata=None),
])
def test_strips_and_tiles(check, cli, path, options):
    values = noise((5, 37, 41), "u2") * 600
    check(save(path, values, **options), xyztc(values))
    assert_drawn_as(cli, path, values)


@pytest.mark.parametrize("compression, dtype, predictor", [
    ("tiff_lzw", "u2", 2), ("packbits", "u1", 1), ("zstd", "u2", 1), ("tiff_adobe_deflate", "f4", 3),
    ("group4", "bool", 1),
])
def test_compressions(check, path, compression, dtype, predictor):
    values = noise((3, 20, 21)) > 50 if dtype == "bool" else noise((3, 20, 21), dtype)
    pages = [Image.fromarray(page) for page in values]
    tags = {317: predictor} if predictor > 1 else {}
    check(save_with_pillow(path, pages, compression=compression, tiffinfo=tags), xyztc(values))


@pytest.mark.parametrize("bits, signed", [(4, False), (12, False), (12, True), (24, False)])
def test_packed_integers(check, path, bits, signed):
    values = np.random.default_rng(1).integers(0, 2**bits, (3, 4, 5)) - signed * 2 ** (bits - 1)
    rows = np.packbits((values[..., None] >> np.arange(bits)[::-1] & 1).reshape(3, 4, -1), axis=-1)
    save(path, rows.view("i1" if signed else "u1"), metadata=None, byteorder=">")
    check(set_tags(path, ImageWidth=5, BitsPerSample=bits), xyztc(values))


@pytest.mark.parametrize("axes, samples, tile", [("zyxc", 3, None), ("zyxc", 4, (16, 16)), ("zcyx", 3, None),
                                                 ("zcyx", 3, (16, 16))])
def test_colour(check, path, axes, samples, tile):
    values = noise([dict(z=2, y=20, x=18, c=samples)[axis] for axis in axes], "u2")
    save(path, values, photometric="rgb", planarconfig="contig" if axes[-1] == "c" else "separate", tile=tile)
    assert labels_of(check(path, xyztc(values, axes)))[1] == ("green", [0, 1, 0])


def test_jpeg_is_read_as_rgb_and_damage_to_it_is_an_error(info, refused, path):
    page = Image.new("RGB", (32, 32), (200, 100, 30)).convert("YCbCr")
    save_with_pillow(path, [page, page], compression="jpeg")
    assert info(path, at=[(9, 9, 1)])["probes"][0]["values"] == pytest.approx([200, 100, 30], abs=3)
    Image.fromarray(noise((64, 64))).save(path, compression="jpeg")
    refused(set_tags(path, StripByteCounts=500), "truncated or corrupt")


def test_thumbnails_are_passed_over(check, path):
    with tifffile.TiffWriter(path) as writer:
        for page in STACK:
            writer.write(page, metadata=None)
            writer.write(page[::2, ::2], metadata=None, subfiletype=1)
    assert check(path, xyztc(STACK))["warnings"] == []


def test_pages_of_another_size(check, refused, path):
    save(path, metadata=None)
    save(path, STACK[0, :3], metadata=None, append=True)
    assert warns(check(path, xyztc(STACK)), "left out")
    refused(save(path, metadata=None, append=True), "another size")


def test_sub_pages_are_levels(check, cli, path):
    values = noise((5, 16, 24))
    with tifffile.TiffWriter(path) as writer:
        writer.write(values, subifds=1)
        writer.write(values[:, ::2, ::2], subfiletype=1)
    check(path, xyztc(values))
    assert_drawn_as(cli, path, values[:, ::2, ::2], grid([2, 2, 1], [0.5, 0.5, 0]), level=1)


@pytest.mark.parametrize("resolution, unit, spacing, expected", [
    ((72, 72), "INCH", [1, 1, 1], None),
    ((28.3465, 28.3465), "CENTIMETER", [1, 1, 1], None),
    ((20000, 40000), "CENTIMETER", [0.5, 0.25, 0.5], "um"),
    ((50.8, 50.8), "INCH", [0.5, 0.5, 0.5], "mm"),
])
def test_resolution(check, path, resolution, unit, spacing, expected):
    found = check(save(path, resolution=resolution, resolutionunit=unit), xyztc(STACK), grid(spacing))
    assert (found["unit"], warns(found, "between slices")) == (expected, expected is not None)


@pytest.mark.parametrize("order", "<>")
def test_imagej_hyperstack(check, cli, path, order):
    luts = [np.outer(colour, np.arange(256)).astype("u1") for colour in [(1, 0, 1), (0, 1, 0), (0, 1, 1)]]
    metadata = dict(axes="TZCYX", unit="\\u00B5m", spacing=700, zunit="nm", xorigin=4, zorigin=-1,
                    Info="first", LUTs=luts)
    save(path, arranged("tzcyx"), imagej=True, resolution=(4, 2), metadata=metadata, byteorder=order)
    matrix = grid([0.25, 0.5, 0.7], [-1, 0, 0.7])
    found = check(path, xyztc(HYPERSTACK, "tczyx"), matrix)
    assert (found["unit"], found["warnings"]) == ("um", [])
    assert [colour for _, colour in labels_of(found)] == [[1, 0, 1], [0, 1, 0], [0, 1, 1]]
    assert_drawn_as(cli, path, HYPERSTACK[1, 2], matrix, time=1, channel=2)


def test_imagej_description_typed_by_hand(check, path):
    text = "ImageJ=1.5\r\nImages = 5\r\n Slices=5\r\nUNIT= Microns \r\nspacing = 2.5\r\n"
    assert check(save(path, description=text, metadata=None), xyztc(STACK), grid([1, 1, 2.5]))["unit"] == "um"


def test_imagej_counts_that_disagree(check, refused, path):
    save(path, description="ImageJ=1.5\nimages=5\nchannels=2\nslices=9", metadata=None)
    assert warns(check(path, xyztc(STACK)), "taken for slices")
    refused(save(path, description="ImageJ=1.5\nimages=6\nslices=6", metadata=None), "5 of the 6")
    refused(save(path, description="ImageJ=1.5\nslices=99999999999", metadata=None), "asks for over")


@pytest.mark.parametrize("imagej", [True, False])
def test_stack_with_one_directory(check, refused, path, imagej):
    values = HYPERSTACK[0].swapaxes(0, 1)
    check(save(path, values, imagej=imagej, truncate=True, metadata=dict(axes="ZCYX")), xyztc(values, "zcyx"))
    refused(cut(path, -20), "truncated")


def test_imagej_file_over_4_gb(start, path):
    side, slices = 2048, 1030
    save(path, np.ones((side, side), "u1"), metadata=None, description=f"ImageJ=1.5\nimages={slices}\n")
    with tifffile.TiffFile(path) as file:
        first = file.pages[0].dataoffsets[0]
    with path.open("r+b") as file:
        file.seek(first + side * side * slices - 1)
        file.write(b"\x09")
    server = serve(start, path)
    for world, value in [("0,0,0", 1), ("0,0,1024", 0), ("2047,2047,1029", 9), ("0,0,1030", None)]:
        assert server.get(f"api/probe?volume={path.name}&world={world}").json["values"] == [value]


@pytest.mark.parametrize("axes", ["TCZYX", "CZTYX", "ZTCYX"])
def test_named_axes(check, path, axes):
    save(path, arranged(axes), metadata=dict(axes=axes, notes=dict(shape=[1], level=float("nan"))))
    assert check(path, xyztc(HYPERSTACK, "tczyx"))["warnings"] == []


@pytest.mark.parametrize("axes, values", [("czyx", HYPERSTACK[0]), ("zcyx", HYPERSTACK[0].swapaxes(0, 1)),
                                          ("tczyx", HYPERSTACK)])
def test_unnamed_axes_are_guessed(check, path, axes, values):
    assert warns(check(save(path, values), xyztc(values, axes)), "assumed")


def test_axes_that_the_pages_contradict(info, path):
    assert warns(info(save(path, noise((5, 6, 7, 2)), metadata=dict(axes="ZYXC"))), "not followed")


@pytest.mark.parametrize("axes", ["XYZ", "YXZ", "ZXY"])
def test_spatial_axes_in_any_order(info, path, axes):
    save(path, STACK.transpose(["ZYX".index(axis) for axis in axes]), metadata=dict(axes=axes, spacing=3))
    found = info(path, at=[(6, 1, 3 * 2)])
    assert (found["probes"][0]["values"], found["warnings"]) == ([STACK[2, 1, 6]], [])


@pytest.mark.parametrize("axes, meant", [("EYX", "cyx"), ("AYX", "tyx")])
def test_wavelengths_and_angles_are_no_slices(check, path, axes, meant):
    check(save(path, metadata=dict(axes=axes)), xyztc(STACK, meant))


def test_bits_in_reverse_order(check, path):
    values = noise((6, 16)) > 50
    Image.fromarray(values).save(path, compression="raw", tiffinfo={266: 2})
    check(path, xyztc(np.asarray(Image.open(path)), "yx"))


def test_imagej_keys_in_a_tifffile_description(check, path):
    save(path, resolution=(2, 2), metadata=dict(spacing=3, unit="um"))
    assert check(path, xyztc(STACK), grid([0.5, 0.5, 3]))["unit"] == "um"


def test_three_slices_stored_as_the_samples_of_a_page(check, path):
    save(path, STACK[:3], photometric="rgb", planarconfig="separate", metadata=dict(axes="ZYX"))
    check(path, xyztc(STACK[:3]))


@pytest.mark.parametrize("slices", [3, 4])
def test_unnamed_planes_of_one_colour_page_are_slices(check, path, slices):
    """Unless it is told otherwise, tifffile saves so short a stack in this way."""
    save(path, STACK[:slices], photometric="rgb", planarconfig="separate")
    assert warns(check(path, xyztc(STACK[:slices])), "taken for slices")
    save(path, STACK[:slices], photometric="rgb", planarconfig="separate", metadata=dict(axes="CYX"))
    assert check(path, xyztc(STACK[:slices], "cyx"))["warnings"] == []


@pytest.mark.parametrize("options", [dict(imagej=True), dict(ome=True)])
def test_stack_described_as_channels_is_warned_of(check, path, options):
    assert warns(check(save(path, **options), xyztc(STACK, "cyx")), "axes ZYX")


@pytest.mark.parametrize("options", [{}, dict(bigtiff=True, byteorder=">")])
def test_axes_behind_the_users_own_description(check, path, options):
    save(path, HYPERSTACK, description="Mouse 7", metadata=dict(axes="TCZYX"), **options)
    check(path, xyztc(HYPERSTACK, "tczyx"))


@pytest.mark.parametrize("imagej", [True, False])
def test_spacing_without_a_unit(check, path, imagej):
    metadata = dict(axes="ZYX", spacing=0.03)
    save(path, imagej=imagej, resolution=(100, 100), resolutionunit="NONE", metadata=metadata)
    check(path, xyztc(STACK), grid([0.01, 0.01, 0.03]))


def test_pages_appended_one_by_one(check, path):
    for page in STACK:
        save(path, page, append=True)
    assert check(path, xyztc(STACK))["warnings"] == []


@pytest.mark.parametrize("orientation", range(1, 9))
def test_orientation(info, path, orientation):
    picture = Image.fromarray(STACK[0].astype("u1"))
    picture.getexif()[274] = orientation
    upright = np.asarray(ImageOps.exif_transpose(picture))
    save(path, STACK.astype("u1"), extratags=[(274, "H", 1, orientation)])
    found = info(path, at=[(x, y, 0) for y, x in np.ndindex(upright.shape)])
    assert [probe["values"][0] for probe in found["probes"]] == list(upright.flat)
    assert found["warnings"] == []


def test_turned_pages_keep_their_own_spacing(check, path):
    save(path, resolution=(2, 4), metadata=dict(spacing=3, unit="um"), extratags=[(274, "H", 1, 6)])
    check(path, xyztc(STACK), np.array([[0, -0.25, 0, 1.25], [0.5, 0, 0, 0], [0, 0, 3, 0], [0, 0, 0, 1]]))


@pytest.mark.parametrize("metadata, times", [
    (dict(finterval=2.5), [0, 2.5]), (dict(finterval=20, tunit="msec"), [0, 0.02]),
    (dict(finterval=2, tunit="min"), [0, 120]), (dict(finterval=4, tunit="\\u00B5s"), [0, 4e-6]),
    (dict(finterval=1, tunit="frames"), None), (dict(fps=7), None),
])
def test_imagej_times(info, path, metadata, times):
    save(path, arranged("tzcyx"), imagej=True, metadata=dict(metadata, axes="TZCYX"))
    assert info(path)["times"] == times


@pytest.mark.parametrize("keep", [6, 0.1, 0.5, 0.95])
@pytest.mark.parametrize("compression", [None, "zlib"])
def test_truncated(refused, path, keep, compression):
    refused(cut(save(path, noise((5, 40, 40)), compression=compression, metadata=None), keep), "truncated")


def test_corrupt_and_unsupported(refused, path):
    refused(write(path, b"not a picture"), "does not start as a TIFF")
    refused(save(path, STACK.astype("c8")), "complex")
    refused(set_tags(save(path), Compression=34712), "compression 34712")
    for compression in [None, "zlib"]:
        save(path, STACK[0], compression=compression, metadata=None)
        refused(set_tags(path, ImageWidth=60000, ImageLength=60000, RowsPerStrip=60000), "truncated")
    content = bytearray(save(path, STACK[0], byteorder="<").read_bytes())
    struct.pack_into("<I", content, 10 + 12 * content[8], 8)
    refused(write(path, content), "loops")
