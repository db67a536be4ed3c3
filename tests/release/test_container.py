"""Builds the Dockerfile, and runs the image as its configuration tells an engine to."""

import json
import shutil
import subprocess
from pathlib import Path

import pytest
from harness import Server
from image_building import STORAGE, build_image, buildah
from installing import BUILD, check_frame, inside, run


@pytest.fixture(scope="module")
def image(tmp_path_factory, request):
    if not shutil.which("buildah"):
        pytest.skip("no Buildah")
    failures = request.session.testsfailed
    yield build_image(tmp_path_factory.mktemp("images"))
    # The layers take gigabytes. They stay only after a failure, so that the next run goes on from them.
    if request.session.testsfailed == failures:
        shutil.rmtree(STORAGE)


class Container:
    def __init__(self, image):
        self.image = image
        self.name = buildah("from", "--pull-never", "localhost/voxcast")
        self.root = Path(buildah("mount", self.name))
        self.variables = dict(pair.split("=", 1) for pair in image["Env"])
        self.home = run(*inside(self.root), "getent", "passwd", image["User"].split(":")[0]).split(":")[5]

    def command(self, **options):
        # The container shares this machine's network, so it must not listen on every interface.
        variables = {**self.variables, "HOME": self.home, "VOXCAST_HOST": "127.0.0.1"}
        return inside(self.root, self.image["User"], **variables, **options)

    def serve(self, folder, **options):
        verb, *arguments = self.image["Cmd"]
        assert verb == "serve"
        return Server(folder, *arguments, program=[*self.command(**options), *self.image["Entrypoint"]])


@pytest.fixture
def container(image):
    container = Container(image)
    yield container
    buildah("rm", container.name)


def test_it_serves_as_a_user_from_a_read_only_root(image, container, data, tmp_path):
    server = container.serve(tmp_path, data=data, read_only=True)
    kind, *check = image["Healthcheck"]["Test"]
    health = [*container.command(VOXCAST_PORT=server.port), *check]
    try:
        (BUILD / "container.jpg").write_bytes(check_frame(server, size=(640, 480)))
        assert "Uid:\t10001\t10001" in Path(f"/proc/{server.process.pid}/status").read_text()
        assert "Read-only file system" in server.log.read_text()
        assert kind == "CMD" and run(*health) == "ready\n"
    finally:
        server.stop()
    stopped = subprocess.run(health, capture_output=True, text=True)
    assert stopped.returncode == 1 and "cannot connect" in stopped.stderr


def test_it_is_ready_for_a_gpu_and_holds_nothing_of_the_build(container):
    version = buildah("run", "--isolation=chroot", container.name, "voxcast", "--version")
    assert "architectures" in version
    assert container.variables["VOXCAST_HOST"] == "0.0.0.0"
    assert set(container.variables["NVIDIA_DRIVER_CAPABILITIES"].split(",")) >= {"compute", "graphics"}
    vendor = json.loads((container.root / "usr/share/glvnd/egl_vendor.d/10_nvidia.json").read_text())
    assert vendor["ICD"]["library_path"] == "libEGL_nvidia.so.0"
    assert list(container.root.glob("opt/voxcast/lib/voxcast/libnvjpeg.so.*"))
    for pattern in "src", "usr/local/cuda", "tmp/*", "**/voxcast-*.tar.gz", "**/libjbig*":
        assert not list(container.root.glob(pattern))


def test_it_names_a_missing_mount_and_keeps_its_token(image, container, data, tmp_path):
    command = [*container.command(), *image["Entrypoint"], *image["Cmd"], "--port=0"]
    unmounted = subprocess.run(command, capture_output=True, text=True, timeout=60)
    assert unmounted.returncode == 1 and "/data: No such file" in unmounted.stderr

    container.serve(tmp_path, data=data).stop()
    (stored,) = container.root.glob(f"{container.home[1:]}/**/token")
    token = stored.read_text().strip()
    server = container.serve(tmp_path, data=data)
    try:
        assert server.get("api/volumes", token=token).status == 200
    finally:
        server.stop()
