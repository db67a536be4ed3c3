import http.client
import re
import subprocess

import pytest
from harness import BINARY, PATIENCE, ROOT, environment, wait_until

SCRIPT = ROOT / "docker/voxcast.sbatch"


@pytest.fixture
def job_variables(tmp_path):
    apptainer = tmp_path / "apptainer"
    apptainer.write_text(
        f'#!/bin/sh\n[ "$1 $2 $3 $4" = "exec --nv voxcast.sif voxcast" ] && shift 4 && exec "{BINARY}" "$@"\n'
    )
    apptainer.chmod(0o755)
    variables = environment(
        SLURM_JOB_ID=7,
        SLURM_JOB_USER="ada",
        SLURM_SUBMIT_DIR=tmp_path,
        SLURM_SUBMIT_HOST="login.example",
        SLURMD_NODENAME="gpu3",
        XDG_STATE_HOME=tmp_path,
        CUDA_VISIBLE_DEVICES="",
    )
    return {**variables, "PATH": f"{tmp_path}:{variables['PATH']}"}


@pytest.mark.parametrize("program", [BINARY, "voxcast.sif"], ids=["archive", "apptainer"])
@pytest.mark.parametrize(
    "arguments, variables, cause",
    [
        ([], {}, "NVIDIA|cuda|CUDA"),
        (["--backend", "cuda"], {}, "NVIDIA|cuda|CUDA"),
        (["--backend", "cpu"], {}, "--gres=none"),
        (["--backend=auto"], {}, "--gres=none"),
        ([], {"VOXCAST_BACKEND": "cpu"}, "--gres=none"),
    ],
)
def test_a_job_never_holds_a_gpu_that_it_does_not_use(program, arguments, variables, cause, job_variables):
    variables = {**job_variables, "SLURM_JOB_GPUS": "0", **variables}
    command = [SCRIPT, program, *arguments]
    job = subprocess.run(command, env=variables, capture_output=True, text=True, timeout=PATIENCE)
    assert job.returncode != 0 and job.stdout == ""
    assert re.search(cause, job.stderr), job.stderr


@pytest.mark.parametrize("program", [BINARY, "voxcast.sif"], ids=["archive", "apptainer"])
def test_the_job_tells_how_to_reach_its_server(program, job_variables, data, tmp_path):
    log, link = tmp_path / "log", tmp_path / "voxcast-7.url"
    with log.open("w") as output:
        command = [SCRIPT, program, data, "--backend", "cpu"]
        job = subprocess.Popen(command, stdout=output, stderr=subprocess.STDOUT, env=job_variables)
    try:
        wait_until(lambda: str(link) in log.read_text())
        port = re.search(r"ssh -N -L 8080:localhost:(\d+) -J ada@login.example ada@gpu3", log.read_text())[1]
        token = re.fullmatch(r"http://localhost:8080/#token=(\S+)\n", link.read_text())[1]
        assert token not in log.read_text() and link.stat().st_mode & 0o077 == 0
        connection = http.client.HTTPConnection("127.0.0.1", int(port), timeout=PATIENCE)
        headers = {"Authorization": f"Bearer {token}", "Host": "localhost:8080"}
        connection.request("POST", "/api/render?volume=blobs.nrrd", '{"size": [32, 32]}', headers)
        assert connection.getresponse().read().startswith(b"\xff\xd8")
        connection.close()
        job.terminate()
        assert job.wait(PATIENCE) == 0
    finally:
        job.kill()
    wait_until(lambda: not link.exists())
