"""Stored deletion holds: what a connector no longer reports, but a breaker kept."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass, field, replace
from datetime import datetime
from typing import Any

from sqlalchemy import func, select, update
from sqlalchemy.dialects.postgresql import insert

from domain.hitl.items import UNDECIDED
from domain.paging import Listing
from domain.store.assertions import Assertion
from domain.store.edges import EdgeKey
from domain.store.entity import Entity
from domain.store.lists import EntityFilter, list_entities
from domain.store.plan import Changes
from domain.tenancy.visibility import Visibility
from models.base import AnyRow
from models.bulk import select_among
from models.database import Transaction
from models.hitl import deletion_holds, hitl_items
from models.spine import entities

_IS_OPEN = deletion_holds.c.closed_at.is_(None)


@dataclass(frozen=True)
class Hold:
    id: str  # of its item in the queue; empty until that is opened
    sync_id: str
    removals: Changes
    path_ids: frozenset[str] = frozenset()  # that would go with them, or have no support already
    subject_ids: frozenset[str] = frozenset()
    entity_ids: frozenset[str] = frozenset()
    preview: dict[str, Any] = field(default_factory=dict)

    @property
    def missing(self) -> tuple[object, ...]:
        return self.removals.assertions.keys(), self.removals.edges.keys(), self.path_ids

    def without(self, entity_ids: Collection[str], edges: Collection[EdgeKey]) -> "Hold":
        assertions = {k: v for k, v in self.removals.assertions.items() if k not in entity_ids}
        absent = dict.fromkeys(edge for edge in self.removals.edges if edge not in edges)
        return replace(self, removals=Changes(self.removals.connector_id, assertions, absent))


async def load_open_holds(tx: Transaction, connector_id: str | None) -> list[Hold]:
    """This connector's, and any other whose preview somebody may be looking at."""
    undecided = select(hitl_items.c.id).where(hitl_items.c.status.in_(UNDECIDED))
    wanted = (deletion_holds.c.connector_id == connector_id) | deletion_holds.c.id.in_(undecided)
    statement = select(deletion_holds).where(_IS_OPEN, wanted).order_by(deletion_holds.c.opened_at)
    return list(map(_from_row, await tx.all(statement)))


async def load_hold_ids(tx: Transaction, _: Visibility, sync_ids: Iterable[str]) -> dict[str, str]:
    holds = select(*deletion_holds.c["sync_id", "id"]).order_by(deletion_holds.c.opened_at)
    rows = await select_among(tx, holds, deletion_holds.c.sync_id, sync_ids)
    return {row.sync_id: row.id for row in rows}


async def held_subjects(
    tx: Transaction, connector_id: str | None = None, *, except_sync_id: str = ""
) -> set[str]:
    statement = select(deletion_holds.c.subject_ids).where(
        _IS_OPEN, deletion_holds.c.sync_id != except_sync_id
    )
    if connector_id is not None:
        statement = statement.where(deletion_holds.c.connector_id == connector_id)
    return set().union(*await tx.scalars(statement))


async def save_hold(tx: Transaction, hold: Hold, now: datetime) -> None:
    assertions = {key: one and one._asdict() for key, one in hold.removals.assertions.items()}
    content = {
        "sync_id": hold.sync_id,
        "removals": {"assertions": assertions, "edges": list(map(list, hold.removals.edges))},
        "path_ids": sorted(hold.path_ids),
        "subject_ids": sorted(hold.subject_ids),
        "entity_ids": sorted(hold.entity_ids),
    }
    await tx.execute(
        insert(deletion_holds)
        .values(id=hold.id, connector_id=hold.removals.connector_id, opened_at=now, **content)
        .on_conflict_do_update(deletion_holds.primary_key, set_=content)
    )


async def close_holds(tx: Transaction, ids: Iterable[str], now: datetime) -> None:
    await tx.execute(
        update(deletion_holds).where(deletion_holds.c.id.in_(ids)).values(closed_at=now)
    )


def list_held_entities(visibility: Visibility, hold_id: str) -> Listing[Entity]:
    """Those that approval would remove, or did."""
    ids = select(func.jsonb_array_elements_text(deletion_holds.c.entity_ids)).filter_by(id=hold_id)
    everything = list_entities(visibility, EntityFilter(include_removed=True))
    return everything.where(entities.c.id.in_(ids))


def _from_row(row: AnyRow) -> Hold:
    assertions = {
        key: one and Assertion(**one | {"observed_at": datetime.fromisoformat(one["observed_at"])})
        for key, one in row.removals["assertions"].items()
    }
    edges = dict.fromkeys(map(EdgeKey._make, row.removals["edges"]))
    return Hold(
        row.id,
        row.sync_id,
        Changes(row.connector_id, assertions, edges),
        frozenset(row.path_ids),
        frozenset(row.subject_ids),
        frozenset(row.entity_ids),
    )
