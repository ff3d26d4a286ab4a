"""Who belongs to a tenant."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass
from datetime import datetime
from threading import Lock
from typing import NamedTuple
from uuid import UUID

import orjson
from cachetools import LRUCache, cached
from sqlalchemy import ColumnElement, bindparam, exists, func, select
from sqlalchemy.dialects.postgresql import insert

from domain.errors import Forbidden, Invalid
from domain.paging import Listing, Ordering
from domain.registry.schema import Schema
from domain.tenancy.grants import Grant
from domain.tenancy.roles import ABILITIES_OF, Ability, MemberRole
from domain.tenancy.tenants import Tenant, load_tenant, lock_tenant, tenant_from
from domain.tenancy.visibility import Visibility, check_hideable
from models.base import AnyRow
from models.bulk import select_among
from models.database import Transaction
from models.reads import Read
from models.tenancy import memberships, open_session, tenants

IS_MEMBER = memberships.c.removed_at.is_(None)


class Membership(NamedTuple):
    user_id: str
    name: str
    email: str | None
    grant: Grant
    created_at: datetime
    removed_at: datetime | None


@dataclass(frozen=True)
class Member:
    """The caller: a membership, as far as their credential reaches."""

    tenant: Tenant
    membership: Membership
    visibility: Visibility
    abilities: frozenset[Ability]
    session_id: str | None = None
    key_id: str | None = None

    @property
    def tenant_id(self) -> UUID:
        return self.tenant.id

    @property
    def user_id(self) -> str:
        return self.membership.user_id

    @property
    def role(self) -> MemberRole:
        return self.membership.grant.role

    @property
    def schema(self) -> Schema:
        return self.visibility.schema

    def require(self, ability: Ability, *or_else: Ability) -> None:
        if self.abilities.isdisjoint((ability, *or_else)):
            who = "this API key" if ability in ABILITIES_OF[self.role] else f"the role {self.role}"
            raise Forbidden(f"{who} may not {ability}")

    def require_whole_view(self, purpose: str) -> None:
        if self.visibility.hidden:
            raise Forbidden(f"only a member from whom nothing is hidden may {purpose}")


async def count_members(tx: Transaction, *where: ColumnElement[bool]) -> int:
    counting = select(func.count()).where(memberships.c.tenant_id == tx.tenant_id, IS_MEMBER)
    return int(await tx.scalar(counting.where(*where)))


_OF_TENANT = [column.label(f"tenant_{column.name}") for column in tenants.c if column.name != "id"]
_MEMBER = (
    select(memberships, *_OF_TENANT)
    .join_from(memberships, tenants)
    .where(memberships.c.tenant_id == bindparam("tenant"), IS_MEMBER)
    .where(memberships.c.user_id == bindparam("user"))
)
_WIDTH = len(_MEMBER.selected_columns)
_IS_OPEN = exists().where(*open_session(bindparam("user"), bindparam("session")))
_READ_MEMBER, _READ_IN_SESSION = Read(_MEMBER), Read(_MEMBER.where(_IS_OPEN))


async def find_member(
    tx: Transaction, user_id: str, session_id: str | None = None
) -> Member | None:
    """Every credential leads here, so this is where a suspended tenant's are refused.

    With a session, only while that is open. The transaction must then be its user's.
    """
    statement = _READ_IN_SESSION if session_id else _READ_MEMBER
    row = await tx.first(statement, tenant=tx.tenant_id, user=user_id, session=session_id)
    if row is None:
        return None
    member = _member_from(row)
    member.tenant.require_active()
    return member


# The row is read each time. Only the work of making sense of the same one again is saved.
@cached(LRUCache(4_096), key=lambda row: orjson.dumps(row[:_WIDTH], default=str), lock=Lock())
def _member_from(row: AnyRow) -> Member:
    tenant, own = tenant_from(row, "tenant_"), _from_row(row)
    schema = tenant.schema
    hidden, abilities = own.grant.hidden_in(schema), ABILITIES_OF[own.grant.role]
    visibility = Visibility(hidden, own.user_id, schema, own.email, Ability.REVIEW in abilities)
    return Member(tenant, own, visibility, abilities)


async def hold_member(tx: Transaction, member: Member) -> Member:
    """Their membership as it is now. Until the commit, nobody can change or end it."""
    await lock_tenant(tx)
    if now := await find_member(tx, member.user_id):
        return now
    raise Forbidden("you are no longer a member")


def list_members(include_removed: bool) -> Listing[Membership]:
    """In the order in which they joined."""
    ordering = Ordering(memberships.c["created_at", "user_id"])
    listing = Listing(select(memberships), ordering, _from_row)
    return listing if include_removed else listing.where(IS_MEMBER)


async def load_memberships(
    tx: Transaction, _: Visibility, user_ids: Iterable[str]
) -> dict[str, Membership]:
    """Former members too."""
    rows = await select_among(tx, select(memberships), memberships.c.user_id, user_ids)
    return {row.user_id: _from_row(row) for row in rows}


async def add_member(
    tx: Transaction, user_id: str, grant: Grant, name: str | None, email: str | None
) -> None:
    """A former member joins anew."""
    joining = {"created_at": func.clock_timestamp(), "removed_at": None}
    given = {**grant.columns, "name": name, "email": email, **joining}
    adding = insert(memberships).values(user_id=user_id, **given)
    await tx.execute(adding.on_conflict_do_update(memberships.primary_key, set_=given))


async def ensure_member(
    tx: Transaction,
    user_id: str,
    *,
    role: MemberRole | None = None,
    hidden: Collection[str] | None = None,
) -> None:
    """Add a member, by default an owner who sees everything. Change only what is given."""
    if not (0 < len(user_id) <= 255 and user_id.isprintable()):
        raise Invalid("a user's name is 1 to 255 printable characters")
    given: dict[str, object] = {"user_id": user_id, "removed_at": None}
    if role is not None:
        given["role"] = role
    if hidden is not None:
        check_hideable((await load_tenant(tx)).schema, hidden)
        given["hidden"] = sorted(hidden)
    await tx.execute(
        insert(memberships)
        .values({"role": MemberRole.OWNER, **given})
        .on_conflict_do_update(memberships.primary_key, set_=given)
    )


def _from_row(row: AnyRow) -> Membership:
    about = (row.user_id, row.name or row.user_id, row.email)
    return Membership(*about, Grant.from_row(row), row.created_at, row.removed_at)
