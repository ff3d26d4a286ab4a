"""`/health` and `/ready`, for whatever starts processes and routes requests."""

import asyncio
import time
from collections.abc import Awaitable
from math import inf

from sqlalchemy import select, text, true
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from domain.telemetry.heartbeats import has_live_worker
from migrations.runner import newest_revision
from models.database import NO_TENANT, Database
from resolvers.context import Services

REMEMBER_SECONDS = 1.0  # anybody may ask, and at any rate
_PATIENCE_SECONDS = 2


def probe_routes() -> list[Route]:
    return [Route("/health", _health), Route("/ready", _Readiness().answer)]


async def _health(request: Request) -> Response:
    return JSONResponse({"status": "ok"})


class _Readiness:
    def __init__(self) -> None:
        self._turn = asyncio.Lock()
        self._checked_at = -inf
        self._checks: dict[str, bool] = {}

    async def answer(self, request: Request) -> Response:
        async with self._turn:
            if time.monotonic() - self._checked_at >= REMEMBER_SECONDS:
                self._checks = await _check(request.state.services)
                self._checked_at = time.monotonic()
        is_ready = all(self._checks.values())
        body = {"status": "ok" if is_ready else "unavailable", "checks": self._checks}
        return JSONResponse(body, 200 if is_ready else 503)


async def _check(services: Services) -> dict[str, bool]:
    checks = {
        "postgres": _answers(services.database),
        "redis": services.wakeups.redis.ping(),
        "migrations": _is_migrated(services.database, newest_revision()),
        "worker": _has_worker(services.database),
    }
    return dict(zip(checks, await asyncio.gather(*map(_passes, checks.values())), strict=True))


async def _passes(check: Awaitable[bool]) -> bool:
    try:
        return await asyncio.wait_for(check, _PATIENCE_SECONDS)
    except Exception:  # its text may name a host or a user
        return False


async def _answers(database: Database) -> bool:
    async with database.transaction(NO_TENANT) as tx:
        return bool(await tx.scalar(select(true())))


async def _is_migrated(database: Database, revision: str | None) -> bool:
    async with database.transaction(NO_TENANT) as tx:
        return bool(await tx.scalar(text("SELECT version_num FROM alembic_version")) == revision)


async def _has_worker(database: Database) -> bool:
    async with database.transaction(NO_TENANT) as tx:
        return await has_live_worker(tx)
