"""Records that could not be kept, each held once with its payload and the reason."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum
from typing import Any, NamedTuple

import orjson
from sqlalchemy import func, select, update

from domain.ids import Prefix, derive_id
from domain.paging import Listing, Ordering
from domain.pipeline.records.batch import Reason, Rejection
from domain.pipeline.resolution import Resolution
from domain.pipeline.syncs import Sync
from domain.sources.correction import CORRECTION
from domain.tenancy.visibility import Visibility
from models.base import AnyRow, AnySelect
from models.bulk import among, select_among, update_rows, upsert_rows
from models.database import Transaction
from models.syncs import quarantine


class QuarantineStatus(StrEnum):
    OPEN = "OPEN"
    RESOLVED = "RESOLVED"
    REPLAYED = "REPLAYED"
    DISCARDED = "DISCARDED"


_ADVICE: dict[str, str] = {
    Reason.TYPE_NOT_ALLOWED: "Replay it once an admin has allowed its type, or discard it.",
    Reason.MISSING_REQUIRED: "Replay it with the missing value, or fix it at its source.",
    Reason.LOW_CONFIDENCE: "Replay it with the flagged values corrected or emptied.",
    Reason.MALFORMED_ROW: "Replay it corrected, or quote the cell that holds a separator.",
    Reason.DUPLICATE_ID: "Replay it to let it win, or with an id of its own to keep both.",
    Reason.MADE_IN_SPINE: "Make any change with updateRecord, and discard this row.",
}
_OVERRULING = "Replay it, corrected or as it is: the language model is not asked again."


class Quarantined(NamedTuple):
    id: str
    connector_id: str
    sync_id: str
    trace_id: str
    status: str
    quarantined_at: datetime
    type: str
    source_system: str
    source_id: str | None
    entity_id: str
    origin: str | None
    line: int | None
    stage: str
    reason: str
    message: str
    payload: str
    private_to: str | None
    verdict: list[Any] | None  # a `Verdict`

    @property
    def values(self) -> dict[str, Any]:
        return dict(orjson.loads(self.payload)["values"])

    @property
    def advice(self) -> str:
        return _OVERRULING if self.verdict else _ADVICE[self.reason]


@dataclass(frozen=True)
class QuarantineFilter:
    sync_id: str | None = None
    connector_id: str | None = None
    reasons: Sequence[str] | None = None
    status: QuarantineStatus | None = QuarantineStatus.OPEN


def list_quarantined(visibility: Visibility, wanted: QuarantineFilter) -> Listing[Quarantined]:
    statement = _visible(visibility)
    for column in quarantine.c["sync_id", "connector_id", "status"]:
        if (value := getattr(wanted, column.name)) is not None:
            statement = statement.where(column == value)
    if wanted.reasons is not None:
        statement = statement.where(among(quarantine.c.reason, wanted.reasons))
    by_line = (-func.coalesce(quarantine.c.line, 0)).label("by_line")
    ordering = Ordering((quarantine.c.quarantined_at, by_line, quarantine.c.id), descending=True)
    return Listing(statement, ordering, _from_row)


async def load_quarantined(
    tx: Transaction, visibility: Visibility, ids: Iterable[str]
) -> dict[str, Quarantined]:
    rows = await select_among(tx, _visible(visibility), quarantine.c.id, ids)
    return {row.id: _from_row(row) for row in rows}


async def update_quarantine(
    tx: Transaction, sync: Sync, resolution: Resolution, now: datetime
) -> None:
    """Hold this sync's rejected records, and let go of earlier ones that have now passed."""
    held = {one.id: one for one in (_held(tx, sync, each, now) for each in resolution.rejections)}
    discarded = select(quarantine.c.id, quarantine.c.payload).filter_by(
        status=QuarantineStatus.DISCARDED
    )
    for key, payload in await select_among(tx, discarded, quarantine.c.id, held):
        if held[key].payload == payload:
            del held[key]

    waiting = select(*quarantine.c["id", "entity_id", "reason", "origin"]).filter_by(
        connector_id=sync.connector_id, status=QuarantineStatus.OPEN
    )
    files = {batch.origin for batch in resolution.batches}
    passed = [
        (key,)
        # A correction speaks for one record, not for others with the same id or file.
        for key, entity_id, reason, origin in (
            () if sync.importer == CORRECTION.name else await tx.all(waiting)
        )
        if key not in held
        # A malformed row's id means nothing, so its file's next version settles it.
        and (entity_id in resolution.seen or (reason == Reason.MALFORMED_ROW and origin in files))
    ]
    await update_rows(tx, quarantine, ("id",), passed, status=QuarantineStatus.RESOLVED)
    columns = Quarantined._fields
    await upsert_rows(tx, quarantine, columns, held.values(), overwrite=columns[1:])


async def close_all_of(tx: Transaction, sync_id: str) -> None:
    """For a sync that is rolled back."""
    held = update(quarantine).filter_by(sync_id=sync_id, status=QuarantineStatus.OPEN)
    await tx.execute(held.values(status=QuarantineStatus.RESOLVED))


def _held(tx: Transaction, sync: Sync, rejection: Rejection, now: datetime) -> Quarantined:
    batch, record, stage, reason, message = rejection
    # Such a row's id is shared or unreliable, so its content tells it from the others.
    by_content = reason in (Reason.DUPLICATE_ID, Reason.MALFORMED_ROW)
    key = (record.entity_id, record.fingerprint if by_content else None)
    # Of two columns with one name, the first is the one that is read.
    values: dict[str, Any] = {}
    for column, cell in zip(batch.columns, record.cells, strict=True):
        values.setdefault(column, cell)
    payload = {
        "values": values,
        "notations": batch.notations,
        "mapping": batch.chosen,
        "placeholder": record.placeholder,
        "document": record.document,
    }
    return Quarantined(
        id=derive_id(Prefix.QUARANTINE, tx.tenant_id, sync.connector_id, *key),
        connector_id=sync.connector_id,
        sync_id=sync.id,
        trace_id=sync.trace_id,
        status=QuarantineStatus.OPEN,
        quarantined_at=now,
        type=batch.entity_type.name,
        source_system=batch.source_system,
        source_id=record.source_id,
        entity_id=record.entity_id,
        origin=batch.origin,
        line=record.line,
        stage=stage,
        reason=reason,
        message=message,
        payload=orjson.dumps(payload).decode(),
        private_to=batch.private_to,
        verdict=list(record.verdict) if record.verdict else None,
    )


def _visible(visibility: Visibility) -> AnySelect:
    columns = quarantine.c[Quarantined._fields]
    return select(*columns).where(
        visibility.of_whole_type(quarantine.c.type), visibility.of_personal(quarantine.c.private_to)
    )


def _from_row(row: AnyRow) -> Quarantined:
    return Quarantined._make(row[: len(Quarantined._fields)])
