"""The package as a user gets it: built into a wheel, installed by pip, and used as the manual says."""

import re
import shutil
import subprocess
import sys

import pytest
from harness import BINARY, PATIENCE, ROOT, environment
from PIL import Image

import voxcast

MANUAL = (ROOT / "docs/python.md").read_text()


def run(*command, folder):
    variables = environment(PYTHONPATH="", PIP_NO_INDEX=1, PIP_DISABLE_PIP_VERSION_CHECK=1)
    done = subprocess.run(
        command, cwd=folder, env=variables, capture_output=True, text=True, timeout=5 * PATIENCE
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def python(tmp_path_factory):
    """Installs the wheel in a virtual environment over the system's packages, and gives its interpreter."""
    folder = tmp_path_factory.mktemp("package")
    source = shutil.copytree(ROOT / "clients/python", folder / "source")
    run(sys.executable, "-m", "venv", "--system-site-packages", "--without-pip", "venv", folder=folder)
    pip = [folder / "venv/bin/python", "-m", "pip"]
    run(*pip, "wheel", "--no-build-isolation", "--no-deps", source, folder=folder)
    shutil.rmtree(source)
    run(*pip, "install", f"voxcast-{voxcast.__version__}-py3-none-any.whl", folder=folder)
    return pip[0]


def test_it_is_typed_and_has_the_servers_version(python, tmp_path):
    assert len(list(python.parents[1].glob("lib/*/site-packages/voxcast/py.typed"))) == 1
    assert voxcast.__version__ in run(BINARY, "--version", folder=tmp_path).split()


def test_the_manuals_examples_run(python, own_server, tmp_path):
    server = own_server(*re.search(r"`voxcast serve (.*?)`", MANUAL)[1].split())
    examples = "\n".join(re.findall(r"^```python\n(.*?)^```", MANUAL, re.S | re.M))
    examples, connections = re.subn(r"http://127\.0\.0\.1:8080/#token=TOKEN", server.url, examples)
    assert connections == 1
    run(python, "-c", examples, folder=tmp_path)
    with Image.open(tmp_path / "ball.png") as ball, Image.open(tmp_path / "turn.gif") as turn:
        assert ball.getbbox() and turn.n_frames == 12
    assert len(list(tmp_path.glob("approach-*.jpg"))) == 5
