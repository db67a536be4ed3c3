"""SIGTERM and a GPU that is lost: how the process ends, whatever it is doing."""

import http.client
import json
import os
import signal
import socket

import pytest
from harness import ENDLESS, PATIENCE, TOKEN, FaultyServer, blobs, reply_on, wait_until, write_nrrd

SMALL = {"size": [16, 16], "adaptive": False}
PROMISED_SECONDS = 5


@pytest.fixture
def faulty(tmp_path):
    (tmp_path / "served").mkdir()
    write_nrrd(tmp_path / "served/blobs.nrrd", blobs())
    servers = []

    def start(*arguments):
        servers.append(FaultyServer(tmp_path, tmp_path / "served", *arguments))
        assert servers[-1].get("api/volumes").status == 200
        return servers[-1]

    yield start
    for server in servers:
        server.kill()


def refuses_connections(server):
    try:
        server.dial().close()
    except ConnectionError:
        return True
    return False


def kept_alive(server):
    """Gives a function that asks on one open connection."""
    connection = http.client.HTTPConnection("127.0.0.1", server.port, timeout=PATIENCE)

    def status_of(route):
        connection.request("GET", f"/{route}?token={TOKEN}")
        with connection.getresponse() as response:
            response.read()
            return response.status

    assert status_of("readyz") == 200
    return status_of


@pytest.mark.alone
def test_sigterm_lets_answers_finish_and_takes_no_more(faulty):
    server = faulty()
    viewer, probe, script = server.connect(), kept_alive(server), kept_alive(server)
    server.order("block")
    with server.begin_render(SMALL) as render:
        server.expect("blocked")
        server.process.terminate()
        wait_until(lambda: refuses_connections(server))
        assert probe("readyz") == script("api/presets") == 503
        server.order("unblock", answer=None)
        reply = reply_on(render)
        assert (reply.status, reply.headers["Connection"]) == (200, "close")
    assert viewer.closing() == (1001, "the server is stopping")
    assert server.process.wait(PROMISED_SECONDS) == 0
    assert "has not ended" not in server.log.read_text()


@pytest.mark.alone
def test_sigterm_ends_the_server_in_time_whatever_is_running(faulty, tmp_path):
    server = faulty("--allow-upload")
    assert server.render(SMALL).status == 200
    viewer = server.connect()
    viewer.send("view", id=1, view=ENDLESS)
    requests = [server.begin_render(ENDLESS), server.begin("PUT", "api/volume?volume=a/b.raw", 1 << 22)]
    requests[1].sendall(bytes(1 << 20))
    write_nrrd(tmp_path / "served/new.nrrd", blobs())
    server.order("block")
    requests += [server.begin("GET", "api/volumes", 0), server.begin_render(SMALL, "new.nrrd")]
    server.expect("blocked")
    wait_until(lambda: server.metrics()["voxcast_requests"] == 5)

    server.process.terminate()
    assert server.process.wait(PROMISED_SECONDS) == 0
    for request in requests:
        assert reply_on(request).error == (503, "unavailable", "the server is stopping")
    assert viewer.closing()[0] == 1001
    assert {path.name for path in (tmp_path / "served").iterdir()} == {"blobs.nrrd", "new.nrrd"}


@pytest.mark.alone
def test_a_client_that_leaves_during_a_blocked_read_is_freed(faulty):
    server = faulty("--timeout", 0.5)
    server.order("block")
    with server.begin_render(SMALL) as render:
        server.expect("blocked")
        render.shutdown(socket.SHUT_RDWR)
    wait_until(lambda: server.metrics()["voxcast_connections"] == 1)
    server.order("unblock")
    assert server.render(SMALL).status == 200


@pytest.mark.parametrize("inherited", [signal.SIG_DFL, signal.SIG_IGN])
@pytest.mark.alone
def test_a_second_signal_does_not_wait(faulty, inherited):
    own = signal.signal(signal.SIGINT, inherited)
    try:
        server = faulty()
    finally:
        signal.signal(signal.SIGINT, own)
    with server.begin_render(ENDLESS):
        wait_until(lambda: server.metrics()["voxcast_requests"] == 2)
        server.process.send_signal(signal.SIGINT)
        wait_until(lambda: refuses_connections(server))
        server.process.send_signal(signal.SIGINT)
        assert server.process.wait(PATIENCE) == -signal.SIGINT


@pytest.mark.parametrize("order, cause", [("note", "own fault"), ("crash", "cudaErrorIllegalAddress")])
@pytest.mark.alone
def test_a_lost_gpu_fails_readyz_and_ends_the_process_with_the_cause(request, faulty, order, cause):
    if order == "crash":
        if not os.environ.get("VOXCAST_FAULT_GPU"):
            pytest.skip("it can leave the GPU unable to draw meshes; set VOXCAST_FAULT_GPU")
        request.getfixturevalue("gpu")
    server = faulty("--log-format", "json")
    viewer = server.connect()
    assert viewer.show(SMALL)["final"]
    viewer.send("view", id=2, view=ENDLESS)

    server.order(order, answer=None)
    wait_until(lambda: server.get("readyz").status != 200)
    assert server.get("readyz").error == (503, "device", "the GPU has failed")
    assert viewer.closing()[0] == 1001
    assert server.process.wait(PROMISED_SECONDS) == 1
    last = json.loads(server.log.read_text().splitlines()[-1])
    assert last["level"] == "error" and cause in last["message"]
