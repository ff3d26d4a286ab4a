"""Deletes what is only kept for a while. docs/retention.md says what that is."""

from dataclasses import dataclass
from datetime import timedelta

from sqlalchemy import delete, exists, func, select, update

from domain.feeds.log import prune
from models.database import Transaction
from models.hitl import deletion_holds
from models.outbox import outbox
from models.syncs import sync_parts, sync_sightings, sync_stages, syncs


@dataclass(frozen=True)
class Retention:
    """Zero keeps for ever."""

    payloads: timedelta
    feeds: timedelta
    logs: timedelta


async def apply_retention(tx: Transaction, retention: Retention) -> None:
    if retention.payloads:
        await _expire_payloads(tx, retention.payloads)
        await _expire_sightings(tx)
    if retention.feeds:
        await prune(tx, retention.feeds)
    if retention.logs:
        old = select(syncs.c.id).where(syncs.c.finished_at < func.now() - retention.logs)
        await tx.execute(delete(sync_stages).where(sync_stages.c.sync_id.in_(old)))


async def _expire_payloads(tx: Transaction, kept_for: timedelta) -> None:
    jobs = select(outbox.c.subject).where(outbox.c.subject.is_not(None))  # dead letters too
    held = select(deletion_holds.c.sync_id).where(deletion_holds.c.closed_at.is_(None))
    # Marking comes first: it locks the sync against a replay that is starting at this moment.
    await tx.execute(
        update(syncs)
        .where(
            syncs.c.finished_at < func.now() - kept_for,
            syncs.c.payload_expired_at.is_(None),
            syncs.c.id.not_in(jobs.union(held)),
        )
        .values(payload_expired_at=func.now())
    )
    expired = select(syncs.c.id).where(syncs.c.payload_expired_at.is_not(None))
    await tx.execute(delete(sync_parts).where(sync_parts.c.sync_id.in_(expired)))


async def _expire_sightings(tx: Transaction) -> None:
    """Not while the connector has an older scan that can be replayed, and so would need them."""
    older = syncs.alias("older")
    is_needed = exists().where(
        older.c.connector_id == syncs.c.connector_id,
        older.c.scanned_at < syncs.c.scanned_at,
        older.c.payload_expired_at.is_(None),
    )
    await tx.execute(
        update(sync_sightings)
        .where(
            sync_sightings.c["keys"].is_not(None),
            sync_sightings.c.sync_id == syncs.c.id,
            syncs.c.payload_expired_at.is_not(None),
            ~is_needed,
        )
        .values(keys=None)
    )
