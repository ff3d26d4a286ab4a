"""Live feeds: one reader for each tenant and feed in a process, however many subscribe."""

import asyncio
import random
from collections import deque
from collections.abc import AsyncGenerator, Awaitable, Callable, Hashable, Iterator
from contextlib import contextmanager
from itertools import islice
from typing import Any, TypeVar
from uuid import UUID

import structlog

from domain.feeds.log import READ_SIZE, Event, Feed, head, read_after
from domain.feeds.wakeups import Wakeups
from models.database import Database

T = TypeVar("T")

RECENT_EVENTS = 1_000
IDLE_SECONDS = 4.0  # at most, between the pauses in which a stream checks its credential

log = structlog.get_logger()


class _Tail:
    """A feed's newest events. A subscriber that falls behind them reads PostgreSQL instead."""

    def __init__(self) -> None:
        self.head: int | None = None
        self.recent: deque[Event] = deque(maxlen=RECENT_EVENTS)
        self.advanced = asyncio.Condition()
        self.subscribers = 0

    async def wait_beyond(self, position: int, until: float) -> list[Event]:
        """The next events, or none if they are no longer here."""
        async with asyncio.timeout_at(until), self.advanced:
            await self.advanced.wait_for(lambda: self.head is not None and self.head > position)
        start = position + 1 - self.recent[0].position if self.recent else -1
        return list(islice(self.recent, start, start + READ_SIZE)) if start >= 0 else []


class FeedHub:
    def __init__(self, database: Database, wakeups: Wakeups) -> None:
        self._database = database
        self._wakeups = wakeups
        self._tails: dict[tuple[UUID, Feed], tuple[_Tail, asyncio.Task[None]]] = {}
        self._reads: dict[Hashable, asyncio.Task[Any]] = {}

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
        """Every event after a position, in batches, without end. Now and then a pause: no events.

        Each subscriber's pauses come at moments of its own, so that their work is spread out.
        """
        clock, pause_at = asyncio.get_running_loop().time, None
        with self._tail(tenant_id, feed) as tail:
            while True:
                if pause_at is not None and pause_at <= clock():
                    pause_at = None
                    yield []
                pause_at = pause_at or clock() + IDLE_SECONDS * random.uniform(0.75, 1)
                try:
                    events = await tail.wait_beyond(position, pause_at)
                except TimeoutError:
                    continue
                if not events:
                    async with self._database.transaction(tenant_id) as tx:
                        events = await read_after(tx, feed, position)
                position = events[-1].position
                yield events

    async def read_together(
        self, tenant_id: UUID, event: Event, read: Callable[..., Awaitable[T]], *arguments: Hashable
    ) -> T:
        """One read, after an event, for all its subscribers who ask the same meanwhile."""
        key = (tenant_id, event, read, *arguments)

        async def run() -> T:
            try:
                async with self._database.transaction(tenant_id) as tx:
                    return await read(tx, *arguments)
            finally:
                del self._reads[key]

        if key not in self._reads:
            self._reads[key] = asyncio.create_task(run())
        found: T = await asyncio.shield(self._reads[key])  # one may leave while others wait
        return found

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
