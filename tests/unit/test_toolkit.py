"""Configures the build with a stand-in for nvcc, to see what it makes of toolkits that this machine lacks."""

import json
import os
import re
import subprocess

import pytest
from harness import ROOT

TOO_NEW = "error: #error -- unsupported GNU version! gcc versions later than 12 are not supported!"
# It compiles nothing, and succeeds only if it is given the compiler that it accepts.
NVCC = """#!/bin/sh
case "$*" in
--version) echo "Cuda compilation tools, release {release}, V{release}.1" ;;
--list-gpu-code) printf 'sm_%s\\n' {known} ;;
*"{accepts}"*) ;;
*) echo '{complaint}' >&2; exit 1 ;;
esac
"""
# The stand-in would fail CMake's own checks, so this project stops where they would begin.
CHOICE_ALONE = f"""cmake_minimum_required(VERSION 3.25)
project(choice NONE)
macro(enable_language)
  message(STATUS "Chosen: ${{CMAKE_CUDA_ARCHITECTURES}}")
  return()
endmacro()
include("{ROOT}/cmake/Cuda.cmake")
"""


def write_program(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
    path.chmod(0o755)
    return path


@pytest.fixture
def toolkit(tmp_path):
    def install(release="12.0", known="70 75 80 86 87 89 90", accepts="-ccbin g++-12", complaint=TOO_NEW):
        text = NVCC.format(release=release, known=known, accepts=accepts, complaint=complaint)
        return write_program(tmp_path / "the toolkit/bin/nvcc", text)

    return install


@pytest.fixture
def configure(tmp_path):
    (tmp_path / "CMakeLists.txt").write_text(CHOICE_ALONE)

    def run(*options, source=tmp_path, status=0, **variables):
        inherited = {name: value for name, value in os.environ.items() if not name.startswith("CUDA")}
        home = tmp_path / "the toolkit"
        variables = {**inherited, "CUDA_HOME": home, "PATH": f"{home}/bin:{os.environ['PATH']}", **variables}
        command = ["cmake", "-GNinja", "-S", source, "-B", tmp_path / "build", *options]
        result = subprocess.run(command, env=variables, capture_output=True, text=True)
        assert result.returncode == status, result.stderr
        return " ".join((result.stdout + result.stderr).split())

    return run


def chosen(output):
    return re.search(r"Chosen: (\S+)", output)[1].replace(";", " ")


def test_a_toolkit_that_cannot_compile_gives_the_cpu_build_and_the_reason(toolkit, configure, tmp_path):
    toolkit()
    output = configure(source=ROOT)
    assert "cannot compile here; building the CPU back end alone" in output
    assert TOO_NEW in output and "CUDAHOSTCXX" in output
    units = [unit["file"] for unit in json.loads((tmp_path / "build/compile_commands.json").read_text())]
    assert not [unit for unit in units if unit.endswith(".cu")]
    assert str(ROOT / "render/backend/cuda/without_cuda.cpp") in units


@pytest.mark.parametrize(
    "options, reason",
    [
        ({}, TOO_NEW),
        ({"complaint": "ld: cannot find -lcudart_static"}, "cannot find -lcudart_static"),
        ({"complaint": ""}, "nvcc ended with: 1"),
        ({"release": "11.8"}, "older than CUDA 12"),
    ],
)
def test_the_reason_is_an_error_where_cuda_is_required(toolkit, configure, options, reason):
    toolkit(**options)
    assert reason in configure()
    assert reason in configure("-DVOXCAST_REQUIRE_CUDA=ON", status=1)


def test_the_compiler_that_is_named_is_the_one_that_is_tried(toolkit, configure, tmp_path):
    broken = toolkit().rename(tmp_path / "other-nvcc")
    toolkit(accepts="-std=c++20")
    assert TOO_NEW in configure(CUDACXX=broken)
    assert TOO_NEW in configure(f"-DCMAKE_CUDA_COMPILER={broken}")


@pytest.mark.parametrize("remedy", [{"CUDAHOSTCXX": "g++-12"}, {"CUDAFLAGS": "-ccbin g++-12"}])
def test_a_remedy_takes_effect_in_the_same_folder(toolkit, configure, remedy):
    toolkit()
    assert "Chosen" not in configure()
    assert "Chosen" in configure(**remedy)


@pytest.mark.parametrize(
    "release, known, expected",
    [
        ("12.4", "70 75 80 86 87 89 90", "75-real 80-real 86-real 89-real 90"),
        ("12.8", "75 80 86 87 89 90 100 101 120", "75-real 80-real 86-real 89-real 90 100-real 120-real"),
    ],
)
def test_a_package_has_machine_code_for_the_gpus_that_the_toolkit_knows(
    toolkit, configure, release, known, expected
):
    toolkit(release, known, accepts="-std=c++20")
    assert chosen(configure()) == expected


@pytest.mark.parametrize("gpus, expected", [("8.6 8.9 8.6", "86 89"), ("12.0", "75"), ("", "75")])
def test_a_checkout_builds_for_its_own_gpus(toolkit, configure, gpus, expected):
    nvcc = toolkit(accepts="-std=c++20")
    write_program(nvcc.with_name("nvidia-smi"), f"#!/bin/sh\nprintf '%s\\n' {gpus}\n")
    assert chosen(configure("-DVOXCAST_LOCAL_GPUS=ON")) == expected
