"""The operator's commands, which act as the database's owner."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable, Collection, Coroutine, Iterator
from contextlib import asynccontextmanager, contextmanager
from datetime import timedelta
from typing import Any, TypeVar

from asyncpg import PostgresError
from redis.asyncio import Redis
from redis.exceptions import RedisError
from sqlalchemy.exc import DBAPIError

from app.cli.terminal import CommandError, out, say
from app.deployment import Deployment, deployed
from app.local.home import Home
from app.local.sign_in import find_sign_in
from app.settings import Settings
from domain.identity.federation.profiles import vouched_user
from domain.identity.tokens import Tokens
from domain.identity.users import clean_email
from domain.operations import access
from domain.operations.erasure import Erased, erase_tenant
from domain.operations.tenants import within
from domain.pipeline.assembly import assemble_after_upgrade
from domain.sql_views.installing import install_views
from domain.tenancy.grants import Grant
from domain.tenancy.members import ensure_member
from domain.tenancy.roles import MemberRole
from domain.tenancy.tenants import TenantSettings, ensure_tenant
from migrations.runner import UnknownRevision, migrate
from models.database import Database, create_engine
from models.roles import Role

T = TypeVar("T")

_SERVER_OPTIONS = ("host", "port", "sslmode")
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
    async with _as_owner(deployment) as owner:
        await install_views(owner)
        await assemble_after_upgrade(owner)


def print_token(
    settings: Settings,
    tenant: str,
    user: str,
    role: MemberRole | None,
    hidden: Collection[str] | None,
    days: int,
    *,
    link: bool = False,
) -> None:
    prefix = f"{_address_of(settings)}/#token=" if link else ""

    async def issue(deployment: Deployment) -> str:
        token = await admit(deployment, tenant, user, days, role=role, hidden=hidden)
        async with _as_owner(deployment) as owner:
            details = {"role": role, "hidden": hidden, "days": days}
            await access.put_on_record(owner, tenant, "token.issue", user, details)
        return token

    with deployed(settings, say) as deployment:
        if deployment.children:
            migrate_database(deployment)
        out.print(prefix + on_database(issue(deployment)))


def _address_of(settings: Settings) -> str:
    if local := find_sign_in(Home(settings.home)):
        return local.url
    if settings.public_url is None:
        raise CommandError("No server to link to: start `spine serve`, or set SPINE_PUBLIC_URL.")
    return str(settings.public_url).rstrip("/")


def print_new_member(
    settings: Settings, tenant: str, subject: str, name: str | None, email: str | None, grant: Grant
) -> None:
    if settings.outside_issuer is None:
        raise CommandError("Set SPINE_OUTSIDE_ISSUER, as the API has it.")
    claims = {"sub": subject, "name": name, "email": email and clean_email(email)}
    user = vouched_user(settings.outside_issuer, claims)
    operate(lambda owner: access.add_outsider(owner, tenant, user, grant))
    out.print(user.id)


def print_new_password(email: str) -> None:
    out.print(operate(lambda owner: access.reset_password(owner, email)))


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
    async with _as_owner(deployment) as owner:
        tenant_id = await ensure_tenant(owner, tenant, name=name, settings=settings)
        async with within(owner, tenant) as tx:
            await ensure_member(tx, user, role=role, hidden=hidden)
    return tokens.issue(tenant_id, user, timedelta(days=days))


def print_sql_login(settings: Settings, tenant: str, label: str) -> None:
    with deployed(settings, say) as deployment:
        login, password = _operate(
            deployment, lambda owner: access.give_sql_login(owner, tenant, label)
        )
        database = deployment.owner_url.database or deployment.owner_url.username
        url = deployment.owner_url.set("postgresql", login, password, database=database)
    # Other options of the owner's URL may hold its own credentials.
    options = {name: value for name, value in url.query.items() if name in _SERVER_OPTIONS}
    out.print(url.set(query=options).render_as_string(hide_password=False))


def print_sql_logins(tenant: str | None) -> None:
    for one in operate(lambda owner: access.sql_logins_of(owner, tenant)):
        out.print(f"{one.login}  {one.tenant}  {one.created_at:%Y-%m-%d}  {one.label}".rstrip())


def revoke_sql_login(login: str) -> None:
    operate(lambda owner: access.withdraw_sql_login(owner, login))
    say(f"{login} is revoked.")


def erase_with_redis(tenant: str, confirmation: str) -> Erased:
    async def erase(owner: Database) -> Erased:
        try:
            async with Redis.from_url(deployment.redis_url, socket_timeout=10) as redis:
                return await erase_tenant(owner, redis, tenant, confirmation)
        except RedisError as error:
            raise CommandError(f"Could not use Redis: {error} Run this again.") from error

    with deployed(Settings(), say) as deployment:
        return _operate(deployment, erase)


def operate(work: Callable[[Database], Awaitable[T]]) -> T:
    """On the database that the settings name."""
    with deployed(Settings(), say) as deployment:
        return _operate(deployment, work)


def _operate(deployment: Deployment, work: Callable[[Database], Awaitable[T]]) -> T:
    async def run() -> T:
        async with _as_owner(deployment) as owner:
            return await work(owner)

    if deployment.children:
        migrate_database(deployment)
    return on_database(run())


@asynccontextmanager
async def _as_owner(deployment: Deployment) -> AsyncIterator[Database]:
    owner = Database(create_engine(deployment.owner_url))
    try:
        yield owner
    finally:
        await owner.engine.dispose()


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
