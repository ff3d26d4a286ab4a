"""Opening, revising and closing items. Each change is announced on the feed."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from datetime import timedelta
from typing import Any
from uuid import uuid4

from sqlalchemy import func, insert, select, update

from domain.audit import log as audit
from domain.feeds.log import Feed, publish
from domain.hitl.items import ITEM_COLUMNS, UNDECIDED, HitlChange, HitlKind, HitlStatus, Item
from domain.ids import Prefix, derive_id
from models.bulk import update_rows, upsert_rows
from models.database import Transaction
from models.hitl import hitl_items

PROPOSAL_LIFETIME = timedelta(days=7)


@dataclass(frozen=True)
class Content:
    title: str
    preview: Mapping[str, Any]
    reveals: Sequence[str]


def new_item_id() -> str:
    return derive_id(Prefix.HITL, uuid4())


async def open_item(
    tx: Transaction,
    kind: HitlKind,
    content: Content,
    lifetime: timedelta,
    *,
    lane: str | None = None,
    proposed_by: str | None = None,
) -> Item:
    now = func.clock_timestamp()
    opening = insert(hitl_items).values(
        id=new_item_id(),
        kind=kind,
        status=HitlStatus.PENDING,
        revision=1,
        lane=lane,
        proposed_by=proposed_by,
        created_at=now,
        updated_at=now,
        expires_at=now + lifetime,
        **vars(content),
    )
    item = Item._make((await tx.execute(opening.returning(*ITEM_COLUMNS))).one())
    publish(tx, Feed.HITL, [(item.id, HitlChange.OPENED)])
    return item


async def save_items(
    tx: Transaction, kind: HitlKind, lane: str, items: Mapping[str, tuple[int, Content]]
) -> None:
    """Open or revise many that never expire. Each has its revision, which is 1 if it is new."""
    now = await tx.scalar(select(func.clock_timestamp()))
    shown = ("revision", "title", "preview", "reveals")
    await upsert_rows(
        tx,
        hitl_items,
        ("id", *shown),
        ((key, revision, *vars(content).values()) for key, (revision, content) in items.items()),
        overwrite=(*shown, "status", "updated_at", "decided_by"),
        kind=kind,
        status=HitlStatus.PENDING,
        lane=lane,
        created_at=now,
        updated_at=now,
    )
    changes = [
        (key, HitlChange.OPENED if revision == 1 else HitlChange.REVISED)
        for key, (revision, _) in items.items()
    ]
    publish(tx, Feed.HITL, changes)


async def withdraw_items(tx: Transaction, item_ids: Collection[str], why: str) -> None:
    """Cancel suggestions of Spine's own. Nothing depended on them, so this is not audited."""
    closed = {"status": HitlStatus.CANCELLED, "comment": why, "decided_by": None}
    keys = ((key,) for key in item_ids)
    await update_rows(tx, hitl_items, ("id",), keys, updated_at=func.clock_timestamp(), **closed)
    publish(tx, Feed.HITL, [(key, HitlChange.CLOSED) for key in item_ids])


async def revise_item(tx: Transaction, item: Item, content: Content) -> Item:
    """Other content is a new revision, so that nobody approves what they have not seen."""
    if (item.title, item.preview) == (content.title, content.preview):
        return item
    pending = {"status": HitlStatus.PENDING, "revision": item.revision + 1, "decided_by": None}
    return await change_item(tx, item.id, HitlChange.REVISED, **pending, **vars(content))


async def close_item(tx: Transaction, item_id: str, status: HitlStatus, why: str) -> None:
    await change_item(tx, item_id, HitlChange.CLOSED, status=status, comment=why, decided_by=None)
    audit.record(tx, audit.SYSTEM, f"hitl.{status.lower()}", item_id, {"why": why})


async def mark_applied(tx: Transaction, item_id: str) -> None:
    await change_item(tx, item_id, HitlChange.APPLIED, applied_at=func.clock_timestamp())


async def expire_items(tx: Transaction) -> None:
    lapsed = await tx.scalars(
        select(hitl_items.c.id)
        .where(hitl_items.c.status.in_(UNDECIDED), hitl_items.c.expires_at <= func.now())
        .with_for_update(key_share=True)
    )
    for item_id in lapsed:
        await close_item(tx, item_id, HitlStatus.EXPIRED, "Nobody decided it in time.")


async def change_item(tx: Transaction, item_id: str, change: HitlChange, **values: Any) -> Item:
    changing = update(hitl_items).filter_by(id=item_id).values(updated_at=func.clock_timestamp())
    row = (await tx.execute(changing.values(values).returning(*ITEM_COLUMNS))).one()
    publish(tx, Feed.HITL, [(item_id, change)])
    return Item._make(row)
