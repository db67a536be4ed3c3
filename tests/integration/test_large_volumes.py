"""Sparse stores of petabytes, and large files whose pyramids are built into the cache."""

import json
import os

import numpy as np
import pytest
import zarr
from harness import BINARY, TOKEN, Server, psnr, wait_until, write_nrrd

VIEW = {"size": [64, 64], "mode": "mip", "level": 3, "layers": [{"window": [0, 255]}]}


def sparse_pyramid(path, side, levels, dtype="u2", fill=7, **attributes):
    """Each level has a cube of 1000 voxels of 100, and one of 8 voxels of 2 in its last corner."""
    group = zarr.open_group(str(path), "w")
    for level in range(levels):
        array = group.create(str(level), shape=(side >> level,) * 3, chunks=64, dtype=dtype, fill_value=fill,
                             dimension_separator="/")
        array[60:70, 60:70, 60:70] = 100
        array[-2:, -2:, -2:] = 2
    datasets = [dict(path=str(level), coordinateTransformations=[dict(type="scale", scale=[2**level] * 3)])
                for level in range(levels)]
    group.attrs.update(multiscales=[dict(version="0.4", axes=list("zyx"), datasets=datasets)], **attributes)
    return path


@pytest.mark.parametrize("side, levels, dtype, fill", [
    (131072, 11, "u2", 7), (20000, 1, "u1", 0), (524288, 1, "f8", 200), (1024, 1, "f4", np.nan)])
def test_info_is_exact_and_reads_only_what_is_stored(info, tmp_path, side, levels, dtype, fill):
    path = sparse_pyramid(tmp_path / "a.zarr", side, levels, dtype, fill)
    found = info(path, at=[(65,) * 3, (side - 1,) * 3])
    counts = {100: 1000, 2: 8} | ({} if np.isnan(fill) else {fill: side**3 - 1008})
    assert [probe["values"] for probe in found["probes"]] == [[100], [2]]
    assert found["range"] == [min(counts), max(counts)] and not found["approximate"]
    total = sum(value * count for value, count in counts.items())
    assert found["mean"] == pytest.approx(total / sum(counts.values()), rel=1e-12, abs=0)
    assert [n for n in found["channelInfo"][0]["histogram"] if n] == [counts[key] for key in sorted(counts)]


def test_the_labels_of_a_sparse_map_are_found(info, tmp_path):
    found = info(sparse_pyramid(tmp_path / "a.zarr", 131072, 1, fill=0, **{"image-label": {}}))
    assert [label["label"] for label in found["labels"]] == [2, 100]
    assert min(found["labels"][0]["point"]) >= 131070 and 60 <= max(found["labels"][1]["point"]) < 70


def test_a_side_past_the_limit_is_refused(refused, tmp_path):
    refused(sparse_pyramid(tmp_path / "a.zarr", 524289, 1), "524288 voxels a side")


@pytest.mark.parametrize("levels", [1, 11])
def test_a_server_describes_probes_and_draws_petabytes(start, tmp_path, levels):
    server = start(sparse_pyramid(tmp_path / "a.zarr", 131072, levels), "--token", TOKEN)
    described = server.get("api/volume?volume=a.zarr").json
    assert (described["size"], described["range"]) == ([131072] * 3, [2, 100])
    assert server.get("api/probe?volume=a.zarr&world=65,65,65").json == {"values": [100]}
    assert server.picture({**VIEW, "level": 10, "layers": [{"window": [0, 8]}]}, "a.zarr").any()


@pytest.fixture(scope="module")
def large(tmp_path_factory):
    z, y, x = (np.sin(axis, dtype="f4") for axis in np.ogrid[0:3:264j, 0:7:264j, 0:12:264j])
    voxels = (255 * np.abs(x * y * z)).astype("u1")
    return write_nrrd(tmp_path_factory.mktemp("large") / "blobs.nrrd", voxels)


def test_a_picture_is_the_same_through_the_cache(start, cli, large, tmp_path):
    plain = start(large, "--token", TOKEN).picture(VIEW)
    assert not (tmp_path / ".cache").exists()
    server = start(large, "--token", TOKEN, "--memory", "8M",
                   VOXCAST_CACHE="", XDG_CACHE_HOME=tmp_path / "home")
    assert psnr(server.picture(VIEW), plain) > 45 and "built the pyramid" in server.log.read_text()

    shards = {file: file.stat().st_mtime_ns for file in tmp_path.glob("home/voxcast/entries/*/*/c/*/*/*")}
    (tmp_path / "view.json").write_text(json.dumps(VIEW))
    drawn = cli("render", large, "--view", tmp_path / "view.json", "-o", tmp_path / "a.png", "--memory", "8M",
                "--cache", tmp_path / "home/voxcast")
    assert drawn.returncode == 0 and "pyramid" not in drawn.stderr
    assert shards and all(file.stat().st_mtime_ns == written for file, written in shards.items())


def test_only_the_channel_and_time_that_are_shown_are_built(start, large, tmp_path):
    series = np.lib.format.open_memmap(tmp_path / "a.npy", "w+", "u1", (3, 2, 264, 264, 264))
    series[2, 1] = np.frombuffer(large.read_bytes()[-(264**3) :], "u1").reshape(264, 264, 264)
    series.flush()
    server = start(tmp_path / "a.npy", large, "--token", TOKEN, "--memory", "8M")
    layer = {"window": [0, 255], "color": [[0, 0, 0, 0], [255, 1, 1, 1]]}
    shown = server.picture({**VIEW, "time": 2, "layers": [{**layer, "channel": 1}]}, "a.npy")
    assert "channel 1 at time 2" in (log := server.log.read_text()) and "channel 0 at time" not in log
    assert shown.any() and psnr(shown, server.picture({**VIEW, "layers": [layer]})) > 45


@pytest.mark.parametrize("order, dtype", [("C", "<u2"), ("F", ">u2"), ("C", ">f8")])
def test_uncompressed_chunks_are_read_in_parts(start, tmp_path, order, dtype):
    voxels = np.random.default_rng(3).integers(0, 60000, (150, 140, 130)).astype(dtype)
    path = tmp_path / "a.zarr"
    zarr.open_array(str(path), "w", shape=voxels.shape, chunks=(90, 80, 70), dtype=dtype, order=order,
                    compressor=None)[...] = voxels
    same = write_nrrd(tmp_path / "a.nrrd", voxels.astype(dtype[1:]))
    server = start(path, same, "--token", TOKEN, "--memory", "4M")
    view = {"size": [96, 96], "mode": "average", "level": 0, "layers": [{"window": [20000, 40000]}],
            "camera": {"position": [300, 200, 400], "target": [65, 70, 75], "up": [0, 0, 1]}}
    picture = server.picture(view, "a.zarr")
    assert picture.std() > 10 and np.array_equal(picture, server.picture(view, "a.nrrd"))

    before = server.bytes_read()
    assert server.get("api/probe?volume=a.zarr&world=75,3,100").json == {"values": [voxels[100, 3, 75]]}
    assert server.bytes_read() - before < 90 * 80 * 70 // 10

    # The voxel itself is still there, but a chunk that has lost its end cannot be trusted.
    os.truncate(path / "1.0.1", 90 * 80 * 70)
    reply = server.get("api/probe?volume=a.zarr&world=70,0,90")
    assert "1.0.1: is truncated" in reply.json["error"]["message"]


def test_a_corrupt_chunk_in_a_shard_is_named(cli, refused, large, tmp_path):
    assert cli("convert", large, "-o", tmp_path / "a.zarr").returncode == 0
    with open(tmp_path / "a.zarr/0/c/0/0/0", "r+b") as shard:
        shard.write(b"damage")
    cause = "0/c/0/0/0: is truncated or corrupt: its crc32c checksum is wrong (the array's chunk "
    refused(tmp_path / "a.zarr", cause)


def test_a_disk_that_takes_nothing_does_not_stop_the_picture(start, large, tmp_path):
    expected = start(large, "--token", TOKEN, "--memory", "8M").picture(VIEW)
    server = start(large, "--token", TOKEN, "--memory", "8M", "--cache", tmp_path / "full",
                   program=["prlimit", "--fsize=2000", BINARY])
    assert np.array_equal(server.picture(VIEW), expected)
    assert "only its coarse levels are kept, in memory" in server.log.read_text()


def test_a_killed_build_goes_on_and_holds_up_no_description(start, tmp_path):
    (tmp_path / "data").mkdir()
    name = "a_4096x4096x4096_uint8.raw"
    with open(tmp_path / "data" / name, "wb") as file:
        file.truncate(4096**3)

    def shards():
        return {file: file.stat().st_mtime_ns for file in tmp_path.glob(".cache/entries/*/*/c/*/*/*")}

    options = tmp_path / "data", "--token", TOKEN, "--memory", "64M"
    killed = Server(tmp_path, *options)
    try:
        with killed.begin_render({**VIEW, "level": 6}, name):
            wait_until(shards)
    finally:
        killed.kill()
    before = shards()
    server = start(*options)
    with server.begin_render({**VIEW, "level": 6}, name):
        wait_until(lambda: len(shards()) > len(before))
        described = server.get(f"api/volume?volume={name}").json
    assert described["approximate"] and described["range"] == [0, 0]
    assert before.items() <= shards().items() and "built the pyramid" not in server.log.read_text()
