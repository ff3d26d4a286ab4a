"""The client for every call that leaves Spine."""

import ssl
from collections.abc import Mapping
from functools import cache
from urllib.parse import urlsplit

import httpx


def is_loopback(url: str) -> bool:
    return urlsplit(url).hostname in ("localhost", "127.0.0.1", "::1")


def open_client(url: str, headers: Mapping[str, str]) -> httpx.AsyncClient:
    """It follows no redirect, which could carry a secret away. Its caller bounds the time."""
    usual = {"Accept": "application/json", "User-Agent": "Spine", **headers}
    return httpx.AsyncClient(
        headers=usual, verify=tls_context(), timeout=None, trust_env=not is_loopback(url)
    )


@cache
def tls_context() -> ssl.SSLContext:
    return httpx.create_ssl_context()
