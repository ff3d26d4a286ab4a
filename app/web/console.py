"""The console's page and files, if they were built."""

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
    if BUNDLE.is_dir():
        packing = Middleware(GZipMiddleware, compresslevel=1)
        routes.append(
            Mount(ASSETS, _HashedFiles(directory=BUNDLE / "assets"), middleware=[packing])
        )
    return routes


def _page(request: Request) -> Response:
    page = BUNDLE / "index.html" if BUNDLE.is_dir() else _UNBUILT
    nonce = token_urlsafe()
    headers = {"Content-Security-Policy": _POLICY.format(nonce=nonce)}
    return HTMLResponse(page.read_text("utf-8").replace("{{ nonce }}", nonce), headers=headers)
