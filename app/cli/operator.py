"""Acting as the database's owner, which the operator's commands all do."""

import asyncio
from collections.abc import Awaitable, Callable, Collection, Coroutine, Iterator
from contextlib import contextmanager
from datetime import timedelta
from typing import Any, TypeVar

from asyncpg import PostgresError
from sqlalchemy.exc import DBAPIError

from app.cli.terminal import CommandError, say
from app.databases import open_database
from app.deployment import Deployment, deployed
from app.settings import Settings
from domain.identity.tokens import Tokens
from domain.operations.tenants import within
from domain.pipeline.assembly import assemble_after_upgrade
from domain.sql_views.installing import install_views
from domain.tenancy.members import ensure_member
from domain.tenancy.roles import MemberRole
from domain.tenancy.tenants import TenantSettings, ensure_tenant
from migrations.runner import UnknownRevision, migrate
from models.database import Database
from models.roles import Role

T = TypeVar("T")

_HINTS = {
    "42P01": " Run `spine migrate` first.",  # no such table
    "42703": " Run `spine migrate` first.",  # no such column
    "42704": " Run `spine migrate` first.",  # no such role
    "28P01": " Check the password. A role's login exists only once `spine migrate` has run.",
}


def run_migrations(settings: Settings) -> None:
    with deployed(settings, say) as deployment:
        migrate_database(deployment)
    say("The database is up to date.")


def migrate_database(deployment: Deployment) -> None:
    try:
        on_database(upgrade(deployment))
    except UnknownRevision as error:
        raise CommandError(f"{error} {error.advice}") from error


async def upgrade(deployment: Deployment) -> None:
    await migrate(deployment.owner_url, {role: deployment.url_for(role) for role in Role})
    async with open_database(deployment.owner_url) as owner:
        await install_views(owner)
        await assemble_after_upgrade(owner)


async def admit(
    deployment: Deployment,
    tenant: str,
    user: str,
    days: float,
    *,
    role: MemberRole | None = None,
    hidden: Collection[str] | None = None,
    name: str | None = None,
    settings: TenantSettings | None = None,
) -> str:
    """A token for a member of a tenant, creating either if it is missing."""
    tokens = Tokens(deployment.settings.secret("jwt_secret"))
    async with open_database(deployment.owner_url) as owner:
        tenant_id = await ensure_tenant(owner, tenant, name=name, settings=settings)
        async with within(owner, tenant) as tx:
            await ensure_member(tx, user, role=role, hidden=hidden)
    return tokens.issue(tenant_id, user, timedelta(days=days))


@contextmanager
def ready_deployment(settings: Settings) -> Iterator[Deployment]:
    """Local servers that this process had to start are migrated first."""
    with deployed(settings, say) as deployment:
        if deployment.children:
            migrate_database(deployment)
        yield deployment


def operate(work: Callable[[Database], Awaitable[T]]) -> T:
    """On the database that the settings name."""
    with ready_deployment(Settings()) as deployment:
        return as_owner(deployment, work)


def as_owner(deployment: Deployment, work: Callable[[Database], Awaitable[T]]) -> T:
    async def run() -> T:
        async with open_database(deployment.owner_url) as owner:
            return await work(owner)

    return on_database(run())


def on_database(work: Coroutine[Any, Any, T]) -> T:
    with explaining_database_errors():
        return asyncio.run(work)


@contextmanager
def explaining_database_errors() -> Iterator[None]:
    """Say plainly if PostgreSQL is what failed."""
    try:
        yield
    except (OSError, PostgresError, DBAPIError) as error:
        cause = getattr(error, "orig", error)
        state = str(getattr(cause, "sqlstate", ""))
        hint = _HINTS.get(state, "")
        raise CommandError(f"Could not use PostgreSQL: {cause}.{hint}") from error
