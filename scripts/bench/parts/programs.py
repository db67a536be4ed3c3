"""Starts voxcast's server and its benchmark, and ends them again."""

from __future__ import annotations

import http.client
import json
import os
import secrets
import socket
import subprocess
import tempfile
import threading
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Any
from urllib.parse import quote, urlsplit

Json = dict[str, Any]
TOKEN = secrets.token_hex(16)
STOP_SECONDS = 10


class Failure(Exception):
    pass


# Any of these spoils one measurement, and leaves the others worth making.
FAILURES = (Failure, OSError, http.client.HTTPException)


class Program:
    """A running voxcast command."""

    def __init__(self, binary: Path, *arguments: object) -> None:
        self.output = tempfile.TemporaryFile("w+")
        self.name = f"voxcast {arguments[0]}"
        self.last_line = ""
        # A server prints its address on standard output, and a benchmark its phases on standard error.
        serves = arguments[0] == "serve"
        self.process = subprocess.Popen(
            [str(binary), *map(str, arguments)], text=True, env={**os.environ, "VOXCAST_TOKEN": TOKEN},
            stdout=subprocess.PIPE if serves else self.output,
            stderr=self.output if serves else subprocess.PIPE)
        self.lines = self.process.stdout or self.process.stderr

    def __enter__(self) -> Program:
        return self

    def __exit__(self, *_: object) -> None:
        self.process.terminate()
        try:
            self.process.communicate(timeout=STOP_SECONDS)
        except subprocess.TimeoutExpired:
            self.process.kill()
            self.process.wait()
        self.output.close()

    def await_line(self, start: str) -> str:
        for line in self.lines or ():
            self.last_line = line.strip()
            if line.startswith(start):
                return self.last_line
        raise self.failure()

    def report(self) -> Json:
        for line in self.lines or ():
            self.last_line = line.strip()
        if self.process.wait() != 0:
            raise self.failure()
        return dict(json.loads(self.written()))

    def check_running(self) -> None:
        if self.process.poll() is not None:
            self.report()
            raise self.failure()

    def written(self) -> str:
        self.output.seek(0)
        return self.output.read()

    def failure(self) -> Failure:
        status = self.process.wait()
        cause = self.last_line or "".join(self.written().splitlines()[-1:])
        return Failure(f"{self.name} ended with status {status}: {cause}")


class Server:
    """The HTTP side of a `voxcast serve`."""

    def __init__(self, program: Program) -> None:
        self.url = program.await_line("Open ").split()[1]

    def connect(self) -> http.client.HTTPConnection:
        connection = http.client.HTTPConnection(urlsplit(self.url).netloc)
        connection.connect()
        return connection

    def ask(self, route: str) -> Json:
        connection = self.connect()
        try:
            return dict(json.loads(request(connection, route)))
        finally:
            connection.close()

    def draw(self, volume: str, view: Json) -> bytes:
        with closing(self.connect()) as connection:
            return render(connection, volume, view)

    @contextmanager
    def rendering(self, jobs: Iterable[tuple[str, Json]]) -> Iterator[list[int]]:
        """Asks for one (volume, view) after another while the block runs. Yields the images' lengths."""
        connection = self.connect()
        link = connection.sock
        lengths: list[int] = []
        failures: list[Exception] = []

        def work() -> None:
            try:
                for volume, view in jobs:
                    lengths.append(len(render(connection, volume, view)))
            except FAILURES as error:
                failures.append(error)

        thread = threading.Thread(target=work)
        thread.start()
        try:
            yield lengths
            if failures:
                raise Failure(f"api/render: {failures[0]}")
        finally:
            # The server gives up a render whose client has left.
            connection.auto_open = 0
            with suppress(OSError):
                link.shutdown(socket.SHUT_RDWR)
            thread.join()
            connection.close()


def request(connection: http.client.HTTPConnection, route: str, body: Json | None = None) -> bytes:
    connection.request("GET" if body is None else "POST", "/" + route,
                       None if body is None else json.dumps(body), {"Authorization": f"Bearer {TOKEN}"})
    response = connection.getresponse()
    content = response.read()
    if response.status != 200:
        raise Failure(f"{route}: {json.loads(content)['error']['message']}")
    return content


def render(connection: http.client.HTTPConnection, volume: str, view: Json) -> bytes:
    return request(connection, f"api/render?volume={quote(volume)}", {**view, "volume": volume})


def gpu_use() -> float | None:
    """Gives the busiest GPU's utilisation in per cent, or None without nvidia-smi."""
    query = ["nvidia-smi", "--query-gpu=utilization.gpu", "--format=csv,noheader,nounits"]
    try:
        return max(map(float, subprocess.run(query, capture_output=True, check=True).stdout.split()))
    except (OSError, ValueError, subprocess.CalledProcessError):
        return None
