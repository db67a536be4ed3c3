"""The WebSocket protocol."""

import json
import math
import time

import numpy as np
import pytest
from harness import ENDLESS, TOKEN, decode, psnr

EXACT = {"size": [64, 48], "adaptive": False, "format": "png"}


def camera_at(degrees):
    angle = math.radians(degrees)
    return {"camera": {"position": [15.5 + 90 * math.sin(angle), 15.5 - 90 * math.cos(angle), 15.5]}}


def same(frame, picture):
    return np.array_equal(decode(frame["image"]), picture)


def test_the_greeting_says_what_renders(server):
    hello = server.connect().hello
    assert (hello["type"], hello["protocol"]) == ("hello", 1)
    assert (
        f"backend {hello['backend']}, target {hello['target']}, encoder {hello['encoder']}"
        in server.log.read_text()
    )
    assert hello["device"] and hello["version"] and hello["limits"]["imageSide"] == 16384


def test_a_view_that_is_not_adaptive_gets_one_frame_as_asked(server):
    socket = server.connect()
    for number, format in enumerate(["jpeg", "png", "jpeg"], 1):
        sent = time.monotonic()
        socket.send("view", id=10 * number, view={**EXACT, "format": format})
        frame = socket.receive()
        elapsed_ms = 1000 * (time.monotonic() - sent)
        assert (
            frame.items()
            >= {
                "type": "frame",
                "frame": number,
                "id": 10 * number,
                "pane": "main",
                "width": 64,
                "height": 48,
                "format": format,
                "final": True,
                "level": 0,
            }.items()
        )
        assert frame["renderMs"] > 0 and frame["encodeMs"] > 0
        assert frame["waitMs"] + frame["renderMs"] + frame["encodeMs"] < elapsed_ms
        assert frame["image"] == server.render({**EXACT, "format": format}).body


@pytest.mark.alone
def test_an_adaptive_view_ends_on_the_lossless_picture(server):
    socket = server.connect()
    view = {"size": [1200, 800]}
    socket.send("view", id="rest", view=view)
    frames = socket.frames_until_final("rest")
    assert [(frame["format"], frame["width"], frame["final"]) for frame in frames[-2:]] == [
        ("jpeg", 1200, False),
        ("png", 1200, True),
    ]
    assert frames[0]["width"] / frames[0]["height"] == pytest.approx(1.5, abs=0.01)
    assert same(frames[-1], server.picture(view))


def test_patches_merge_remove_and_replace(server):
    socket = server.connect()
    socket.show(
        {
            **EXACT,
            "density": 2,
            "camera": {"fov": 40, "up": [0, 1, 1]},
            "layers": [{"window": [0, 9]}, {}],
            "viewer": {"a": 1, "b": 2},
        }
    )
    socket.show({"density": None, "camera": {"height": 50}, "layers": [{}], "viewer": {"a": None}})
    view = socket.get()
    assert (view["density"], view["size"], view["viewer"]) == (1, [64, 48], {"b": 2})
    assert (view["camera"]["height"], view["camera"]["up"], "fov" in view["camera"]) == (50, [0, 1, 1], False)
    assert [layer["window"] for layer in view["layers"]] != [[0, 9]] and len(view["layers"]) == 1
    socket.show({"camera": {"fov": 20}})
    assert "height" not in socket.get()["camera"]
    socket.show({"size": [8, 8], "adaptive": False}, replace=True)
    assert socket.get()["camera"]["fov"] == 30


@pytest.mark.parametrize(
    "view",
    [
        {},
        {"preset": "classic", "transferScale": 1.2},
        {"volume": "channels.nrrd"},
        {"camera": {"height": 40}, "layers": [{"color": "hot"}, {"volume": "mirrored.nrrd"}]},
        {"volume": "sub dir/séries.nrrd", "time": 1},
    ],
)
def test_get_gives_a_view_that_renders_the_same(server, view):
    socket = server.connect()
    frame = socket.show({**EXACT, **view})
    assert decode(frame["image"]).max() > 0
    assert same(frame, server.picture(socket.get(), "absent"))


def test_panes_and_connections_keep_their_own_views(server):
    first, second = server.connect(), server.connect()
    first.show({**EXACT, **camera_at(0)})
    first.show({**EXACT, **camera_at(90), "volume": "mirrored.nrrd"}, pane="side")
    second.show({**EXACT, **camera_at(180)})
    side = first.show({}, pane="side")
    assert side["pane"] == "side" and same(side, server.picture({**EXACT, **camera_at(90)}, "mirrored.nrrd"))
    assert same(first.show({}), server.picture({**EXACT, **camera_at(0)}))
    assert psnr(decode(second.show({})["image"]), decode(first.show({})["image"])) < 25
    first.send("close", pane="side")
    assert first.get(pane="side")["size"] == [1024, 1024]


def test_the_number_of_panes_is_limited(server):
    socket = server.connect()
    for pane in range(socket.hello["limits"]["panes"]):
        socket.show(EXACT, pane=str(pane))
    socket.send("view", id=2, pane="more", view=EXACT)
    assert socket.receive().items() >= {"type": "error", "id": 2, "code": "limit"}.items()
    socket.send("close", pane="0")
    assert socket.show(EXACT, pane="more")["pane"] == "more"


@pytest.mark.parametrize("adaptive", [False, True])
@pytest.mark.alone
def test_of_a_thousand_views_at_once_few_are_drawn_and_the_last_is(server, adaptive):
    socket = server.connect()
    view = {"size": [800, 600], "format": "png", "adaptive": adaptive}
    for id in range(1, 1001):
        socket.send("view", id=id, view={**view, **camera_at(id)})
    frames = socket.frames_until_final(1000)
    ids = [frame["id"] for frame in frames]
    assert ids == sorted(ids) and len(ids) <= 40
    assert same(frames[-1], server.picture({**view, **camera_at(1000)}))


def test_a_client_that_never_acknowledges_stalls_only_itself(server):
    silent, other = server.connect(), server.connect()
    unacknowledged = 0
    while unacknowledged < 256 * 1024:
        silent.send("view", id=0, view={**EXACT, "size": [640, 480]})
        frame = silent.receive(ack=False)
        unacknowledged += len(frame["image"])

    for id in range(1, 81):
        silent.send("view", id=id, view={**EXACT, **camera_at(id)})
        assert other.show({**EXACT, **camera_at(-id)}, id)["id"] == id
    # No frame comes before this answer.
    assert silent.get()["camera"]["position"] == camera_at(80)["camera"]["position"]

    # One acknowledgement covers them all, and the view that was waiting is the newest.
    silent.send("ack", frame=frame["frame"])
    assert [frame["id"] for frame in silent.frames_until_final(80)] == [80]


def test_a_client_that_never_reads_stalls_only_itself(server):
    deaf, other = server.connect(), server.connect()
    deaf.show({**EXACT, "viewer": {"padding": "x" * 500000}})
    for id in range(60):
        deaf.send("get", id=id)
        assert other.show({**EXACT, **camera_at(id)}, id)["id"] == id
    assert sorted(deaf.receive()["id"] for _ in range(60)) == list(range(60))


@pytest.mark.parametrize(
    "message, id, code, cause",
    [
        ("not json", None, "bad_request", "not valid JSON"),
        (b"\x00\x01", None, "bad_request", "binary"),
        ("[]", None, "bad_request", "expected an object"),
        pytest.param("[" * 500000, None, "limit", "32 levels", id="deep"),
        pytest.param(" " * 3000000, None, "limit", "1048576 bytes", id="long"),
        ({"id": 5}, 5, "bad_request", "type: is missing"),
        ({"type": "dance", "id": "x"}, "x", "bad_request", "dance"),
        ({"type": "get", "id": [1]}, None, "bad_request", "id:"),
        ({"type": "ack", "frame": 99}, None, "bad_request", "frame:"),
        ({"type": "view", "id": 5}, 5, "bad_request", "view: is missing"),
        ({"type": "view", "id": 5, "pane": 1, "view": {}}, 5, "bad_request", "pane:"),
        ({"type": "view", "id": 5, "view": {}, "replase": True}, 5, "bad_request", "replase"),
        ({"type": "view", "id": 5, "view": 3}, 5, "bad_view", "view: expected an object"),
        ({"type": "view", "id": 5, "view": {"density": 3, "quality": 0}}, 5, "bad_view", "quality"),
        ({"type": "view", "id": 5, "view": {"density": 3, "time": 1}}, 5, "bad_view", "time"),
        ({"type": "view", "id": 5, "view": {"density": 3, "volume": "absent"}}, 5, "not_found", "absent"),
        (
            {"type": "view", "id": 5, "view": {"density": 3, "volume": "garbage.nrrd"}},
            5,
            "bad_file",
            "garbage.nrrd",
        ),
        ({"type": "view", "id": 5, "view": {"density": 3, "volume": "cut.nrrd"}}, 5, "bad_file", "cut.nrrd"),
    ],
)
def test_a_bad_message_gets_its_cause_and_changes_nothing(server, message, id, code, cause):
    socket = server.connect()
    frame = socket.show({**EXACT, **camera_at(30)})
    view = socket.get()
    if isinstance(message, bytes):
        socket.raw.send_binary(message)
    else:
        socket.raw.send(message if isinstance(message, str) else json.dumps(message))
    error = socket.receive()
    assert (error["type"], error["id"], error["code"]) == ("error", id, code) and cause in error["message"]
    assert socket.get() == view
    assert socket.show({}, 6)["image"] == frame["image"]


@pytest.mark.parametrize("volume", ["absent", "cut.nrrd"])
@pytest.mark.parametrize(
    "before, after",
    [
        ([], []),
        ([], [{"brightness": 0.5}, {"lighting": "none"}]),
        ([{"layers": [{"volume": "mirrored.nrrd"}]}, {"layers": [{"volume": "channels.nrrd"}]}], []),
        ([{"volume": "mirrored.nrrd"}], [{"brightness": 0.5}]),
    ],
)
def test_of_patches_sent_together_only_the_refused_one_is_lost(server, volume, before, after):
    socket = server.connect()
    kept = [{**EXACT, "size": [600, 500]}, *before, *after]
    refused = {"layers": [{"volume": volume}], "density": 9}
    patches = kept[: len(before) + 1] + [refused] + after
    for id, patch in enumerate(patches):
        socket.send("view", id=id, view=patch)

    errors, frames = [], []
    while not (errors and frames and frames[-1]["id"] == patches.index(kept[-1])):
        message = socket.receive()
        (errors if message["type"] == "error" else frames).append(message)
    assert [error["id"] for error in errors] == [patches.index(refused)]
    assert [frame["id"] for frame in frames] == sorted({frame["id"] for frame in frames})
    expected = server.picture({name: value for patch in kept for name, value in patch.items()})
    assert same(frames[-1], expected)
    assert np.array_equal(server.picture(socket.get()), expected)


def test_each_last_view_of_a_bad_file_gets_its_error(server):
    socket = server.connect(f"volume=cut.nrrd&token={TOKEN}")
    for id in range(20):
        socket.send("view", id=id, view={**EXACT, **camera_at(id)})
    while (error := socket.receive())["id"] != 19:
        assert error["code"] == "bad_file"
    assert error["code"] == "bad_file"
    assert socket.show({**EXACT, "volume": "blobs.nrrd"})["final"]


def test_a_cheap_view_does_not_wait_for_a_costly_one(server):
    socket = server.connect()
    socket.send("view", id=1, view=ENDLESS)
    assert socket.show(EXACT, 2, replace=True)["frame"] == 1


def test_loading_is_reported(start, data):
    socket = start(data, "--token", TOKEN).connect()
    socket.send("view", id=3, view=EXACT)
    progress = json.loads(socket.raw.recv())
    assert progress.items() >= {"type": "progress", "id": 3, "pane": "main", "volume": "blobs.nrrd"}.items()
    assert 0 < progress["fraction"] <= 1


def test_clients_may_vanish_or_the_server_stop_in_the_middle_of_a_frame(start, data):
    server = start(data, "--token", TOKEN)
    for _ in range(30):
        server.connect().send("view", id=1, view={**EXACT, "size": [2000, 2000]})
        server.drop_sockets()
    assert server.connect().show(EXACT)["final"]
    server.connect().send("view", id=1, view={**EXACT, "size": [8000, 8000]})
