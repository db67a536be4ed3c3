"""Draws delay against viewers."""

from __future__ import annotations

from pathlib import Path

from matplotlib.figure import Figure
from matplotlib.ticker import ScalarFormatter

from .programs import Json


def draw_curve(runs: list[Json], path: Path) -> None:
    first = runs[0]
    figure = Figure(figsize=(6.4, 3.8), layout="constrained")
    axes = figure.subplots()
    viewers = [run["clients"] for run in runs]
    for field, label in [("p99", "99th percentile"), ("median", "Median")]:
        axes.plot(viewers, [run["delayMs"][field] for run in runs], marker="o", label=label)
    axes.axhline(first["deadlineMs"], color="gray", linestyle="--", label=f"{first['deadlineMs']:g} ms")
    axes.set(xlabel=f"Viewers, each sending {first['rate']:g} views a second", ylabel="Delay (ms)",
             yscale="log")
    axes.set_title(f"{first['volume']} at {first['size'][0]}x{first['size'][1]} on {first['device']}",
                   parse_math=False)
    axes.yaxis.set_major_formatter(ScalarFormatter())
    axes.set_xlim(left=0)
    axes.grid(alpha=0.3, which="both")
    axes.legend()
    figure.savefig(path, dpi=150)
