"""The Dockerfile's final stage, replayed in a minimal root without a container engine."""

import json
import re
import shutil
import subprocess

import pytest
from harness import ROOT, Server
from installing import assignments, check_frame, inside, run, token_of


@pytest.fixture(scope="module")
def stage():
    text = (ROOT / "docker/Dockerfile").read_text().replace("\\\n", " ").rpartition("\nFROM ")[2]
    pairs = re.findall(r"^([A-Z]+) (.*)", text, re.MULTILINE)
    replayed = ["ARG", "RUN", "ENV", "USER", "EXPOSE", "HEALTHCHECK", "ENTRYPOINT", "CMD"]
    assert [name for name, _ in pairs] == replayed
    return dict(pairs)


@pytest.fixture
def container(stage, root, archive):
    """Builds the image, and gives the start of a command that runs in it."""
    shutil.copytree(ROOT / "docker", root / "src/docker")
    (root / "src/build").mkdir()
    shutil.copy(archive, root / "src/build")
    run(*inside(root, **assignments(stage["ARG"])), "sh", "-c", re.sub(r"--mount=\S+", "", stage["RUN"]))
    shutil.rmtree(root / "src")
    home = run(*inside(root), "getent", "passwd", stage["USER"].split(":")[0]).split(":")[5]
    return lambda **options: inside(root, stage["USER"], HOME=home, **assignments(stage["ENV"]), **options)


def serve(stage, command, folder):
    verb, *arguments = json.loads(stage["CMD"])
    assert verb == "serve"
    return Server(folder, *arguments, program=[*command, *json.loads(stage["ENTRYPOINT"])])


def test_it_serves_as_a_user_from_a_read_only_root(stage, container, root, data, tmp_path):
    server = serve(stage, container(data=data, read_only=True), tmp_path)
    health = [*container(VOXCAST_PORT=server.port), *json.loads(stage["HEALTHCHECK"].partition(" CMD ")[2])]
    try:
        check_frame(server)
        with open(f"/proc/{server.process.pid}/status") as status:
            assert "Uid:\t10001\t10001" in status.read()
        assert "Read-only file system" in server.log.read_text()
        assert run(*health) == "ready\n"
    finally:
        server.stop()
    stopped = subprocess.run(health, capture_output=True, text=True)
    assert stopped.returncode == 1 and "cannot connect" in stopped.stderr

    variables = assignments(stage["ENV"])
    assert variables["VOXCAST_HOST"] == "0.0.0.0"
    assert set(variables["NVIDIA_DRIVER_CAPABILITIES"].split(",")) >= {"compute", "graphics"}
    vendor = json.loads((root / "usr/share/glvnd/egl_vendor.d/10_nvidia.json").read_text())
    assert vendor["ICD"]["library_path"] == "libEGL_nvidia.so.0"


def test_it_names_a_missing_mount_and_keeps_its_token(stage, container, root, data, tmp_path):
    command = [*container(), *json.loads(stage["ENTRYPOINT"]), *json.loads(stage["CMD"]), "--port=0"]
    unmounted = subprocess.run(command, capture_output=True, text=True, timeout=60)
    assert unmounted.returncode == 1 and "/data: No such file" in unmounted.stderr

    tokens = set()
    for _ in range(2):
        server = serve(stage, container(data=data), tmp_path)
        server.stop()
        (stored,) = (root / "var/lib/voxcast").rglob("token")
        tokens.add(stored.read_text().strip())
        assert token_of(server) not in tokens
    assert len(tokens) == 1 and all(tokens)
