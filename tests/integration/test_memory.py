"""Volumes that do not fit the memory budget, and files that change while they are loaded."""

import json
import os
import shutil

import numpy as np
import pytest
import zarr
from formats.microscopy import placed
from harness import TOKEN, blobs, close_up, decode, psnr, wait_until, write_nrrd

SMALL = {"size": [48, 48], "lighting": "none"}
NOISE = np.random.default_rng(0).integers(0, 256, (128, 128, 128), np.uint8)


def exact(view):
    return {**view, "adaptive": False, "format": "png"}


def save_pyramid(path, side, levels, chunk=64):
    """Writes an OME-Zarr pyramid without any chunks, and gives the array of each level."""
    group = zarr.open_group(str(path), mode="w")
    datasets = [dict(path=str(n)) | placed([2**n] * 3, [(2**n - 1) / 2] * 3) for n in range(levels)]
    group.attrs["multiscales"] = [dict(axes=[dict(name=a, type="space") for a in "zyx"], datasets=datasets)]
    return [group.zeros(str(n), shape=[side >> n] * 3, chunks=[chunk] * 3, dtype="u1") for n in range(levels)]


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "data").mkdir()
    return tmp_path / "data"


@pytest.fixture
def tight(start, folder):
    write_nrrd(folder / "blobs.nrrd", blobs(128))
    write_nrrd(folder / "noise.nrrd", NOISE)
    return start(folder, "--token", TOKEN, "--memory", "1M")


def test_a_volume_over_the_budget_opens_reduced_and_says_so(tight, start, folder):
    described = tight.get("api/volume?volume=blobs.nrrd").json
    assert (described["levels"], described["level"], described["approximate"]) == (3, 1, False)
    assert "reduced to 64x64x64 (level 1)" in described["warnings"][0]
    socket = tight.connect()
    frame = socket.show(exact(SMALL))
    assert frame["level"] == socket.get()["level"] == 1
    assert "reduced to 64x64x64 (level 1)" in tight.log.read_text()
    assert np.array_equal(tight.picture(socket.get()), decode(frame["image"]))

    roomy = start(folder, "--token", TOKEN)
    assert roomy.get("api/volume?volume=blobs.nrrd").json["warnings"] == []
    assert np.array_equal(roomy.picture({**SMALL, "level": 1}), decode(frame["image"]))
    assert 35 < psnr(roomy.picture(SMALL), decode(frame["image"])) < np.inf


def test_render_says_that_it_reduced(cli, folder):
    path = write_nrrd(folder / "blobs.nrrd", blobs(128))
    (folder / "view.json").write_text(json.dumps(SMALL))
    result = cli("render", path, "--memory=1M", "--view", folder / "view.json", "-o", folder / "out.png")
    assert result.returncode == 0 and "reduced to 64x64x64 (level 1)" in result.stderr


def test_a_level_is_honoured_or_refused(tight):
    assert tight.connect().show(exact({**SMALL, "level": 2}))["level"] == 2
    status, code, message = tight.render({**SMALL, "level": 0}).error
    assert (status, code) == (503, "out_of_memory") and "level 0" in message and "--memory" in message
    assert tight.render({**SMALL, "level": 3}).error[:2] == (400, "bad_view")
    assert tight.render({**SMALL, "level": 0, "crop": {"min": [40] * 3, "max": [80] * 3}}).status == 200


def test_a_level_holds_the_means_of_its_blocks(tight):
    view = close_up([63.5, 63.5, 20.5], 128) | {"size": [64, 64], "level": 1}
    means = NOISE[20:22].reshape(2, 64, 2, 64, 2).mean(axis=(0, 2, 4))
    assert np.abs(tight.picture(view, "noise.nrrd")[..., 0] - means).max() <= 0.5


def test_a_resting_slice_a_pick_and_a_probe_give_the_true_values(tight):
    socket = tight.connect(f"volume=noise.nrrd&token={TOKEN}")
    assert socket.show(SMALL)["level"] == 1
    assert tight.get("api/probe?volume=noise.nrrd&world=5,6,7").json["values"] == [NOISE[7, 6, 5]]
    view = close_up([63.5, 47.5, 90], 32)
    assert socket.show(view, id=2, replace=True)["level"] == 0
    assert np.array_equal(tight.picture(view, "noise.nrrd")[..., 0], NOISE[90, 32:64, 48:80])
    socket.send("pick", id=3, pixel=[2, 1])
    assert socket.receive()["values"] == [NOISE[90, 33, 50]]


def test_a_huge_pyramid_opens_without_its_finest_level(start, folder):
    levels = save_pyramid(folder / "huge.zarr", 16384, 9)
    for coarse in levels[6:]:
        coarse[: coarse.shape[0] // 2] = 90
    levels[0][16000, 9000:9032, 12000:12032] = NOISE[0, :32, :32]
    # These damaged chunks would fail any attempt to read the whole of a fine level.
    for level in range(5):
        (folder / f"huge.zarr/{level}/0.0.0").write_bytes(b"damaged")
    server = start(folder, "--token", TOKEN, "--memory", "32M")
    described = server.get("api/volume?volume=huge.zarr").json
    assert [described[key] for key in ("approximate", "range", "mean", "level")] == [True, [0, 90], 45, 6]
    socket = server.connect(f"volume=huge.zarr&token={TOKEN}")
    assert socket.show(SMALL)["level"] == socket.get()["level"] == 6
    view = close_up([12015.5, 9015.5, 16000], 32)
    assert np.array_equal(server.picture(view, "huge.zarr")[..., 0], NOISE[0, :32, :32])


def test_a_plane_larger_than_any_texture_is_reduced_in_bands(start, folder):
    plane = np.lib.format.open_memmap(folder / "wide.npy", "w+", "u1", (1, 16384, 20480))
    plane[0, :64, :64], plane[0, -64:, -128:] = 200, 100
    plane.flush()
    server = start(folder, "--token", TOKEN, "--memory", "1M")
    view = close_up([10239.5, 8191.5, 0], 16384) | {"size": [320, 256], "level": 6}
    expected = np.zeros((256, 320))
    expected[0, 0], expected[-1, -2:] = 200, 100
    assert np.array_equal(server.picture(view, "wide.npy")[..., 0], expected)


@pytest.mark.alone
def test_two_viewers_get_coarser_levels_and_not_a_load_a_frame(start, folder):
    names = ["blobs.nrrd", "noise.nrrd"]
    for name in names:
        write_nrrd(folder / name, NOISE)
    server = start(folder, "--token", TOKEN, "--memory", "3M")
    first, second = [server.connect(f"volume={name}&token={TOKEN}") for name in names]
    view = {"size": [8, 8], "adaptive": False}
    levels = [socket.show(view, id=turn)["level"] for turn in range(20) for socket in (first, second)]
    assert levels[:4] == [0, 0, 1, 1]
    assert server.log.read_text().count("loaded '") <= 4
    second.raw.close()
    wait_until(lambda: server.metrics()["voxcast_viewers"] == 1)
    assert first.get()["level"] == levels[-2]
    assert any(first.show(view, id=turn)["level"] == 0 for turn in range(20, 20000))


@pytest.mark.alone
def test_three_slabs_whose_regions_do_not_fit_together_are_not_loaded_for_each_frame(tight):
    socket = tight.connect(f"volume=noise.nrrd&token={TOKEN}")
    for turn in range(20):
        for axis, forward in enumerate(np.eye(3)):
            camera = {"position": list(64 - 50 * forward), "target": [64] * 3, "up": [1, 1, 1], "height": 200}
            view = exact({"mode": "mip", "slab": 16, "size": [8, 8], "camera": camera})
            socket.show(view, id=turn, pane=str(axis))
    assert tight.log.read_text().count("loaded '") < 20


def test_moving_a_large_crop_does_not_read_the_whole_file_each_time(start, folder):
    np.lib.format.open_memmap(folder / "large.npy", "w+", "u1", (512, 512, 512)).flush()
    # Level 1 takes 16 MiB and the crops' regions 19 and 31.
    server = start(folder, "--token", TOKEN, "--memory", "42M")
    socket = server.connect(f"volume=large.npy&token={TOKEN}")
    for turn, low in enumerate([100, 200, 100, 200]):
        view = {"size": [8, 8], "crop": {"min": [low] * 3, "max": [low + 260] * 3}}
        assert socket.show(view, id=turn)["level"] == 0
    loads = [line for line in server.log.read_text().splitlines() if "loaded '" in line]
    assert sum("a region" not in line for line in loads) == 1


def test_the_default_look_is_not_taken_from_a_region(tight, folder):
    write_nrrd(folder / "small.nrrd", NOISE[:40, :40, :40])
    socket = tight.connect()
    for reach, look in (20, {"window": [0, 1]}), (26, {}):
        layers = [{}, {"volume": "small.nrrd", **look}]
        crop = {"min": [0] * 3, "max": [reach] * 3}
        socket.show(exact({**SMALL, "layers": layers, "crop": crop}), id=reach)
    assert socket.get()["layers"][1]["window"] == [0, 255]


def test_the_budget_counts_the_padding_of_rows_and_planes(start, folder):
    write_nrrd(folder / "noise.nrrd", NOISE)
    server = start(folder, "--token", TOKEN)
    server.picture(close_up([64, 64, 64], 8), "noise.nrrd")
    assert server.metrics()["voxcast_resident_bytes"] >= 130 * 129 * 128 + 32**3 * 8


def overwrite(path):
    with open(path, "r+b") as file:
        file.seek(1000)
        file.write(b"new")


@pytest.mark.parametrize(
    "name, change",
    [("a.nrrd", os.remove), ("a.nrrd", lambda path: os.truncate(path, 1000)), ("a.nrrd", overwrite),
     ("a.zarr", shutil.rmtree)],
    ids=["removed", "shrunk", "rewritten", "zarr removed"],
)
def test_a_file_that_changes_during_its_load_gives_an_error_and_harms_nothing(start, folder, name, change):
    write_nrrd(folder / "blobs.nrrd", blobs())
    # Both hold 64 GiB, so the load is far from its end when the change comes.
    save_pyramid(folder / "a.zarr", 4096, 1, chunk=16)[0][0, 0, 0] = 1
    header = "NRRD0004\ntype: uint8\ndimension: 3\nsizes: 4096 4096 4096\nencoding: raw\n\n"
    (folder / "a.nrrd").write_text(header)
    os.truncate(folder / "a.nrrd", len(header) + 4096**3)
    server = start(folder, "--token", TOKEN, "--memory", "8M")
    before = server.picture(SMALL)
    socket = server.connect(f"volume={name}&token={TOKEN}")
    socket.send("view", id=1, view=SMALL)
    assert json.loads(socket.raw.recv())["type"] == "progress"
    change(folder / name)
    error = socket.receive()
    assert (error["type"], error["id"], error["code"]) == ("error", 1, "bad_file")
    assert name in error["message"] and "has changed" in error["message"]
    after = socket.show(exact({**SMALL, "volume": "blobs.nrrd"}), id=2)
    assert np.array_equal(decode(after["image"]), before)
