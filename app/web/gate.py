"""Ahead of every route: who is calling, whether they call too often, and no fault unmasked."""

import time

from starlette.requests import ClientDisconnect, HTTPConnection
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from app.web import console, mcp
from app.web.responses import error_response
from resolvers.context import Context
from resolvers.identity.tickets import TicketContext
from resolvers.limits.rates import admit, subscriber_of


class Gate:
    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan" or is_free(scope["path"]):
            await self._app(scope, receive, send)
            return
        request, has_answered = HTTPConnection(scope), False

        async def answer(message: Message) -> None:
            nonlocal has_answered
            has_answered = True
            await send(message)

        try:
            request.state.context = _context_for(request)
            if not scope["path"].startswith("/webhooks/"):  # which are counted by who signed them
                await admit(request.state.context)
            request.state.admitted_at = time.monotonic()
            await self._app(scope, receive, answer)
        except ClientDisconnect:
            pass
        except Exception as error:
            if has_answered:
                raise
            await error_response(request, error)(scope, receive, send)


def is_free(path: str) -> bool:
    """A probe is never refused, and one page has more files than a stranger has requests."""
    return path in ("/health", "/ready", "/metrics") or path.startswith(f"{console.ASSETS}/")


def _context_for(request: HTTPConnection) -> Context:
    address = subscriber_of(request.client.host) if request.client else ""
    if request.scope["path"].startswith("/sse/") and "ticket" in request.query_params:
        ticket = request.query_params["ticket"]
        return TicketContext(request.state.services, request.headers, address, ticket)
    context = Context(request.state.services, request.headers, address)
    if request.scope["path"] == mcp.PATH and (key := request.headers.get("x-mcp-key")):
        context.headers["authorization"] = f"Bearer {key}"
    return context
