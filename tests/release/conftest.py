"""Fixtures that build the packages, and that start the servers behind a proxy."""

import shutil
import subprocess
from contextlib import ExitStack

import pytest
from harness import ROOT, Server, blobs, write_nrrd
from installing import BUILD, copy_minimal_root, run, same_flags


@pytest.fixture(scope="session")
def data(tmp_path_factory):
    folder = tmp_path_factory.mktemp("data")
    write_nrrd(folder / "blobs.nrrd", blobs()).chmod(0o644)
    folder.chmod(0o755)
    return folder


@pytest.fixture(scope="session")
def packages(tmp_path_factory):
    flags = same_flags(tmp_path_factory.mktemp("flags"), "VOXCAST_WERROR")
    run(ROOT / "scripts/package", "--toolchain", flags)
    return BUILD


@pytest.fixture(scope="session")
def archive(packages):
    (path,) = packages.glob("voxcast-*.tar.gz")
    return path


@pytest.fixture(scope="session")
def deb(packages):
    if not shutil.which("dpkg"):
        pytest.skip("no dpkg")
    (path,) = packages.glob("voxcast_*.deb")
    return path


@pytest.fixture(scope="session")
def unpacked(archive, tmp_path_factory):
    folder = tmp_path_factory.mktemp("un packed")
    run("tar", "-xf", archive, "-C", folder, "--strip-components=1")
    return folder


@pytest.fixture
def root(tmp_path):
    folder = copy_minimal_root(tmp_path / "root")
    yield folder
    shutil.rmtree(folder)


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
    """Makes a certificate for 127.0.0.1. Its key's name adds ".key", which is where HAProxy looks."""
    path = tmp_path_factory.mktemp("tls") / "voxcast.pem"
    command = "openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=test -addext subjectAltName=IP:127.0.0.1"
    files = ["-out", path, "-keyout", f"{path}.key"]
    subprocess.run([*command.split(), *files], check=True, capture_output=True)
    return path
