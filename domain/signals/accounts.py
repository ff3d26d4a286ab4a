"""Loading what triggers know about accounts."""

from collections import defaultdict
from collections.abc import Collection, Mapping
from datetime import datetime, timedelta

from sqlalchemy import select

from domain.registry.states import is_open
from domain.signals.facts import AccountFacts, Past
from domain.signals.relations import IS_SHARED, records_of
from domain.signals.touches import Premises, load_touches
from domain.signals.trigger import Subject
from domain.store.assertions import MERGES
from domain.store.entities import ENTITY_COLUMNS
from domain.store.entity import Entity
from models.bulk import select_among
from models.database import Transaction
from models.spine import entities
from models.syncs import syncs


async def load_account_facts(
    tx: Transaction, entity_ids: Collection[str], premises: Premises, days: int, now: datetime
) -> dict[Subject, AccountFacts]:
    """Facts of the accounts among these entities, each with the last `days` of its history."""
    judged = select(*ENTITY_COLUMNS).where(IS_SHARED, entities.c.type == "account")
    rows = await select_among(tx, judged, entities.c.id, entity_ids)
    accounts = {row.id: Entity._make(row) for row in rows}
    records = await records_of(tx, accounts)
    revised = [key for key, account in accounts.items() if account.version > 1]
    pasts = await _pasts(tx, revised, now - timedelta(days))
    tickets = await _open_tickets(tx, records)
    activities, notes = await load_touches(tx, accounts, records, premises.horizons, now)
    return {
        Subject(key, key, key, account.source_system): AccountFacts(
            account,
            pasts.get(key, ()),
            tickets.get(key, ()),
            activities.get(key),
            notes.get(key),
            premises.has_notes,
        )
        for key, account in accounts.items()
    }


async def _pasts(
    tx: Transaction, account_ids: Collection[str], since: datetime
) -> dict[str, list[Past]]:
    """Earlier versions, except those rolled back, removed, or from before the latest merge."""
    columns = ("id", "expired_by", "expired_at", "removed_at", "undone", "health_score")
    ended = (
        select(*entities.c[columns], entities.c.fields["arr"].label("arr"))
        .where(entities.c.expired_at > since, entities.c.expired_by.is_not(None))
        .order_by(entities.c.version)
    )
    versions = await select_among(tx, ended, entities.c.id, account_ids)
    of_merges = select(syncs.c.id).where(syncs.c.connector_id == MERGES)
    causes = await select_among(tx, of_merges, syncs.c.id, {one.expired_by for one in versions})
    merges = {sync.id for sync in causes}

    pasts: defaultdict[str, list[Past]] = defaultdict(list)
    for one in versions:
        if one.expired_by in merges:
            pasts[one.id].clear()
        elif not (one.removed_at or one.undone):
            pasts[one.id].append(Past(one.expired_at, one.health_score, one.arr))
    return pasts


async def _open_tickets(tx: Transaction, records: Mapping[str, str]) -> dict[str, list[str]]:
    statement = select(*entities.c["id", "fields"]).where(IS_SHARED, entities.c.type == "ticket")
    tickets = defaultdict(list)
    for ticket_id, fields in await select_among(tx, statement, entities.c.id, records):
        if is_open(fields):
            tickets[records[ticket_id]].append(ticket_id)
    return tickets
