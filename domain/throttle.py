"""Counts in Redis that every process shares. Each starts again when its window has passed."""

import asyncio
import time
from contextlib import suppress
from functools import partial
from typing import NamedTuple

import structlog
from redis.asyncio import Redis
from redis.exceptions import RedisError

from domain.errors import RateLimited, Unavailable
from domain.ids import digest
from models.convoys import Convoys

_PATIENCE_SECONDS = 1
_PAUSE_SECONDS = 5
_AT_ONCE = 20  # fewer than the client's pool, which would refuse a burst as if Redis were down
_COUNT = """
local counts = {}
for place, key in ipairs(KEYS) do
  local count = redis.call('INCR', key)
  redis.call('EXPIRE', key, ARGV[1], 'NX')
  counts[place] = {count, redis.call('TTL', key)}
end
return counts
"""

log = structlog.get_logger()


class Rate(NamedTuple):
    what: str  # completes "too many ..."
    most: int
    seconds: int


class Throttle:
    def __init__(self, redis: Redis) -> None:
        self._redis = redis
        self._count = redis.register_script(_COUNT)
        self._convoys = Convoys[str, tuple[int, int]]()
        self._turns = asyncio.Semaphore(_AT_ONCE)
        self._paused_until: float | None = None

    async def count(self, rate: Rate, *who: str) -> None:
        """Raises `RateLimited` past the rate, and `Unavailable` without Redis.

        If the caller that it shares a round trip with is cancelled, one may be counted twice.
        """
        key, count_all = _key(rate, who), partial(self._count, args=[rate.seconds])
        try:
            async with asyncio.timeout(_PATIENCE_SECONDS):
                count, remaining = await self._convoys.ask(rate, key, count_all)
        except (RedisError, OSError) as error:
            log.warning("rates not counted", error=error)
            raise Unavailable("attempts cannot be counted just now: try again shortly") from error
        self._paused_until = None
        if count > rate.most:
            raise RateLimited(f"too many {rate.what}", max(1, remaining))

    async def count_if_able(self, rate: Rate, *who: str) -> None:
        """Without Redis everybody passes, and one caller every few seconds tries it again."""
        async with self._turns:
            if self._paused_until is not None:
                if time.monotonic() < self._paused_until:
                    return
                self._pause()
            try:
                await self.count(rate, *who)
            except Unavailable:
                self._pause()

    async def forgive(self, rate: Rate, *who: str) -> None:
        with suppress(RedisError, OSError):
            async with asyncio.timeout(_PATIENCE_SECONDS):
                await self._redis.delete(_key(rate, who))

    def _pause(self) -> None:
        self._paused_until = time.monotonic() + _PAUSE_SECONDS


def _key(rate: Rate, who: tuple[str, ...]) -> str:
    return f"spine:rate:{digest(rate.what, rate.seconds, who)}"
