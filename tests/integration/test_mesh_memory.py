"""Meshes under the memory budget: what they count for, and that all of it is freed."""

import json
import struct
import time

import numpy as np
import pytest
from harness import SANITIZED, TOKEN, FaultyServer, blobs, decode, wait_until, write_nrrd

TRIANGLES = 200_000
# No two triangles share a corner, and a corner has a position, a normal and an index.
MESH_BYTES = TRIANGLES * 3 * (12 + 12 + 4)
CHARGE = 3 * MESH_BYTES
ROOM_FOR_ONE = CHARGE + (4 << 20)


def write_dust(path, seed, count=TRIANGLES):
    """Writes an STL file of small triangles, strewn through the space of blobs()."""
    random = np.random.default_rng(seed)
    triangles = np.zeros(count, [("normal", "<f4", 3), ("corners", "<f4", (3, 3)), ("spare", "<u2")])
    triangles["corners"] = 32 * random.random((count, 1, 3)) + 0.2 * random.random((count, 3, 3))
    path.write_bytes(bytes(80) + struct.pack("<I", count) + triangles.tobytes())


def showing(mesh):
    return {"size": [48, 48], "samples": 1, "adaptive": False, "format": "png", "meshes": [{"mesh": mesh}]}


def taken(server):
    """Gives the memory in use on the host and the GPU, after the two seconds in which it is given back."""
    time.sleep(2.5)
    metrics = server.metrics()
    return metrics["process_resident_memory_bytes"] + metrics["voxcast_device_used_bytes"]


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "data").mkdir()
    write_nrrd(tmp_path / "data/blobs.nrrd", blobs())
    for number in range(8):
        write_dust(tmp_path / f"data/{number}.stl", number)
    return tmp_path / "data"


def test_a_mesh_counts_with_its_copies(start, folder):
    server = start(folder, "--token", TOKEN)
    server.picture(showing("0.stl"))
    assert CHARGE < server.metrics()["voxcast_resident_bytes"] < ROOM_FOR_ONE
    too_small = start(folder, "--token", TOKEN, "--memory", CHARGE)
    status, code, message = too_small.render(showing("0.stl")).error
    assert (status, code) == (503, "out_of_memory") and "meshes" in message


def test_a_view_may_reach_the_limit_on_triangles_but_not_pass_it(start, folder):
    server = start(folder, "--token", TOKEN)
    limit = server.connect().hello["limits"]["triangles"]
    write_dust(folder / "large.stl", 0, limit // 50)
    (folder / "one.obj").write_text("v 0 0 16\nv 32 0 16\nv 0 32 16\nf 1 2 3\n")
    within = [{"mesh": "large.stl", "opacity": 0}] * 50
    assert server.render({"size": [8, 8], "meshes": within}).status == 200
    status, code, message = server.render({"size": [8, 8], "meshes": [*within, {"mesh": "one.obj"}]}).error
    assert (status, code) == (400, "limit") and f"{limit + 1} triangles, and the limit is {limit}" in message


@pytest.fixture
def tight(start, folder):
    """Starts a server with room for one mesh, and one lane: each lane allocates for its first mesh."""
    return start(folder, "--token", TOKEN, "--memory", ROOM_FOR_ONE, "--lanes", 1)


@pytest.mark.alone
def test_resting_viewers_pin_no_meshes(tight):
    first = tight.connect()
    picture = decode(first.show(showing("0.stl"))["image"])
    before = taken(tight)
    for number in range(1, 8):
        assert not np.array_equal(decode(tight.connect().show(showing(f"{number}.stl"))["image"]), picture)
    wait_until(lambda: SANITIZED or taken(tight) < before + MESH_BYTES)
    assert np.array_equal(decode(first.show(showing("0.stl"), id=2)["image"]), picture)


@pytest.mark.alone
def test_an_evicted_mesh_leaves_no_copy_behind(tight, folder):
    write_nrrd(folder / "large.nrrd", np.zeros([330] * 3, np.uint8))
    (folder / "wedge.obj").write_text("v 0 0 16\nv 32 0 16\nv 0 32 16\nf 1 2 3\n")
    large = {"size": [48, 48], "lighting": "none", "level": 0}
    # OpenGL's own working memory grows with its first large mesh. The wedge is then the last that it drew.
    tight.picture(showing("1.stl"))
    tight.picture(large, "large.nrrd")
    tight.picture(showing("wedge.obj"))
    before = taken(tight)
    tight.picture(showing("0.stl"))
    tight.picture(large, "large.nrrd")
    wait_until(lambda: SANITIZED or taken(tight) < before + MESH_BYTES / 4)


def test_a_pane_hears_of_a_slow_mesh_and_can_go_on_without_it(tmp_path, folder):
    server = FaultyServer(tmp_path, folder, "--memory", ROOM_FOR_ONE)
    try:
        socket = server.connect()
        socket.show(showing("0.stl"))
        server.picture(showing("1.stl"))
        server.order("block")
        socket.send("view", id=2, view={"size": [40, 40]})
        server.expect("blocked")
        progress = json.loads(socket.raw.recv())
        assert (progress["type"], progress["id"], progress["fraction"]) == ("progress", 2, 0)
        assert socket.show({"meshes": None}, id=3)["width"] == 40
        server.order("unblock")
        server.stop()
    finally:
        server.kill()


def test_a_mesh_that_changed_since_its_eviction_is_read_afresh(start, folder):
    server = start(folder, "--token", TOKEN, "--memory", ROOM_FOR_ONE)
    socket = server.connect()
    socket.show(showing("0.stl"))
    other = server.picture(showing("1.stl"))
    (folder / "1.stl").replace(folder / "0.stl")
    assert np.array_equal(server.picture(showing("0.stl")), other)
    assert np.array_equal(decode(socket.show(showing("0.stl"), id=2)["image"]), other)
