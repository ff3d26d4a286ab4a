"""The GraphiQL page, opening on the example operations."""

from pathlib import Path
from secrets import token_urlsafe

import orjson
from starlette.responses import HTMLResponse

from app.operations import example_operations

_PAGE = Path(__file__).with_suffix(".html")
# GraphiQL sets styles inline, and its style sheet holds its fonts.
_POLICY = (
    "default-src 'none'; script-src 'nonce-{nonce}'; style-src 'unsafe-inline' https://unpkg.com; "
    "font-src data:; img-src data:; connect-src 'self'; base-uri 'none'; frame-ancestors 'none'"
)


def graphiql_page(demo_token: str | None) -> HTMLResponse:
    setup = {"examples": example_operations(), "token": demo_token}
    inert = orjson.dumps(setup).decode().replace("<", "\\u003c")
    nonce = token_urlsafe()
    page = _PAGE.read_text(encoding="utf-8").replace("{{ nonce }}", nonce)
    headers = {"Content-Security-Policy": _POLICY.format(nonce=nonce)}
    return HTMLResponse(page.replace("{{ setup }}", inert), headers=headers)
