"""Clients that stall are freed, and those that are only slow or asleep are not."""

import contextlib
import json
import select
import socket
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
import websocket
from harness import PATIENCE, TOKEN, Socket, decode, reply_on, wait_until
from websocket import ABNF

TIMEOUT = 1.5
SMALL = {"size": [16, 16], "adaptive": False}

# A client that had to wait for the processor would look stalled to the server.
pytestmark = pytest.mark.alone


@pytest.fixture
def strict(start, data, tmp_path):
    return start(data, "--token", TOKEN, "--timeout", TIMEOUT)


def together(*clients):
    with ThreadPoolExecutor(len(clients)) as pool:
        for running in [pool.submit(client) for client in clients]:
            running.result()


def dribble(connection):
    """Sends one byte at a time until the server answers."""
    wait_until(lambda: select.select([connection], [], [], 0.1)[0] or not connection.send(b"x"))


def send_slowly(connection, data):
    """Sends the data in pieces, over twice the server's time-out."""
    step = len(data) // 30 + 1
    for start in range(0, len(data), step):
        connection.sendall(data[start : start + step])
        time.sleep(TIMEOUT / 15)


def read_slowly(connection, length):
    """Reads so slowly that the server's kernel makes no room for more within a time-out."""
    connection.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 1 << 17)
    for _ in range(30):
        length -= len(connection.recv(65536, socket.MSG_WAITALL))
        time.sleep(TIMEOUT / 15)
    while length > 0:
        length -= len(connection.recv(min(length, 1 << 20)) or pytest.fail("the server hung up"))


def timeouts(server):
    metrics = server.metrics()
    return {key[1]: count for key, count in metrics.items() if key[0] == "voxcast_timeouts_total" and count}


def is_alone(server):
    metrics = server.metrics()
    held = metrics["voxcast_buffered_bytes", "in"] + metrics["voxcast_buffered_bytes", "out"]
    return (metrics["voxcast_connections"], metrics["voxcast_viewers"], held) == (1, 0, 0)


def test_requests_that_stall_or_dribble_are_timed_out(start, tmp_path):
    (tmp_path / "served").mkdir()
    server = start(tmp_path / "served", "--token", TOKEN, "--timeout", TIMEOUT, "--allow-upload")
    mute = server.dial()
    headers = [server.dial(), server.dial()]
    for connection in headers:
        connection.sendall(b"GET /healthz HTTP/1.1\r\nPadding: ")
    bodies = [server.begin("POST", "api/render", 100000) for _ in range(2)]
    uploads = [server.begin("PUT", f"api/volume?volume=a/{name}.raw", 100000) for name in "bc"]
    together(*[lambda pair=pair: dribble(pair[0]) for pair in (headers, bodies, uploads)])

    for connection in headers + bodies + uploads:
        error = reply_on(connection).error
        assert error[:2] == (408, "timeout") and f"{TIMEOUT} s" in error[2]
    assert mute.recv(1) == b""
    wait_until(lambda: is_alone(server))
    assert timeouts(server) == {"not_sending": 6}
    assert not list((tmp_path / "served").iterdir())


def test_half_a_message_is_timed_out(strict):
    frame = ABNF.create_frame(" " * 100000, ABNF.OPCODE_TEXT).format()
    fragment = ABNF.create_frame("{", ABNF.OPCODE_TEXT, fin=0).format()
    sockets = [strict.connect() for _ in range(4)]
    for client, part in zip(sockets, [frame[:50000], frame[:1], fragment, frame[:18]]):
        client.raw.sock.sendall(part)
    with contextlib.suppress(ConnectionError):
        wait_until(lambda: sockets[3].raw.sock.send(frame[14:18]) and is_alone(strict))
    wait_until(lambda: is_alone(strict))
    assert timeouts(strict) == {"not_sending": 4}
    for client in sockets[:3]:
        code, reason = client.closing()
        assert code == 1008 and "timed out" in reason


def test_clients_that_never_read_are_timed_out(start, noise):
    server = start(noise.path, "--token", TOKEN, "--timeout", TIMEOUT)
    # The first frame fits in the kernel's buffers, so TCP sees nothing amiss.
    for view in (SMALL, noise.view):
        server.connect(f"volume=noise.nrrd&token={TOKEN}").send("view", id=1, view=view)
    with server.begin_render(noise.view, "noise.nrrd"):
        wait_until(lambda: sum(timeouts(server).values()) == 3)
        wait_until(lambda: is_alone(server))


def test_slow_links_get_through(start, noise, tmp_path):
    server = start(noise.path, "--token", TOKEN, "--timeout", TIMEOUT, "--allow-upload")
    query = f"volume=noise.nrrd&token={TOKEN}"
    length = len(server.render(noise.view, "noise.nrrd").body)

    def body():
        text = json.dumps(SMALL).ljust(900000).encode()
        with server.begin("POST", "api/render?volume=noise.nrrd", len(text)) as connection:
            send_slowly(connection, text)
            assert reply_on(connection).status == 200

    def upload():
        with server.begin("PUT", "api/volume?volume=uploads/slow.raw", 900000) as connection:
            send_slowly(connection, bytes(900000))
            assert reply_on(connection).status == 201

    def message():
        client = server.connect(query)
        text = '{"type": "get", "id": 4}'.ljust(900000)
        send_slowly(client.raw.sock, ABNF.create_frame(text, ABNF.OPCODE_TEXT).format())
        assert client.receive()["id"] == 4
        # The old pings that it has just answered do not make it a browser.
        time.sleep(1.6 * TIMEOUT)

    def answer():
        with server.begin_render(noise.view, "noise.nrrd") as connection:
            read_slowly(connection, length)

    def frame():
        client = server.connect(query)
        client.send("view", id=1, view=noise.view)
        read_slowly(client.raw.sock, length)
        client.raw.shutdown()

    together(body, upload, message, answer, frame)
    assert timeouts(server) == {}


def test_a_script_may_sleep(strict):
    client = strict.connect()
    client.show(SMALL)
    for id in (2, 3):
        time.sleep(1.6 * TIMEOUT)
        assert client.show({}, id)["final"]


@contextlib.contextmanager
def haproxy(folder, port, prefix):
    """Runs an HAProxy that cuts a WebSocket once it has been quiet for a time-out, and gives its port."""
    with socket.create_server(("127.0.0.1", 0)) as listener:
        milliseconds = int(1000 * TIMEOUT)
        (folder / "haproxy.cfg").write_text(
            f"global\n maxconn 32\nlisten voxcast\n mode http\n bind fd@{listener.fileno()}\n"
            " timeout connect 60s\n timeout client 60s\n timeout server 60s\n"
            f" timeout tunnel {milliseconds}\n"
            f" http-request replace-path {prefix}(.*) /\\1\n server only 127.0.0.1:{port}\n"
        )
        command = ["/usr/sbin/haproxy", "-db", "-f", folder / "haproxy.cfg"]
        with subprocess.Popen(command, pass_fds=[listener.fileno()]) as proxy:
            try:
                yield listener.getsockname()[1]
            finally:
                proxy.kill()


def listen(client, seconds):
    """Answers the server's pings for a while, as an idle browser does."""
    end = time.monotonic() + seconds
    while time.monotonic() < end:
        assert client.raw.recv_data(control_frame=True)[0] == ABNF.OPCODE_PING


def test_behind_a_proxy_an_idle_socket_stays_open_and_a_dead_one_is_freed(strict, start, data, tmp_path):
    prefix = "/user/x/proxy/8080/"
    route = f"{prefix}ws?volume=blobs.nrrd&token={TOKEN}"
    seldom_pings = start(data, "--token", TOKEN, "--timeout", 10 * PATIENCE)
    (tmp_path / "other").mkdir()
    with haproxy(tmp_path, strict.port, prefix) as port:
        with haproxy(tmp_path / "other", seldom_pings.port, prefix) as other_port:
            unpinged = Socket(f"ws://127.0.0.1:{other_port}{route}")
            client = Socket(f"ws://127.0.0.1:{port}{route}")
            listen(client, 2.5 * TIMEOUT)
            with pytest.raises((websocket.WebSocketConnectionClosedException, ConnectionError)):
                unpinged.receive()
        assert decode(client.show(SMALL)["image"]).shape == (16, 16, 3)

        # The proxy's TCP goes on taking the pings of a client that has frozen.
        listen(client, TIMEOUT)
        wait_until(lambda: is_alone(strict))
        assert timeouts(strict) == {"silent": 1}
