"""The live viewer in a notebook's cell."""

import os
from html import escape
from urllib.parse import quote, urlencode, urlsplit

from ._address import Address
from ._documents import View, to_json

_FRAMING_HINT = (
    "If the frame is empty, start the server with --allow-origin and this notebook's origin, "
    "such as http://localhost:8888."
)


class Viewer:
    """A notebook shows it as an iframe. `url` opens the same page in a tab."""

    def __init__(self, url: str, title: str, height: int, may_be_refused: bool) -> None:
        self.url = url
        self._title = title
        self._height = int(height)
        self._hint = _FRAMING_HINT if may_be_refused else ""

    def __repr__(self) -> str:
        return f"<voxcast.Viewer of {self._title!r}>"

    def _repr_html_(self) -> str:
        url = escape(self.url)
        return (
            f'<iframe src="{url}" title="{escape(self._title)}" allow="fullscreen; clipboard-write" '
            f'style="display: block; width: 100%; height: {self._height}px; border: 0"></iframe>'
            f'<small><a href="{url}" target="_blank" rel="noopener">Open in a tab</a> '
            f"{escape(self._hint)}</small>"
        )


def page_for_browser(address: Address, given: str | None) -> str:
    """Finds the server's address for a browser, which on a JupyterHub cannot reach the kernel's loopback."""
    if given is not None:
        if not given.startswith(("/", "http://", "https://")):
            raise ValueError("url must start with http://, https:// or /")
        page = urlsplit(given)
        return page._replace(path=page.path.rstrip("/") + "/", query="", fragment="").geturl()
    prefix = os.environ.get("JUPYTERHUB_SERVICE_PREFIX")
    if prefix and address.is_local and not address.secure:
        return f"{prefix.rstrip('/')}/proxy/{address.port}{address.path}"
    return address.url


def link(page: str, volume: str, view: View, controls: bool, token: str | None) -> str:
    """Puts the view and the token in the URL's fragment, which no server or proxy gets to see."""
    fragment = {"view": to_json(view)}
    if not controls:
        fragment["ui"] = "none"
    if token:
        fragment["token"] = token
    return f"{page}?volume={quote(volume, safe='')}#{urlencode(fragment, quote_via=quote)}"
