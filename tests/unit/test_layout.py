"""Holds the includes and imports against the order of the folders in docs/architecture.md."""

import graphlib
import os
import re
from fnmatch import fnmatch
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
SOURCE_ROOTS = ["kernels", "render", "server", "web/src"]
SOURCE_SUFFIXES = {".h", ".cpp", ".cu", ".ts", ".tsx"}


def listed_folders():
    """The folders that the tables of the page's section "Folders" name, from the bottom layer up."""
    section = (ROOT / "docs/architecture.md").read_text().split("\n## Folders\n")[1].split("\n## ")[0]
    return re.findall(r"^\| `(\S+)/` \|", section, re.MULTILINE)


def module_of(path):
    """A source file and its header count as one module."""
    return os.path.splitext(path)[0]


def modules_used_by(path, text):
    if path.startswith("web/"):
        relative = re.findall(r"""(?:from|import)\s*\(?\s*"(\.[^"]*)\"""", text)
        return {module_of(os.path.normpath(os.path.join(os.path.dirname(path), name))) for name in relative}
    headers = re.findall(r'^\s*#include "([^"]+)"', text, re.MULTILINE)
    from_root = ("kernels/", "render/")
    return {module_of(name if name.startswith(from_root) else f"server/{name}") for name in headers}


def uses_among(sources):
    """Maps each module to the other modules that it includes or imports."""
    uses = {module_of(path): set() for path in sources}
    for path, text in sources.items():
        uses[module_of(path)] |= (modules_used_by(path, text) & uses.keys()) - {module_of(path)}
    return uses


def layer_of(module, folders):
    """The place of the innermost listed folder that holds the module. A name counts before a `*`."""
    for parent in map(str, Path(module).parents):
        if parent in folders:
            return folders.index(parent)
        for layer, pattern in enumerate(folders):
            if pattern.count("/") == parent.count("/") and fnmatch(parent, pattern):
                return layer
    raise AssertionError(f"docs/architecture.md lists no folder for {module}")


def upward_uses(uses, folders):
    return sorted(
        f"{module} uses {other}"
        for module, others in uses.items()
        for other in others
        if layer_of(other, folders) > layer_of(module, folders)
    )


def cycle_in(uses):
    try:
        graphlib.TopologicalSorter(uses).prepare()
    except graphlib.CycleError as error:
        return error.args[1]
    return []


@pytest.fixture(scope="module")
def uses():
    files = [path for root in SOURCE_ROOTS for path in (ROOT / root).rglob("*")]
    paths = [path for path in files if path.suffix in SOURCE_SUFFIXES]
    return uses_among({str(path.relative_to(ROOT)): path.read_text() for path in paths})


def test_every_listed_folder_holds_sources(uses):
    folders = listed_folders()
    assert {folders[layer_of(module, folders)] for module in uses} == set(folders)


def test_a_folder_uses_only_those_listed_before_it(uses):
    assert upward_uses(uses, listed_folders()) == []


def test_no_files_use_each_other_in_a_cycle(uses):
    assert cycle_in(uses) == []


def test_no_formats_use_each_other_in_a_cycle(uses):
    formats = {}
    for module, others in uses.items():
        if module.startswith("server/formats/"):
            folder = os.path.dirname(module)
            formats.setdefault(folder, set()).update({os.path.dirname(other) for other in others} - {folder})
    assert cycle_in(formats) == []


@pytest.mark.parametrize(
    "low, high, use_of_high, use_of_low",
    [
        ("render/low/a.cpp", "render/high/b.h", '#include "render/high/b.h"', '#include "render/low/a.h"'),
        ("server/low/a.h", "server/high/b.h", '#include "high/b.h"', '#include "low/a.h"'),
        ("web/low/a.ts", "web/high/b.tsx", 'import type { B } from "../high/b";', 'import "../low/a";'),
    ],
)
def test_the_checks_notice_a_use_in_the_wrong_direction(low, high, use_of_high, use_of_low):
    folders = [os.path.dirname(low), os.path.dirname(high)]
    right = uses_among({low: "", high: use_of_low})
    assert (upward_uses(right, folders), cycle_in(right)) == ([], [])
    wrong = uses_among({low: use_of_high, high: use_of_low})
    assert upward_uses(wrong, folders) == [f"{module_of(low)} uses {module_of(high)}"]
    assert cycle_in(wrong)
