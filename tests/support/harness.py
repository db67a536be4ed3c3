"""Starts the real program, and talks to it with clients that are not its own."""

import http.client
import io
import json
import os
import re
import socket
import ssl
import struct
import subprocess
import time
from collections import namedtuple
from pathlib import Path
from urllib.parse import urlsplit

import numpy as np
import websocket
from PIL import Image

ROOT = Path(__file__).resolve().parents[2]
BINARY = os.environ.get("VOXCAST_BINARY", str(ROOT / "build/voxcast"))
TOKEN = "owner-secret"
SANITIZED = "VOXCAST_SANITIZED" in os.environ
# A test that has waited this many seconds has hung. The limit says nothing about speed.
PATIENCE = 300 if SANITIZED else 60
# A view of blobs.nrrd that takes many minutes, even on a GPU.
ENDLESS = {"size": [6000, 6000], "samples": 64, "step": 0.001, "skipEmptySpace": False, "adaptive": False}


def built_program(name):
    """Finds a program of the test build. An installed voxcast has none beside it, so build/ comes second."""
    beside = Path(BINARY).with_name(name)
    return beside if beside.exists() else ROOT / "build" / name


def environment(**extra):
    inherited = {name: value for name, value in os.environ.items()
                 if not name.startswith(("VOXCAST_", "AWS_"))}
    return {**inherited, **{name: str(value) for name, value in extra.items()}}


def write_nrrd(path, voxels, fields=""):
    """Writes a raw NRRD file. `voxels` is indexed [z, y, x]."""
    sizes = " ".join(map(str, voxels.shape[::-1]))
    kind = {"float32": "float"}.get(voxels.dtype.name, voxels.dtype.name)
    header = f"NRRD0004\ntype: {kind}\ndimension: {voxels.ndim}\nsizes: {sizes}\nendian: little\n"
    path.write_bytes(f"{header}encoding: raw\n{fields}\n".encode() + voxels.tobytes())
    return path


def blobs(side=32):
    """Two balls of different sizes, so that no two sides look alike."""
    z, y, x = np.mgrid[0 : 1 : side * 1j, 0 : 1 : side * 1j, 0 : 1 : side * 1j]
    large = 1 - np.sqrt((x - 0.35) ** 2 + (y - 0.4) ** 2 + (z - 0.4) ** 2) / 0.35
    small = 1 - np.sqrt((x - 0.75) ** 2 + (y - 0.65) ** 2 + (z - 0.75) ** 2) / 0.22
    return (np.maximum(np.maximum(large, small), 0) * 255).astype(np.uint8)


def close_up(centre, side):
    """A slice of bytes across z, with a pixel for each voxel of size 1, x to the right and y down."""
    x, y, z = centre
    camera = {"position": [x, y, z - 50], "target": centre, "up": [0, -1, 0], "height": side}
    return {"mode": "slice", "size": [side, side], "camera": camera, "layers": [{"window": [0, 255]}]}


def decode(image):
    return np.array(Image.open(io.BytesIO(image)))


def psnr(a, b):
    assert a.shape == b.shape
    error = np.mean((a.astype(float) - b) ** 2)
    return 10 * np.log10(255**2 / error) if error else np.inf


def wait_until(condition):
    deadline = time.monotonic() + PATIENCE
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


def joined(frames):
    """Joins each complete run of strips into one frame, whose image is a PNG whatever its "format" says."""
    whole, runs = [], {}
    for frame in frames:
        if "region" not in frame:
            whole.append(frame)
            continue
        x, y, width, height = frame["region"]
        if y == 0:
            runs[frame["pane"]] = []
        elif frame["pane"] not in runs:
            continue
        strips = runs[frame["pane"]]
        strips.append(decode(frame["image"]))
        assert (x, width) == (0, frame["width"]) and strips[-1].shape[:2] == (height, width)
        assert sum(map(len, strips)) == y + height
        if y + height == frame["height"]:
            image = io.BytesIO()
            Image.fromarray(np.vstack(strips)).save(image, "png", compress_level=1)
            whole.append({**frame, "image": image.getvalue(), "strips": len(strips)})
        else:
            assert not frame["final"]
    return whole


class Reply(namedtuple("Reply", "status headers body")):
    @property
    def json(self):
        return json.loads(self.body)

    @property
    def error(self):
        return self.status, self.json["error"]["code"], self.json["error"]["message"]


def reply_on(connection):
    response = http.client.HTTPResponse(connection)
    response.begin()
    return Reply(response.status, response.headers, response.read())


class Socket:
    def __init__(self, url, **options):
        self.raw = websocket.create_connection(url, timeout=PATIENCE, **options)
        self.hello = self.receive()

    def send(self, type, **fields):
        self.raw.send(json.dumps({"type": type, **fields}))

    def receive(self, ack=True):
        """The next message other than progress. A frame is its header, with the bytes as "image"."""
        deadline = time.monotonic() + PATIENCE
        while True:
            # The server's pings would keep the socket's own time limit from ever passing.
            opcode, data = self.raw.recv_data(control_frame=True)
            if opcode in (websocket.ABNF.OPCODE_PING, websocket.ABNF.OPCODE_PONG):
                assert time.monotonic() < deadline, "nothing came but pings"
                continue
            if opcode == websocket.ABNF.OPCODE_BINARY:
                (length,) = struct.unpack_from("<I", data)
                frame = {**json.loads(data[4 : 4 + length]), "image": data[4 + length :]}
                if ack:
                    self.send("ack", frame=frame["frame"])
                return frame
            message = json.loads(data)
            deadline = time.monotonic() + PATIENCE
            if message["type"] != "progress":
                return message

    def frames_until_final(self, id):
        """Receives frames up to the final one of this view, and joins strips into whole frames."""
        frames = []
        while not (frames and frames[-1]["id"] == id and frames[-1]["final"]):
            if (message := self.receive())["type"] != "changed":
                assert message["type"] == "frame", message
                frames.append(message)
        return joined(frames)

    def show(self, view, id=1, **fields):
        self.send("view", id=id, view=view, **fields)
        return self.frames_until_final(id)[-1]

    def get(self, **fields):
        self.send("get", id="get", **fields)
        answer = self.receive()
        assert (answer["type"], answer["id"]) == ("get", "get"), answer
        return answer["view"]

    def closing(self):
        """The code and reason with which the server closes, after whatever else it sends."""
        while (frame := self.raw.recv_frame()).opcode != websocket.ABNF.OPCODE_CLOSE:
            pass
        return int.from_bytes(frame.data[:2], "big"), frame.data[2:].decode()


class Server:
    def __init__(self, folder, *arguments, program=(BINARY,), port=0, ca_file=None, **variables):
        """With `ca_file`, the clients below speak TLS and trust that authority."""
        self.tls = ca_file and ssl.create_default_context(cafile=ca_file)
        self.log = folder / f"server-{id(self)}.log"
        self.sockets = []
        with self.log.open("w") as log:
            self.process = subprocess.Popen(
                [*program, "serve", f"--port={port}", *map(str, arguments)],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=log,
                text=True,
                env=environment(**{"XDG_STATE_HOME": folder, "VOXCAST_CACHE": folder / ".cache",
                                   **variables}),
            )
        printed = re.search(r"https?://\S+", self.process.stdout.readline())
        assert printed, self.log.read_text()
        self.url = printed[0]
        self.port = urlsplit(self.url).port

    def request(self, method, route, body=None, token=TOKEN, **headers):
        headers = {name.replace("_", "-"): value for name, value in headers.items()}
        if token:
            headers["Authorization"] = f"Bearer {token}"
        connection = http.client.HTTPConnection("127.0.0.1", self.port, timeout=PATIENCE)
        connection.sock = self.dial()
        try:
            connection.request(method, "/" + route, body, headers)
            response = connection.getresponse()
            return Reply(response.status, response.headers, response.read())
        finally:
            connection.close()

    def get(self, route, **options):
        return self.request("GET", route, **options)

    def dial(self):
        link = socket.create_connection(("127.0.0.1", self.port), PATIENCE)
        link.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        return self.tls.wrap_socket(link, server_hostname="127.0.0.1") if self.tls else link

    def begin(self, method, route, length, **headers):
        """Sends only a request's headers, and gives the connection."""
        headers.update({"Host": "localhost", "Authorization": f"Bearer {TOKEN}", "Content-Length": length})
        lines = [f"{method} /{route} HTTP/1.1", *(f"{name}: {value}" for name, value in headers.items())]
        connection = self.dial()
        connection.sendall("\r\n".join([*lines, "", ""]).encode())
        return connection

    def begin_render(self, view, volume="blobs.nrrd"):
        body = json.dumps(view).encode()
        connection = self.begin("POST", f"api/render?volume={volume}", len(body))
        connection.sendall(body)
        return connection

    def metrics(self):
        """Gives the server's metrics. A key is a name, or a tuple of a name and its labels' values."""
        from prometheus_client.parser import text_string_to_metric_families

        families = text_string_to_metric_families(self.get("metrics").body.decode())
        samples = [sample for family in families for sample in family.samples]
        return {(s.name, *s.labels.values()) if s.labels else s.name: s.value for s in samples}

    def render(self, view, volume="blobs.nrrd"):
        return self.request("POST", f"api/render?volume={volume}", json.dumps(view))

    def bytes_read(self):
        """All that the process has read so far, from files and from sockets."""
        return int(re.search(r"rchar: (\d+)", Path(f"/proc/{self.process.pid}/io").read_text())[1])

    def picture(self, view, volume="blobs.nrrd"):
        reply = self.render({**view, "format": "png"}, volume)
        assert reply.status == 200, reply.body
        return decode(reply.body)

    def connect(self, query=f"volume=blobs.nrrd&token={TOKEN}", **options):
        scheme = "wss" if self.tls else "ws"
        if self.tls:
            options["socket"] = self.dial()
        self.sockets.append(Socket(f"{scheme}://127.0.0.1:{self.port}/ws?{query}", **options))
        return self.sockets[-1]

    def drop_sockets(self):
        while self.sockets:
            self.sockets.pop().raw.shutdown()

    def stop(self):
        self.process.terminate()
        try:
            assert self.process.wait(PATIENCE) == 0, self.log.read_text()
        finally:
            self.kill()

    def kill(self):
        with self.process:
            self.process.kill()
        self.drop_sockets()


class FaultyServer(Server):
    """A server that fails when told to. tests/unit/server/faulty_server.cpp describes the orders."""

    def __init__(self, folder, *arguments):
        program = built_program("voxcast_faulty_server")
        super().__init__(folder, "--token", TOKEN, *arguments, program=[program])

    def order(self, line, answer="done"):
        print(line, file=self.process.stdin, flush=True)
        if answer:
            self.expect(answer)

    def expect(self, line):
        assert self.process.stdout.readline() == f"{line}\n"
