"""Plain reads that requests make again and again, in one round trip each.

A transaction takes four, and SQLAlchemy's work around each costs more than PostgreSQL's. So such a
statement is compiled once, names its own tenant, and goes straight to the driver.
"""

import time
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple, cast
from uuid import UUID

import asyncpg
from sqlalchemy import ARRAY, ColumnElement, Dialect, Text, bindparam, select
from sqlalchemy.exc import DBAPIError
from sqlalchemy.ext.asyncio import AsyncEngine
from sqlalchemy.util import greenlet_spawn

from models.base import TENANT_SETTING, USER_SETTING, AnyRow, AnySelect
from models.convoys import Convoys
from models.pooling import is_pooled

# Compiling costs more than a few ordinary runs, and many statements are never asked for again.
ORDINARY_RUNS = 2

# PostgreSQL tests a condition that names no column once, before it starts on the rows. OFFSET keeps
# the statement's own conditions of that kind from joining it, and perhaps coming first. Both
# settings end with the statement, and without them the policies give no rows.
_AS_TENANT = f"""SELECT *, ${{asker}}::int AS asker
FROM (SELECT * FROM ({{statement}}) AS wanted OFFSET 0) AS fenced
WHERE (
  SELECT set_config('{TENANT_SETTING}', ${{tenant}}, true)
    || set_config('{USER_SETTING}', ${{user}}, true)
) IS NOT NULL"""

# A convoy's runs follow each other on one connection, so slower ones are better off side by side.
QUICK_SECONDS = 0.05
# Of a run's values. asyncpg sends over 128 kB in parts, and hangs if it is cancelled in between.
_MOST_CHARACTERS = 3_000

Rows = list[AnyRow] | None  # None if it is to be run in the ordinary way

_CONVOYS = Convoys[list[Any], Rows]()


class _Row(asyncpg.Record):  # type: ignore[misc]
    def __getattr__(self, name: str) -> Any:
        try:
            return self[name]
        except KeyError:
            raise AttributeError(name) from None


class _Compiled(NamedTuple):
    sql: str
    values: list[Any]  # for the driver
    open_places: Sequence[tuple[int, str, Callable[[Any], Any] | None]]  # that each run fills


class Read:
    """A SELECT that locks nothing, of columns whose types need no conversion after the driver's.

    Its rows may have one more column at the end.
    """

    def __init__(self, statement: AnySelect) -> None:
        self.statement = statement
        self.runs = 0
        self._last_seconds = 0.0
        self._compiled: _Compiled | None = None

    async def alone(
        self, engine: AsyncEngine, tenant_id: UUID, user_id: str, bound: Mapping[str, Any]
    ) -> Rows:
        """Its rows, outside any transaction."""
        self.runs += 1
        if self.runs <= ORDINARY_RUNS or is_pooled(engine.url):  # settings need a transaction
            return None
        self._compiled = self._compiled or _compile(self.statement, bound, engine.dialect)
        sql, values, open_places = self._compiled
        values = [*values, str(tenant_id), user_id]
        for place, name, convert in open_places:
            values[place] = convert(bound[name]) if convert else bound[name]

        async def run(runs: list[list[Any]]) -> Sequence[Rows]:
            begun = time.monotonic()
            try:
                return await fetch(engine, sql, runs)
            finally:
                self._last_seconds = (time.monotonic() - begun) / len(runs)

        if self._last_seconds > QUICK_SECONDS or len(repr(values)) > _MOST_CHARACTERS:
            return (await run([values]))[0]
        return await _CONVOYS.ask((engine, tenant_id, sql), values, run)


def few(name: str) -> ColumnElement[Any]:
    """A short list of ids. Its length is hidden from the planner, which then keeps one plan."""
    return select(bindparam(name, type_=ARRAY(Text))).scalar_subquery().cast(ARRAY(Text))


async def fetch(engine: AsyncEngine, sql: str, runs: list[list[Any]]) -> Sequence[Rows]:
    """The rows of each run, or None for each if the connection turns out to be lost."""
    pooled = await engine.raw_connection()
    driver = cast(asyncpg.Connection, pooled.driver_connection)
    try:
        numbered = [(*values, asker) for asker, values in enumerate(runs)]
        rows = await driver.fetchmany(sql, numbered, record_class=_Row)
    except (asyncpg.PostgresError, asyncpg.InterfaceError, OSError) as error:
        if not driver.is_closed():
            raise DBAPIError(sql, None, error) from error
        await greenlet_spawn(pooled.invalidate)
        return [None] * len(runs)
    finally:
        await greenlet_spawn(pooled.close)
    found: list[list[AnyRow]] = [[] for _ in runs]
    for row in rows:
        found[row[-1]].append(row)
    return found


def _compile(statement: AnySelect, bound: Mapping[str, Any], dialect: Dialect) -> _Compiled:
    compiled = statement.compile(dialect=dialect)
    state = compiled.construct_expanded_state(bound)
    converters = dict(state.processors)
    for name, parameter in compiled.binds.items():
        if convert := parameter.type.dialect_impl(dialect).bind_processor(dialect):
            converters[name] = convert
    values, open_places = [], []
    for place, name in enumerate(state.positiontup or ()):
        value, convert = state.parameters[name], converters.get(name)
        values.append(convert(value) if convert else value)
        if name in bound:
            open_places.append((place, name, convert))
    last = len(values)
    sql = _AS_TENANT.format(
        statement=state.statement, tenant=last + 1, user=last + 2, asker=last + 3
    )
    return _Compiled(sql, values, open_places)
