"""Redis tells processes to look at PostgreSQL again. A lost wake-up only costs a short wait."""

import asyncio
from collections import defaultdict
from collections.abc import AsyncIterator, Collection, Iterator
from contextlib import asynccontextmanager, contextmanager, suppress

import structlog
from redis.asyncio import Redis
from redis.exceptions import RedisError

CHANNEL = "spine:wake"
POLL_SECONDS = 2.0

log = structlog.get_logger()


class Alarm:
    def __init__(self) -> None:
        self.rung = asyncio.Event()

    async def wait(self, seconds: float | None = None) -> None:
        """Return when woken since the last call, or after a while anyway."""
        with suppress(TimeoutError):
            async with asyncio.timeout(POLL_SECONDS if seconds is None else seconds):
                await self.rung.wait()
        self.rung.clear()


class Wakeups:
    def __init__(self, redis_url: str) -> None:
        self.redis = Redis.from_url(redis_url, socket_connect_timeout=1)
        self._alarms: defaultdict[str, set[Alarm]] = defaultdict(set)

    async def announce(self, topics: Collection[str]) -> None:
        try:
            async with asyncio.timeout(1):
                await self.redis.publish(CHANNEL, "\n".join(topics))
        except (RedisError, OSError) as error:
            log.warning("wake-up not sent", error=error)

    @contextmanager
    def alarm(self, topic: str) -> Iterator[Alarm]:
        alarm = Alarm()
        self._alarms[topic].add(alarm)
        try:
            yield alarm
        finally:
            self._alarms[topic].discard(alarm)
            if not self._alarms[topic]:
                del self._alarms[topic]

    @asynccontextmanager
    async def listening(self) -> AsyncIterator[None]:
        listener = asyncio.create_task(self._listen())
        try:
            yield
        finally:
            listener.cancel()
            await asyncio.wait([listener])
            await self.redis.aclose()

    async def _listen(self) -> None:
        while True:
            try:
                async with self.redis.pubsub(ignore_subscribe_messages=True) as channel:
                    await channel.subscribe(CHANNEL)
                    while True:
                        if message := await channel.get_message(timeout=60):
                            self._ring(message["data"].decode().split("\n"))
            except (RedisError, OSError) as error:
                log.warning("wake-ups interrupted", error=error)
                await asyncio.sleep(1)

    def _ring(self, topics: Collection[str]) -> None:
        for topic in topics:
            for alarm in self._alarms.get(topic, ()):
                alarm.rung.set()
