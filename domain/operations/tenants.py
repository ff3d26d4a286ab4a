"""Looking over tenants, changing their plans, and suspending them."""

from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from datetime import datetime
from typing import NamedTuple
from uuid import UUID

from sqlalchemy import ColumnElement, Text, cast, exists, func, select, update

from domain.audit import log as audit
from domain.errors import Conflict, Invalid, NotFound
from domain.pipeline.quotas import connectors_in_use
from domain.plans.changes import Source, change_plan, load_plan, plan_of
from domain.plans.metering import THIS_MONTH, Usage, list_usage
from domain.plans.plans import Plan
from domain.sql_views.logins import close_logins, open_logins
from domain.tenancy.members import IS_MEMBER, Membership, list_members
from models.database import Database, Transaction
from models.plans import monthly_usage
from models.tenancy import erased_tenants, memberships, tenants

LONGEST_REASON = 500


class Summary(NamedTuple):
    id: UUID
    slug: str
    name: str
    created_at: datetime
    suspended_at: datetime | None
    suspension_reason: str | None
    is_being_erased: bool
    plan: str | None
    member_count: int
    syncs_this_month: int
    records_this_month: int


class Details(NamedTuple):
    summary: Summary
    plan: Plan
    connectors_in_use: Sequence[str]
    members: Sequence[Membership]
    usage: Sequence[Usage]


async def list_tenants(owner: Database, *where: ColumnElement[bool]) -> list[Summary]:
    this_month = (monthly_usage.c.tenant_id == tenants.c.id) & (monthly_usage.c.month == THIS_MONTH)
    members = select(func.count()).where(memberships.c.tenant_id == tenants.c.id, IS_MEMBER)
    statement = select(
        *tenants.c["id", "slug", "name", "created_at", "suspended_at", "suspension_reason"],
        exists().where(erased_tenants.c.id == tenants.c.id),
        plan_of(tenants.c.id),
        members.scalar_subquery(),
        *(func.coalesce(count, 0) for count in monthly_usage.c["syncs", "records"]),
    ).outerjoin_from(tenants, monthly_usage, this_month)
    async with owner.engine.connect() as connection:
        rows = await connection.execute(statement.where(*where).order_by(tenants.c.slug))
    return [Summary(UUID(int=row.id.int), *row[1:]) for row in rows]


async def find_tenant(owner: Database, named: str) -> Summary:
    """By its id, or else its slug."""
    for column in (cast(tenants.c.id, Text), tenants.c.slug):
        if found := await list_tenants(owner, column == named.lower()):
            return found[0]
    raise NotFound(f"there is no tenant {named!r}")


@asynccontextmanager
async def within(owner: Database, named: str, user_id: str = "") -> AsyncIterator[Transaction]:
    tenant = await find_tenant(owner, named)
    if tenant.is_being_erased:
        raise Conflict(f"{tenant.slug} is being erased. If that was cut short, erase it again")
    async with owner.transaction(tenant.id, user_id) as tx:
        yield tx


async def describe_tenant(owner: Database, named: str) -> Details:
    summary = await find_tenant(owner, named)
    members = list_members(include_removed=False).where(memberships.c.tenant_id == summary.id)
    usage = list_usage().where(monthly_usage.c.tenant_id == summary.id)
    async with within(owner, named) as tx:
        return Details(
            summary,
            await load_plan(tx),
            sorted(await connectors_in_use(tx)),
            (await members.page(tx, await members.count(tx))).items,
            (await usage.page(tx, await usage.count(tx))).items,
        )


async def set_plan(owner: Database, named: str, plan: str | None) -> Summary:
    async with within(owner, named) as tx:
        await change_plan(tx, plan, Source.OPERATOR)
    return await find_tenant(owner, named)


async def suspend(owner: Database, named: str, reason: str | None) -> Summary:
    """Doing it again changes only the reason."""
    if reason and not (len(reason) <= LONGEST_REASON and reason.isprintable()):
        raise Invalid(f"a reason is one line of up to {LONGEST_REASON} characters")
    async with within(owner, named) as tx:
        await mark_suspended(tx, reason)
        audit.record(tx, audit.OPERATOR, "tenant.suspend", None, {"reason": reason})
    await close_logins(owner, tx.tenant_id)
    return await find_tenant(owner, named)


async def mark_suspended(tx: Transaction, reason: str | None) -> None:
    since = func.coalesce(tenants.c.suspended_at, func.now())
    ours = update(tenants).filter_by(id=tx.tenant_id)
    await tx.execute(ours.values(suspended_at=since, suspension_reason=reason))


async def resume(owner: Database, named: str) -> Summary:
    async with within(owner, named) as tx:
        suspended = (
            update(tenants).filter_by(id=tx.tenant_id).where(tenants.c.suspended_at.is_not(None))
        )
        if (await tx.execute(suspended.values(suspended_at=None, suspension_reason=None))).rowcount:
            await open_logins(await tx.connection(), tx.tenant_id)
            audit.record(tx, audit.OPERATOR, "tenant.resume", None, {})
    return await find_tenant(owner, named)
