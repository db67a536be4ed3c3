#!/usr/bin/python3
"""Runs every benchmark of the server on one volume, and prints the results as a Markdown table."""

from __future__ import annotations

import argparse
import importlib.util
import json
import sys
from collections.abc import Callable
from dataclasses import asdict
from pathlib import Path

from parts import rows
from parts.command import cleaning_up, parser_with_shared_options, some_of
from parts.fairness import Fairness
from parts.programs import FAILURES, Json
from parts.setting import Setting

FAIRNESS = Fairness()
MEASURES: list[Callable[[Setting], rows.Row]] = [
    rows.throughput, rows.single, rows.hall, rows.adaptive, rows.transfer, rows.start, rows.memory, rows.idle,
    rows.cpu, rows.slow_link, rows.fast_link, rows.curve,
    FAIRNESS.alone, FAIRNESS.cinematic, FAIRNESS.still, FAIRNESS.mesh, FAIRNESS.turns, FAIRNESS.loading,
]
ROWS = {measure.__name__.replace("_", "-"): measure for measure in MEASURES}


def read_view(name: str) -> Json:
    try:
        return dict(json.loads(Path(name).read_text()))
    except (OSError, TypeError, ValueError) as error:
        raise argparse.ArgumentTypeError(f"{name} is no view: {error}") from error


def parse_options() -> argparse.Namespace:
    parser = parser_with_shared_options(__doc__, seconds=5)
    parser.add_argument("volume", metavar="VOLUME")
    parser.add_argument("--view", type=read_view, default={}, metavar="FILE", help="a view of that volume")
    parser.add_argument("--rows", type=some_of(ROWS, "row"), metavar="NAME,...",
                        help=f"only these of: {', '.join(ROWS)}; by default all but curve")
    parser.add_argument("--scale", type=float, default=1,
                        help="multiplies the numbers of viewers, and the sizes of what disturbs them")
    parser.add_argument("--peer-ms", type=float, help="another CPU renderer's time for the cpu row's frame")
    parser.add_argument("--plot", type=Path, metavar="FILE", help="draw the curve row as .svg or .png")
    options = parser.parse_args()
    options.rows = options.rows or [name for name in ROWS if name != "curve"]
    if not (options.seconds >= 0.01 and options.scale > 0):
        parser.error("--seconds must be at least 0.01, and --scale above 0")
    if options.plot:
        if options.plot.suffix not in (".svg", ".png") or not importlib.util.find_spec("matplotlib"):
            parser.error("--plot needs matplotlib, and a name that ends in .svg or .png")
        options.rows.append("curve")
    return options


def measure(name: str, setting: Setting) -> rows.Row:
    """Turns a failure into a row that names it, so that the other rows are still measured."""
    try:
        return ROWS[name](setting)
    except FAILURES as error:
        return rows.Row(name, rows.failure_cell(error), {"error": str(error)})


def main() -> None:
    options = parse_options()
    view = {"size": [1920, 1080], **options.view, "adaptive": False}
    results: dict[str, Json] = {}
    print("| Case | Measured |\n| --- | --- |", flush=True)
    with cleaning_up() as cleanup:
        setting = Setting(options.binary, options.volume, view, options.seconds, options.backend, cleanup,
                          options.scale, options.peer_ms)
        for name in (name for name in ROWS if name in options.rows):
            row = measure(name, setting)
            print(f"| {row.case} | {row.result} |", flush=True)
            results[name] = asdict(row)
            if options.json:
                whole = {"volume": options.volume, "view": view, "rows": results}
                options.json.write_text(json.dumps(whole, indent=2) + "\n")
    if options.plot and "runs" in results["curve"]["figures"]:
        from parts.plot import draw_curve
        draw_curve(results["curve"]["figures"]["runs"], options.plot)
    if failed := [name for name, row in results.items() if "error" in row["figures"]]:
        sys.exit(f"table.py: these rows failed: {', '.join(failed)}")


if __name__ == "__main__":
    main()
