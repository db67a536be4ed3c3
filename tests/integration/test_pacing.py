"""Strips, and frames that nobody wants. A client that is slow to acknowledge stands in for a slow link."""

import time
from pathlib import Path

import numpy as np
import pytest
from harness import ENDLESS, PATIENCE, TOKEN, decode, joined, psnr, write_nrrd

SIZE = [500, 403]

# The server chooses its frames and strips by how long the earlier ones took.
pytestmark = pytest.mark.alone


@pytest.fixture
def grainy(start, tmp_path):
    """A server whose one volume makes large images."""
    noise = np.random.default_rng(2).integers(0, 256, (8, 100, 100), dtype=np.uint8)
    return start(write_nrrd(tmp_path / "blobs.nrrd", noise), "--token", TOKEN)


def view_of(**fields):
    camera = {"position": [49.5, 49.5, 200], "target": [49.5, 49.5, 3.5], "up": [0, 1, 0], "height": 90}
    return {"size": SIZE, "camera": camera, "samples": 2, **fields}


def receive_slowly(socket, until):
    """Receives frames, and acknowledges each as late as a link of 500 kB/s would."""
    frames = []
    while not (frames and until(frames[-1])):
        frames.append(socket.receive(ack=False))
        time.sleep(0.03 + len(frames[-1]["image"]) / 500e3)
        socket.send("ack", frame=frames[-1]["frame"])
    return frames


@pytest.mark.parametrize(
    "fields",
    [{}, {"background": [0, 0, 0, 0]}, {"lighting": "cinematic", "samples": 2}],
    ids=["plain", "translucent", "path traced"],
)
def test_strips_make_exactly_the_rendered_picture(grainy, fields):
    socket = grainy.connect()
    socket.send("view", id=1, view=view_of(**fields))
    frames = receive_slowly(socket, lambda frame: frame["final"])
    assert frames[0]["width"] < SIZE[0]
    assert all([frame["width"], frame["height"]] == SIZE for frame in frames[1:])
    lossless = joined(frames)[-1]
    assert lossless["format"] == "png" and lossless["strips"] > 2
    assert np.array_equal(decode(lossless["image"]), grainy.picture(view_of(**fields)))


def test_strips_of_a_jpeg_leave_no_seams(grainy):
    socket = grainy.connect()
    socket.send("view", id=1, view=view_of(samples=1))
    sharp = joined(receive_slowly(socket, lambda frame: frame["format"] == "png"))[1]
    assert sharp["format"] == "jpeg" and sharp["strips"] > 1
    assert psnr(decode(sharp["image"]), decode(grainy.render(view_of(samples=1)).body)) > 45


def test_a_new_view_cancels_the_remaining_strips(grainy):
    socket = grainy.connect()
    socket.send("view", id=1, view=view_of(size=[1000, 800], samples=1))
    receive_slowly(socket, lambda frame: frame["format"] == "png")
    socket.send("view", id=2, view={"size": [64, 64]})
    frames = receive_slowly(socket, lambda frame: frame["id"] == 2 and frame["final"])
    old = [frame for frame in frames if frame["id"] == 1]
    assert old == frames[: len(old)]
    assert all(frame["region"][1] < 400 for frame in old)
    lossless = joined(frames[len(old) :])[-1]
    assert np.array_equal(decode(lossless["image"]), grainy.picture(view_of(size=[64, 64], samples=1)))


def test_a_view_that_is_not_adaptive_comes_whole_on_any_link(grainy):
    socket = grainy.connect()
    for id in range(2):
        socket.send("view", id=id, view=view_of(adaptive=False, format="png"))
        (frame,) = receive_slowly(socket, lambda frame: frame["final"])
        assert "region" not in frame and frame["image"] == grainy.render(view_of(format="png")).body


def busy(server):
    """Says whether the server uses the processor during the next half second."""

    def ticks():
        return sum(map(int, Path(f"/proc/{server.process.pid}/stat").read_text().split()[13:15]))

    before = ticks()
    time.sleep(0.5)
    return ticks() > before + 1


def test_a_closed_connection_s_frame_is_given_up(start, data):
    server = start(data, "--token", TOKEN, "--backend", "cpu")
    socket = server.connect()
    socket.send("view", id=1, view=ENDLESS)
    socket.get()
    assert any(busy(server) for _ in range(PATIENCE))
    server.drop_sockets()
    assert not all(busy(server) for _ in range(PATIENCE))
