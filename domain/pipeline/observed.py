"""The columns that no field takes, so that a tenant can see what its schema lacks.

Their values are not kept.
"""

from collections.abc import Iterator
from datetime import datetime
from itertools import islice
from operator import itemgetter
from typing import NamedTuple

from sqlalchemy import select

from domain.paging import Listing, Ordering
from domain.pipeline.records.batch import Batch
from domain.pipeline.resolution import Resolution
from domain.pipeline.syncs import Sync
from domain.registry.columns import header_key
from domain.registry.model import Kind
from domain.registry.schema import Schema
from domain.registry.suggestions import Suggestion, infer_kind, suggest_field
from domain.registry.text import tidy
from domain.registry.values import NO_TEXT
from domain.sources.correction import CORRECTION
from domain.sources.scan import Scan, Table
from domain.sources.secrets import secret_columns
from domain.tenancy.visibility import Visibility
from models.base import AnyRow
from models.bulk import upsert_rows
from models.database import Transaction
from models.files import observed_fields

_MOST_COLUMNS = 500  # of one table
_LONGEST_NAME = 200
_SAMPLED_CELLS = 200


class ObservedField(NamedTuple):
    type: str
    key: str
    name: str
    kind: Kind
    filled: int
    records: int
    source: str
    last_seen_at: datetime

    def suggestion(self, schema: Schema) -> Suggestion | None:
        entity_type = schema.types.get(self.type)
        if entity_type is None or not self.filled:
            return None
        return suggest_field(entity_type, self.name, self.kind)


async def observe_fields(
    tx: Transaction, sync: Sync, scan: Scan, resolution: Resolution, now: datetime
) -> None:
    """The figures are those of the latest file in which the column had any value."""
    if sync.importer == CORRECTION.name:
        return
    seen: dict[tuple[str, str], ObservedField] = {}
    for table, batch in zip(scan.tables, resolution.batches, strict=False):
        for one in _observed(table, batch, now):
            if one.filled or one[:2] not in seen:
                seen[one.type, one.key] = one
    columns = ObservedField._fields
    filled = [one for one in seen.values() if one.filled]
    empty = [one for one in seen.values() if not one.filled]
    await upsert_rows(tx, observed_fields, columns, filled, overwrite=columns[2:])
    await upsert_rows(tx, observed_fields, columns, empty, overwrite=["last_seen_at"])


def list_observed(visibility: Visibility, type_: str | None) -> Listing[ObservedField]:
    statement = select(*observed_fields.c[ObservedField._fields]).where(
        visibility.of_whole_type(observed_fields.c.type)
    )
    if type_ is not None:
        statement = statement.filter_by(type=visibility.schema.require(type_).name)
    return Listing(statement, Ordering(observed_fields.c["type", "key"]), _from_row)


async def load_observed(tx: Transaction, visibility: Visibility, type_: str) -> list[ObservedField]:
    return list(map(_from_row, await tx.all(list_observed(visibility, type_).statement)))


def _observed(table: Table, batch: Batch, now: datetime) -> Iterator[ObservedField]:
    rows = [row.cells for row in table.rows if not row.fault]
    if batch.private_to or not rows:
        return
    passed_over = {*batch.mapping.targets, *secret_columns(table.columns)}
    left = (
        (index, header[:_LONGEST_NAME])
        for index, header in enumerate(table.columns)
        if index not in passed_over and header not in table.mapping and header_key(header)
    )
    for index, header in islice(left, _MOST_COLUMNS):
        cells = [cell for cell in map(itemgetter(index), rows) if cell not in NO_TEXT]
        spread = cells[:: len(cells) // _SAMPLED_CELLS + 1]
        kind = infer_kind(header, {tidy(str(cell)) for cell in spread} - NO_TEXT)
        about = (batch.entity_type.name, header_key(header)[:_LONGEST_NAME], header, kind)
        yield ObservedField(*about, len(cells), len(rows), table.source_system, now)


def _from_row(row: AnyRow) -> ObservedField:
    return ObservedField._make(row[: len(ObservedField._fields)])._replace(kind=Kind(row.kind))
