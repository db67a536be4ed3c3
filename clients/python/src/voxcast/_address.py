"""Parses a server's URL, and finds the proxy through which it is reached."""

import ipaddress
import re
import urllib.request
from dataclasses import dataclass
from urllib.parse import SplitResult, parse_qs, quote, urlsplit

from ._secret import Secret


@dataclass(frozen=True)
class Address:
    secure: bool
    host: str
    port: int
    #: The path is URL-encoded, and has a slash at both ends.
    path: str

    @staticmethod
    def of(url: str) -> "Address":
        # The messages leave the URL out, since it may hold a token.
        url = Secret(re.split("[?#]", url)[0])
        if re.search("token(=|%3D)", url, re.IGNORECASE):
            raise ValueError("a token in the URL must follow #token=, as in http://127.0.0.1:8080/#token=...")
        if re.match(r"\s*([\w+.-]+://)?[^/]*@", url):
            raise ValueError("the URL cannot hold a user or password; the server takes a token")
        parts = _split(url)
        if parts.scheme not in ("http", "https") or not parts.hostname:
            raise ValueError("the URL must be like http://127.0.0.1:8080/ or https://example.org/voxcast/")
        secure = parts.scheme == "https"
        path = quote(parts.path.rstrip("/"), safe="/%@:+,=") + "/"
        return Address(secure, parts.hostname, parts.port or (443 if secure else 80), path)

    @property
    def scheme(self) -> str:
        return "https" if self.secure else "http"

    @property
    def authority(self) -> str:
        host = f"[{self.host}]" if ":" in self.host else self.host
        return host if self.port == (443 if self.secure else 80) else f"{host}:{self.port}"

    @property
    def url(self) -> str:
        return f"{self.scheme}://{self.authority}{self.path}"

    @property
    def is_local(self) -> bool:
        try:
            number = ipaddress.ip_address(self.host)
        except ValueError:
            return self.host == "localhost" or self.host.endswith(".localhost")
        return number.is_loopback or number.is_unspecified

    def proxy(self) -> SplitResult | None:
        """The environment's proxy. A local server gets none: a proxy would look on its own machine."""
        proxy = urllib.request.getproxies().get(self.scheme)
        if not proxy or self.is_local or urllib.request.proxy_bypass(self.authority):
            return None
        return _split(proxy)


def token_in(url: str) -> Secret | None:
    before, _, fragment = url.strip().partition("#")
    for fields in (fragment, before.partition("?")[2]):
        # A token has no spaces, so a plus is itself.
        if tokens := parse_qs(fields.replace("+", "%2B")).get("token"):
            return Secret(tokens[0])
    return None


def _split(url: str) -> SplitResult:
    url = url.strip()
    return urlsplit(url if re.match(r"[\w+.-]+://", url) else f"http://{url}")
