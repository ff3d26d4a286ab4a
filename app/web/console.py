"""The console's page and files, if they were built."""

import html
import re
from collections.abc import Sequence
from pathlib import Path
from secrets import token_urlsafe
from typing import Any

from starlette.middleware import Middleware
from starlette.middleware.gzip import GZipMiddleware
from starlette.requests import Request
from starlette.responses import HTMLResponse, Response
from starlette.routing import BaseRoute, Mount, Route
from starlette.staticfiles import StaticFiles

BUNDLE = Path(__file__).with_name("bundle")
ASSETS = "/assets"
_UNBUILT = Path(__file__).with_name("unbuilt.html")
_POLICY = (
    "default-src 'none'; script-src 'nonce-{nonce}'; style-src 'nonce-{nonce}'; "
    "img-src 'self' data:; connect-src 'self'; "
    "base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
)


class _HashedFiles(StaticFiles):
    """Each name holds a hash of the content, so no copy goes stale."""

    def file_response(self, *found: Any, **options: Any) -> Response:
        response = super().file_response(*found, **options)
        response.headers["Cache-Control"] = "public, max-age=31536000, immutable"
        return response


def console_routes() -> list[BaseRoute]:
    routes: list[BaseRoute] = [Route("/", _page)]
    if is_built():
        packing = Middleware(GZipMiddleware, compresslevel=1)
        routes.append(
            Mount(ASSETS, _HashedFiles(directory=BUNDLE / "assets"), middleware=[packing])
        )
    return routes


def is_built() -> bool:
    return (BUNDLE / "index.html").is_file()


def build_failure() -> str:
    """As console/build.py left it: a line with the cause, and then any output of npm."""
    file = BUNDLE / "failure.txt"
    return file.read_text("utf-8") if file.is_file() else "It needs Node.js and npm."


def page_response(page: Path, also_allowed: Sequence[str] = (), **slots: str) -> HTMLResponse:
    """Each `{{ slot }}` is filled as given, so escape what goes in."""
    slots["nonce"] = token_urlsafe()
    policy = "; ".join([_POLICY.format(nonce=slots["nonce"]), *also_allowed])
    text = re.sub(r"{{ (\w+) }}", lambda slot: slots[slot[1]], page.read_text("utf-8"))
    return HTMLResponse(text, headers={"Content-Security-Policy": policy})


def _page(request: Request) -> Response:
    if is_built():
        return page_response(BUNDLE / "index.html")
    cause, _, output = build_failure().partition("\n")
    if output:  # which tells of the server's paths and registry
        cause += " The server's app/web/bundle/failure.txt has its output."
    return page_response(_UNBUILT, cause=html.escape(cause))
