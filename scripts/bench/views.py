#!/usr/bin/python3
"""Makes the everyday views of a CT, measures each of them, and prints the results as a Markdown table."""

from __future__ import annotations

import argparse
import json
import sys
from pathlib import Path

from parts.command import cleaning_up, parse_size, parser_with_shared_options, some_of
from parts.everyday import VIEWS, Everyday
from parts.programs import FAILURES, Json
from parts.rows import failure_cell, shown
from parts.setting import Setting

# A moving viewer takes 30 frames a second, and a quarter of the machine is kept spare.
FRAMES_FOR_A_VIEWER = 40


def parse_options() -> argparse.Namespace:
    parser = parser_with_shared_options(__doc__, seconds=2)
    parser.add_argument("volume", metavar="CT")
    parser.add_argument("--views", type=some_of(VIEWS, "view"), default=list(VIEWS), metavar="NAME,...",
                        help=f"only these of: {', '.join(VIEWS)}")
    parser.add_argument("--clients", type=int, default=32, help="how many clients move at once (32)")
    parser.add_argument("--size", type=parse_size, default=[1920, 1080], metavar="WxH",
                        help="the size of a frame (1920x1080)")
    parser.add_argument("--pictures", type=Path, metavar="FOLDER", help="keep each view here as NAME.png")
    options = parser.parse_args()
    if not (options.seconds >= 0.01 and options.clients >= 1):
        parser.error("--seconds must be at least 0.01, and --clients at least 1")
    return options


def measure(name: str, everyday: Everyday, options: argparse.Namespace) -> Json:
    setting = everyday.setting
    view = {**setting.view, **VIEWS[name](everyday)}
    volume = view["volume"]
    if options.pictures:
        # One ray a pixel is what the measured frames have.
        picture = setting.server.draw(volume, {**view, "format": "png", "samples": 1})
        (options.pictures / f"{name}.png").write_bytes(picture)
    crowd = setting.bench("--clients", options.clients, view=view, volume_id=volume)
    single = setting.bench(view=view, volume_id=volume)
    return {"framesPerSecond": crowd["framesPerSecond"], "delayMs": single["delayMs"]["median"],
            "viewers": int(crowd["framesPerSecond"] / FRAMES_FOR_A_VIEWER),
            "view": view, "crowd": crowd, "single": single}


def cells(result: Json) -> list[str]:
    if "error" in result:
        return [failure_cell(result["error"]), "", ""]
    rate = result["framesPerSecond"]
    digits = 0 if rate >= 10 else 1
    return [shown(rate, "", digits), shown(result["delayMs"], " ms"), f"{result['viewers']:,}"]


def print_table(everyday: Everyday, options: argparse.Namespace) -> list[str]:
    """Returns the views that failed. A failure does not keep the others from being measured."""
    print("| View | Frames/s | One client's delay | Moving viewers |\n| --- | --- | --- | --- |", flush=True)
    results: dict[str, Json] = {}
    for name in (name for name in VIEWS if name in options.views):
        try:
            results[name] = measure(name, everyday, options)
        except FAILURES as error:
            results[name] = {"error": str(error)}
        print(f"| `{name}` | {' | '.join(cells(results[name]))} |", flush=True)
        if options.json:
            options.json.write_text(json.dumps({"volume": options.volume, "views": results}, indent=2) + "\n")
    return [name for name, result in results.items() if "error" in result]


def main() -> None:
    options = parse_options()
    frame = {"size": options.size, "format": "jpeg", "quality": 85, "adaptive": False}
    try:
        if options.pictures:
            options.pictures.mkdir(parents=True, exist_ok=True)
        with cleaning_up() as cleanup:
            setting = Setting(options.binary, options.volume, frame, options.seconds, options.backend,
                              cleanup)
            failed = print_table(Everyday(setting), options)
    except FAILURES as error:
        sys.exit(f"views.py: {error}")
    if failed:
        sys.exit(f"views.py: these views failed: {', '.join(failed)}")


if __name__ == "__main__":
    main()
