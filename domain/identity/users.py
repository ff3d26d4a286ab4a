"""People who sign in. A user's id follows from who vouches for them, so it needs no lookup."""

from typing import NamedTuple
from uuid import UUID

from sqlalchemy import select
from sqlalchemy.dialects.postgresql import insert

from domain.errors import Invalid
from domain.ids import Prefix, derive_id
from domain.registry.text import read_email, tidy
from domain.tenancy.members import IS_MEMBER
from domain.tenancy.roles import MemberRole
from models.database import NO_TENANT, Database, Transaction
from models.tenancy import memberships, tenants, users

PASSWORD = "password"  # the issuer of those who sign in with one
LONGEST_NAME = 200


class User(NamedTuple):
    """Two issuers' users are never one, whatever their email: Spine cannot verify an address."""

    issuer: str
    subject: str
    name: str
    email: str | None

    @property
    def id(self) -> str:
        return derive_id(Prefix.USER, self.issuer, self.subject)


class Belonging(NamedTuple):
    tenant_id: UUID
    slug: str
    name: str
    role: MemberRole
    suspended: bool = False

    def is_called(self, slug_or_id: str) -> bool:
        return slug_or_id.lower() in (self.slug, str(self.tenant_id))


def clean_email(text: str) -> str:
    try:
        return read_email(text.strip())
    except ValueError:
        raise Invalid("it is not an email address", field="email") from None


def clean_name(text: str, field: str = "name") -> str:
    name = " ".join(tidy(text).split())
    if not 0 < len(name) <= LONGEST_NAME:
        raise Invalid(f"a name has 1 to {LONGEST_NAME} characters", field=field)
    return name


async def create_user(tx: Transaction, user: User, password_hash: str | None = None) -> bool:
    """False if they exist."""
    creating = insert(users).values(id=user.id, password_hash=password_hash, **user._asdict())
    return await tx.first(creating.on_conflict_do_nothing().returning(users.c.id)) is not None


async def hold_user(tx: Transaction, user_id: str) -> None:
    """Locks a user who is joining, so that erasing their other tenant cannot delete them."""
    await tx.execute(select(users.c.id).filter_by(id=user_id).with_for_update(read=True))


async def find_user(database: Database, user_id: str) -> tuple[User, str | None] | None:
    """With the hash of their password, if they have one."""
    async with database.transaction(NO_TENANT, user_id) as tx:
        row = await tx.first(select(users).where(users.c.id == user_id))
    return (User(row.issuer, row.subject, row.name, row.email), row.password_hash) if row else None


async def tenants_of(database: Database, user_id: str) -> list[Belonging]:
    """The one that they joined last comes first, but those that are suspended come last."""
    suspended = tenants.c.suspended_at.is_not(None).label("suspended")
    statement = (
        select(*tenants.c["id", "slug", "name"], memberships.c.role, suspended)
        .join_from(memberships, tenants)
        .where(memberships.c.user_id == user_id, IS_MEMBER)
        .order_by(suspended, memberships.c.created_at.desc())
    )
    async with database.transaction(NO_TENANT, user_id) as tx:
        rows = await tx.all(statement)
    return [
        Belonging(UUID(int=row.id.int), row.slug, row.name, MemberRole(row.role), row.suspended)
        for row in rows
    ]
