"""A tenant's feeds, as durable rows."""

from collections.abc import Sequence
from datetime import datetime, timedelta
from enum import StrEnum
from typing import NamedTuple
from uuid import UUID

from sqlalchemy import bindparam, delete, func, select
from sqlalchemy.dialects.postgresql import insert

from domain.errors import CursorExpired, Invalid
from domain.outbox.posting import enqueue_posting
from models.bulk import insert_rows
from models.database import LastStep, Transaction
from models.feeds import feed_events, feed_heads
from models.reads import Read

READ_SIZE = 200


class Feed(StrEnum):
    SIGNALS = "signals"
    HITL = "hitl"

    def topic(self, tenant_id: UUID) -> str:
        return f"{tenant_id}:feed:{self}"


class Event(NamedTuple):
    position: int
    item_id: str
    change: str
    occurred_at: datetime


def publish(tx: Transaction, feed: Feed, changes: Sequence[tuple[str, str]]) -> None:
    """Append (item id, change) events when the transaction commits.

    The head stays locked until then, so positions follow commit order. With a sequence, a reader
    could pass a position whose transaction had yet to commit.
    """

    async def append() -> None:
        count = len(changes)
        advanced = {"position": feed_heads.c.position + count}
        last = await tx.scalar(
            insert(feed_heads)
            .values(feed=feed, position=count)
            .on_conflict_do_update(feed_heads.primary_key, set_=advanced)
            .returning(feed_heads.c.position)
        )
        rows = ((position, *change) for position, change in enumerate(changes, last - count + 1))
        await insert_rows(tx, feed_events, ("position", "item_id", "change"), rows, feed=feed)
        await enqueue_posting(tx)

    if changes:
        tx.before_commit(LastStep.FEEDS, feed, append)
        tx.wake(feed.topic(tx.tenant_id))


_HEAD = Read(select(feed_heads.c.position).where(feed_heads.c.feed == bindparam("feed")))


async def head(tx: Transaction, feed: Feed) -> int:
    row = await tx.first(_HEAD, feed=feed)
    return int(row[0]) if row else 0


async def read_after(tx: Transaction, feed: Feed, position: int) -> list[Event]:
    newest = await head(tx, feed)
    if position > newest:
        raise Invalid(f"after is beyond the end of the {feed} feed", field="after")
    if position == newest:
        return []
    rows = await tx.all(
        select(*feed_events.c[Event._fields])
        .where(feed_events.c.feed == feed, feed_events.c.position > position)
        .order_by(feed_events.c.position)
        .limit(READ_SIZE)
    )
    if not rows or rows[0].position != position + 1:
        raise CursorExpired("events after this cursor are no longer kept: reload the list")
    return [Event(*row) for row in rows]


async def prune(tx: Transaction, kept_for: timedelta) -> None:
    await tx.execute(delete(feed_events).where(feed_events.c.occurred_at < func.now() - kept_for))
