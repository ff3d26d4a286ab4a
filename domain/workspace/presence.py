"""Who is here, and what they have open. It lives only in Redis, and lapses by itself."""

import asyncio
import time
from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager
from dataclasses import dataclass
from typing import NamedTuple, cast
from uuid import UUID

import orjson
import structlog
from redis.exceptions import RedisError

from domain.errors import NotFound
from domain.feeds.wakeups import Wakeups
from domain.store.entities import load_survivors
from domain.store.entity import Entity
from domain.tenancy.members import Member, Membership, load_memberships
from domain.tenancy.visibility import Visibility
from models.database import Transaction

LIFETIME_SECONDS = 60

log = structlog.get_logger()


class Presence(NamedTuple):
    member: Membership
    viewing: Entity | None

    @property
    def whereabouts(self) -> tuple[str, str | None]:
        return self.member.user_id, self.viewing.id if self.viewing else None


@dataclass(frozen=True)
class Room:
    """One tenant's heartbeats. While Redis is away, nobody is in it."""

    wakeups: Wakeups
    tenant_id: UUID

    @property
    def topic(self) -> str:
        """Also the key of its hash, which expires with the last heartbeat in it."""
        return f"spine:presence:{self.tenant_id}"

    async def enter(self, user_id: str, entity_id: str | None) -> None:
        async with _if_reachable(), self.wakeups.redis.pipeline(transaction=True) as steps:
            steps.hget(self.topic, user_id)
            steps.hset(self.topic, user_id, orjson.dumps([time.time(), entity_id]))
            steps.expire(self.topic, LIFETIME_SECONDS)
            before, *_ = await steps.execute()
            # Most heartbeats change nothing, and need not wake the whole team.
            if before is None or _current({user_id: before}) != {user_id: entity_id}:
                await self.wakeups.announce([self.topic])

    async def leave(self, user_id: str) -> None:
        async with _if_reachable():
            await self.wakeups.redis.hdel(self.topic, user_id)
            await self.wakeups.announce([self.topic])

    async def occupants(self) -> dict[str, str | None]:
        """By user: the id of what they have open."""
        async with _if_reachable():
            beats = cast(dict[bytes, bytes], await self.wakeups.redis.hgetall(self.topic))
            return _current({user_id.decode(): beat for user_id, beat in beats.items()})
        return {}


async def check_viewable(tx: Transaction, member: Member, entity_id: str | None) -> None:
    if entity_id is not None and not await load_survivors(tx, member.visibility, [entity_id]):
        raise NotFound("there is no entity with this id", field="viewing")


async def seen_by(
    tx: Transaction, visibility: Visibility, occupants: Mapping[str, str | None], at: str | None
) -> list[Presence]:
    """By name. With `at`, only those who have that entity open."""
    members = await load_memberships(tx, visibility, occupants)
    shown = await load_survivors(tx, visibility, set(filter(None, (at, *occupants.values()))))
    present = [
        Presence(one, shown.get(occupants[one.user_id] or ""))
        for one in sorted(members.values(), key=lambda one: (one.name.casefold(), one.user_id))
        if one.removed_at is None
    ]
    if at is None:
        return present
    return [one for one in present if one.viewing and one.viewing == shown.get(at)]


def _current(beats: Mapping[str, bytes]) -> dict[str, str | None]:
    read = {user_id: orjson.loads(beat) for user_id, beat in beats.items()}
    since = time.time() - LIFETIME_SECONDS
    return {user_id: entity_id for user_id, (at, entity_id) in read.items() if at > since}


@asynccontextmanager
async def _if_reachable() -> AsyncIterator[None]:
    try:
        async with asyncio.timeout(1):
            yield
    except (RedisError, OSError) as error:
        log.warning("presence not available", error=error)
