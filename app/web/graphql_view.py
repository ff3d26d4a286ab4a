"""`/graphql`: queries over HTTP, subscriptions over WebSocket and SSE, and GraphiQL."""

from collections.abc import Sequence
from datetime import timedelta
from types import MappingProxyType
from typing import Any

import cross_web
import orjson
from graphql import DocumentNode, GraphQLError, OperationType, get_operation_ast
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response
from starlette.websockets import WebSocket
from strawberry.asgi import GraphQL
from strawberry.exceptions import ConnectionRejectionError
from strawberry.subscriptions import GRAPHQL_SSE_PROTOCOL, GRAPHQL_TRANSPORT_WS_PROTOCOL

from app.web.graphiql import graphiql_page
from app.web.graphql_http import EventStream, accepts_json, media_type_for, result_response
from app.web.locality import is_local
from app.web.responses import context_of, require_credential
from app.web.sockets import SocketHandler
from domain.errors import SpineError
from resolvers.context import Context
from resolvers.limits.documents import read_document
from resolvers.permissions import needs_in
from resolvers.schema import schema


class GraphQLView(GraphQL[Context, None]):
    graphql_transport_ws_handler_class = SocketHandler
    stream_transport_classes_by_protocol = MappingProxyType({GRAPHQL_SSE_PROTOCOL: EventStream})

    def __init__(
        self, allowed_origins: Sequence[str], most_at_once: int, demo_token: str | None
    ) -> None:
        super().__init__(
            schema,
            subscription_protocols=(GRAPHQL_TRANSPORT_WS_PROTOCOL, GRAPHQL_SSE_PROTOCOL),
            allowed_origins=allowed_origins,
            max_subscriptions_per_connection=most_at_once,
            connection_init_wait_timeout=timedelta(seconds=10),
        )
        self._demo_token = demo_token

    async def get_context(
        self, request: Request | WebSocket, response: Response | WebSocket
    ) -> Context:
        context = context_of(request)
        context.demo_token = self._demo_token_for(request)
        return context

    def _demo_token_for(self, request: Request | WebSocket) -> str | None:
        return self._demo_token if self._demo_token and is_local(request) else None

    async def execute_operation(self, **operation: Any) -> Any:  # type: ignore[override]
        context: Context = operation["context"]
        request, asked = operation["request"], operation["request_data"]
        document = _readable(context, asked.query)
        chosen = document and get_operation_ast(document, asked.operation_name)
        kind = chosen.operation if chosen else None
        request.state.operation = kind and kind.value  # for `Measuring`
        if kind is OperationType.MUTATION and request.method != "POST":
            raise HTTPException(405, "send a mutation with POST", {"Allow": "POST"})
        if document and any(needs_in(schema._schema, document, asked.operation_name)):
            await require_credential(request)
        if kind is not OperationType.SUBSCRIPTION and accepts_json(request):
            asked.protocol = "http"  # urql offers to take a stream for every operation
        context.can_stream = asked.protocol != "http"
        return await super().execute_operation(**operation)

    async def parse_http_body(self, request: cross_web.AsyncHTTPRequestAdapter) -> Any:
        asked: Any = await super().parse_http_body(request)
        if not isinstance(asked.operation_name, str | None):
            raise HTTPException(400, "`operationName` must be a string or null")
        return asked

    async def get_sub_response(self, request: Request | WebSocket) -> Response:
        """Strawberry passes only this on to `create_response`."""
        draft = await super().get_sub_response(request)
        draft.media_type = media_type_for(request)
        return draft

    def create_response(self, response_data: Any, sub_response: Response) -> Response:
        return result_response(response_data, str(sub_response.media_type))

    async def run(self, *request: Any, **options: Any) -> Any:
        try:
            return await super().run(*request, **options)
        except cross_web.HTTPException as refusal:  # which Strawberry would answer in plain text
            raise HTTPException(refusal.status_code, refusal.reason) from None

    async def on_ws_connect(self, context: Context) -> None:
        """A browser cannot set a socket's headers, so they may come in its first message."""
        given = context.connection_params = context.connection_params or {}
        nested = given.get("headers")
        for name, value in (given | (nested if isinstance(nested, dict) else {})).items():
            if isinstance(value, str):
                context.headers[name.lower()] = value
        try:
            await context.sign_in()
        except SpineError as error:
            raise ConnectionRejectionError from error

    async def render_graphql_ide(self, request: Request) -> Response:
        return graphiql_page(self._demo_token_for(request))

    def parse_json(self, data: str | bytes) -> Any:
        parsed = super().parse_json(data)
        if not isinstance(parsed, dict):
            raise HTTPException(400, "Expected a JSON object")
        return parsed

    def encode_json(self, data: object) -> str:
        return orjson.dumps(data).decode()  # bytes would be sent as binary WebSocket frames

    def decode_json(self, data: str | bytes) -> object:
        return orjson.loads(data)


def _readable(context: Context, query: str | None) -> DocumentNode | None:
    """What cannot be read needs no credential: it runs nothing, and its sender should learn why."""
    try:
        return read_document(query or "", context.services.operation_limits.tokens).tree
    except (GraphQLError, SpineError):
        return None
