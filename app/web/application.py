"""The Starlette application."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Any

from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.middleware import Middleware
from starlette.middleware.cors import CORSMiddleware
from starlette.routing import Route, WebSocketRoute
from uvicorn.middleware.proxy_headers import ProxyHeadersMiddleware

from app.deployment import Deployment
from app.federation import outside_issuer, provider_flow
from app.gateway import gateway_of
from app.language import language_model_of, model_rate_of
from app.operations import tool_operations
from app.settings import Settings
from app.web import auth, billing, connectors, data_links, documents, ingest, mcp, rejected, streams
from app.web.body_limit import BodyLimit
from app.web.console import console_routes
from app.web.gate import Gate
from app.web.graphql_view import GraphQLView
from app.web.measuring import Measuring
from app.web.metrics import metrics_route
from app.web.probes import probe_routes
from app.web.reply_headers import ReplyHeaders
from app.web.responses import error_response
from domain.errors import SpineError
from domain.feeds.cursors import FeedCursors
from domain.feeds.hub import FeedHub
from domain.feeds.wakeups import Wakeups
from domain.identity.tokens import Tokens
from domain.search.embedder import Embedder
from domain.sources.upload import Limits
from domain.telemetry.buffer import Buffer
from domain.throttle import Rate, Throttle
from models.database import Database, create_engine
from models.roles import Role
from resolvers.context import Services
from resolvers.limits.bounds import OperationLimits

_UPLOADS = ("/api/v1/ingest", "/api/v1/imports", "/api/v1/documents", "/api/v1/data-links")


def create_app(deployment: Deployment) -> Starlette:
    settings = deployment.settings
    tokens = Tokens(settings.secret("jwt_secret"))
    limits = Limits(settings.max_upload_bytes, settings.max_records, settings.max_nesting)
    sign_ups = Rate("sign-ups", settings.sign_ups_per_hour, 60 * 60)
    wakeups = Wakeups(deployment.redis_url)
    flow, issuer = provider_flow(settings, wakeups.redis), outside_issuer(settings)
    gateway, language_model = gateway_of(settings), language_model_of(settings)
    agents = mcp.McpEndpoint(settings)
    embedder = Embedder(settings.embedding_model, settings.embedding_cutoff)
    engine = create_engine(
        deployment.url_for(Role.API),
        pool_size=settings.api_connections,
        settings={"statement_timeout": f"{settings.statement_timeout_seconds}s"},
    )

    @asynccontextmanager
    async def lifespan(app: Starlette) -> AsyncIterator[dict[str, Any]]:
        database = Database(engine, wakeups.announce)
        timings = Buffer(database)
        async with wakeups.listening(), agents.requests.run(), timings.flushing():
            services = Services(
                database=database,
                wakeups=wakeups,
                hub=FeedHub(database, wakeups),
                feed_cursors=FeedCursors(settings.secret("jwt_secret")),
                tokens=tokens,
                throttle=Throttle(wakeups.redis),
                sign_ups=sign_ups if settings.sign_up else None,
                address_rate=Rate("requests from this address", settings.requests_per_address, 60),
                credential_rate=Rate("requests", settings.requests_per_credential, 60),
                operation_limits=_operation_limits(settings),
                takes_passwords=settings.passwords,
                provider_flow=flow,
                outside_issuer=issuer,
                sign_up_plan=settings.sign_up_plan,
                gateway=gateway,
                embedder=embedder,
                language_model=language_model,
                model_rate=model_rate_of(settings),
                tool_operations=tool_operations(),
            )
            with embedder.loading():
                yield {"services": services, "limits": limits, "timings": timings}
        await engine.dispose()

    demo_token = settings.demo_token.get_secret_value() if settings.demo_token else None
    graphql = GraphQLView(settings.allowed_origins, settings.max_socket_operations, demo_token)
    return Starlette(
        routes=[
            *console_routes(),
            Route("/graphql", graphql),
            WebSocketRoute("/graphql", graphql),
            Route(mcp.PATH, agents),
            Route("/api/v1/ingest", ingest.ingest_graph, methods=["POST"]),
            Route("/auth/{provider}/start", auth.start),
            Route("/auth/{provider}/callback", auth.callback),
            Route("/connectors/{vendor}/callback", connectors.callback),
            Route("/webhooks/{vendor}", connectors.webhook, methods=["POST"]),
            Route("/webhooks/{vendor}/{tenant:uuid}/{id}", connectors.webhook, methods=["POST"]),
            Route("/api/v1/ingest/schema", ingest.graph_schema),
            Route("/api/v1/imports", ingest.import_files, methods=["POST"]),
            Route("/api/v1/documents", documents.upload, methods=["POST"]),
            Route("/api/v1/documents/{id}", documents.download),
            Route("/api/v1/data-links", data_links.import_links, methods=["POST"]),
            Route("/api/v1/syncs/{id}/rejected.csv", rejected.rejected_rows),
            *billing.billing_routes(settings),
            Route("/sse/signals", streams.signal_stream),
            Route("/sse/hitl", streams.hitl_stream),
            *probe_routes(),
            metrics_route(settings),
        ],
        middleware=_middleware(settings),
        exception_handlers=dict.fromkeys((SpineError, HTTPException), error_response),
        lifespan=lifespan,
    )


def _middleware(settings: Settings) -> list[Middleware]:
    """The outermost first, so that a page on another origin can read every refusal."""
    proxies = list(map(str, settings.trusted_proxies))
    return [
        Middleware(ProxyHeadersMiddleware, proxies),
        Middleware(ReplyHeaders),
        Middleware(
            CORSMiddleware,
            allow_origins=settings.allowed_origins,
            allow_methods=("GET", "POST"),
            allow_headers=("*",),
            expose_headers=("X-Request-Id", "Retry-After", "Content-Disposition"),
        ),
        Middleware(Measuring),
        Middleware(Gate),
        Middleware(
            BodyLimit,
            settings.max_request_bytes,
            dict.fromkeys(_UPLOADS, settings.max_upload_bytes),
        ),
    ]


def _operation_limits(settings: Settings) -> OperationLimits:
    return OperationLimits(
        tokens=settings.max_tokens,
        depth=settings.max_depth,
        aliases=settings.max_aliases,
        cost=settings.max_cost,
        anonymous_cost=settings.max_anonymous_cost,
        variable_values=settings.max_variable_values,
        variable_nesting=settings.max_nesting,
    )
