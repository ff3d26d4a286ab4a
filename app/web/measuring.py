"""Times GraphQL requests, and gives each request its place in a trace."""

import time
from http import HTTPMethod

from starlette.types import ASGIApp, Message, Receive, Scope, Send

from app.web.gate import is_free
from domain.telemetry import tracing
from domain.telemetry.metrics import GRAPHQL_DURATION

TIMED_OPERATIONS = ("query", "mutation")


class Measuring:
    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http" or is_free(scope["path"]):
            await self._app(scope, receive, send)
            return
        started_at, state = time.perf_counter(), scope["state"]
        given = next((value for name, value in scope["headers"] if name == b"traceparent"), b"")
        try:
            if given or tracing.is_exporting():
                with tracing.continuing(given.decode("latin-1")):
                    await self._trace(scope, receive, send)
            else:
                await self._app(scope, receive, send)
        finally:
            if (operation := state.get("operation")) in TIMED_OPERATIONS:
                seconds = time.perf_counter() - started_at
                state["timings"].add(GRAPHQL_DURATION.of(seconds, operation))

    async def _trace(self, scope: Scope, receive: Receive, send: Send) -> None:
        method = scope["method"] if scope["method"] in HTTPMethod.__members__ else "HTTP"
        with tracing.span(method, "SERVER", {"http.request.method": method}) as span:
            if span is None:
                await self._app(scope, receive, send)
                return

            async def answer(message: Message) -> None:
                if message["type"] == "http.response.start":
                    if route := scope.get("route"):  # never the address, which may hold a ticket
                        span.update_name(f"{method} {route.path_format}")
                        span.set_attribute("http.route", route.path_format)
                    if operation := scope["state"].get("operation"):
                        span.set_attribute("graphql.operation.type", operation)
                    span.set_attribute("http.response.status_code", message["status"])
                    if message["status"] >= 500:
                        tracing.mark_failed(span, str(message["status"]))
                await send(message)

            with tracing.continuing(tracing.traceparent_of(span)):
                await self._app(scope, receive, answer)
