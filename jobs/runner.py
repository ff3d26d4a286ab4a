"""Runs jobs on Dramatiq's threads. Each thread has its own event loop and connections."""

import asyncio
import threading
from dataclasses import dataclass
from datetime import timedelta
from uuid import UUID

import structlog
import uvloop
from dramatiq import Broker, Middleware
from sqlalchemy import URL

from domain.connectors.gateway import Gateway
from domain.evidence.sealing import Signer
from domain.feeds.wakeups import Wakeups
from domain.language.model import LanguageModel
from domain.outbox.leases import claim_job, decline_job
from domain.outbox.queue import RELAY_TOPIC
from domain.pipeline.model_checks import Checker
from domain.pipeline.retention import Retention
from domain.pipeline.work import run_job
from domain.search.embedder import Embedder
from domain.throttle import Rate, Throttle
from jobs.actors import create_handlers
from jobs.shares import Shares
from models.database import BULK_SETTINGS, Database, create_engine

_SESSION_SETTINGS = {
    **BULK_SETTINGS,
    # Notice a dead worker even while waiting for a lock, and let go of its own.
    "client_connection_check_interval": "2s",
    # A frozen worker must not keep a tenant's lock for ever.
    "idle_in_transaction_session_timeout": "10min",
}

log = structlog.get_logger()


@dataclass(frozen=True)
class WorkerSettings:
    pipeline_url: URL
    dispatcher_url: URL
    redis_url: str
    signer: Signer
    gateway: Gateway
    embedder: Embedder
    language_model: LanguageModel | None
    model_rate: Rate
    threads: int
    retry_backoff: timedelta
    retention: Retention


class _ThreadState:
    def __init__(self, settings: WorkerSettings) -> None:
        self.loop = asyncio.Runner(loop_factory=uvloop.new_event_loop)
        self.wakeups = Wakeups(settings.redis_url)
        engine = create_engine(settings.pipeline_url, settings=_SESSION_SETTINGS)
        self.database = Database(engine, self.wakeups.announce)
        model, throttle = settings.language_model, Throttle(self.wakeups.redis)
        self.checker = Checker(model, throttle, settings.model_rate) if model else None

    def close(self) -> None:
        self.loop.run(self.database.engine.dispose())
        self.loop.run(self.wakeups.redis.aclose())
        self.loop.close()


class JobRunner(Middleware):
    def __init__(self, settings: WorkerSettings) -> None:
        self._settings = settings
        self._handlers = create_handlers(settings.gateway, settings.embedder, settings.retention)
        self._shares = Shares(settings.threads)
        self._threads: dict[int, _ThreadState] = {}
        self.leases: set[UUID] = set()  # that this process holds, for its heartbeat

    def run(self, tenant_id: UUID, job_id: int) -> None:
        thread = threading.get_ident()
        if thread not in self._threads:
            self._threads[thread] = _ThreadState(self._settings)
        state = self._threads[thread]
        try:
            state.loop.run(self._run_if_fair(state, tenant_id, job_id))
        except Exception as error:  # its lease will lapse, and the job will be sent again
            log.warning("job interrupted", tenant_id=str(tenant_id), job_id=job_id, error=error)

    async def _run_if_fair(self, state: _ThreadState, tenant_id: UUID, job: int) -> None:
        if not self._shares.take(tenant_id):
            await decline_job(state.database, tenant_id, job)
            return
        try:
            await self._run(state, tenant_id, job)
        finally:
            if self._shares.give_back(tenant_id):
                await state.wakeups.announce([RELAY_TOPIC])

    async def _run(self, state: _ThreadState, tenant_id: UUID, job: int) -> None:
        signer, backoff = self._settings.signer, self._settings.retry_backoff
        if claim := await claim_job(state.database, tenant_id, job):
            self.leases.add(claim.job.lease)
            try:
                handler = self._handlers[claim.job.kind]
                await run_job(claim, handler, signer, backoff, state.checker)
            finally:
                self.leases.discard(claim.job.lease)

    def before_worker_thread_shutdown(self, broker: Broker, thread: threading.Thread) -> None:
        if state := self._threads.pop(threading.get_ident(), None):
            state.close()
