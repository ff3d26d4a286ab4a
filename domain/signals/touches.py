"""When each account last had an activity and a shared note, and how far its sources have seen."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from datetime import datetime

from sqlalchemy import ColumnElement, case, cast, func, select
from sqlalchemy.dialects.postgresql import insert

from domain.ids import digest
from domain.knowledge.accounts import load_last_documents
from domain.registry.dates import ZONES_AHEAD
from domain.signals.facts import Touch
from domain.signals.relations import IS_SHARED, referrers_to
from domain.store.assertions import PEOPLE
from models.base import Moment, valid
from models.bulk import select_among
from models.database import Transaction
from models.signals import signal_premises
from models.spine import assertions, entities

Horizons = Mapping[tuple[str, str], datetime]  # by connector and type: when it was last scanned

_EVENTS = ("activity", "engagement")
_DATED = ("account", "contact", "opportunity")  # by their `last_activity_at`
TOUCH_TYPES = (*_EVENTS, *_DATED, "note")


@dataclass(frozen=True)
class Premises:
    """The tenant-wide facts that bear on every account."""

    horizons: Horizons
    has_notes: bool


async def load_premises(tx: Transaction, horizons: Horizons) -> Premises:
    notes = select(entities.c.id).where(IS_SHARED, entities.c.type == "note")
    return Premises(horizons, await tx.scalar(select(notes.exists())))


async def adopt_premises(tx: Transaction, premises: Premises) -> bool:
    """Store them, and say whether they have changed. Scan times count only by their day."""
    days = sorted((*key, at.date()) for key, at in premises.horizons.items())
    new = {"digest": digest(days, premises.has_notes)}
    saving = insert(signal_premises).values(new)
    changing = saving.on_conflict_do_update(
        signal_premises.primary_key, set_=new, where=signal_premises.c.digest != new["digest"]
    )
    return await tx.first(changing.returning(signal_premises.c.digest)) is not None


async def load_touches(
    tx: Transaction,
    account_ids: Collection[str],
    records: Mapping[str, str],
    horizons: Horizons,
    now: datetime,
) -> tuple[dict[str, Touch], dict[str, Touch]]:
    """By account: its last activity, and its last shared note or document."""
    # A call may name only the contact or the deal, and is still the account's.
    near = [*records.items(), *((key, key) for key in account_ids)]
    near += ((key, records[target]) for key, target in await referrers_to(tx, records))
    found = await _touches(tx, {key for key, _ in near}, horizons, now)

    activities: dict[str, Touch] = {}
    notes: dict[str, Touch] = {}
    for key, account_id in near:
        if key in found:
            type_, touch = found[key]
            latest = notes if type_ == "note" else activities
            latest[account_id] = Touch(*map(max, touch, latest.get(account_id, touch)))
    for account_id, added_at in await load_last_documents(tx, account_ids):
        touch = Touch(added_at, now)
        notes[account_id] = Touch(*map(max, touch, notes.get(account_id, touch)))
    return activities, notes


async def _touches(
    tx: Transaction, entity_ids: Collection[str], horizons: Horizons, now: datetime
) -> dict[str, tuple[str, Touch]]:
    """The type and the time of each of these entities that has a time."""
    at = _touched_at()
    dated = select(entities.c.id, entities.c.type, at.label("at")).where(
        IS_SHARED, entities.c.type.in_(TOUCH_TYPES), at <= now + ZONES_AHEAD
    )
    rows = await select_among(tx, dated, entities.c.id, entity_ids)
    reported = select(*assertions.c["entity_id", "connector_id", "type"]).where(
        valid(assertions), ~assertions.c.placeholder
    )
    known_until = {row.id: row.at for row in rows}
    for key, connector_id, type_ in await select_among(
        tx, reported, assertions.c.entity_id, list(known_until)
    ):
        if horizon := now if connector_id == PEOPLE else horizons.get((connector_id, type_)):
            known_until[key] = max(known_until[key], horizon)
    return {row.id: (row.type, Touch(row.at, known_until[row.id])) for row in rows}


def _touched_at() -> ColumnElement[datetime]:
    def time(name: str) -> ColumnElement[datetime]:
        return cast(entities.c.fields[name].astext, Moment)

    written = func.coalesce(time("updated_at"), time("created_at"), entities.c.created_at)
    return case(
        (entities.c.type.in_(_EVENTS), func.coalesce(time("occurred_at"), time("created_at"))),
        (entities.c.type.in_(_DATED), time("last_activity_at")),
        (entities.c.type == "note", written),
    )
