"""scripts/clang_tidy.py may skip only what has passed before. It is tried on a project of three files."""

import json
import re
import shutil
import subprocess
import sys

import pytest
from harness import PATIENCE, ROOT, environment

CLEAN = "inline int* nothing() { return nullptr; }\n"
FAULTY = "inline int* nothing() { return 0; }\n"

pytestmark = pytest.mark.skipif(not shutil.which("clang-tidy-19"), reason="run `scripts/setup lint` first")


class Project:
    """A checkout with a unity build. All that lie in one folder share their records."""

    def __init__(self, root):
        self.root = root
        (root / "build/Unity").mkdir(parents=True)
        subprocess.run(["git", "init", "-q", root], check=True)
        shutil.copy(ROOT / ".clang-tidy", root)
        self.write("a.h", CLEAN)
        self.write("a.cpp", '#include "a.h"\n')
        self.write("b.cpp", "#ifdef FAULT\nint* none = 0;\n#endif\n")
        self.write("build/Unity/unity_cxx.cxx", f'#include "{root}/a.cpp"\n#include "{root}/b.cpp"\n')
        self.configure()

    def write(self, name, text):
        (self.root / name).write_text(text)

    def configure(self, flags=""):
        unit = f"{self.root}/build/Unity/unity_cxx.cxx"
        command = f"/usr/bin/c++ -I{self.root} {flags} -o unit.o -c {unit}"
        entry = {"directory": f"{self.root}/build", "command": command, "file": unit}
        self.write("build/compile_commands.json", json.dumps([entry]))

    def run(self):
        variables = environment(XDG_CACHE_HOME=self.root.parent / "cache")
        command = [sys.executable, ROOT / "scripts/clang_tidy.py"]
        return subprocess.run(
            command, cwd=self.root, env=variables, capture_output=True, text=True, timeout=PATIENCE
        )

    def units_checked(self):
        result = self.run()
        assert result.returncode == 0, result.stdout + result.stderr
        return int(re.search(r"has (\d+) of 1 units", result.stdout)[1])

    def files_with_findings(self):
        result = self.run()
        assert result.returncode == 1, result.stdout + result.stderr
        return re.findall(r"(\w+\.\w+):\d+:\d+: error: ", result.stdout)


@pytest.fixture
def passed(tmp_path):
    project = Project(tmp_path / "first")
    assert project.units_checked() == 1
    return project


def test_what_has_passed_is_skipped_in_any_checkout(passed, tmp_path):
    assert passed.units_checked() == Project(tmp_path / "second").units_checked() == 0


@pytest.mark.parametrize("name", ["a.h", "b.cpp"])
def test_a_finding_in_a_changed_file_fails_every_time(passed, name):
    passed.write(name, FAULTY.replace("nothing", "other"))
    assert passed.files_with_findings() == passed.files_with_findings() == [name]


def test_comments_count(passed):
    passed.write("a.h", f"// NOLINTNEXTLINE\n{FAULTY}")
    assert passed.units_checked() == 1
    passed.write("a.h", f"// Any comment.\n{FAULTY}")
    assert passed.files_with_findings() == ["a.h"]


def test_flags_count(passed):
    passed.configure("-DFAULT")
    assert passed.files_with_findings() == ["b.cpp"]


def test_the_choice_of_checks_counts(passed):
    passed.write(".clang-tidy", (ROOT / ".clang-tidy").read_text().replace("camelBack", "UPPER_CASE"))
    assert passed.files_with_findings() == ["a.h"]


def test_a_source_in_no_unit_fails(passed):
    passed.write("forgotten.cpp", "")
    result = passed.run()
    assert result.returncode == 1 and "forgotten.cpp" in result.stderr
