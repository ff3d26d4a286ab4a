"""Erasing a tenant. Each step can be done twice, so one that is cut short can be repeated."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import NamedTuple
from uuid import UUID

from redis.asyncio import Redis
from sqlalchemy import delete, func, select, true
from sqlalchemy.dialects.postgresql import insert

from domain.errors import Invalid
from domain.operations.catalogue import tenant_tables, user_tables
from domain.operations.tenants import find_tenant, mark_suspended
from domain.sql_views.logins import list_logins, revoke_login
from domain.tenancy.members import IS_MEMBER
from models.base import TENANT_SETTING, USER_SETTING
from models.database import Database, Transaction, entry_lock
from models.outbox import outbox, schedules
from models.tenancy import erased_tenants, memberships, users


class Erased(NamedTuple):
    id: UUID
    slug: str
    rows: int
    users: int
    sql_logins: int
    redis_keys: int


async def erase_tenant(owner: Database, redis: Redis, named: str, confirmation: str) -> Erased:
    tenant = await find_tenant(owner, named)
    if confirmation.strip().lower() != tenant.slug:
        raise Invalid(f"to erase it, confirm with its slug, {tenant.slug}. Nothing was erased")
    await redis.ping()
    await _shut(owner, tenant.id)
    logins = await list_logins(owner, tenant.slug)
    for one in logins:
        await revoke_login(owner, one.login)
    rows = await _drain(owner, tenant.id)
    keys = await _erase_redis_keys(redis, tenant.id)
    async with _in_shut_tenant(owner, tenant.id) as tx:
        user_count = await _erase_users(tx)
        for table, tenant_column in tenant_tables():
            rows += (await tx.execute(delete(table).where(tenant_column == tenant.id))).rowcount
    return Erased(tenant.id, tenant.slug, rows, user_count, len(logins), keys)


@asynccontextmanager
async def _in_shut_tenant(owner: Database, tenant_id: UUID) -> AsyncIterator[Transaction]:
    """A transaction in the tenant, even once `Database.transaction` refuses to enter it."""
    async with owner.engine.begin() as connection:
        await connection.execute(select(func.set_config(TENANT_SETTING, str(tenant_id), true())))
        yield Transaction(owner.engine, tenant_id, begun=connection)


async def _shut(owner: Database, tenant_id: UUID) -> None:
    async with _in_shut_tenant(owner, tenant_id) as tx:
        await mark_suspended(tx, "it is being erased")
        await tx.execute(insert(erased_tenants).values(id=tenant_id).on_conflict_do_nothing())


async def _drain(owner: Database, tenant_id: UUID) -> int:
    """Waits for the transactions that are still inside, and then takes away the tenant's jobs.

    The dispatcher serves every tenant, so its rows must not stay locked for a long erasure.
    """
    async with _in_shut_tenant(owner, tenant_id) as tx:
        await tx.execute(select(func.pg_advisory_xact_lock(entry_lock(str(tenant_id)))))
        removals = (delete(one).filter_by(tenant_id=tenant_id) for one in (schedules, outbox))
        return sum([(await tx.execute(removal)).rowcount for removal in removals])


async def _erase_redis_keys(redis: Redis, tenant_id: UUID) -> int:
    count = 0
    async for key in redis.scan_iter(f"spine:*{tenant_id}*", count=1_000):
        count += await redis.unlink(key)
    return count


async def _erase_users(tx: Transaction) -> int:
    """Its members and former members, unless they belong to another tenant."""
    own, count = memberships.c, 0
    ours = select(own.user_id).where(own.tenant_id == tx.tenant_id).order_by(own.user_id)
    for user_id in await tx.scalars(ours):
        await tx.execute(select(func.set_config(USER_SETTING, user_id, true())))
        # The lock comes first: they may be joining another tenant at this moment.
        is_user = await tx.first(select(users.c.id).filter_by(id=user_id).with_for_update())
        elsewhere = select(own.tenant_id).where(
            own.user_id == user_id, own.tenant_id != tx.tenant_id, IS_MEMBER
        )
        if is_user and not await tx.first(elsewhere):
            for table, user_column in user_tables():
                await tx.execute(delete(table).where(user_column == user_id))
            count += 1
    return count
