"""The web addresses that a code, a secret or a key may travel to or from."""

from typing import Annotated
from urllib.parse import urlsplit

from pydantic import AfterValidator

from domain.http import is_loopback


def _check(url: str) -> str:
    parts = urlsplit(url)
    is_private = parts.scheme == "https" or (parts.scheme == "http" and is_loopback(url))
    if not (is_private and parts.hostname and parts.port != 0 and url.isprintable()):
        raise ValueError("give an https:// address, or an http:// one on localhost")
    if "#" in url or "@" in parts.netloc:
        raise ValueError("give the address without a fragment or a password")
    return url


# Kept as it was written, since issuers and return addresses are compared letter for letter.
SecureUrl = Annotated[str, AfterValidator(_check)]
