"""Runs installed programs where they can see neither the checkout nor the machine's libraries."""

import os
import re
import shlex
import subprocess
from pathlib import Path

import numpy as np
from harness import ROOT, Server, decode

BUILD = ROOT / "build"
SYSTEM_PATH = "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"


def run(*command, **options):
    result = subprocess.run(list(map(str, command)), capture_output=True, text=True, timeout=1200, **options)
    assert result.returncode == 0, result.stdout[-3000:] + result.stderr[-3000:]
    return result.stdout


def setting(name):
    """Reads a setting from the CMake cache in build/."""
    found = re.search(rf"^{name}:\w+=(.*)", (BUILD / "CMakeCache.txt").read_text(), re.MULTILINE)
    return found[1] if found else ""


def assignments(text):
    return dict(word.split("=", 1) for word in shlex.split(text))


def can_mount():
    return os.geteuid() == 0 and subprocess.run(["unshare", "--mount", "true"]).returncode == 0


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


def check_frame(server, volume="blobs.nrrd"):
    """Checks that the printed URL's token gets the viewer and a picture."""
    assert b"<html" in server.get("").body
    socket = server.connect(f"volume={volume}&token={token_of(server)}")
    frame = socket.show({"size": [96, 64], "adaptive": False})
    assert frame["image"].startswith(b"\xff\xd8")
    picture = decode(frame["image"])
    assert picture.shape == (64, 96, 3) and np.ptp(picture) > 50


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
