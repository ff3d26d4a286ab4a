"""Counts of what happens too often to be written each time. A killed process loses the last few."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress

import structlog

from domain.telemetry.counting import count
from domain.telemetry.metrics import Counts
from models.database import NO_TENANT, Database

FLUSH_SECONDS = 5

log = structlog.get_logger()


class Buffer:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._held: Counts = {}
        self._turn = asyncio.Lock()

    def add(self, counts: Counts) -> None:
        for series, amount in counts.items():
            self._held[series] = self._held.get(series, 0) + amount

    async def flush(self) -> None:
        """Once it returns, all is stored, including what another flush had taken."""
        async with self._turn:
            if not self._held:
                return
            counts, self._held = self._held, {}
            try:
                async with self._database.transaction(NO_TENANT) as tx:
                    await count(tx, counts)
            except Exception:
                self.add(counts)
                raise

    @asynccontextmanager
    async def flushing(self) -> AsyncIterator[None]:
        """Every few seconds, and at the end."""
        ended = asyncio.Event()
        task = asyncio.create_task(self._flush_until(ended))
        try:
            yield
        finally:
            ended.set()
            with suppress(TimeoutError):
                await asyncio.wait_for(task, FLUSH_SECONDS)

    async def _flush_until(self, ended: asyncio.Event) -> None:
        is_last = False
        while not is_last:
            with suppress(TimeoutError):
                await asyncio.wait_for(ended.wait(), FLUSH_SECONDS)
            is_last = ended.is_set()
            try:
                await self.flush()
            except Exception as error:
                log.warning("counts not stored", error=error)
