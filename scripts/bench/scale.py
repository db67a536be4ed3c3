#!/usr/bin/python3
"""Reports the time and memory to load and to draw one scene at several sizes, by default 1x and 10x.

The scene, a raw NRRD with voxels of size 1, is resampled to cubes that fill the same space. Each is served by
a process of its own, from a warm page cache, and drawn over HTTP while the camera orbits. The run with the
quickest load is reported, since a virtual machine is slow to touch memory that it has not used lately.
"""

from __future__ import annotations

import argparse
import http.client
import json
import re
import statistics
import subprocess
import sys
import tempfile
import time
from collections import deque
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

ROOT = Path(__file__).resolve().parents[2]
TYPES = {"short": "<i2", "int16": "<i2", "uchar": "u1", "uint8": "u1", "unsigned char": "u1"}
THREADS = 12
Floats = NDArray[np.float32]


class Costs(NamedTuple):
    load_seconds: float
    frame_seconds: float
    resident_bytes: float
    peak_bytes: float


def read_scene(path: Path) -> NDArray[Any]:
    with path.open("rb") as file:
        header = file.read(4096).split(b"\n\n")[0].decode()
    fields = dict(line.split(": ", 1) for line in header.splitlines() if ": " in line)
    shape = tuple(int(size) for size in fields["sizes"].split())[::-1]
    return np.memmap(path, TYPES[fields["type"]], "r", len(header) + 2, shape)


def stretched(values: Floats, side: int, axis: int, part: slice = slice(None)) -> Floats:
    """Interpolates one axis linearly to `side` values, and gives all of them or only a part."""
    count = values.shape[axis]
    at = np.clip((np.arange(side)[part] + 0.5) * count / side - 0.5, 0, count - 1)
    first = at.astype(int)
    weight = (at - first).astype(np.float32).reshape([-1] + [1] * (values.ndim - 1 - axis))
    low, high = values.take(first, axis), values.take(np.minimum(first + 1, count - 1), axis)
    result: Floats = low + (high - low) * weight
    return result


def write_cube(path: Path, voxels: NDArray[Any], side: int) -> None:
    def plane(z: int) -> bytes:
        flat = stretched(voxels, side, 0, slice(z, z + 1))[0]
        return np.rint(stretched(stretched(flat, side, 1), side, 0)).astype(voxels.dtype).tobytes()

    x, y, z = (count / side for count in voxels.shape[::-1])
    with path.open("wb") as file, ThreadPoolExecutor(THREADS) as pool:
        file.write(f"NRRD0004\ntype: {voxels.dtype.name}\ndimension: 3\nsizes: {side} {side} {side}\n"
                   f"space dimension: 3\nspace directions: ({x},0,0) (0,{y},0) (0,0,{z})\n"
                   f"space origin: ({(x - 1) / 2},{(y - 1) / 2},{(z - 1) / 2})\n"
                   "endian: little\nencoding: raw\n\n".encode())
        pending: deque[Future[bytes]] = deque()
        for index in range(side):
            pending.append(pool.submit(plane, index))
            while len(pending) > (2 * THREADS if index < side - 1 else 0):
                file.write(pending.popleft().result())


def turned(view: dict[str, Any], degrees: float) -> dict[str, Any]:
    camera = view["camera"]
    target, up = np.array(camera["target"], float), np.array(camera["up"], float)
    up /= np.linalg.norm(up)
    arm, angle = np.array(camera["position"]) - target, np.radians(degrees)
    along = up * (up @ arm)
    position = target + along + (arm - along) * np.cos(angle) + np.cross(up, arm) * np.sin(angle)
    return view | {"camera": camera | {"position": position.tolist()}}


def measure(path: Path, view: dict[str, Any], options: argparse.Namespace) -> Costs:
    command = [options.binary, "serve", path, "--port=0", "--no-auth", f"--backend={options.backend}"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as server:
        try:
            port = re.search(r":(\d+)/", server.stdout.readline() if server.stdout else "")
            if not port:
                sys.exit(f"voxcast serve did not start with --backend={options.backend}")
            connection = http.client.HTTPConnection("127.0.0.1", int(port[1]))

            def draw(shown: dict[str, Any]) -> float:
                start = time.perf_counter()
                connection.request("POST", f"/api/render?volume={path.name}", json.dumps(shown))
                reply = connection.getresponse()
                body = reply.read()
                if reply.status != 200:
                    sys.exit(body.decode())
                return time.perf_counter() - start

            load = draw(view | {"size": [16, 16]})
            frame = statistics.median(draw(turned(view, 6.1 * i)) for i in range(options.frames))
            peak = int(Path(f"/proc/{server.pid}/status").read_text().split("VmHWM:")[1].split()[0])
            connection.request("GET", "/metrics")
            metrics = connection.getresponse().read().decode()
        finally:
            server.terminate()
    kept = float(metrics.split("\nvoxcast_resident_bytes ")[1].split()[0])
    return Costs(load, frame, kept, peak * 1024)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("scene", type=Path, help="SCENE.nrrd, with its view beside it as SCENE.json")
    parser.add_argument("--sides", type=int, nargs="+", default=[400, 862])
    parser.add_argument("--size", type=int, nargs=2, help="of the picture, if not the view's")
    parser.add_argument("--frames", type=int, default=30)
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--backend", choices=["cuda", "cpu"], default="cuda")
    parser.add_argument("--binary", type=Path, default=ROOT / "build/voxcast")
    parser.add_argument("--keep", type=Path, help="a folder in which the cubes stay, as SCENE-SIDE.nrrd")
    options = parser.parse_args()
    voxels = read_scene(options.scene)
    view = json.loads(options.scene.with_suffix(".json").read_text()) | {"adaptive": False, "level": 0}
    view["size"] = options.size or view["size"]
    print("  side  voxels MiB   load s  slowest s  frame ms  resident MiB  host peak MiB")
    for side in options.sides:
        with tempfile.TemporaryDirectory() as folder:
            path = (options.keep or Path(folder)) / f"{options.scene.stem}-{side}.nrrd"
            write_cube(path, voxels, side)
            runs = [measure(path, view, options) for _ in range(options.runs)]
        load, frame, kept, peak = min(runs)
        print(f"{side:6}{side**3 * voxels.itemsize / 2**20:12.0f}{load:9.2f}{max(runs).load_seconds:11.2f}"
              f"{frame * 1000:10.1f}{kept / 2**20:14.0f}{peak / 2**20:15.0f}", flush=True)


if __name__ == "__main__":
    main()
