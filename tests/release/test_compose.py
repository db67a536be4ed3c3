"""Has the distribution's own Compose read the file, which needs no engine."""

import shutil

import pytest
import yaml
from harness import ROOT, environment
from installing import run


def test_compose_resolves_both_services(tmp_path):
    if not shutil.which("docker-compose"):
        pytest.skip("no docker-compose")
    command = ["docker-compose", "-f", "docker/compose.yaml", "--profile", "cpu", "config"]
    text = run(*command, cwd=ROOT, env=environment(DATA=tmp_path, VOXCAST_TOKEN="secret"))
    services = yaml.safe_load(text)["services"]
    for service in services.values():
        assert "127.0.0.1" in str(service["ports"]) and service["environment"]["VOXCAST_TOKEN"] == "secret"
    assert services["cpu"]["environment"]["NVIDIA_VISIBLE_DEVICES"] == "void"
    assert "NVIDIA_VISIBLE_DEVICES" not in services["voxcast"]["environment"]
