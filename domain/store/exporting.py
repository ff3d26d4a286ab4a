"""A list of entities as CSV. A list of one type can be imported again as it is."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import orjson

from domain.errors import Invalid
from domain.paging import Listing
from domain.registry.model import Kind
from domain.spreadsheet import BYTE_ORDER_MARK, csv_text
from domain.store.entity import Entity
from domain.store.lists import EntityFilter, EntityOrder, FieldOrder, list_entities
from domain.tenancy.visibility import Visibility
from models.database import Transaction
from models.spine import entities

ROWS_AT_ONCE = 5_000


class CsvPart(NamedTuple):
    csv: str
    fields: list[str]
    next_cursor: str | None


async def export_csv(
    tx: Transaction,
    visibility: Visibility,
    wanted: EntityFilter,
    order: EntityOrder | FieldOrder,
    fields: Sequence[str] | None,
    after: str | None,
) -> CsvPart:
    listing = list_entities(visibility, wanted, order)
    type_names = wanted.types or (
        visibility.schema.types if fields else await _types_in(tx, listing)
    )
    types = map(visibility.schema.require, type_names)
    known = [name for one in types for name in one.field if visibility.sees(one.name, name)]
    for unknown in sorted(set(fields or ()).difference(known)):
        raise Invalid(f"no type in this list has a field {unknown!r}", field="fields")
    columns = list(dict.fromkeys(fields or known))

    page = await listing.page(tx, ROWS_AT_ONCE, after)
    text = csv_text(_row(visibility, entity, columns) for entity in page.items)
    if after is None:
        header = ["id", *columns, "spine_id", "spine_type", "spine_source"]
        text = BYTE_ORDER_MARK + csv_text([header]) + text
    return CsvPart(text, columns, page.cursor(-1) if page.has_next else None)


async def _types_in(tx: Transaction, listing: Listing[Entity]) -> Sequence[str]:
    present = listing.statement.with_only_columns(entities.c.type).distinct()
    return await tx.scalars(present.order_by(entities.c.type))


def _row(visibility: Visibility, entity: Entity, columns: Sequence[str]) -> list[str]:
    declared, values = visibility.schema.types[entity.type].field, dict(entity.fields)
    money = {name: values[name] for name in values if declared[name].kind is Kind.MONEY}
    currencies = {one["currency"] for name, one in money.items() if name in columns}
    # A spreadsheet can add up a bare number, so the currency has its own column where it can.
    has_column = len(currencies) == 1 and "currency" in declared and "currency" in columns
    for name, one in money.items():
        values[name] = one["amount"] if has_column else f"{one['amount']} {one['currency']}"
    if has_column:
        values["currency"] = currencies.pop()
    cells = (_cell(values.get(name)) for name in columns)
    return [entity.source_id, *cells, entity.id, entity.type, entity.source_system]


def _cell(value: Any) -> str:
    if value is None or isinstance(value, str):
        return value or ""
    return orjson.dumps(value).decode().removesuffix(".0")
