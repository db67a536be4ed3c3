import subprocess
from contextlib import ExitStack

import pytest
from harness import Server


@pytest.fixture
def stack():
    with ExitStack() as stack:
        yield stack


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "data").mkdir()
    return tmp_path / "data"


@pytest.fixture
def serve(stack, tmp_path):
    """Starts servers that a test may kill."""

    def start(*arguments, **variables):
        server = Server(tmp_path, *arguments, **variables)
        stack.enter_context(server.process)
        stack.callback(server.process.kill)
        return server

    return start


@pytest.fixture(scope="session")
def certificate(tmp_path_factory):
    """For 127.0.0.1. Its key has the same name and ".key", which is where HAProxy looks."""
    path = tmp_path_factory.mktemp("tls") / "voxcast.pem"
    command = "openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=test -addext subjectAltName=IP:127.0.0.1"
    files = ["-out", path, "-keyout", f"{path}.key"]
    subprocess.run([*command.split(), *files], check=True, capture_output=True)
    return path
