"""Metrics and logs, read by parsers that are not the server's."""

import json
import os
import time
from datetime import datetime
from pathlib import Path
from urllib.parse import quote

import pytest
from harness import PATIENCE, TOKEN, blobs, wait_until, write_nrrd

SMALL = {"size": [64, 48], "adaptive": False}


@pytest.mark.alone
def test_metrics_follow_what_the_clients_saw(start, data):
    server = start(data, "--token", TOKEN, "--view-token", "class", "--memory", "64M")
    reply = server.get("metrics", token="class")
    assert reply.headers["Content-Type"].startswith("text/plain; version=0.0.4")
    first = server.metrics()
    assert first["voxcast_viewers"] == first["voxcast_frames_total"] == first["voxcast_resident_bytes"] == 0
    assert first["voxcast_memory_budget_bytes"] == 64 << 20

    sockets = [server.connect() for _ in range(3)]
    frames = [socket.show(SMALL) for socket in sockets]
    sockets[0].send("view", id=2, view={"quality": 0})
    assert sockets[0].receive()["code"] == server.render({"quality": 0}).error[1] == "bad_view"
    assert server.get("metrics", token=None).status == 401

    now = server.metrics()
    assert now["voxcast_viewers"] == now["voxcast_frames_total"] == 3
    for stage in ("wait", "render", "encode"):
        seconds = sum(frame[f"{stage}Ms"] for frame in frames) / 1000
        assert now["voxcast_stage_seconds_total", stage] == pytest.approx(seconds, abs=1e-4)
    assert now["voxcast_resident_bytes"] >= 32**3
    assert (now["voxcast_device_used_bytes"] > 0) == (sockets[0].hello["backend"] == "cuda")
    for code, count in {"bad_view": 2, "unauthorized": 1, "internal": 0}.items():
        assert now["voxcast_errors_total", code] == count

    fields = Path(f"/proc/{server.process.pid}/stat").read_text().split()
    seconds = (int(fields[13]) + int(fields[14])) / os.sysconf("SC_CLK_TCK")
    assert now["process_cpu_seconds_total"] == pytest.approx(seconds, rel=0.2, abs=0.1)
    resident = int(fields[23]) * os.sysconf("SC_PAGESIZE")
    assert now["process_resident_memory_bytes"] == pytest.approx(resident, rel=0.2)

    server.drop_sockets()
    wait_until(lambda: server.metrics()["voxcast_viewers"] == 0)


def test_evictions_are_counted(start, tmp_path):
    for number in range(8):
        write_nrrd(tmp_path / f"{number}.nrrd", blobs(64))
    server = start(tmp_path, "--token", TOKEN, "--memory", "1M")
    assert server.metrics()["voxcast_evictions_total"] == 0
    for number in range(8):
        assert server.render(SMALL, f"{number}.nrrd").status == 200
    metrics = server.metrics()
    assert metrics["voxcast_evictions_total"] >= 4 and metrics["voxcast_resident_bytes"] <= 1 << 20


def test_a_json_log_is_json_whatever_a_file_is_called(start, tmp_path):
    name = 'a"b é%v{}.raw'
    server = start(tmp_path, "--token", TOKEN, "--allow-upload", VOXCAST_LOG_FORMAT="json", TZ="Asia/Tokyo")
    assert server.request("PUT", f"api/volume?volume={quote(name)}", b"1").status == 201
    entries = [json.loads(line) for line in server.log.read_text().splitlines()]
    assert {tuple(entry) for entry in entries} == {("time", "level", "message")}
    assert entries[-1]["level"] == "info" and r'a"b é%v{}.raw' in entries[-1]["message"]
    assert abs(datetime.fromisoformat(entries[-1]["time"]).timestamp() - time.time()) < PATIENCE


def test_a_failure_to_start_is_in_the_logs_format(cli):
    result = cli("serve", "--no-auth", "--log-format", "json", os.fsdecode(b'absent\n"\\\xff\xe2\x80\xa8'))
    (entry,) = map(json.loads, result.stderr.splitlines())
    assert (result.returncode, entry["level"]) == (1, "error") and r'absent\x0a"\\xff' in entry["message"]
