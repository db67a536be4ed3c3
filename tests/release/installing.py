"""Runs installed programs where they can see neither the checkout nor the machine's libraries."""

import os
import platform
import re
import shlex
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest
from harness import ROOT, Server, decode

BUILD = ROOT / "build"
SYSTEM_PATH = "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"


def run(*command, **options):
    result = subprocess.run(list(map(str, command)), capture_output=True, text=True, timeout=3600, **options)
    assert result.returncode == 0, result.stdout[-3000:] + result.stderr[-3000:]
    return result.stdout


def setting(name):
    """Reads a setting from the CMake cache in build/."""
    found = re.search(rf"^{name}:\w+=(.*)", (BUILD / "CMakeCache.txt").read_text(), re.MULTILINE)
    return found[1] if found else ""


def same_flags(folder, *names):
    """Writes a toolchain file with these settings of build/, so that ccache has most objects already."""
    path = folder / "flags.cmake"
    path.write_text("".join(f'set({name} "{setting(name)}" CACHE STRING "")\n' for name in names))
    return path


def assignments(text):
    return dict(word.split("=", 1) for word in shlex.split(text))


def can_mount():
    return os.geteuid() == 0 and subprocess.run(["unshare", "--mount", "true"]).returncode == 0


def copy_minimal_root(folder):
    """Makes `folder` a minimal root of this machine's distribution. The original is kept for the next run."""
    if not (can_mount() and shutil.which("debootstrap")):
        pytest.skip("a minimal root needs debootstrap, and root's right to mount")
    original, system = BUILD / "minimal-root", platform.freedesktop_os_release()
    if not original.exists():
        components = "main,universe" if system["ID"] == "ubuntu" else "main"
        suite = system["VERSION_CODENAME"]
        # It runs in a namespace of its own, so that a failure leaves nothing mounted.
        run("unshare", "-m", "debootstrap", "--variant=minbase", f"--components={components}", suite, folder)
        shutil.rmtree(folder / "var/cache/apt")
        run("mv", folder, original)
    run("cp", "-a", original, folder)
    for name in "hosts", "resolv.conf":
        shutil.copy(f"/etc/{name}", folder / "etc")
    # debootstrap leaves out the security updates, which this machine and the official images have.
    sources = Path(f"etc/apt/sources.list.d/{system['ID']}.sources")
    if ("/" / sources).exists():
        shutil.copy("/" / sources, folder / sources)
        (folder / "etc/apt/sources.list").unlink()
    return folder


def after_mounts(*mounts):
    """The start of a command that runs with these mounts, which nothing else sees."""
    steps = [shlex.join(["mount", *map(str, arguments)]) for arguments in mounts]
    return ["unshare", "--mount", "sh", "-c", " && ".join([*steps, 'exec "$@"']), "sh"]


def inside(root, user="0:0", data=None, read_only=False, **variables):
    """The start of a command that runs in `root`, as a container engine would run it."""
    mounts = [["--bind", root, root], ["-t", "proc", "proc", root / "proc"]]
    if data:
        (root / "data").mkdir(exist_ok=True)
        mounts.append(["--bind", "-o", "ro", data, root / "data"])
    if read_only:
        mounts.append(["-o", "remount,bind,ro", root])
    environment = [f"{name}={value}" for name, value in {"PATH": SYSTEM_PATH, **variables}.items()]
    return [*after_mounts(*mounts), "chroot", f"--userspec={user}", str(root), "env", "-i", *environment]


def token_of(server):
    return server.url.partition("#token=")[2]


def check_frame(server, volume="blobs.nrrd", size=(96, 64)):
    """Checks that the printed URL's token gets the viewer and a picture, and gives its JPEG."""
    assert b"<html" in server.get("").body
    socket = server.connect(f"volume={volume}&token={token_of(server)}")
    frame = socket.show({"size": size, "adaptive": False})
    assert frame["image"].startswith(b"\xff\xd8")
    picture = decode(frame["image"])
    assert picture.shape == (*size[::-1], 3) and np.ptp(picture) > 50
    return frame["image"]


def serve_without_checkout(program, data, folder):
    """Checks a frame, and gives the files that the server had mapped."""
    hiding = after_mounts(["-t", "tmpfs", "tmpfs", ROOT]) if can_mount() else []
    server = Server(folder, data, program=[*hiding, "env", "--chdir=/", program])
    try:
        check_frame(server)
        maps = Path(f"/proc/{server.process.pid}/maps").read_text()
    finally:
        server.stop()
    mapped = {Path(path) for path in re.findall(r" (/.*)", maps)}
    assert program in mapped and not any(ROOT in path.parents for path in mapped)
    return mapped
