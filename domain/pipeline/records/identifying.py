"""Stages 1 to 3: which record is this, and is there anything to do for it?"""

from collections.abc import Mapping
from contextlib import suppress
from hashlib import blake2b
from typing import Any

import orjson

from domain.ids import digest, entity_id
from domain.pipeline.records.batch import Batch, Reason, Record
from domain.registry.catalogue import SCHEMA_VERSION
from domain.registry.columns import map_columns
from domain.registry.model import Domain, EntityType, Field, Kind
from domain.registry.schema import Narrowing, Schema
from domain.registry.values import parser_for
from domain.sources.names import LONGEST_SOURCE_ID
from domain.store.assertions import Summary

_read_id = parser_for(Field("id"))
_read_flag = parser_for(Field("deleted", Kind.BOOLEAN))


def analyze(
    batch: Batch, schema: Schema, narrowing: Narrowing, importer_version: int, currency: str
) -> None:
    """Settle the type and columns, and fingerprint each record with how it is to be read."""
    # A type that nobody knows has no fields. The filter quarantines it.
    entity_type = schema.find(batch.type) or EntityType(batch.type, Domain.IT_ADMIN, ())
    mapping = map_columns(entity_type, batch.columns, batch.chosen)
    for name in list(mapping.fields):
        if f"{entity_type.name}.{name}" in narrowing.ignored_fields:
            mapping.unmapped.append(batch.columns[mapping.fields.pop(name)])
    batch.entity_type, batch.mapping = entity_type, mapping
    kinds = [entity_type.field[name].kind for name in mapping.fields]
    reading = (batch.type, batch.columns, batch.notations, mapping, kinds, batch.is_partial)
    assumed = currency if Kind.MONEY in kinds else None
    key = digest(SCHEMA_VERSION, importer_version, assumed, *reading).encode()
    for record in batch.records:
        content = (record.cells, record.placeholder, record.document)
        spelt = orjson.dumps(content, option=orjson.OPT_SORT_KEYS)
        record.fingerprint = blake2b(key + spelt, digest_size=12).hexdigest()


def classify(batch: Batch, tenant_id: str, user_id: str) -> None:
    """Give each record its entity's id. Two members' personal records never share one."""
    batch.private_to = user_id if batch.entity_type.is_personal else None
    space = f"{digest(user_id)}/" if batch.private_to else ""
    for record in batch.records:
        record.source_id = record.source_id or _source_id(batch, record)
        within = space + (record.source_id or record.fingerprint)
        record.entity_id = record.entity_id or id_of(
            tenant_id, batch.entity_type, batch.source_system, within
        )


def id_of(tenant_id: str, entity_type: EntityType, source_system: str, source_id: str) -> str:
    """Company 101 and contact 101 differ. Access importers put the kind in their ids themselves.

    The type goes where no sender can spell it, or a node could take over a record and its past.
    """
    space = tenant_id if entity_type.is_graph else f"{tenant_id}/{entity_type.name}"
    return entity_id(space, source_system, source_id)


def filter_unfit(batch: Batch, schema: Schema, narrowing: Narrowing) -> None:
    """Quarantine what cannot be kept, whatever its values are."""
    why_not = schema.why_not_kept(batch.entity_type)
    if why_not or batch.entity_type.name not in (narrowing.types or schema.kept):
        message = why_not or f"the type {batch.type!r} is not in this connector's schema"
        batch.reject("filter", Reason.TYPE_NOT_ALLOWED, lambda _: message)
    batch.reject("filter", Reason.MALFORMED_ROW, _malformation)
    first_rows: dict[str, Record] = {}

    def contradiction(record: Record) -> str | None:
        first = first_rows.setdefault(record.entity_id, record)
        if first.fingerprint == record.fingerprint or _same_values(batch, first, record):
            return None
        return f"line {first.line} has the same id, {record.source_id!r}, with other values"

    batch.reject("filter", Reason.DUPLICATE_ID, contradiction)


def filter_made_here(batch: Batch, said_by_people: Mapping[str, Summary]) -> None:
    """An export holds such records. Its rows would lose to them, and keep them from removal."""

    def objection(record: Record) -> str | None:
        said = said_by_people.get(record.entity_id)
        is_theirs = said and not said.placeholder
        return "it was made in Spine, so a file does not change it" if is_theirs else None

    batch.reject("filter", Reason.MADE_IN_SPINE, objection)


def filter_deleted(batch: Batch) -> set[str]:
    """Take out the rows that say they were deleted at the source, and return their ids."""
    column, deleted = batch.mapping.deleted_column, set()
    if column is not None and batch.origin:
        for record in batch.records:
            with suppress(ValueError):
                if _read_flag(record.cells[column]):
                    deleted.add(record.entity_id)
        batch.records = [record for record in batch.records if record.entity_id not in deleted]
    return deleted


def filter_unchanged(batch: Batch, fingerprints: Mapping[str, str]) -> None:
    batch.records = [
        record
        for record in batch.records
        if fingerprints.get(record.entity_id) != record.fingerprint
    ]


def _malformation(record: Record) -> str | None:
    if record.source_id and len(record.source_id) > LONGEST_SOURCE_ID:
        return f"its id is longer than {LONGEST_SOURCE_ID} characters"
    return record.fault


def _source_id(batch: Batch, record: Record) -> str | None:
    """A record's own id, else its natural key, else its content."""
    id_column = batch.mapping.id_column
    if id_column is not None and (own := _read_id(record.cells[id_column])):
        return str(own)
    values = _readable_values(batch, record)
    natural = next(filter(None, map(values.get, batch.entity_type.identified_by)), None)
    return natural or (digest(values) if values else None)


def _same_values(batch: Batch, one: Record, other: Record) -> bool:
    return _readable_values(batch, one) == _readable_values(batch, other)


def _readable_values(batch: Batch, record: Record) -> dict[str, Any]:
    values = {}
    for name, column, parse in batch.parsers:
        with suppress(ValueError):
            if (value := parse(record.cells[column])) is not None:
                values[name] = value
    return values
