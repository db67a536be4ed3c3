"""What the command lines of the scripts share."""

from __future__ import annotations

import argparse
import re
import signal
import sys
from collections.abc import Callable, Collection
from contextlib import ExitStack
from pathlib import Path

ROOT = Path(__file__).resolve().parents[3]


def parser_with_shared_options(description: str, seconds: float) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--binary", type=Path, default=ROOT / "build/voxcast")
    parser.add_argument("--backend", choices=["auto", "cuda", "cpu"], default="auto")
    parser.add_argument("--seconds", type=float, default=seconds,
                        help=f"how long each run measures ({seconds})")
    parser.add_argument("--json", type=Path, metavar="FILE", help="also write every figure here")
    return parser


def parse_size(text: str) -> list[int]:
    if not re.fullmatch(r"[1-9][0-9]*x[1-9][0-9]*", text):
        raise argparse.ArgumentTypeError(f"{text} is not a size such as 1920x1080")
    return [int(side) for side in text.split("x")]


def some_of(known: Collection[str], kind: str) -> Callable[[str], list[str]]:
    """Makes the type of an option that lists names with commas between them."""

    def parse(text: str) -> list[str]:
        names = text.split(",")
        if unknown := [name for name in names if name not in known]:
            raise argparse.ArgumentTypeError(
                f"there is no {kind} {unknown[0]}; choose from {', '.join(known)}")
        return names

    return parse


def cleaning_up() -> ExitStack:
    """Turns SIGTERM into an exception, so that the stack ends its programs on the way out."""
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(1))
    return ExitStack()
