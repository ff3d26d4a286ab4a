"""Reads and writes of many rows in a few statements.

PostgreSQL refuses COPY into a table under row-level security, so a batch travels as one JSON
array. orjson writes that ten times as fast as asyncpg writes an array for each column.
"""

import asyncio
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from functools import cache
from itertools import islice
from typing import Any, NamedTuple, TypeVar

import orjson
from sqlalchemy import (
    ARRAY,
    JSON,
    ColumnElement,
    Executable,
    SelectBase,
    Table,
    Text,
    Update,
    any_,
    bindparam,
    cast,
    func,
    literal,
    literal_column,
    select,
    update,
)
from sqlalchemy.dialects.postgresql import JSONB, Insert, insert
from sqlalchemy.types import TypeEngine

from models.base import AnyRow, AnySelect
from models.database import Transaction
from models.reads import Read

T = TypeVar("T")
Rows = Iterable[Sequence[Any]]
Names = tuple[str, ...]

BATCH_SIZE = 20_000
_ROWS_AT_ONCE = 2_500
_MOST_BYTES = 32 * 1024 * 1024  # well within what one jsonb value can hold


def batches(items: Iterable[T], size: int = BATCH_SIZE) -> Iterator[list[T]]:
    remaining = iter(items)
    while batch := list(islice(remaining, size)):
        yield batch


def among(column: ColumnElement[Any], values: Iterable[str]) -> ColumnElement[bool]:
    """`column IN values`, as one parameter however many there are."""
    return column == any_(literal(list(values), ARRAY(Text)))


def among_few(column: ColumnElement[Any], rows: SelectBase) -> ColumnElement[bool]:
    """`column IN rows`, spelt so that PostgreSQL finds the rows first and looks each one up."""
    return column == any_(func.array(rows.scalar_subquery()))


def among_given(column: ColumnElement[Any]) -> ColumnElement[bool]:
    """Like `among`, in a statement that is built once and run by `select_given`."""
    return column == any_(bindparam("given", type_=ARRAY(Text)))


async def select_given(
    tx: Transaction, statement: AnySelect | Read, values: Iterable[str], **bound: Any
) -> list[AnyRow]:
    rows: list[AnyRow] = []
    for batch in batches(values):
        rows += await tx.all(statement, given=batch, **bound)
    return rows


async def select_among(
    tx: Transaction, statement: AnySelect, column: ColumnElement[Any], values: Iterable[str]
) -> list[AnyRow]:
    rows: list[AnyRow] = []
    for batch in batches(values):
        rows += await tx.all(statement.where(among(column, batch)))
    return rows


async def insert_rows(
    tx: Transaction, table: Table, columns: Sequence[str], rows: Rows, **shared: Any
) -> None:
    """Insert rows that hold `columns` in order, with the `shared` values in each."""
    await _write(tx, _insert(table, tuple(columns), tuple(shared)), rows, shared)


async def upsert_rows(
    tx: Transaction,
    table: Table,
    columns: Sequence[str],
    rows: Rows,
    *,
    overwrite: Collection[str],
    **shared: Any,
) -> None:
    """Like `insert_rows`. A row whose key exists sets only the columns in `overwrite`."""
    statement = _upsert(table, tuple(columns), tuple(shared), tuple(overwrite))
    await _write(tx, statement, rows, shared)


async def update_rows(
    tx: Transaction,
    table: Table,
    key: Sequence[str],
    keys: Rows,
    *where: ColumnElement[bool],
    **values: Any,
) -> None:
    """Set the same values in the rows whose `key` columns hold one of `keys`."""
    for batch in _encode(keys):
        await tx.execute(_update(table, tuple(key)).where(*where).values(values), batch=batch.json)


async def _write(
    tx: Transaction, statement: Executable, rows: Rows, shared: Mapping[str, Any]
) -> None:
    """Each further batch is made on another thread while PostgreSQL writes the one before."""
    shared = {"tenant_id": tx.tenant_id, **shared}
    bound = {f"shared_{name}": value for name, value in shared.items()}
    encoded = _encode(rows)
    batch = next(encoded, None)
    while batch is not None and not batch.is_last:
        following = asyncio.get_running_loop().run_in_executor(None, next, encoded, None)
        await tx.execute(statement, batch=batch.json, **bound)
        batch = await following
    if batch is not None:
        await tx.execute(statement, batch=batch.json, **bound)


class _Batch(NamedTuple):
    json: str
    is_last: bool  # known to be: a full one may turn out to be the last too


def _encode(rows: Rows, size: int = _ROWS_AT_ONCE) -> Iterator[_Batch]:
    for batch in batches(map(tuple, rows), size):
        encoded = orjson.dumps(batch)
        if len(encoded) > _MOST_BYTES and len(batch) > 1:
            parts = _encode(batch, max(1, len(batch) // 8))
            yield from (part._replace(is_last=False) for part in parts)
        else:
            yield _Batch(encoded.decode(), is_last=len(batch) < size)


@cache
def _insert(table: Table, columns: Names, shared: Names) -> Insert:
    names = dict.fromkeys(("tenant_id", *shared))
    constants = [bindparam(f"shared_{name}", type_=table.c[name].type) for name in names]
    source = _batch_rows(table, columns).add_columns(*constants)
    return insert(table).from_select([*columns, *names], source)


@cache
def _upsert(table: Table, columns: Names, shared: Names, overwrite: Names) -> Insert:
    statement = _insert(table, columns, shared)
    if not overwrite:
        return statement.on_conflict_do_nothing()
    values = {name: statement.excluded[name] for name in overwrite}
    return statement.on_conflict_do_update(table.primary_key, set_=values)


@cache
def _update(table: Table, key: Names) -> Update:
    wanted = _batch_rows(table, key).subquery()
    return update(table).where(*(table.c[name] == wanted.c[name] for name in key))


def _batch_rows(table: Table, columns: Names) -> AnySelect:
    array = cast(bindparam("batch", type_=Text), JSONB)
    row = func.jsonb_array_elements(array).column_valued("cells")
    cells = (_cell(row, at, table.c[name].type).label(name) for at, name in enumerate(columns))
    return select(*cells)


def _cell(row: ColumnElement[Any], position: int, type_: TypeEngine[Any]) -> ColumnElement[Any]:
    index: ColumnElement[int] = literal_column(str(position))
    if isinstance(type_, JSON):
        return func.nullif(row.op("->")(index), literal_column("'null'"))
    return cast(row.op("->>")(index), type_)
