"""The HTML that a notebook saves."""

import json
from html.parser import HTMLParser
from urllib.parse import parse_qs, urlsplit

import pytest
from harness import TOKEN

import voxcast


def tags_of(viewer):
    tags = []
    parser = HTMLParser()
    parser.handle_starttag = lambda tag, attributes: tags.append((tag, dict(attributes)))
    parser.feed(viewer._repr_html_())
    assert [tag for tag, _ in tags] == ["iframe", "small", "a"]
    return dict(tags)


def address_of(viewer):
    source = tags_of(viewer)["iframe"]["src"]
    assert source == viewer.url
    parts = urlsplit(source)
    return source.split("?")[0], parse_qs(parts.query), {k: v for k, (v,) in parse_qs(parts.fragment).items()}


def test_the_view_token_is_saved_and_not_the_owners(server, client):
    for asking in (client, voxcast.connect(server.url, "class+/=&")):
        viewer = asking.show("blobs.nrrd", {"mode": "mip"}, preset="classic", height=321, controls=False)
        page, query, fragment = address_of(viewer)
        assert (page, query) == (server.url, {"volume": ["blobs.nrrd"]})
        view = json.loads(fragment.pop("view"))
        assert view == {"mode": "mip", "preset": "classic", "volume": "blobs.nrrd"}
        assert fragment == {"ui": "none", "token": "class+/=&"}
        assert "height: 321px" in tags_of(viewer)["iframe"]["style"]
        assert TOKEN not in viewer._repr_html_() and "class+" not in repr(viewer)


def test_the_owners_token_is_saved_only_with_a_warning(own_server, data):
    client = voxcast.connect(own_server(data, "--token", TOKEN).url, TOKEN)
    with pytest.warns(UserWarning, match="--view-token"):
        assert address_of(client.show("blobs.nrrd"))[2]["token"] == TOKEN
    assert TOKEN not in client.show("blobs.nrrd", with_token=False)._repr_html_()


def test_no_token_is_saved_where_none_is_needed(own_server, data):
    assert "token" not in voxcast.connect(own_server(data, "--no-auth").url, TOKEN).show("blobs.nrrd").url


def test_users_text_stays_text(client):
    text = "\"'></iframe><b>&amp;#token=x+ é"
    viewer = client.show(text, viewer={"note": text}, url='/a"><b>/')
    page, query, fragment = address_of(viewer)
    assert (page, query, tags_of(viewer)["iframe"]["title"]) == ('/a"><b>/', {"volume": [text]}, text)
    assert json.loads(fragment["view"])["viewer"] == {"note": text}
    with pytest.raises(ValueError, match="url"):
        client.show("blobs.nrrd", url="javascript:void(0)")


def test_on_a_hub_a_local_server_is_shown_through_the_proxy(server, client, monkeypatch):
    assert "--allow-origin" in client.show("blobs.nrrd")._repr_html_()
    monkeypatch.setenv("JUPYTERHUB_SERVICE_PREFIX", "/user/a%40b/")
    assert address_of(client.show("blobs.nrrd"))[0] == f"/user/a%40b/proxy/{server.port}/"
    assert "--allow-origin" not in client.show("blobs.nrrd")._repr_html_()
    assert address_of(client.show("blobs.nrrd", url="https://a.test/v#token=x"))[0] == "https://a.test/v/"
