"""Live feeds: one reader for each tenant and feed in a process, however many subscribe."""

import asyncio
from collections import deque
from collections.abc import AsyncGenerator, Iterator
from contextlib import contextmanager
from itertools import islice
from uuid import UUID

import structlog

from domain.feeds.log import READ_SIZE, Event, Feed, head, read_after
from domain.feeds.wakeups import Wakeups
from models.database import Database

RECENT_EVENTS = 1_000
IDLE_SECONDS = 2.0  # also how long a quiet stream can outlast its credential

log = structlog.get_logger()


class _Tail:
    """A feed's newest events. A subscriber that falls behind them reads PostgreSQL instead."""

    def __init__(self) -> None:
        self.head: int | None = None
        self.recent: deque[Event] = deque(maxlen=RECENT_EVENTS)
        self.advanced = asyncio.Condition()
        self.subscribers = 0

    async def wait_beyond(self, position: int) -> list[Event]:
        """The next events, or none if they are no longer here."""
        async with asyncio.timeout(IDLE_SECONDS), self.advanced:
            await self.advanced.wait_for(lambda: self.head is not None and self.head > position)
        start = position + 1 - self.recent[0].position if self.recent else -1
        return list(islice(self.recent, start, start + READ_SIZE)) if start >= 0 else []


class FeedHub:
    def __init__(self, database: Database, wakeups: Wakeups) -> None:
        self._database = database
        self._wakeups = wakeups
        self._tails: dict[tuple[UUID, Feed], tuple[_Tail, asyncio.Task[None]]] = {}

    async def start_position(self, tenant_id: UUID, feed: Feed, after: int | None) -> int:
        """Where a subscription starts. Refuses a cursor that it could not continue from."""
        async with self._database.transaction(tenant_id) as tx:
            if after is None:
                return await head(tx, feed)
            await read_after(tx, feed, after)
            return after

    async def follow(
        self, tenant_id: UUID, feed: Feed, position: int
    ) -> AsyncGenerator[list[Event]]:
        """Every event after a position, in batches, without end. A quiet spell yields none."""
        with self._tail(tenant_id, feed) as tail:
            while True:
                try:
                    events = await tail.wait_beyond(position)
                except TimeoutError:
                    yield []
                    continue
                if not events:
                    async with self._database.transaction(tenant_id) as tx:
                        events = await read_after(tx, feed, position)
                position = events[-1].position
                yield events

    @contextmanager
    def _tail(self, tenant_id: UUID, feed: Feed) -> Iterator[_Tail]:
        key = (tenant_id, feed)
        if key not in self._tails:
            tail = _Tail()
            self._tails[key] = tail, asyncio.create_task(self._read(tenant_id, feed, tail))
        tail, reader = self._tails[key]
        tail.subscribers += 1
        try:
            yield tail
        finally:
            tail.subscribers -= 1
            if not tail.subscribers:
                reader.cancel()
                del self._tails[key]

    async def _read(self, tenant_id: UUID, feed: Feed, tail: _Tail) -> None:
        with self._wakeups.alarm(feed.topic(tenant_id)) as alarm:
            while True:
                try:
                    more = await self._advance(tenant_id, feed, tail)
                except Exception as error:  # subscribers outlast a restart of PostgreSQL
                    log.warning("feed not read", tenant_id=str(tenant_id), error=error)
                    more = False
                if not more:
                    await alarm.wait()

    async def _advance(self, tenant_id: UUID, feed: Feed, tail: _Tail) -> bool:
        async with self._database.transaction(tenant_id) as tx:
            position = await head(tx, feed) if tail.head is None else tail.head
            events = await read_after(tx, feed, position)
        async with tail.advanced:
            tail.recent.extend(events)
            tail.head = events[-1].position if events else position
            tail.advanced.notify_all()
        return len(events) == READ_SIZE
