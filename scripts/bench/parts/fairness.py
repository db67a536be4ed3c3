"""The rows that show what one demanding client does to the delay of the others."""

from __future__ import annotations

import itertools
from collections.abc import Iterable
from urllib.parse import quote

import numpy as np

from .programs import Json
from .rows import RATE, Row, delays, shown
from .setting import Setting

OTHERS = 32
# The demanding client never runs this long: it is ended once the others have been measured.
ENDLESS_SECONDS = 3600


class Fairness:
    def __init__(self) -> None:
        self.baseline: Json | None = None

    def alone(self, setting: Setting) -> Row:
        self.baseline = self.baseline or setting.bench(*flags_of_others(setting))
        return Row(f"{self.baseline['clients']} clients at {RATE} views a second, alone",
                   delays(self.baseline), self.baseline)

    def cinematic(self, setting: Setting) -> Row:
        # After each short drag it rests, and its picture converges until the next.
        return self.beside_clients(setting, "one client on `cinematic`",
                                   {"lighting": "cinematic", "samples": 65536},
                                   "--adaptive", "--rate", RATE, "--drag", 0.1, "--pause", 5)

    def still(self, setting: Setting) -> Row:
        width, height = setting.scaled(7680, 2), setting.scaled(4320, 2)
        view = {**setting.view, "size": [width, height], "format": "png"}
        return self.beside_renders(setting, f"one asking for PNGs of {width}x{height}",
                                   itertools.repeat((setting.volume_id, view)))

    def mesh(self, setting: Setting) -> Row:
        triangles = setting.triangles
        volume = setting.server.ask(f"api/volume?volume={quote(setting.volume_id)}")
        to_world, size = np.array(volume["indexToWorld"], float), np.array(volume["size"])
        matrix = np.eye(4) * np.linalg.norm(to_world[:3, :3] @ size) / 4
        matrix[:, 3] = to_world @ np.append((size - 1) / 2, 1)
        meshes = [{"mesh": setting.written_ids("meshes")[0], "matrix": matrix.tolist()}]
        return self.beside_clients(setting, f"one with a mesh of {triangles:,} triangles, flat out",
                                   {"meshes": meshes})

    def turns(self, setting: Setting) -> Row:
        count = setting.scaled(64)
        return self.beside_clients(setting, f"{count} that move and rest by turns", {}, "--clients", count,
                                   "--adaptive", "--rate", RATE, "--drag", 0.5, "--pause", 1)

    def loading(self, setting: Setting) -> Row:
        side = setting.write_volumes()
        jobs = [(volume, {"size": [64, 64]}) for volume in setting.written_ids("volumes")]
        return self.beside_renders(setting, f"one loading volumes of {side}^3 voxels", jobs)

    def beside_clients(self, setting: Setting, case: str, view: Json, *flags: object) -> Row:
        baseline = self.alone(setting).figures
        with setting.start_bench(*flags, view=view, seconds=ENDLESS_SECONDS) as neighbour:
            neighbour.await_line("phase: moving")
            report = setting.bench(*flags_of_others(setting))
            neighbour.check_running()
        return compared(case, report, baseline)

    def beside_renders(self, setting: Setting, case: str, jobs: Iterable[tuple[str, Json]]) -> Row:
        baseline = self.alone(setting).figures
        with setting.start_bench(*flags_of_others(setting)) as others:
            others.await_line("phase: moving")
            with setting.server.rendering(jobs) as images:
                report = others.report()
        return compared(f"{case} ({len(images)} finished)", {**report, "finished": len(images)}, baseline)


def flags_of_others(setting: Setting) -> list[object]:
    return ["--clients", setting.scaled(OTHERS), "--rate", RATE]


def compared(case: str, report: Json, baseline: Json) -> Row:
    now, before = report["delayMs"]["p99"], baseline["delayMs"]["p99"]
    rise = None if now is None or before is None else now - before
    return Row(f"Those clients beside {case}",
               f"{shown(now, ' ms')} 99th percentile, a rise of {shown(rise, ' ms')}",
               {**report, "riseMs": rise})
