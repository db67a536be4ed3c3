"""Runs the program on a stand-in for an NVIDIA driver that is too old for it."""

import re
import subprocess

import pytest
from harness import BINARY, TOKEN, Server, blobs, environment, write_nrrd

DRIVER = "int cuDriverGetVersion(int* version) { *version = 11080; return 0; }"


@pytest.fixture
def advice(tmp_path):
    """Puts a driver for CUDA 11.8 in the test's folder, and gives what the program should say of it."""
    toolkit = re.search(r"CUDA: (\d+)", subprocess.check_output([BINARY, "--version"], text=True))
    if not toolkit:
        pytest.skip("built without CUDA")
    command = ["cc", "-shared", "-fPIC", "-xc", "-", "-o", tmp_path / "libcuda.so.1"]
    subprocess.run(command, input=DRIVER, text=True, check=True)
    oldest = {"12": 525, "13": 580}[toolkit[1]]
    return f"CUDA 11.8, and this build needs CUDA {toolkit[1]}: install NVIDIA driver {oldest} or later"


def test_it_names_the_driver_to_install_and_renders_on_the_cpu(advice, tmp_path):
    volume = write_nrrd(tmp_path / "blobs.nrrd", blobs())
    server = Server(tmp_path, volume, "--token", TOKEN, LD_LIBRARY_PATH=tmp_path)
    try:
        assert server.picture({"size": [32, 32]}).max() > 50
    finally:
        server.stop()
    assert re.search(f"rendering on the CPU: .*{advice}", server.log.read_text())


def test_it_stops_with_the_same_advice_where_a_gpu_is_required(advice, tmp_path):
    command = [BINARY, "serve", "--port=0", "--no-auth", "--backend=cuda"]
    variables = environment(LD_LIBRARY_PATH=tmp_path)
    result = subprocess.run(command, env=variables, capture_output=True, text=True, timeout=60)
    assert result.returncode != 0 and advice in result.stderr
