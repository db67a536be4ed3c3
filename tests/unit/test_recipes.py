"""Reads the container's recipes and the manual's commands. scripts/release-check builds and runs them."""

import re

import pytest
import yaml
from harness import ROOT

DOCKERFILE = (ROOT / "docker/Dockerfile").read_text()
# These are the options that Docker's classic builder has.
CLASSIC_OPTIONS = {
    "COPY": {"from", "chown"},
    "ADD": {"chown"},
    "FROM": {"platform"},
    "HEALTHCHECK": {"interval", "timeout", "start-period", "retries"},
}


def needs_of_buildkit(dockerfile):
    needs = re.findall(r"(?im)^#\s*(syntax)\s*=", dockerfile)
    text = re.sub(r"(?m)^\s*#.*\n", "", dockerfile).replace("\\\n", " ")
    needs += re.findall(r"<<-?[\"']?\w+|\b(?:BUILD|TARGET)(?:PLATFORM|OS|ARCH|VARIANT)\b", text)
    for instruction, options in re.findall(r"(?m)^\s*(\w+)((?:\s+--\S+)+)", text):
        used = set(re.findall(r"\s--([\w-]+)", options))
        needs += sorted(used - CLASSIC_OPTIONS.get(instruction.upper(), set()))
    return needs


def test_the_dockerfile_needs_no_buildkit():
    assert needs_of_buildkit(DOCKERFILE) == []
    assert not (ROOT / "docker/Dockerfile.dockerignore").exists(), "only BuildKit reads that file"


@pytest.mark.parametrize(
    "line, need",
    [
        ("RUN --mount=type=cache,target=/c make", "mount"),
        ("run \\\n    --network=none make", "network"),
        ("COPY --from=build --chmod=755 a b", "chmod"),
        ("COPY --link a b", "link"),
        ("ADD --checksum=sha256:0 a b", "checksum"),
        ("RUN <<END\nmake\nEND", "<<END"),
        ("# syntax=docker/dockerfile:1", "syntax"),
        ("FROM --platform=$BUILDPLATFORM debian", "BUILDPLATFORM"),
        ('HEALTHCHECK --start-interval=1s CMD ["true"]', "start-interval"),
    ],
)
def test_the_check_notices_what_does_need_it(line, need):
    assert needs_of_buildkit(f"{line}\n") == [need]


def test_the_final_image_sets_no_condition_on_the_driver():
    # NVIDIA's images set NVIDIA_REQUIRE_CUDA, under which its runtime refuses to start a container.
    assert re.findall(r"(?m)^FROM (.*)", DOCKERFILE)[-1] == "${BASE}"
    assert re.search(r"(?m)^ARG BASE=(debian|ubuntu):", DOCKERFILE)


def test_every_docker_command_publishes_on_loopback():
    files = [ROOT / "README.md", *ROOT.glob("docs/**/*.md"), *ROOT.glob("docker/**/*")]
    text = "\n".join(path.read_text() for path in files if path.is_file()).replace("\\\n", " ")
    commands = " ".join(re.findall(r"(?:docker|podman) run [^`\n]*", text))
    ports = re.findall(r" (?:-p|--publish)[ =]?(\S+)", commands)
    assert ports and all(port.startswith("127.0.0.1:") for port in ports), ports
    assert not re.search(r" (-P|--net(work)?[ =]host)\b", commands)


def test_compose_publishes_on_loopback_and_gives_a_gpu_only_to_the_service_that_uses_it():
    services = yaml.safe_load((ROOT / "docker/compose.yaml").read_text())["services"]
    for service in services.values():
        assert service["ports"] == ["${LISTEN:-127.0.0.1:8080}:8080"]
        assert "VOXCAST_TOKEN" in service["environment"]
    assert services["voxcast"]["environment"]["VOXCAST_BACKEND"] == "cuda"
    assert services["cpu"]["environment"]["NVIDIA_VISIBLE_DEVICES"] == "void"
    assert "deploy" not in services["cpu"]
