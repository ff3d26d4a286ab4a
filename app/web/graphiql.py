"""The GraphiQL page, opening on the example operations."""

import html
from pathlib import Path

import orjson
from starlette.responses import HTMLResponse

from app.operations import example_operations
from app.web import console

_FROM_CDN = Path(__file__).with_suffix(".html")
_SCRIPT = Path(__file__).with_suffix(".js")


def graphiql_page(demo_token: str | None) -> HTMLResponse:
    setup = {"examples": example_operations(), "token": demo_token}
    return console.page_response(
        console.BUNDLE / "graphiql.html" if console.is_built() else _FROM_CDN,
        also_allowed=["font-src data:"],  # its style sheet holds its fonts
        script=_SCRIPT.read_text("utf-8"),
        setup=html.escape(orjson.dumps(setup).decode()),
    )
