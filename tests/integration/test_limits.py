"""Each stated limit: what is within it works, and what is past it is refused by name."""

import json
import math
import resource
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

import pytest
from harness import BINARY, ENDLESS, TOKEN, reply_on, wait_until
from websocket import ABNF, WebSocketBadStatusException

MIB = 1 << 20
SMALL = {"size": [16, 16], "adaptive": False}
COSTLY = {"interpolation": "cubic", "mask": {"volume": "blobs.nrrd"}, "gradientOpacity": [[0, 0], [9, 1]]}


def padded(message, length):
    return json.dumps(message).ljust(length)


def nested(depth):
    return {"a": nested(depth - 1)} if depth else 0


def allocated_bytes(server):
    """Counts untouched pages too, since a picture's pages become resident only as it is drawn."""
    status = Path(f"/proc/{server.process.pid}/status").read_text()
    return int(status.split("VmData:")[1].split()[0]) * 1024


def text_frame(text):
    return ABNF.create_frame(text, ABNF.OPCODE_TEXT).format()


@pytest.mark.parametrize(
    "limit, view",
    [
        ("imageSide", lambda n: {"size": [n, 1]}),
        ("imageSide", lambda n: {"size": [1, n]}),
        ("jsonDepth", lambda n: {"viewer": nested(n - 1)}),
        ("viewerValues", lambda n: {"viewer": {"a": [0] * (n - 2)}}),
        ("layers", lambda n: {"layers": [{}] * n}),
        ("points", lambda n: {"layers": [{"opacity": [[i, 0.5] for i in range(n)]}]}),
        ("points", lambda n: {"layers": [{"color": [[i, 0, 1, 0] for i in range(n)]}]}),
        ("samplesPerPixel", lambda n: {"size": [1, 1], "samples": n}),
    ],
)
def test_a_view_may_reach_a_limit_but_not_pass_it(server, limit, view):
    socket = server.connect()
    most = socket.hello["limits"][limit]
    assert server.render({**SMALL, **view(most)}).status == 200
    status, _, message = server.render({**SMALL, **view(most + 1)}).error
    assert status == 400 and str(most) in message
    socket.send("view", id=1, view={**SMALL, **view(most + 1)})
    assert str(most) in socket.receive()["message"]


@pytest.mark.parametrize(
    "limit, weight, layers, view",
    [
        ("samplesPerRay", 1, [{}], {}),
        ("samplesPerRay", 1, [COSTLY] * 8, {"mode": "slice"}),
        ("weightedSamplesPerRay", 8, [{}] * 8, {}),
        ("weightedSamplesPerRay", 8 * 20, [COSTLY] * 8, {}),
        ("samplesPerRay", 1, [{"labels": {}}], {}),
        ("weightedSamplesPerPath", 513, [{}], {"lighting": "cinematic", "light": {"bounces": 256}}),
    ],
)
def test_a_rays_samples_are_limited_by_what_they_cost(server, limit, weight, layers, view):
    socket = server.connect()
    most = socket.hello["limits"][limit]
    stretched = {"matrix": [[3000, 0, 0, 0], [0, 1, 0, 0], [0, 0, 1, 0], [0, 0, 0, 1]]}
    layers = [{**each, **stretched} for each in layers]
    view = {**SMALL, **view, "size": [1, 1], "samples": 1, "layers": layers}
    smallest = 32 * math.hypot(3000, 1, 1) * weight / most

    status, code, message = server.render({**view, "step": smallest * 0.99}).error
    assert (status, code) == (400, "limit") and str(most) in message
    advised = float(message.split()[-1])
    assert smallest <= advised < 1.02 * smallest
    assert server.render({**view, "step": advised}).status == 200
    assert socket.show(view)["final"] and socket.get()["step"] == math.ceil(smallest)


def test_a_long_message_is_refused_before_it_has_come(server):
    socket = server.connect()
    most = socket.hello["limits"]["messageBytes"]
    socket.raw.send(padded({"type": "get", "id": 1}, most))
    assert socket.receive()["id"] == 1

    frame = text_frame(" " * (most + 5000))
    socket.raw.sock.sendall(frame[:100])
    assert str(most) in socket.receive()["message"]
    socket.raw.sock.sendall(frame[100:])
    socket.raw.send_frame(ABNF.create_frame(" " * most, ABNF.OPCODE_TEXT, fin=0))
    socket.raw.send_frame(ABNF.create_frame(" ", ABNF.OPCODE_CONT))
    assert socket.receive()["code"] == "limit"
    assert socket.show(SMALL)["final"]


def test_long_messages_that_come_together_harm_no_connection(server):
    sockets = [server.connect() for _ in range(8)]
    frames = [text_frame(" " * 3 * MIB) for _ in sockets]
    with ThreadPoolExecutor(len(sockets)) as pool:
        list(pool.map(lambda socket, frame: socket.raw.sock.sendall(frame), sockets, frames))
    for socket in sockets:
        assert socket.receive()["code"] == "limit" and socket.get()


@pytest.mark.alone
def test_past_the_message_rate_a_client_is_told_and_loses_nothing(start, data):
    server = start(data, "--token", TOKEN, "--max-message-rate", 100)
    socket = server.connect()
    assert socket.hello["limits"]["messagesPerSecond"] == 100
    socket.show(SMALL)
    patches = [{"type": "view", "id": 2, "view": {"viewer": {str(i): i}}} for i in range(200)]
    socket.raw.sock.sendall(b"".join(text_frame(json.dumps(patch)) for patch in patches))
    socket.send("get", id=3)
    others = []
    while (message := socket.receive(ack=False))["type"] != "get":
        others += [message] * (message["type"] != "frame")
    assert len(message["view"]["viewer"]) == 200
    assert others[0]["code"] == "limit" and "100 a second" in others[0]["message"]
    assert server.metrics()["voxcast_refusals_total", "messagesPerSecond"] == len(others) == 1


def test_four_seconds_of_a_benchmarks_messages_may_come_at_once(server):
    socket = server.connect()
    socket.show(SMALL)
    pair = text_frame('{"type": "view", "id": 2, "view": {}}') + text_frame('{"type": "ack", "frame": 1}')
    socket.raw.sock.sendall(pair * 8000)
    socket.send("view", id=3, view={})
    assert socket.frames_until_final(3)


def open_sockets(server):
    """Counts only sockets, since each of a GPU's lanes opens a descriptor while the server is serving."""
    count = 0
    for descriptor in Path(f"/proc/{server.process.pid}/fd").iterdir():
        with suppress(FileNotFoundError):
            count += str(descriptor.readlink()).startswith("socket:")
    return count


def test_a_lecture_hall_comes_from_one_address(start, data):
    resource.setrlimit(resource.RLIMIT_NOFILE, (resource.getrlimit(resource.RLIMIT_NOFILE)[1],) * 2)
    server = start(data, "--token", TOKEN)
    before = open_sockets(server)
    sockets = [server.connect() for _ in range(1000)]
    assert open_sockets(server) == before + 1000 == before + server.metrics()["voxcast_viewers"]
    assert sockets[0].show(SMALL)["final"] and sockets[-1].show(SMALL)["final"]
    server.drop_sockets()
    wait_until(lambda: open_sockets(server) == before)
    assert server.metrics()["voxcast_viewers"] == 0


def test_a_full_server_says_so_and_stays_healthy(start, data):
    server = start(data, "--token", TOKEN, "--max-connections", 3)
    sockets = [server.connect() for _ in range(3)]
    reply = server.render(SMALL)
    assert reply.error[:2] == (503, "limit") and "3 connections" in reply.error[2]
    assert reply.headers["Retry-After"]
    with pytest.raises(WebSocketBadStatusException) as refusal:
        server.connect()
    assert refusal.value.status_code == 503
    assert server.get("api/volumes", token=None).status == 401
    assert server.get("healthz").status == server.get("readyz").status == 200
    assert server.metrics()["voxcast_refusals_total", "connections"] == 2
    assert "--max-connections" in server.log.read_text()

    assert sockets[0].show(SMALL)["final"]
    sockets[0].raw.close()
    wait_until(lambda: server.render(SMALL).status == 200)


def test_connections_leave_descriptors_for_the_volumes(start, data):
    server = start(data, "--token", TOKEN, program=["prlimit", "--nofile=400", BINARY])
    most = server.connect().hello["limits"]["connections"]
    assert 200 < most < 400
    sockets = [server.connect() for _ in range(most - 1)]
    assert server.render(SMALL).error[:2] == (503, "limit")
    assert sockets[0].show(SMALL)["final"]


def test_waiting_requests_are_limited(start, data):
    server = start(data, "--token", TOKEN, "--max-requests", 2)
    with server.begin_render(ENDLESS), server.begin_render(ENDLESS):
        wait_until(lambda: server.metrics()["voxcast_requests"] == 3)
        for reply in (server.render(SMALL), server.get("api/volumes")):
            assert reply.error[:2] == (503, "limit") and "2 waiting requests" in reply.error[2]
        assert server.get("").status == server.get("readyz").status == 200
        assert server.connect().show(SMALL)["final"]
    wait_until(lambda: server.render(SMALL).status == 200)


@pytest.mark.alone
def test_posters_are_drawn_one_after_another(start, data):
    server = start(data, "--token", TOKEN, "--max-buffered", "200M")
    assert server.render(SMALL).status == 200
    poster = {"size": [4200, 4200], "samples": 1}
    with server.begin_render({**poster, "mode": "mip", "step": 8}) as costly:
        # By the time of this answer, the first poster has been taken in.
        assert server.render(SMALL).status == 200
        assert server.render({**poster, "layers": []}).status == 200
        assert server.metrics()["voxcast_frames_total"] == 4
        assert reply_on(costly).status == 200


@pytest.mark.alone
def test_panes_of_posters_wait_for_room_and_hold_up_nobody(start, data):
    server = start(data, "--token", TOKEN, "--max-buffered", "200M")
    hog, waiting, other = (server.connect() for _ in range(3))
    assert hog.show(SMALL)["final"]
    before = allocated_bytes(server)
    for pane in range(16):
        hog.send("view", id=2, pane=str(pane) if pane else "main", view=ENDLESS)
    assert hog.get()
    waiting.send("view", id=1, view={"size": [4200, 4200], "layers": [], "adaptive": False})
    assert waiting.get()

    assert other.show({"size": [64, 64]})["final"] and server.picture(SMALL).shape == (16, 16, 3)
    for _ in range(2):
        assert server.render({"size": [4096, 4096], "layers": [], "samples": 1}).status == 200
    # Those renders began later and are more work, so a poster that had not waited would be here by now.
    assert waiting.get()
    assert allocated_bytes(server) < before + 8 * 6000 * 6000 * 3
    hog.raw.shutdown()
    assert waiting.frames_until_final(1)[-1]["width"] == 4200


def test_large_views_share_a_limit(start, data):
    server = start(data, "--token", TOKEN, "--max-buffered", "20M")
    first, second = server.connect(), server.connect()
    assert first.hello["limits"]["viewBytes"] == 10 * MIB
    large = {**SMALL, "viewer": {"notes": "x" * (MIB - 5000)}}
    for pane in range(10):
        assert first.show(large, pane=str(pane))["final"]

    assert second.show(SMALL)["final"]
    second.send("view", id=2, view=large)
    error = second.receive()
    assert (error["id"], error["code"]) == (2, "limit")
    assert str(10 * MIB) in error["message"] and "--max-buffered" in error["message"]
    assert server.metrics()["voxcast_refusals_total", "viewBytes"] == 1
    assert "viewer" not in second.get() and second.show({"viewer": {"a": 1}}, id=3)["final"]

    first.send("close", pane="0")
    assert first.get()
    assert second.show(large, id=4)["final"]


def test_unfinished_messages_share_a_limit(start, data):
    server = start(data, "--token", TOKEN, "--max-buffered", "40M")
    sockets = [server.connect() for _ in range(3)]
    assert sockets[0].hello["limits"]["incomingBytes"] == 2.5 * MIB
    frame = text_frame(padded({"type": "get", "id": 1}, MIB))
    for socket in sockets[:2]:
        socket.raw.sock.sendall(frame[:-1])
    wait_until(lambda: server.metrics()["voxcast_buffered_bytes", "in"] == 2 * (MIB - 1))

    sockets[2].raw.sock.sendall(frame)
    assert str(int(2.5 * MIB)) in sockets[2].receive()["message"]
    reply = server.request("POST", "api/render?volume=blobs.nrrd", padded(SMALL, MIB))
    assert reply.error[:2] == (503, "limit") and "--max-buffered" in reply.error[2]
    assert sockets[2].show(SMALL)["final"] and server.render(SMALL).status == 200

    sockets[0].raw.sock.sendall(frame[-1:])
    assert sockets[0].receive()["id"] == 1
    sockets[1].raw.shutdown()
    wait_until(lambda: server.metrics()["voxcast_buffered_bytes", "in"] == 0)


def test_a_stranger_cannot_make_the_server_hold_a_body(server):
    assert server.request("GET", "healthz", " " * 100000, token=None).error[:2] == (400, "bad_request")


def test_unread_answers_share_a_limit(start, noise):
    server = start(noise.path, "--token", TOKEN, "--max-buffered", "28M")
    with server.begin_render(noise.view, "noise.nrrd") as unread:
        wait_until(lambda: server.metrics()["voxcast_buffered_bytes", "out"] > 6 * MIB)
        error = server.render(noise.view, "noise.nrrd").error
        assert error[:2] == (503, "limit") and str(28 * MIB) in error[2]
        socket = server.connect(f"volume=noise.nrrd&token={TOKEN}")
        assert socket.show({**noise.view, "size": [300, 300]})["final"]
        socket.send("view", id=2, view=noise.view)
        assert socket.receive()["code"] == "limit"
        assert socket.closing()[0] == 1008
        assert reply_on(unread).status == 200
    wait_until(lambda: server.metrics()["voxcast_buffered_bytes", "out"] == 0)
    assert server.render(noise.view, "noise.nrrd").status == 200


def test_uploads_at_once_are_limited(start, tmp_path):
    server = start(tmp_path, "--token", TOKEN, "--allow-upload", "--max-upload", "1M")
    limits = server.connect().hello["limits"]
    assert limits["uploadBytes"] == MIB
    uploads = []
    for number in range(limits["uploads"]):
        uploads.append(server.begin("PUT", f"api/volume?volume={number}.raw", 9, Expect="100-continue"))
        assert uploads[-1].recv(100).startswith(b"HTTP/1.1 100")
    error = server.request("PUT", "api/volume?volume=more.raw", b"1").error
    assert error[:2] == (503, "limit") and f"{limits['uploads']} uploads" in error[2]
    for upload in uploads:
        upload.close()
    wait_until(lambda: server.request("PUT", "api/volume?volume=more.raw", b"1").status == 201)


@pytest.mark.parametrize("option", ["--max-connections=0", "--max-message-rate=-1", "--timeout=nan"])
def test_a_limit_that_makes_no_sense_is_wrong_usage(cli, option):
    result = cli("serve", option)
    assert result.returncode == 2 and option.split("=")[0] in result.stderr
