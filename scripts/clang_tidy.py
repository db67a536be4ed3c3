#!/usr/bin/python3
"""Runs clang-tidy on each translation unit of build/ that has changed since it last passed.

Run it from the root of a configured checkout. A unit that passes leaves an empty file in the user's cache,
named after a digest of everything that the verdict depends on. The checkout's own path is left out of the
digest, so that a fresh clone can use the record of another.
"""

import hashlib
import json
import os
import subprocess
import sys
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from fnmatch import fnmatch
from functools import cache
from pathlib import Path

ROOT = Path.cwd()
DATABASE = ROOT / "build/compile_commands.json"
RECORDS = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "voxcast/clang-tidy"
CORES = len(os.sched_getaffinity(0))
SCAN = ["clang-scan-deps-19", "-format=experimental-full"]
TIDY = [
    "clang-tidy-19",
    "--quiet",
    "--extra-arg=-Wno-error",
    "--extra-arg=-Wno-unknown-warning-option",
    "--extra-arg=-fno-caret-diagnostics",
    # This leaves out only the .cxx files that CMake writes, whose includes of .cpp files would be findings.
    '--line-filter=[{"name": ".cpp"}, {"name": ".h"}]',
]
# A build compiles either the stand-in on the left or the sources on the right.
ALTERNATIVES = {
    "render/backend/cuda/without_cuda.cpp": "render/backend/cuda/*",
    "render/backend/cuda/without_nvjpeg.cpp": "render/backend/cuda/nvjpeg_encoder.cpp",
}
THREAD_SANITIZER_ONLY = "tests/support/serial_tbb.cpp"


@dataclass(frozen=True)
class Unit:
    """One file that the compiler is given: a source, or CMake's list of the sources in a folder."""

    path: Path
    #: A source that is compiled for several instruction sets has several commands.
    commands: list[str]
    #: These are all the files that the compiler reads for it, the system's headers too.
    inputs: set[Path]


def output_of(*command: str) -> str:
    result = subprocess.run(command, stdout=subprocess.PIPE, text=True)
    if result.returncode != 0:
        sys.exit(f"lint: {command[0]} failed")
    return result.stdout


def git_files(pattern: str) -> set[Path]:
    names = output_of("git", "ls-files", "-z", "--cached", "--others", "--exclude-standard", "--", pattern)
    return {ROOT / name for name in names.split("\0") if (ROOT / name).is_file()}


@cache
def real(path: str) -> Path:
    return Path(path).resolve()


def find_units(sources: set[Path]) -> list[Unit]:
    """Leaves out generated sources, and CUDA's, whose headers are checked through the CPU back end."""
    entries = [
        entry
        for entry in json.loads(DATABASE.read_text())
        if real(entry["file"]) in sources or fnmatch(entry["file"], "*/Unity/*.cxx")
    ]
    selection = DATABASE.with_name("lint_commands.json")
    selection.write_text(json.dumps(entries))
    scanned = output_of(*SCAN, f"-compilation-database={selection}")
    inputs: dict[str, set[Path]] = defaultdict(set)
    for unit in json.loads(scanned)["translation-units"]:
        for command in unit["commands"]:
            inputs[command["input-file"]].update(map(real, command["file-deps"]))
    commands: dict[str, list[str]] = defaultdict(list)
    for entry in entries:
        commands[entry["file"]].append(entry["command"])
    return [Unit(Path(file), commands[file], inputs[file] | {real(file)}) for file in commands]


def overlooked(sources: set[Path], units: list[Unit]) -> list[str]:
    """Finds the sources that are in no unit, though this configuration should compile them."""
    missing = {str(path.relative_to(ROOT)) for path in sources.difference(*(unit.inputs for unit in units))}
    excused = [THREAD_SANITIZER_ONLY]
    for stand_in, replaced in ALTERNATIVES.items():
        excused.append(replaced if ROOT / stand_in in sources and stand_in not in missing else stand_in)
    return sorted(name for name in missing if not any(fnmatch(name, pattern) for pattern in excused))


def digest(content: bytes) -> str:
    return hashlib.sha256(content.replace(bytes(ROOT), b"<root>")).hexdigest()


def describe(path: Path) -> str:
    return digest(bytes(path) + b"\0" + path.read_bytes())


described_once = cache(describe)


def record_of(unit: Unit, tool: str) -> Path:
    # clang-tidy is told to ignore -Werror, so builds with and without it share their records.
    flags = sorted(command.replace(" -Werror ", " ") for command in unit.commands)
    return RECORDS / digest(json.dumps([tool, flags, sorted(map(described_once, unit.inputs))]).encode())


def passes(unit: Unit, record: Path) -> bool:
    command = [*TIDY, "-p", str(DATABASE.parent), str(unit.path)]
    result = subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
    if result.returncode != 0:
        print(f"{result.stdout}lint: clang-tidy failed on {unit.path}", flush=True)
        return False
    # If a file was edited during the run, what passed is not what the record's name stands for.
    if all(describe(path) == described_once(path) for path in unit.inputs):
        record.touch()
    return True


def main() -> int:
    sources = git_files("*.cpp")
    units = find_units(sources)
    if names := overlooked(sources, units):
        sys.exit(f"lint: the build does not compile these, so clang-tidy cannot see them: {', '.join(names)}")

    # The version also names this machine's processor, which has no bearing on the findings.
    version = [line for line in output_of(TIDY[0], "--version").splitlines() if "Host CPU" not in line]
    tool = json.dumps([version, TIDY, sorted(map(describe, git_files("*.clang-tidy")))])
    records = {unit.path: record_of(unit, tool) for unit in units}
    changed = [unit for unit in units if not records[unit.path].exists()]
    print(f"lint: clang-tidy has {len(changed)} of {len(units)} units to check", flush=True)

    RECORDS.mkdir(parents=True, exist_ok=True)
    # The largest go first, so that no core is left alone with a long one at the end.
    changed.sort(key=lambda unit: len(unit.inputs), reverse=True)
    with ThreadPoolExecutor(CORES) as pool:
        verdicts = list(pool.map(lambda unit: passes(unit, records[unit.path]), changed))
    return 0 if all(verdicts) else 1


if __name__ == "__main__":
    sys.exit(main())
