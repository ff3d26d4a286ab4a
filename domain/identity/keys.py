"""API keys. A key acts for the member who made it, within its scopes."""

import hmac
from collections.abc import Collection
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from typing import NamedTuple

from sqlalchemy import bindparam, func, insert, select, update

from domain.audit import log as audit
from domain.errors import Conflict, Forbidden, Invalid, NotFound, Unauthenticated
from domain.identity.secrets import Secret
from domain.identity.users import clean_name
from domain.ids import Prefix
from domain.paging import Listing, Ordering
from domain.tenancy.members import Member, find_member, hold_member
from domain.tenancy.roles import ABILITIES_IN, Ability, Scope
from models.base import AnyRow
from models.database import Transaction
from models.reads import Read
from models.tenancy import api_keys

MOST_KEYS = 100
MOST_GRACE_HOURS = 7 * 24
_USE_RESOLUTION = timedelta(minutes=1)  # so that a busy key is not written on every request
_LAST_DAY = datetime(9999, 12, 31, tzinfo=UTC)

_WORKS = api_keys.c.revoked_at.is_(None) & (func.coalesce(api_keys.c.expires_at > func.now(), True))
_WORKING_KEY = Read(select(api_keys).where(api_keys.c.id == bindparam("id"), _WORKS))


class ApiKey(NamedTuple):
    id: str
    user_id: str
    name: str
    scopes: list[str]
    created_at: datetime
    expires_at: datetime | None
    revoked_at: datetime | None
    last_used_at: datetime | None


_COLUMNS = api_keys.c[ApiKey._fields]


async def key_holder(tx: Transaction, secret: Secret) -> Member:
    row = await tx.first(_WORKING_KEY, id=secret.id)
    is_genuine = row is not None and hmac.compare_digest(row.secret_hash, secret.hash)
    member = await find_member(tx, row.user_id) if row and is_genuine else None
    if row is None or member is None:
        raise Unauthenticated("the API key is unknown, revoked or expired")
    if row.last_used_at is None or datetime.now(UTC) - row.last_used_at > _USE_RESOLUTION:
        free = select(api_keys.c.id).filter_by(id=row.id).with_for_update(skip_locked=True)
        await tx.execute(
            update(api_keys).where(api_keys.c.id.in_(free)).values(last_used_at=func.now())
        )
    return _within_scopes(member, row)


async def find_key_holder(tx: Transaction, key_id: str) -> Member | None:
    """For a caller who has already proved that they hold it."""
    row = await tx.first(_WORKING_KEY, id=key_id)
    member = await find_member(tx, row.user_id) if row else None
    return _within_scopes(member, row) if member and row else None


def _within_scopes(member: Member, row: AnyRow) -> Member:
    abilities = member.abilities & set().union(*(ABILITIES_IN[Scope(one)] for one in row.scopes))
    visibility = member.visibility
    if Ability.READ not in abilities:
        visibility = replace(
            visibility, hidden=frozenset(visibility.schema.types), behind=visibility
        )
    return replace(member, abilities=abilities, visibility=visibility, key_id=row.id)


def list_keys(member: Member) -> Listing[ApiKey]:
    """The newest first. An admin sees everybody's."""
    ordering = Ordering(api_keys.c["created_at", "id"], descending=True)
    listing = Listing(select(*_COLUMNS), ordering, _from_row)
    is_admin = Ability.ADMINISTER in member.abilities
    return listing if is_admin else listing.where(api_keys.c.user_id == member.user_id)


async def create_key(
    tx: Transaction,
    member: Member,
    name: str,
    scopes: Collection[Scope],
    expires_at: datetime | None,
) -> tuple[ApiKey, str]:
    """Returns the key and its secret."""
    member.require(Ability.SELF_SERVE)
    if not scopes:
        raise Invalid("give it at least one scope", field="scopes")
    for scope in set(scopes) - {Scope.READ}:
        for ability in ABILITIES_IN[scope]:
            member.require(ability)
    if expires_at and expires_at <= datetime.now(UTC):
        raise Invalid("that time has passed", field="expiresAt")
    await hold_member(tx, member)  # or it could outlast their removal, and work if they return
    working = select(func.count()).where(_WORKS, api_keys.c.user_id == member.user_id)
    if await tx.scalar(working) >= MOST_KEYS:
        raise Invalid(f"a member has at most {MOST_KEYS} keys: revoke one first", field="name")
    secret = Secret.new(Prefix.KEY, tx.tenant_id)
    about = {"name": clean_name(name), "scopes": sorted(set(scopes)), "expires_at": expires_at}
    creating = insert(api_keys).values(
        id=secret.id, user_id=member.user_id, secret_hash=secret.hash
    )
    row = (await tx.execute(creating.values(about).returning(*_COLUMNS))).one()
    audit.record(tx, member.user_id, "key.create", secret.id, about)
    return _from_row(row), secret.text


async def rotate_key(
    tx: Transaction, member: Member, key_id: str, grace_hours: int
) -> tuple[ApiKey, str]:
    """A new key like the old one, which keeps working for the hours of grace."""
    await hold_member(tx, member)  # before the key's lock, as a removal takes them
    old = await _working_key(tx, member, key_id)
    if old.user_id != member.user_id:
        raise Forbidden("a key acts as its maker, so only they may hold its successor", field="id")
    if not 0 <= grace_hours <= MOST_GRACE_HOURS:
        raise Invalid(f"give from 0 to {MOST_GRACE_HOURS} hours", field="graceHours")
    ends = func.least(api_keys.c.expires_at, func.now() + timedelta(hours=grace_hours))
    await tx.execute(update(api_keys).filter_by(id=key_id).values(expires_at=ends))
    audit.record(tx, member.user_id, "key.rotate", key_id, {"graceHours": grace_hours})
    now = datetime.now(UTC)
    expires_at = old.expires_at and now + min(old.expires_at - old.created_at, _LAST_DAY - now)
    return await create_key(tx, member, old.name, list(map(Scope, old.scopes)), expires_at)


async def revoke_key(tx: Transaction, member: Member, key_id: str) -> ApiKey:
    key = await _working_key(tx, member, key_id)
    revoking = update(api_keys).filter_by(id=key_id).values(revoked_at=func.now())
    audit.record(tx, member.user_id, "key.revoke", key_id, {"name": key.name})
    return _from_row((await tx.execute(revoking.returning(*_COLUMNS))).one())


async def _working_key(tx: Transaction, member: Member, key_id: str) -> ApiKey:
    member.require(Ability.SELF_SERVE)
    listed = list_keys(member).statement.where(api_keys.c.id == key_id)
    row = await tx.first(listed.add_columns(_WORKS.label("works")).with_for_update())
    if row is None:
        raise NotFound("there is no API key with this id", field="id")
    if not row.works:
        raise Conflict("it has been revoked, or has expired", field="id")
    return _from_row(row)


def _from_row(row: AnyRow) -> ApiKey:
    return ApiKey._make(row[: len(ApiKey._fields)])
