"""A short soak, and checks that the server keeps nothing of clients and pictures that have gone."""

import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from harness import BINARY, PATIENCE, ROOT, SANITIZED, TOKEN, wait_until


@pytest.mark.alone
def test_a_short_soak():
    command = [sys.executable, ROOT / "tests/soak/soak.py", "--binary", BINARY, "--seconds=6", "--clients=30"]
    # Under a sanitizer, freed memory stays resident in quarantine.
    command += ["--timeout=3", *["--ignore-memory"] * SANITIZED]
    result = subprocess.run(command, capture_output=True, text=True, timeout=10 * PATIENCE)
    assert result.returncode == 0, result.stdout + result.stderr


def test_a_thousand_connects_and_disconnects_leave_nothing(start, data):
    # A GPU's further lanes are made while it already serves, and each opens a descriptor.
    server = start(data, "--token", TOKEN, "--lanes", 1)

    def come_and_go(count):
        for _ in range(count // 50):
            sockets = [server.connect() for _ in range(50)]
            for socket in sockets:
                socket.send("view", id=1, view={"size": [16, 16], "viewer": {"note": "x" * 50000}})
            for socket in sockets[::2]:
                assert socket.receive()["type"] == "frame"
            server.drop_sockets()
        wait_until(lambda: server.metrics()["voxcast_connections"] == 1)
        return server.metrics()

    before, after = come_and_go(100), come_and_go(1000)
    for name in ("voxcast_viewers", "voxcast_resident_bytes"):
        assert after[name] == before[name]
    # The volume's own file stays open until the next check for changes finds that nobody shows it.
    wait_until(lambda: server.metrics()["process_open_fds"] <= before["process_open_fds"])
    memory = "process_resident_memory_bytes"
    wait_until(lambda: SANITIZED or server.metrics()[memory] < before[memory] + (8 << 20))


# A GPU's further lanes would be made, and take their memory, after the baseline.
@pytest.mark.parametrize("option", ["--backend=cpu", "--lanes=1"])
def test_no_thread_keeps_the_memory_of_large_pictures(start, noise, option):
    server = start(noise.path, "--token", TOKEN, option)
    memory = "process_resident_memory_bytes"
    assert server.render({**noise.view, "size": [64, 64]}, "noise.nrrd").status == 200
    before = server.metrics()[memory]
    with ThreadPoolExecutor(4) as pool:
        replies = pool.map(server.render, [noise.view] * 8, ["noise.nrrd"] * 8)
        assert {reply.status for reply in replies} == {200}
    # Each of the CPU's two lanes may have touched one picture's worth of its target.
    wait_until(lambda: SANITIZED or server.metrics()[memory] < before + 3 * (3 * 2048**2))
