"""Whether a request comes from the machine that Spine runs on."""

from ipaddress import ip_address

from starlette.requests import HTTPConnection

_PROXY_HEADERS = ("forwarded", "x-forwarded-for", "x-forwarded-host", "x-real-ip", "via")


def is_local(request: HTTPConnection) -> bool:
    """From this machine, not through a proxy, and not by a name that another site points here."""
    addresses = (request.client.host if request.client else "", request.url.hostname or "")
    is_proxied = any(header in request.headers for header in _PROXY_HEADERS)
    return not is_proxied and all(map(_is_loopback, addresses))


def _is_loopback(host: str) -> bool:
    try:
        return ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"
