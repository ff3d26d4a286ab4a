"""Running work again: a dead job, a failed sync, or any sync from its stored payload."""

from collections.abc import Iterable
from datetime import datetime
from typing import NamedTuple
from uuid import uuid4

from sqlalchemy import delete, insert, literal, select

from domain.audit import log as audit
from domain.errors import Conflict, Invalid, NotFound
from domain.ids import Prefix, with_prefix
from domain.outbox.queue import JobKind, JobState, enqueue
from domain.paging import Listing, Ordering
from domain.pipeline.quotas import admit_replay
from domain.pipeline.requests import FIRST_JOBS
from domain.pipeline.syncs import (
    Sync,
    SyncStatus,
    create_sync,
    load_sync,
    new_sync,
    require_sync,
    update_sync,
)
from domain.sources.edit import EDIT
from domain.telemetry.counting import count
from domain.telemetry.metrics import SYNCS_STARTED
from domain.telemetry.tracing import current_trace_id
from domain.tenancy.members import Member
from domain.tenancy.roles import Ability
from domain.tenancy.visibility import Visibility
from models.base import AnyRow
from models.database import Transaction
from models.outbox import outbox
from models.syncs import sync_parts, syncs

_IS_DEAD = outbox.c.state == JobState.DEAD


class DeadLetter(NamedTuple):
    id: str
    kind: str
    subject: str | None
    lane: str | None
    attempts: int
    last_error: str
    queued_at: datetime


_COLUMNS = outbox.c[DeadLetter._fields]


def list_dead_letters() -> Listing[DeadLetter]:
    return Listing(select(*_COLUMNS).where(_IS_DEAD), Ordering((outbox.c.id,)), _from_row)


async def load_dead_letters(
    tx: Transaction, visibility: Visibility, ids: Iterable[str]
) -> dict[str, DeadLetter]:
    """They tell nothing of the data, so no visibility hides them."""
    rows = await tx.all(select(*_COLUMNS).where(_IS_DEAD, outbox.c.id.in_(map(_number, ids))))
    return {letter.id: letter for letter in map(_from_row, rows)}


async def discard_dead_letter(tx: Transaction, member: Member, letter_id: str) -> DeadLetter:
    letter = await _take(tx, member, letter_id)
    audit.record(tx, member.user_id, "job.discard", letter.subject, {"kind": letter.kind})
    return letter


async def redrive(tx: Transaction, member: Member, letter_id: str) -> DeadLetter:
    letter = await _take(tx, member, letter_id)
    await enqueue(tx, JobKind(letter.kind), letter.subject, lane=letter.lane)
    if sync_id := with_prefix(letter.subject, Prefix.SYNC):
        await _reopen(tx, sync_id)
    audit.record(tx, member.user_id, "job.redrive", letter.subject, {"kind": letter.kind})
    return letter


async def resume_sync(tx: Transaction, member: Member, sync_id: str) -> Sync:
    """Start a failed sync again, at the job that failed."""
    member.require(Ability.OPERATE)
    await tx.execute(delete(outbox).where(_IS_DEAD, outbox.c.subject == sync_id))
    await tx.execute(select(syncs.c.id).filter_by(id=sync_id).with_for_update(key_share=True))
    sync = await require_sync(tx, sync_id)
    if sync.status != SyncStatus.FAILED:
        raise Conflict("it has not failed: to run it again, pass start: PAYLOAD", field="id")
    if sync.evaluated_at:
        kind = JobKind.PUBLISH
    else:
        kind = (
            JobKind.EVALUATE if sync.applied_at else FIRST_JOBS.get(sync.importer, JobKind.INGEST)
        )
    if kind == JobKind.INGEST:
        await _require_payload(tx, sync_id)
    await enqueue(tx, kind, sync_id, lane=sync.connector_id)
    await _reopen(tx, sync_id)
    audit.record(tx, member.user_id, "sync.resume", sync_id, {"kind": kind})
    return await load_sync(tx, sync_id)


async def replay_payload(tx: Transaction, member: Member, sync_id: str) -> Sync:
    """A new sync of the same payload and scan time, read by today's importer and schema."""
    member.require(Ability.OPERATE)
    original = await require_sync(tx, sync_id)
    if original.importer in (*FIRST_JOBS, EDIT.name):
        raise Invalid("it is not an import, so it has no payload", field="id")
    await _require_payload(tx, sync_id)
    await admit_replay(tx, original)
    same = ("connector_id", "importer", "mode", "scanned_at", "content_hash")
    copied = {name: getattr(original, name) for name in same}
    # In the sender's name, so that any personal records in it stay theirs.
    sync = new_sync(tx, original.submitted_by, external_id=uuid4().hex, origin_id=sync_id, **copied)
    await create_sync(tx, sync)
    kept = ("position", "name", "content", "hints")
    parts = select(literal(sync.id), *sync_parts.c[kept]).where(sync_parts.c.sync_id == sync_id)
    await tx.execute(insert(sync_parts).from_select(("sync_id", *kept), parts))
    await enqueue(tx, JobKind.INGEST, sync.id, lane=sync.connector_id)
    audit.record(tx, member.user_id, "sync.replay", sync_id, {"replaySyncId": sync.id})
    return sync


async def _require_payload(tx: Transaction, sync_id: str) -> None:
    """The lock keeps it from expiring before this commits."""
    expiry = select(syncs.c.payload_expired_at).filter_by(id=sync_id).with_for_update(read=True)
    if expired_at := await tx.scalar(expiry):
        message = f"its payload expired on {expired_at:%Y-%m-%d}: import the data again"
        raise Conflict(message, field="id")


async def _take(tx: Transaction, member: Member, letter_id: str) -> DeadLetter:
    member.require(Ability.OPERATE)
    taking = delete(outbox).where(_IS_DEAD, outbox.c.id == _number(letter_id))
    row = await tx.first(taking.returning(*_COLUMNS))
    if row is None:
        raise NotFound("there is no dead letter with this id", field="id")
    return _from_row(row)


async def _reopen(tx: Transaction, sync_id: str) -> None:
    await admit_replay(tx, await load_sync(tx, sync_id))
    cleared = dict.fromkeys(("finished_at", "failed_stage", "last_error", "error_code"))
    trace_id = current_trace_id() or syncs.c.trace_id
    await update_sync(tx, sync_id, status=SyncStatus.PENDING, trace_id=trace_id, **cleared)
    await count(tx, SYNCS_STARTED.of())
    await enqueue(tx, JobKind.SIGNALS, None, lane=None)


def _number(letter_id: str) -> int:
    prefix, _, digits = letter_id.partition(":")
    return int(digits) if prefix == Prefix.JOB and digits.isdecimal() and len(digits) < 19 else 0


def _from_row(row: AnyRow) -> DeadLetter:
    return DeadLetter(f"{Prefix.JOB}:{row.id}", *row[1 : len(DeadLetter._fields)])
