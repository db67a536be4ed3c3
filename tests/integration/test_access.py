"""Tokens, origins and hosts."""

import base64

import pytest
import websocket
from harness import TOKEN, reply_on

VIEW_TOKEN = "class+/="
FRIEND = "https://friend.example"


def refusal(server, query="", **options):
    with pytest.raises(websocket.WebSocketBadStatusException) as failure:
        server.connect(query, **options)
    return failure.value.status_code


@pytest.mark.parametrize("token", [None, "wrong", TOKEN[:-1], TOKEN + "x", TOKEN * 2, TOKEN.upper()])
def test_a_stranger_learns_nothing(server, token):
    routes = [
        "api/volumes",
        "api/presets",
        "api/volume?volume=blobs.nrrd",
        "api/volume?volume=absent",
        "api/probe",
        "api/render",
        "api/absent",
        "%61pi/volumes",
        "metrics",
        "ws",
    ]
    replies = [server.request(method, route, token=token) for route in routes for method in ("GET", "POST")]
    assert {reply.error for reply in replies} == {(401, "unauthorized", "a valid token is needed")}
    assert replies[0].headers["WWW-Authenticate"] == "Bearer"
    assert refusal(server, f"token={token or ''}") == 401
    assert refusal(server, subprotocols=["voxcast", token or "voxcast.token."]) == 401


@pytest.mark.parametrize("route", ["", "index.html", "app.js", "app.css", "icon.svg", "healthz", "readyz"])
def test_static_files_and_health_are_open(server, route):
    reply = server.get(route, token=None)
    assert reply.status == 200 and reply.body
    assert "Set-Cookie" not in reply.headers


def test_the_token_travels_in_three_ways(server):
    assert server.get("api/volumes").status == 200
    assert server.get("api/volumes", token=None, Authorization=f"bearer  {TOKEN}").status == 200
    assert server.get("api/volumes?token=class%2B/%3D", token=None).status == 200
    assert server.connect("", header=[f"Authorization: Bearer {TOKEN}"]).hello["type"] == "hello"
    assert server.connect("", subprotocols=[TOKEN]).raw.subprotocol == TOKEN
    encoded = base64.urlsafe_b64encode(VIEW_TOKEN.encode()).decode().rstrip("=")
    assert (
        server.connect("", subprotocols=[f"voxcast.token.{encoded}", "voxcast"]).raw.subprotocol == "voxcast"
    )
    assert TOKEN not in server.log.read_text() + server.url


def test_the_view_token_looks_but_cannot_change_anything(server):
    assert (
        server.request("POST", "api/render?volume=blobs.nrrd", '{"size": [8, 8]}', VIEW_TOKEN).status == 200
    )
    for method in ("PUT", "DELETE"):
        status, _, message = server.request(method, "api/volume?volume=blobs.nrrd", token=VIEW_TOKEN).error
        assert status == 403 and "view token" in message
        assert "--allow-upload" in server.request(method, "api/volume?volume=blobs.nrrd").error[2]


def test_only_the_owner_learns_the_view_token(server):
    assert server.get("api/access").json == {
        "role": "owner",
        "needsToken": True,
        "viewToken": VIEW_TOKEN,
        "allowedOrigins": ["https://friend.example"],
    }
    assert server.get("api/access", token=VIEW_TOKEN).json == {"role": "viewer"}
    assert server.get("api/access", token=None).status == 401


def test_without_a_place_for_the_token_the_server_still_asks_for_one(start, tmp_path):
    (tmp_path / "file").touch()
    server = start(XDG_STATE_HOME=tmp_path / "file")
    assert "will not outlast" in server.log.read_text()
    assert server.get("api/volumes", token=None).status == 401
    assert server.get("api/volumes", token=server.url.split("#token=")[1]).status == 200


@pytest.mark.parametrize(
    "origin",
    [
        "https://other.example",
        "null",
        "http://127.0.0.1:1",
        "http://friend.example",
        FRIEND + ".other.example",
        FRIEND + ":8443",
    ],
)
def test_a_foreign_origin_is_refused_even_with_the_token(server, origin):
    for method in ("GET", "OPTIONS"):
        reply = server.request(method, "api/volumes", Origin=origin)
        assert reply.status == 403 and "--allow-origin" in reply.error[2]
        assert "Access-Control-Allow-Origin" not in reply.headers
    assert refusal(server, f"token={TOKEN}", origin=origin) == 403


def test_an_allowed_origin_gets_cors_and_framing(server, start):
    preflight = server.request("OPTIONS", "api/render", token=None, Origin=FRIEND)
    assert preflight.status == 204
    assert "Authorization" in preflight.headers["Access-Control-Allow-Headers"]
    for reply in (preflight, server.get("api/volumes", Origin=FRIEND)):
        assert reply.headers["Access-Control-Allow-Origin"] == FRIEND
    assert server.get("api/volumes", token=None, Origin=FRIEND).status == 401
    assert server.connect(origin=FRIEND).hello["type"] == "hello"
    assert server.get("").headers["Content-Security-Policy"].endswith(f"frame-ancestors 'self' {FRIEND}")
    assert start().get("").headers["Content-Security-Policy"].endswith("frame-ancestors 'self'")


def test_the_origin_of_a_proxy_is_its_own(server):
    origin = "https://lab.example"
    assert server.get("api/volumes", Origin=origin, Host="lab.example").status == 200
    assert server.get("api/volumes", Origin=origin, Host="lab.example:443").status == 200
    assert server.get("api/volumes", Origin="http://lab.example", Host="lab.example:443").status == 403
    assert server.get("api/volumes", Origin=origin, X_Forwarded_Host="lab.example").status == 200


def test_without_a_token_the_name_that_the_server_listens_on_is_trusted(start):
    # "127.1" means 127.0.0.1, but the server does not know it for an address, so --host must allow it.
    assert start("--no-auth", "--host", "127.1").get("healthz", Host="127.1").status == 200


def test_without_a_token_the_host_must_be_this_machine(start):
    server = start("--no-auth", "--allow-origin", FRIEND)
    assert "token" not in server.url
    for host in ("localhost:8080", "127.0.0.1", "[::1]:80", "friend.example"):
        assert server.get("api/volumes", token=None, Host=host).status == 200
    for host in ("rebound.example", "127.0.0.1.rebound.example", "localhost.rebound.example"):
        assert server.get("api/volumes", token=None, Host=host, Origin=f"http://{host}").status == 403
        assert refusal(server, host=host, origin=f"http://{host}") == 403
    assert refusal(server, origin="https://other.example") == 403


def test_tokens_come_from_files(start, tmp_path):
    (tmp_path / "owner").write_text(f"{TOKEN}\n")
    (tmp_path / "class").write_text(f" {VIEW_TOKEN}\r\n\n")
    variables = {"VOXCAST_VIEW_TOKEN_FILE": tmp_path / "class", "VOXCAST_TOKEN": "overruled"}
    server = start("--token-file", tmp_path / "owner", **variables)
    assert server.get("api/access").json["viewToken"] == VIEW_TOKEN
    assert server.get("api/access", token=VIEW_TOKEN).json == {"role": "viewer"}
    assert server.get("api/access", token="overruled").status == 401
    assert "token" not in server.url and not (tmp_path / "voxcast/token").exists()
    assert start("--token", TOKEN, VOXCAST_TOKEN_FILE="absent").get("api/access").status == 200


@pytest.mark.parametrize("option", ["--token-file", "--view-token-file"])
@pytest.mark.parametrize("content", [None, "folder", "", "\n", "two\nsecrets\n", "sécrets"])
def test_a_bad_token_file_is_named_and_not_quoted(cli, tmp_path, option, content):
    path = tmp_path / "file"
    if content == "folder":
        path.mkdir()
    elif content is not None:
        path.write_text(content)
    result = cli("serve", "--port=0", option, path, XDG_STATE_HOME=tmp_path)
    assert result.returncode == 1 and str(path) in result.stderr
    assert "crets" not in result.stderr.replace(str(path), "") and not result.stdout


def test_token_options_that_contradict_each_other_are_refused(cli, tmp_path):
    (tmp_path / "file").write_text(TOKEN)
    for options, status in [(["--no-auth"], 2), (["--token", TOKEN], 2), (["--view-token", TOKEN], 1)]:
        result = cli("serve", "--port=0", "--token-file", tmp_path / "file", *options)
        assert result.returncode == status and "token" in result.stderr and TOKEN not in result.stderr


@pytest.mark.parametrize("log_format", ["text", "json"])
def test_no_token_reaches_the_output_or_an_error(start, data, log_format):
    server = start(data, "--token", TOKEN, "--log-format", log_format, VOXCAST_VIEW_TOKEN="class-secret")
    said = [server.url]
    for token in (TOKEN, "class-secret", "wrong-secret"):
        for route in ("absent?", "api/absent?", "ws?", "metrics?", "api/volume?volume=cut.nrrd&"):
            for method in ("GET", "PUT"):
                reply = server.request(method, f"{route}token={token}", token=token)
                said += [reply.body.decode(), str(reply.headers)]
        with server.dial() as connection:
            connection.sendall(f"GET /ws?token={token} HTTP/9\r\n\r\n".encode())
            said.append(reply_on(connection).body.decode())
    server.process.terminate()
    said += [server.process.stdout.read(), server.log.read_text()]
    assert "secret" not in "".join(said)


def test_without_authentication_every_route_is_open(start):
    server = start("--no-auth")
    for route in ("api/volumes", "api/presets", "metrics"):
        assert server.get(route, token=None).status == 200
    assert server.connect("").hello["type"] == "hello"


def test_a_cookie_is_no_token_and_none_is_set(server):
    assert server.get("api/volumes", token=None, Cookie=f"token={TOKEN}").status == 401
    assert "Set-Cookie" not in server.get(f"api/volumes?token={TOKEN}").headers
    assert "set-cookie" not in server.connect().raw.headers
