"""Engines, and the transactions that bind every statement to one tenant."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable, Collection, Mapping, Sequence
from contextlib import asynccontextmanager
from enum import IntEnum
from typing import Any
from uuid import UUID

import orjson
from sqlalchemy import (
    URL,
    ColumnElement,
    CursorResult,
    Executable,
    Text,
    Uuid,
    bindparam,
    case,
    cast,
    exists,
    func,
    make_url,
    select,
    true,
)
from sqlalchemy.exc import DBAPIError
from sqlalchemy.ext.asyncio import AsyncConnection, AsyncEngine, create_async_engine

from models.base import TENANT_SETTING, USER_SETTING, AnyRow
from models.pooling import adapt_to_pooler, is_pooled
from models.reads import Read
from models.tenancy import erased_tenants

Announce = Callable[[Collection[str]], Awaitable[None]]

# Bulk statements hold arrays of any size, which one cached plan cannot suit.
BULK_SETTINGS = {"plan_cache_mode": "force_custom_plan"}

NO_TENANT = UUID(int=0)

# One sync runs more distinct statements than the drivers' defaults would keep.
_COMPILED_PER_ENGINE = 2_000
_PREPARED_PER_CONNECTION = 400


def entry_lock(tenant_id: ColumnElement[str] | str) -> ColumnElement[int]:
    """Every transaction of the tenant shares it, so that an erasure can wait for them all."""
    return func.hashtextextended(tenant_id, 0)


_TENANT = bindparam("tenant", type_=Text)
_IS_ERASED = exists().where(erased_tenants.c.id == cast(_TENANT, Uuid))
_MAY_ENTER = func.pg_try_advisory_xact_lock_shared(entry_lock(_TENANT)) & ~_IS_ERASED
# Work that was under way when its tenant was erased gets no tenant, and so can write no row.
_ENTER = select(
    func.set_config(TENANT_SETTING, case((_MAY_ENTER, _TENANT), else_=""), true()),
    func.set_config(USER_SETTING, bindparam("user"), true()),
)
_REFRESH_STATISTICS = select(func.refresh_statistics())


class LastStep(IntEnum):
    """Writes that lock a tenant-wide row. Taken last and in this order, they cannot deadlock."""

    AUDIT = 1
    FEEDS = 2
    SCHEDULES = 3
    REPORTS = 4  # which write nothing


class Transaction:
    """Row-level security confines its statements to the tenant, so they need not name it.

    It begins with its first statement that is not a `Read`. Each statement sees what is committed
    as it starts, so a read gives the same just before a transaction as it would inside.
    """

    def __init__(
        self,
        engine: AsyncEngine,
        tenant_id: UUID,
        user_id: str = "",
        begun: AsyncConnection | None = None,
    ) -> None:
        self._engine, self._user_id = engine, user_id
        self.begun = begun
        # asyncpg's own kind is not JSON to orjson.
        self.tenant_id = tenant_id if type(tenant_id) is UUID else UUID(int=tenant_id.int)
        self.topics: set[str] = set()
        self.last_steps: list[tuple[tuple[LastStep, str], Callable[[], Awaitable[None]]]] = []

    async def connection(self) -> AsyncConnection:
        if self.begun is None:
            who = {"tenant": str(self.tenant_id), "user": self._user_id}
            self.begun = await _begin(self._engine, _ENTER, who)
        return self.begun

    async def execute(self, statement: Executable, /, **bound: Any) -> CursorResult[Any]:
        """`bound` fills in a statement that is built once, as building costs more than running."""
        return await (self.begun or await self.connection()).execute(statement, bound)

    async def all(self, statement: Executable | Read, /, **bound: Any) -> Sequence[AnyRow]:
        if isinstance(statement, Read):
            if self.begun is None:
                rows = await statement.alone(self._engine, self.tenant_id, self._user_id, bound)
                if rows is not None:
                    return rows
            statement = statement.statement
        return (await self.execute(statement, **bound)).all()

    async def first(self, statement: Executable | Read, /, **bound: Any) -> AnyRow | None:
        if isinstance(statement, Read):
            return next(iter(await self.all(statement, **bound)), None)
        return (await self.execute(statement, **bound)).first()

    async def scalar(self, statement: Executable, /, **bound: Any) -> Any:
        return (await self.execute(statement, **bound)).scalar()

    async def scalars(self, statement: Executable, /, **bound: Any) -> Sequence[Any]:
        return (await self.execute(statement, **bound)).scalars().all()

    async def lock(self, name: str) -> None:
        """Wait for one of the tenant's locks, and hold it until the transaction ends."""
        key = func.hashtextextended(f"{self.tenant_id}:{name}", 0)
        await self.execute(select(func.pg_advisory_xact_lock(key)))

    def before_commit(self, step: LastStep, lock: str, run: Callable[[], Awaitable[None]]) -> None:
        self.last_steps.append(((step, lock), run))

    @asynccontextmanager
    async def savepoint(self) -> AsyncIterator["Transaction"]:
        """A part that can fail alone, taking its last steps and wake-ups with it."""
        connection = await self.connection()
        part = Transaction(self._engine, self.tenant_id, begun=connection)
        async with connection.begin_nested():
            yield part
        self.last_steps += part.last_steps
        self.topics |= part.topics

    def wake(self, topic: str) -> None:
        """Tell listeners to look again, once this has committed."""
        self.topics.add(topic)


class Database:
    def __init__(self, engine: AsyncEngine, announce: Announce | None = None) -> None:
        self.engine = engine
        self._announce = announce

    @asynccontextmanager
    async def transaction(self, tenant_id: UUID, user_id: str = "") -> AsyncIterator[Transaction]:
        """With a user, it also sees that user's row, sessions and memberships of any tenant."""
        tx = Transaction(self.engine, tenant_id, user_id)
        try:
            yield tx
            for _, run in sorted(tx.last_steps, key=lambda step: step[0]):
                await run()
            if tx.begun:
                await tx.begun.commit()
        finally:
            if tx.begun:
                await _release(tx.begun)
        if tx.topics and self._announce:
            await self._announce(tx.topics)

    async def refresh_statistics(self) -> None:
        """After a bulk write. Until autovacuum notices it, joins are planned for empty tables."""
        connection = await _begin(self.engine, _REFRESH_STATISTICS, {})
        try:
            await connection.commit()
        finally:
            await _release(connection)


async def _begin(
    engine: AsyncEngine, opening: Executable, bound: Mapping[str, Any], *, may_retry: bool = True
) -> AsyncConnection:
    """The opening statement also tests the connection, which saves a ping's round trips."""
    connection = await engine.connect()
    try:
        await connection.execute(opening, bound)
    except BaseException as error:
        await _release(connection)
        if may_retry and isinstance(error, DBAPIError) and error.connection_invalidated:
            return await _begin(engine, opening, bound, may_retry=False)  # the pool starts afresh
        raise
    return connection


async def _release(connection: AsyncConnection) -> None:
    """Roll back whatever is open, even if the caller is being cancelled."""
    await asyncio.shield(connection.close())


def create_engine(
    url: str | URL, *, pool_size: int = 4, settings: Mapping[str, str] | None = None
) -> AsyncEngine:
    address = make_url(url).set(drivername="postgresql+asyncpg")
    if "sslmode" in address.query:  # libpq's name for what asyncpg calls `ssl`
        address = address.update_query_dict({"ssl": str(address.query["sslmode"])})
        address = address.difference_update_query(["sslmode"])
    session = {"jit": "off", "timezone": "UTC", **(settings or {})}
    engine = create_async_engine(
        address,
        pool_size=pool_size,
        max_overflow=0,  # under load, spare connections would be opened and closed without end
        pool_use_lifo=True,  # the last connection used has the most statements prepared
        query_cache_size=_COMPILED_PER_ENGINE,
        hide_parameters=True,  # errors are logged, and must not quote records
        json_serializer=lambda value: orjson.dumps(value).decode(),
        json_deserializer=orjson.loads,
        connect_args={
            "prepared_statement_cache_size": _PREPARED_PER_CONNECTION,
            "server_settings": session,
        },
    )
    if is_pooled(address):
        adapt_to_pooler(engine, session)
    return engine
