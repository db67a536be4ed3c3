"""The token that is printed, and those that the server signs."""

import base64
import hmac
import json
import os
import pty
import stat
import subprocess
import time

import pytest
from harness import BINARY, TOKEN, environment


def encoded(data):
    return base64.urlsafe_b64encode(data).decode().rstrip("=")


def signed(key=TOKEN, **claims):
    text = "v1." + encoded(json.dumps(claims).encode())
    return f"{text}.{encoded(hmac.digest(key.encode(), text.encode(), 'sha256'))}"


def role_of(server, token):
    return server.get("api/access", token=token).json.get("role")


def issue(server, role, token=TOKEN):
    return server.request("POST", f"api/tokens?role={role}", token=token)


@pytest.mark.parametrize("log_format", ["text", "json"])
def test_a_pipe_gets_a_token_that_ends_with_the_process(start, tmp_path, log_format):
    first, second = (start("--allow-upload", "--log-format", log_format) for _ in range(2))
    printed, stored = first.url.split("#token=")[1], (tmp_path / "voxcast/token").read_text().strip()
    assert len(printed) >= 32 and stat.S_IMODE((tmp_path / "voxcast/token").stat().st_mode) == 0o600
    assert [role_of(first, token) for token in (printed, stored, None)] == ["owner", "owner", None]
    assert [role_of(second, token) for token in (printed, stored)] == [None, "owner"]
    assert first.request("PUT", "api/volume?volume=a", b"x", printed).status == 201
    assert first.connect("", subprotocols=["voxcast", f"voxcast.token.{encoded(printed.encode())}"]).hello

    access, lasting = first.get("api/access", token=printed), issue(first, "owner", printed)
    assert access.json["temporary"] and (lasting.status, lasting.json["expires"]) == (201, None)
    assert "temporary" not in second.get("api/access", token=lasting.json["token"]).json
    assert role_of(second, lasting.json["token"]) == "owner"
    assert role_of(start(XDG_STATE_HOME=tmp_path / "another"), lasting.json["token"]) is None

    said = [access.body.decode(), lasting.body.decode()]
    for server in (first, second):
        server.process.terminate()
        said += [server.url, server.process.stdout.read(), server.log.read_text()]
    assert stored not in "".join(said)


@pytest.mark.parametrize("container", [False, True])
def test_a_terminal_gets_the_stored_token_unless_it_is_a_container_s(tmp_path, container):
    prefix = ["unshare", "--user", "--pid", "--kill-child"] if container else []
    if container and subprocess.run([*prefix, "true"]).returncode:
        pytest.skip("this user cannot make a process namespace")
    ours, theirs = pty.openpty()
    command = [*prefix, BINARY, "serve", "--port=0", "--backend=cpu"]
    process = subprocess.Popen(command, stdout=theirs, env=environment(XDG_STATE_HOME=tmp_path))
    os.close(theirs)
    with process, open(ours) as terminal:
        try:
            printed = terminal.readline().strip().split("#token=")[1]
        finally:
            process.kill()
    assert (printed == (tmp_path / "voxcast/token").read_text().strip()) != container


def test_a_viewer_s_token_lasts_a_week_and_can_only_look(server):
    reply = issue(server, "viewer").json
    token = reply["token"]
    assert reply["expires"] == pytest.approx(time.time() + 7 * 86400, abs=3600)
    assert server.get("api/access", token=token).json == {"role": "viewer"}
    assert server.connect("", subprotocols=["voxcast", f"voxcast.token.{encoded(token.encode())}"]).hello
    for method in ("PUT", "DELETE"):
        assert "view token" in server.request(method, "api/volume?volume=a", token=token).error[2]
    for asking, status in ((token, 403), ("class+/=", 403), (None, 401)):
        assert issue(server, "owner", asking).status == issue(server, "viewer", asking).status == status


def test_only_what_the_owner_s_token_signed_counts_and_only_in_time(server):
    now = int(time.time())
    good = signed(role="viewer", expires=now + 3600)
    assert (role_of(server, good), role_of(server, signed(role="owner"))) == ("viewer", "owner")
    for token in (
        signed(role="viewer", expires=now - 1),
        signed(role="viewer", expires="never"),
        signed(role="viewer", volumes=["blobs.nrrd"]),
        signed(role="king"),
        signed(),
        signed("class+/=", role="owner"),
        signed(role="owner").rpartition(".")[0] + "." + good.rpartition(".")[2],
        good[:-1],
        good.rpartition(".")[0],
        good.rpartition(".")[0] + ".",
        "v1..",
    ):
        assert server.get("api/access", token=token).status == 401, token


def test_a_token_that_cannot_be_made_is_refused_with_the_reason(server, start):
    assert "owner or viewer" in issue(server, "king").error[2]
    assert "role" in issue(server, "").error[2]
    assert "--no-auth" in issue(start("--no-auth"), "viewer").error[2]
