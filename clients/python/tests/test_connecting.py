"""Addresses, tokens, proxies and what goes wrong on the way."""

import pickle
import socket
import ssl
import subprocess

import numpy as np
import pytest
from harness import ENDLESS, TOKEN
from stand_ins import answering, relaying, silent

import voxcast


def first_frame(client, **fields):
    return next(client.stream("blobs.nrrd", [{}], **{"size": [8, 8], **fields}))


def use_every_transport(client):
    name = client.upload("passing", np.full((64, 128, 256), 7, np.uint8))
    assert client.probe(name, (255, 127, 63)) == [7]
    with pytest.raises(voxcast.Conflict):
        client.upload(name, np.zeros((2, 2, 2)))
    client.delete(name)
    assert first_frame(client).data == client.render("blobs.nrrd", size=[8, 8]).data


def test_the_printed_url_is_enough(own_server, data):
    printed = own_server(data).url
    client = voxcast.connect(printed)
    assert {"id": "blobs.nrrd", "name": "blobs.nrrd", "format": "nrrd", "uploaded": False} in client.volumes()
    assert client.url == printed.split("#token=")[0]
    assert printed.split("#token=")[1] not in repr(client)


def test_a_token_comes_from_the_argument_then_the_url_then_the_environment(server, monkeypatch):
    monkeypatch.setenv("VOXCAST_URL", server.url)
    monkeypatch.setenv("VOXCAST_TOKEN", TOKEN + "\n")
    voxcast.connect()
    monkeypatch.setenv("VOXCAST_TOKEN", "wrong")
    voxcast.connect(server.url + "#token=wrong", TOKEN)
    voxcast.connect(server.url + "?volume=blobs.nrrd#view=%7B%7D&token=class+%2F%3D%26")
    voxcast.connect(f"localhost:{server.port}?token={TOKEN}")
    with pytest.raises(voxcast.AccessDenied):
        voxcast.connect()


def test_a_server_may_need_no_token(own_server, data):
    assert first_frame(voxcast.connect(own_server(data, "--no-auth").url)).array().shape == (8, 8, 3)


@pytest.mark.parametrize(
    "given, meant",
    [
        ("https://example.org/a b/c", "https://example.org/a%20b/c/"),
        ("HTTP://Example.org:80", "http://example.org/"),
        ("[::1]:8080/#token=x", "http://[::1]:8080/"),
        (None, "http://127.0.0.1:8080/"),
    ],
)
def test_urls_are_completed(given, meant):
    assert voxcast.Client(given).url == meant


@pytest.mark.parametrize(
    "url, token", [("ftp://a/#token=secret", None), ("http://me:secret@a/", None), ("a", "secret\r\nX: y")]
)
def test_a_wrong_url_or_token_is_refused_without_showing_it(url, token):
    with pytest.raises(ValueError) as caught:
        voxcast.Client(url, token)
    assert "secret" not in str(caught.value)


def test_errors_carry_the_servers_message_and_code(server, client):
    stranger = voxcast.Client(server.url, "wrong")
    damaged = "garbage.nrrd"
    for kind, call, reply in [
        (voxcast.NotFound, lambda: client.describe("none"), server.get("api/volume?volume=none")),
        (voxcast.Error, lambda: client.describe(damaged), server.get(f"api/volume?volume={damaged}")),
        (voxcast.BadRequest, lambda: client.render("blobs.nrrd", mode=3), server.render({"mode": 3})),
        (voxcast.AccessDenied, stranger.volumes, server.get("api/volumes", token="wrong")),
        (voxcast.AccessDenied, lambda: first_frame(stranger), server.get("ws", token="wrong")),
    ]:
        with pytest.raises(voxcast.Error) as caught:
            call()
        # An error must survive pickling, which is how it comes back from a process pool.
        error = pickle.loads(pickle.dumps(caught.value))
        assert (type(error), error.status, error.code, str(error)) == (kind, *reply.error)


@pytest.mark.parametrize("call", [voxcast.Client.volumes, first_frame])
class TestEitherTransport:
    def test_nothing_listens(self, call):
        with socket.socket() as unused:
            unused.bind(("127.0.0.1", 0))
            url = f"http://127.0.0.1:{unused.getsockname()[1]}/"
            with pytest.raises(voxcast.ConnectionFailed, match=url) as caught:
                call(voxcast.Client(url))
        assert isinstance(caught.value, ConnectionError)

    def test_the_server_hangs_up(self, call, listen):
        with pytest.raises(voxcast.ConnectionFailed):
            call(voxcast.Client(listen(lambda link, head: None).url))

    def test_the_server_is_silent(self, call, listen):
        with pytest.raises(voxcast.TimedOut):
            call(voxcast.Client(listen(silent).url, timeout=0.1))

    def test_a_proxy_cannot_reach_the_server(self, call, listen):
        with pytest.raises(voxcast.ConnectionFailed, match="502 Bad Gateway"):
            call(voxcast.Client(listen(answering("502 Bad Gateway", "<html>")).url))

    def test_it_is_another_program(self, call, listen):
        with pytest.raises(voxcast.Error, match="answer"):
            call(voxcast.Client(listen(answering("200 OK", "<html>")).url))

    @pytest.mark.parametrize("status", ["302 Found", "307 Temporary Redirect"])
    def test_a_redirect_is_not_followed(self, call, listen, status):
        other = listen(answering("200 OK", "{}"))
        location = other.url.replace("http", "ws") if call is first_frame else other.url
        first = listen(answering(status, headers=f"Location: {location}\r\n"))
        with pytest.raises(voxcast.Error, match=f"redirect to {location}"):
            call(voxcast.Client(first.url, TOKEN))
        assert not other.links


def test_a_refused_socket_is_asked_for_once(server, listen):
    front = listen(relaying(server.port))
    with pytest.raises(voxcast.AccessDenied):
        first_frame(voxcast.Client(front.url, "wrong"))
    assert len(front.heads) == 1


def test_an_upgrade_without_the_proof_is_refused(listen):
    with pytest.raises(voxcast.Error, match="answered 101"):
        first_frame(voxcast.Client(listen(answering("101 Switching Protocols")).url))


def test_a_render_that_takes_too_long_times_out(server):
    impatient = voxcast.Client(server.url, TOKEN, timeout=0.3)
    with pytest.raises(voxcast.TimedOut):
        impatient.render("blobs.nrrd", ENDLESS)
    with pytest.raises(TimeoutError):
        first_frame(impatient, **ENDLESS)


def test_loopback_goes_through_no_proxy(client, listen, monkeypatch):
    proxy = listen(answering("502 Bad Gateway"))
    for name in ("http_proxy", "HTTP_PROXY", "all_proxy"):
        monkeypatch.setenv(name, proxy.url)
    monkeypatch.setenv("no_proxy", "elsewhere.test")
    use_every_transport(client)
    assert not proxy.links


@pytest.fixture
def tls(tmp_path):
    key, certificate = tmp_path / "key.pem", tmp_path / "certificate.pem"
    request = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=test".split()
    names = ["-addext", "subjectAltName=IP:127.0.0.1,DNS:voxcast.test"]
    subprocess.run([*request, *names, "-keyout", key, "-out", certificate], check=True, capture_output=True)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(certificate, key)
    return context, str(certificate)


def test_https_under_a_sub_path(server, listen, tls, monkeypatch):
    front = listen(relaying(server.port, lambda head: head.replace(" /lab/voxcast/", " /", 1)), tls[0])
    url = f"https://127.0.0.1:{front.port}/lab/voxcast#token={TOKEN}"
    for call in (voxcast.Client.volumes, first_frame):
        with pytest.raises(voxcast.ConnectionFailed, match="certificate"):
            call(voxcast.Client(url))
    monkeypatch.setenv("SSL_CERT_FILE", tls[1])
    use_every_transport(voxcast.connect(url))
    assert all(head.split()[1].startswith("/lab/voxcast/") for head in front.heads)
    assert not any(TOKEN in head.split()[1] for head in front.heads)


@pytest.mark.parametrize("scheme", ["http", "https"])
def test_other_hosts_go_through_the_environments_proxy(server, listen, tls, monkeypatch, scheme):
    look_up = socket.getaddrinfo

    def only_loopback(host, *rest, **options):
        assert host == "127.0.0.1"
        return look_up(host, *rest, **options)

    monkeypatch.setattr(socket, "getaddrinfo", only_loopback)
    port = listen(relaying(server.port), tls[0]).port if scheme == "https" else server.port
    proxy = listen(relaying(port, lambda head: head.replace(" http://voxcast.test/", " /", 1)))
    monkeypatch.setenv(f"{scheme}_proxy", f"http://me:p%40ss@127.0.0.1:{proxy.port}")
    monkeypatch.setenv("SSL_CERT_FILE", tls[1])
    use_every_transport(voxcast.connect(f"{scheme}://voxcast.test/", TOKEN))
    assert all("Proxy-Authorization: Basic bWU6cEBzcw==" in head for head in proxy.heads)
    assert any(TOKEN in head for head in proxy.heads) == (scheme == "http")
