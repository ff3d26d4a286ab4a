"""Keeps the cells equal to the Spine.

The Spine keeps every version, so a change costs two reads: the version that was last counted is
taken out of its cells, and the present one is put in.
"""

from collections.abc import Collection
from datetime import datetime
from decimal import Decimal
from functools import cache
from typing import Any

from sqlalchemy import ColumnElement, bindparam, case, delete, false, select

from domain.ids import digest
from domain.registry.states import Fields
from domain.rollups.catalogue import DEFINITIONS, ROLLUPS, rollups_of
from domain.rollups.rollup import Attribute, label_key
from domain.rollups.tally import EXACT
from models.base import AnySelect, valid
from models.bulk import among, among_given, batches, select_among, upsert_rows
from models.database import Transaction
from models.rollups import rollup_cells, rollup_heads
from models.spine import assertions, entities

_ENTITIES_AT_ONCE = 10_000
_ZERO = Decimal(0)

_CELL_COLUMNS = ("rollup", "private_to", "label", "unit")
Cell = tuple[str, str | None, str | None, str | None]
Differences = dict[Cell, tuple[int, Decimal]]  # in records, and in their total


class _Values(dict[Attribute[Any] | None, Any]):
    """A record's attributes, each read once however many rollups use it."""

    def __init__(self, fields: Fields) -> None:
        self._fields = fields

    def __missing__(self, attribute: Attribute[Any] | None) -> Any:
        value = self[attribute] = attribute and attribute.read(self._fields)
        return value


async def update_rollups(
    tx: Transaction, changed_ids: Collection[str], now: datetime, *, rebuild: bool = False
) -> None:
    """Call it under the Spine's lock, with every entity that has changed since the last call."""
    head = await tx.first(select(rollup_heads))
    if rebuild or head is None or head.definitions != DEFINITIONS:
        await tx.execute(delete(rollup_cells))
        changed_ids = await tx.scalars(select(entities.c.id).where(valid(entities)))
        before, rebuilt_at = None, now
    else:
        before, rebuilt_at = head.counted_through, head.rebuilt_at

    through = before
    differences: Differences = {}
    for batch in batches(sorted(changed_ids), _ENTITIES_AT_ONCE):
        versions = await tx.all(_versions(is_first=before is None), given=batch, through=before)
        for type_, private_to, fields, sign, valid_at in versions:
            through = max(through or valid_at, valid_at)
            if sign:
                _count(differences, type_, private_to, fields, sign)
    await _apply(tx, differences)

    columns = ("definitions", "counted_through", "counted_at", "rebuilt_at")
    row = DEFINITIONS, through, now, rebuilt_at
    await upsert_rows(tx, rollup_heads, columns, [row], overwrite=columns)


@cache
def _versions(*, is_first: bool) -> AnySelect:
    """Entities' versions, each with a sign: 1 to count it, -1 to take it out, 0 to leave it."""
    is_current = valid(entities)
    was_counted = false() if is_first else valid(entities, bindparam("through"))
    is_void = (
        entities.c.placeholder
        | entities.c.removed_at.is_not(None)
        | entities.c.merged_into.is_not(None)
    )
    sign = case((is_void | (is_current & was_counted), 0), (is_current, 1), else_=-1)
    is_read = entities.c.type.in_(sorted({one.type for one in ROLLUPS}))
    fields = case((is_read, entities.c.fields))
    return select(entities.c.type, _owner(), fields, sign, entities.c.valid_at).where(
        is_current | was_counted, among_given(entities.c.id)
    )


def _owner() -> ColumnElement[Any]:
    """Sharing a personal record lets others see it, but it still counts only for its maker."""
    maker = (
        select(assertions.c.private_to)
        .where(assertions.c.entity_id == entities.c.id)
        .order_by(assertions.c.valid_at)
        .limit(1)
        .scalar_subquery()
    )
    return case((entities.c.fields.has_key("shared"), maker), else_=entities.c.private_to)


def _count(
    differences: Differences, type_: str, private_to: str | None, fields: Fields, sign: int
) -> None:
    values = _Values(fields)
    for rollup in rollups_of(type_):
        if rollup.condition is None or values[rollup.condition[0]] == rollup.condition[1]:
            amount, unit = values[rollup.measure] or (_ZERO, None)
            cell = rollup.name, private_to, values[rollup.dimension], unit
            records, total = differences.get(cell, (0, _ZERO))
            differences[cell] = records + sign, EXACT.fma(sign, amount, total)


async def _apply(tx: Transaction, differences: Differences) -> None:
    changed = {digest(*cell): cell for cell, difference in differences.items() if any(difference)}
    reading = select(*rollup_cells.c["id", "records", "total"])
    stored = {
        row.id: row[1:] for row in await select_among(tx, reading, rollup_cells.c.id, changed)
    }
    rows, emptied = [], []
    for cell_id, cell in changed.items():
        (records, total), (more, amount) = stored.get(cell_id, (0, 0)), differences[cell]
        if records + more > 0:
            _, _, label, _ = cell
            key = label and label_key(label)
            rows.append((cell_id, *cell, key, records + more, str(EXACT.add(total, amount))))
        else:
            emptied.append(cell_id)
    columns = ("id", *_CELL_COLUMNS, "key", "records", "total")
    await upsert_rows(tx, rollup_cells, columns, rows, overwrite=("records", "total"))
    for batch in batches(emptied):
        await tx.execute(delete(rollup_cells).where(among(rollup_cells.c.id, batch)))
