"""`spine api` and `spine worker`."""

import asyncio
import gc
import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta

from app.cli.operator import on_database, ready_deployment
from app.deployment import Deployment
from app.gateway import gateway_of
from app.language import language_model_of, model_rate_of
from app.local.children import stopping_on_signals
from app.logs import configure_logging
from app.settings import Settings
from app.traces import exporting_traces
from domain.evidence.sealing import Signer
from domain.pipeline.retention import Retention
from domain.search.embedder import Embedder
from jobs.runner import WorkerSettings
from jobs.worker import running_worker
from models.roles import Role

_SWITCH_SECONDS = 0.000_5
_GRACE_SECONDS = 2  # open streams never end by themselves; their clients resume elsewhere


def run_api(settings: Settings, host: str, port: int) -> None:
    import uvicorn  # a worker needs none of the API

    from app.web.application import create_app

    with _prepared(settings, "spine-api", Role.API) as deployment:
        app = create_app(deployment)
        gc.freeze()  # or each full collection would hold up requests to scan the schema
        uvicorn.run(
            app,
            host=host,
            port=port,
            log_config=None,
            access_log=False,  # a URL may hold a stream ticket
            proxy_headers=False,  # the application decides which proxies to trust
            server_header=False,
            ws_max_size=settings.max_request_bytes,
            ws_per_message_deflate=False,  # events are small, and compressors are not
            timeout_graceful_shutdown=_GRACE_SECONDS,
        )


def run_worker(settings: Settings, *, relay: bool, actors: bool) -> None:
    async def work(deployment: Deployment) -> None:
        stop = asyncio.Event()
        for number in (signal.SIGINT, signal.SIGTERM):
            asyncio.get_running_loop().add_signal_handler(number, stop.set)
        async with running_worker(worker_settings(deployment), relay=relay, actors=actors):
            await stop.wait()

    # Or a thread that makes the next batch would keep the last one from being sent meanwhile.
    sys.setswitchinterval(_SWITCH_SECONDS)
    with _prepared(settings, "spine-worker", Role.PIPELINE, Role.DISPATCHER) as deployment:
        asyncio.run(work(deployment))


def worker_settings(deployment: Deployment) -> WorkerSettings:
    settings = deployment.settings
    return WorkerSettings(
        pipeline_url=deployment.url_for(Role.PIPELINE),
        dispatcher_url=deployment.url_for(Role.DISPATCHER),
        redis_url=deployment.redis_url,
        signer=Signer(settings.secret("signing_secret")),
        gateway=gateway_of(settings),
        language_model=language_model_of(settings),
        model_rate=model_rate_of(settings),
        embedder=Embedder(settings.embedding_model, settings.embedding_cutoff),
        threads=settings.worker_threads,
        retry_backoff=timedelta(seconds=settings.retry_backoff_seconds),
        retention=Retention(
            payloads=timedelta(settings.payload_retention_days),
            feeds=timedelta(settings.feed_retention_days),
            logs=timedelta(settings.log_retention_days),
        ),
    )


@contextmanager
def _prepared(settings: Settings, service: str, *roles: Role) -> Iterator[Deployment]:
    configure_logging(settings.log_format, settings.log_level)
    with stopping_on_signals(), exporting_traces(service), ready_deployment(settings) as deployment:
        for role in roles:
            on_database(deployment.check_login(role))
        yield deployment
