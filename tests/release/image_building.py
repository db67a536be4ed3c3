"""Builds docker/Dockerfile with Buildah, which needs no engine, on stand-ins for the images that it names."""

import json
import os
import shutil
from pathlib import Path

import pytest
from harness import ROOT
from installing import BUILD, SYSTEM_PATH, copy_minimal_root, run, setting

DOCKERFILE = ROOT / "docker/Dockerfile"
STORAGE = BUILD / "container-storage"
BUILDAH = ["buildah", "--storage-driver=vfs", f"--root={STORAGE}/root", f"--runroot={STORAGE}/run"]


def buildah(*arguments):
    return run(*BUILDAH, *arguments).strip()


def host_toolkit():
    toolkit = Path(setting("CMAKE_CUDA_COMPILER") or "/bin/none").resolve().parents[1]
    if not ((toolkit / "nvvm").is_dir() and Path(setting("NVJPEG_LIBRARY")).is_file()):
        pytest.skip("the stand-in for NVIDIA's image needs nvJPEG, and a CUDA Toolkit in a folder of its own")
    return toolkit


def add_toolkit(root):
    """Copies this machine's CUDA Toolkit to where NVIDIA's image has its own, with nvJPEG inside it."""

    def is_large_library(path):
        return path.match("lib*") and "nvvm" not in path.parts and path.lstat().st_size > 20_000_000

    def unwanted(folder, names):
        return [name for name in names if is_large_library(Path(folder, name))]

    toolkit = root / "usr/local/cuda-stand-in"
    shutil.copytree(host_toolkit(), toolkit, symlinks=True, ignore=unwanted)
    toolkit.with_name("cuda").symlink_to(toolkit.name)
    shutil.copy(Path(setting("NVJPEG_INCLUDE_DIR"), "nvjpeg.h"), toolkit / "include")
    shutil.copy(setting("NVJPEG_LIBRARY"), toolkit / "lib64")


def add_certificates(root):
    """Lets npm trust what this machine trusts, which it needs behind some proxies."""
    shutil.copy("/etc/ssl/certs/ca-certificates.crt", root / "etc/host.crt")


def stand_in(name, scratch, add=None, **variables):
    if name not in buildah("images", "--format={{.Name}}"):
        root = copy_minimal_root(scratch / name)
        if add:
            add(root)
        container = buildah("from", "scratch")
        buildah("copy", container, root, "/")
        environment = [f"--env={key}={value}" for key, value in {"PATH": SYSTEM_PATH, **variables}.items()]
        buildah("config", *environment, container)
        buildah("commit", "--rm", "--format=docker", container, name)
        shutil.rmtree(root)
    return f"localhost/{name}"


def build_image(scratch):
    """Builds the image `voxcast`, and gives its configuration. No image is fetched."""
    variables = {"NODE_EXTRA_CA_CERTS": "/etc/host.crt", "CCACHE_DIR": "/mnt"}
    toolkit = stand_in("stand-in-toolkit", scratch, add_toolkit)
    builder = stand_in("stand-in-builder", scratch, add_certificates, **variables)
    base = stand_in("stand-in-base", scratch)
    options = [
        f"--build-arg=TOOLKIT={toolkit}",
        f"--build-context=debian:12=container-image://{builder}",
        f"--build-arg=BASE={base}",
        # With this machine's ccache, only the first run compiles everything.
        f"--volume={run('ccache', '--get-config', 'cache_dir').strip()}:/mnt",
    ]
    if architectures := os.environ.get("CUDAARCHS"):
        options.append(f"--build-arg=CUDAARCHS={architectures}")
    buildah(
        *["bud", "--isolation=chroot", "--format=docker", "--layers", "--pull-never", *options],
        *[f"--logfile={BUILD}/container.log", f"--file={DOCKERFILE}", "--tag=voxcast", ROOT],
    )
    return json.loads(buildah("inspect", "--type=image", "voxcast"))["Docker"]["config"]
