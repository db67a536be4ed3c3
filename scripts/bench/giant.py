#!/usr/bin/python3
"""Flies over a pyramid in which a CT is repeated every 512 voxels, and prints what its bricks cost."""

from __future__ import annotations

import argparse
import io
import json
import math
import re
import statistics
import sys
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import numpy as np
from parts.command import cleaning_up, parse_size, parser_with_shared_options
from parts.flight import Flyer
from parts.programs import FAILURES, Json, Program, Server, request
from parts.scan import Floats, psnr
from PIL import Image

PERIOD = 512
#: This cube of 16-bit voxels has 36 GB.
PATH_TRACED_SIDE = 2621


def parse_options() -> argparse.Namespace:
    parser = parser_with_shared_options(__doc__, seconds=6)
    parser.add_argument("giant", type=Path, metavar="PYRAMID")
    parser.add_argument("scan", type=Path, metavar="CT", help="the repeated scan, with voxels of size 1")
    parser.add_argument("--view", type=Path, required=True, metavar="FILE", help="a close view of the CT")
    parser.add_argument("--memory", default="8G", help="the server's budget (8G)")
    parser.add_argument("--clients", type=int, default=32, help="how many fly at once (32)")
    parser.add_argument("--size", type=parse_size, default=[1920, 1080], metavar="WxH")
    parser.add_argument("--paths", type=int, metavar="N",
                        help="instead, path trace 36 GB of level 0 with N samples")
    parser.add_argument("--pictures", type=Path, metavar="FOLDER", help="keep the pictures here")
    return parser.parse_args()


def camera_over(target: Floats, distance: float, turn: float = 0) -> Json:
    back = np.array([0.8 * math.sin(turn), 0.8 * math.cos(turn), 0.6])
    return {"position": list(target + distance * back), "target": list(target), "up": [0, 0, 1], "fov": 30}


def summary(flights: list[list[Json]], seconds: float) -> Json:
    frames = [frame for flight in flights for frame in flight]
    return {"slowestFps": min(map(len, flights)) / seconds, "allFps": len(frames) / seconds,
            "medianRows": statistics.median_low(frame["height"] for frame in frames),
            "medianRenderMs": statistics.median(frame["renderMs"] for frame in frames),
            "medianWaitMs": statistics.median(frame["waitMs"] for frame in frames)}


class Giant:
    def __init__(self, options: argparse.Namespace, program: Program) -> None:
        self.options, self.program, self.server = options, program, Server(program)
        self.name = options.giant.name
        self.view: Json = {**json.loads(options.view.read_text()), "size": options.size}
        metadata = next(filter(Path.exists, (options.giant / "0/.zarray", options.giant / "0/zarr.json")))
        self.side = json.loads(metadata.read_text())["shape"][0]
        self.heads = self.side // PERIOD

    def head(self, number: int) -> Floats:
        """Gives the corner of a head in the top layer. Neighbouring numbers lie far apart."""
        place = number * 37 % self.heads**2
        return np.array([place % self.heads, place // self.heads, self.heads - 1], float) * float(PERIOD)

    def middle_of(self, number: int) -> Floats:
        return np.array(self.head(number) + self.view["camera"]["target"], float)

    def alone(self, number: int) -> Json:
        """Gives the changes that show one head just as the view shows the CT."""
        corner, camera = self.head(number), self.view["camera"]
        last = corner + 2 * np.array(camera["target"])
        return {"camera": {**camera, **{key: list(corner + camera[key]) for key in ("position", "target")}},
                "crop": {"min": list(corner - 0.5), "max": list(last + 0.5)}}

    def picture(self, name: str, volume: str, changes: Json) -> Floats:
        png = self.server.draw(volume, {**self.view, "format": "png", **changes})
        if self.options.pictures:
            (self.options.pictures / f"{name}.png").write_bytes(png)
        return np.asarray(Image.open(io.BytesIO(png)), float)

    def approach(self, share: float) -> Json:
        """Flies from the whole volume to one head, and then as long along its neighbours."""
        nearness = min(1.0, 2 * share)
        distance = 3.5 * self.side * (800 / (3.5 * self.side)) ** nearness
        along = self.heads // 4 + self.heads / 4 * max(0.0, 2 * share - 1)
        head = self.middle_of(0) + [PERIOD * along, PERIOD * (self.heads // 2), 0]
        return camera_over(head + (self.side / 2 - head) * (distance - 800) / (3.5 * self.side), distance)

    def circle(self, number: int) -> list[Json]:
        with closing(Flyer(self.server, self.name, self.view)) as flyer:
            head = self.middle_of(number)
            return flyer.fly(lambda share: camera_over(head, 800, share), self.options.seconds)

    def measure(self) -> Iterator[tuple[str, object]]:
        seconds, start = self.options.seconds, time.monotonic()
        with closing(Flyer(self.server, self.name, self.view)) as flyer:
            flyer.show({"camera": self.approach(0)})
            yield "firstPictureSeconds", time.monotonic() - start
            yield "flight", summary([flyer.fly(self.approach, seconds)], seconds)
            yield "restAfterFlight", flyer.rest_at({"camera": self.approach(1)})
            yield "restAtNewHeadAlone", flyer.rest_at(self.alone(1))
            yield "restAtNewHeadAmongOthers", flyer.rest_at({"camera": camera_over(self.middle_of(5), 800)})
            yield "restAtWholeVolume", flyer.rest_at({"camera": self.approach(0)})
        close = self.picture("head", self.name, self.alone(2))
        yield "closeViewPsnr", psnr(close, self.picture("ct", self.options.scan.name, {}))
        self.picture("neighbours", self.name, {"camera": camera_over(self.middle_of(5), 2000), "samples": 2})
        with ThreadPoolExecutor(self.options.clients) as threads:
            yield "crowd", summary(list(threads.map(self.circle, range(self.options.clients))), seconds)

    def trace_paths(self) -> Iterator[tuple[str, object]]:
        side = min(self.side, PATH_TRACED_SIDE)
        start = time.monotonic()
        self.picture("paths", self.name, {
            "lighting": "cinematic", "samples": self.options.paths, "level": 0,
            "camera": camera_over(np.full(3, side / 2), 3 * side, 0.6),
            "crop": {"min": [0] * 3, "max": [side] * 3}})
        yield "pathTracingSeconds", time.monotonic() - start

    def bricks_read(self) -> int:
        with closing(self.server.connect()) as connection:
            metrics = request(connection, "metrics").decode()
        return int(float(re.findall(r"^voxcast_bricks_read_total (.*)", metrics, re.MULTILINE)[0]))

    def peak_memory(self) -> float:
        status = Path(f"/proc/{self.program.process.pid}/status").read_text()
        return int(re.findall(r"VmHWM:\s*(\d+)", status)[0]) / 1024**2


def main() -> None:
    options = parse_options()
    results: Json = {}
    try:
        if options.pictures:
            options.pictures.mkdir(parents=True, exist_ok=True)
        with cleaning_up() as cleanup:
            giant = Giant(options, cleanup.enter_context(Program(
                options.binary, "serve", options.giant, options.scan, "--port=0",
                f"--memory={options.memory}", f"--backend={options.backend}")))
            for name, figures in giant.trace_paths() if options.paths else giant.measure():
                results[name] = figures
                print(f"{name}: {json.dumps(figures)} ({giant.bricks_read()} bricks so far)", flush=True)
            results["peakHostGiB"] = giant.peak_memory()
            print(f"peakHostGiB: {results['peakHostGiB']:.2f}")
    except FAILURES as error:
        sys.exit(f"giant.py: {error}")
    if options.json:
        options.json.write_text(json.dumps(results, indent=2) + "\n")


if __name__ == "__main__":
    main()
