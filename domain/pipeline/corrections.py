"""What a person can do with a quarantined record: correct and replay it, or discard it."""

from collections.abc import Mapping
from typing import Any

import orjson
from sqlalchemy import update

from domain.audit import log as audit
from domain.errors import Conflict, Invalid, NotFound
from domain.pipeline.intake import prepare
from domain.pipeline.payloads import submit
from domain.pipeline.quarantine import Quarantined, QuarantineStatus, load_quarantined
from domain.pipeline.records.batch import Reason
from domain.pipeline.syncs import Sync
from domain.sources.correction import CORRECTION
from domain.sources.importer import Accepted, Choices, Part
from domain.sources.scan import ScanMode
from domain.sources.secrets import without_secrets
from domain.tenancy.members import Member
from domain.tenancy.roles import Ability
from models.database import Transaction
from models.syncs import quarantine


async def discard_record(tx: Transaction, member: Member, record_id: str) -> Quarantined:
    """It stays discarded if the same record arrives again."""
    record = await _close(tx, member, record_id, QuarantineStatus.DISCARDED)
    audit.record(tx, member.user_id, "quarantine.discard", record_id, {"reason": record.reason})
    return record


async def replay_record(
    tx: Transaction, member: Member, record_id: str, corrections: object
) -> Sync:
    """If it still does not pass, it is quarantined again."""
    if not isinstance(corrections, Mapping | None):
        raise Invalid("values must be an object, by column or property", field="values")
    record = await _close(tx, member, record_id, QuarantineStatus.REPLAYED)
    if record.reason == Reason.MALFORMED_ROW and not corrections:
        raise Invalid("its cells do not fit its columns, so it needs corrections", field="values")
    try:
        given = without_secrets(orjson.loads(orjson.dumps(corrections or {})))
    except orjson.JSONEncodeError as error:
        raise Invalid(f"values cannot be stored: {error}", field="values") from None
    values = record.values | (_as_cells(given) if record.origin else given)
    named = ("type", "source_system", "source_id", "origin", "line")
    held = orjson.loads(record.payload) | {name: getattr(record, name) for name in named}
    part = Part(record.origin or record.type, orjson.dumps(held | {"values": values}))
    accepted = Accepted(part, record.connector_id, ScanMode.INCREMENTAL)
    sync, _ = await submit(tx, prepare(CORRECTION.name, [accepted], Choices()), member.user_id)
    details = {"syncId": sync.id, "corrected": sorted(given)}
    audit.record(tx, member.user_id, "quarantine.replay", record_id, details)
    return sync


def _as_cells(values: Mapping[str, Any]) -> dict[str, str]:
    return {
        column: value if isinstance(value, str) else "" if value is None else _json(value)
        for column, value in values.items()
    }


def _json(value: Any) -> str:
    return orjson.dumps(value).decode()


async def _close(
    tx: Transaction, member: Member, record_id: str, status: QuarantineStatus
) -> Quarantined:
    member.require(Ability.IMPORT)
    record = (await load_quarantined(tx, member.visibility, [record_id])).get(record_id)
    if record is None:
        raise NotFound("there is no quarantined record with this id", field="id")
    closing = update(quarantine).filter_by(id=record_id, status=QuarantineStatus.OPEN)
    if not (await tx.execute(closing.values(status=status))).rowcount:
        raise Conflict("it is no longer open", field="id")
    return record._replace(status=status)
