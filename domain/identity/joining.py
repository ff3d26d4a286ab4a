"""The two ways into a tenant: founding it, and an invitation."""

import hmac
import re
from datetime import datetime, timedelta
from secrets import token_hex
from typing import NamedTuple
from uuid import UUID, uuid4

from anyascii import anyascii
from sqlalchemy import delete, func, insert, select

from domain.audit import log as audit
from domain.errors import Conflict, Invalid, NotFound
from domain.identity.administration import check_may_grant
from domain.identity.secrets import Secret
from domain.identity.users import User, clean_email, clean_name, create_user, hold_user
from domain.ids import Prefix
from domain.paging import Listing, Ordering
from domain.plans.changes import Source, change_plan
from domain.plans.seats import check_free_seat, take_seat
from domain.tenancy.grants import Grant
from domain.tenancy.members import IS_MEMBER, Member, add_member, find_member, hold_member
from domain.tenancy.roles import Ability, MemberRole
from domain.tenancy.tenants import create_tenant, load_tenant
from models.base import AnyRow
from models.database import Database, Transaction
from models.tenancy import invitations, memberships
from models.workspace import onboardings

INVITATION_LIFETIME = timedelta(days=7)
MOST_INVITATIONS = 500

_IS_OPEN = invitations.c.expires_at > func.now()


class Invitation(NamedTuple):
    id: str
    email: str
    grant: Grant
    invited_by: str
    created_at: datetime
    expires_at: datetime


class Newcomer(NamedTuple):
    user: User
    password_hash: str | None = None  # given only if they are to be created with it


async def found_tenant(database: Database, newcomer: Newcomer, name: str, plan: str | None) -> UUID:
    name, user = clean_name(name, "tenantName"), newcomer.user
    # With a suffix, so that nobody can sit on a slug that the operator is about to use.
    stem = "-".join(re.findall(r"[a-z0-9]+", anyascii(name).lower()))[:40] or "tenant"
    async with database.transaction(uuid4(), user.id) as tx:
        if not await create_tenant(tx, f"{stem}-{token_hex(4)}", name):
            raise Conflict("the tenant could not be named: try again")
        await _enrol(tx, newcomer, Grant(MemberRole.OWNER))
        await tx.execute(insert(onboardings).values(signed_up=True))
        audit.record(tx, user.id, "tenant.create", None, {"name": name, "email": user.email})
        if plan is not None:
            await change_plan(tx, plan, Source.SIGN_UP)
        return tx.tenant_id


async def invite(
    tx: Transaction, member: Member, email: str, grant: Grant
) -> tuple[Invitation, str]:
    """Returns it and its token. A new invitation to an address replaces the one before."""
    member.require(Ability.ADMINISTER)
    check_may_grant(await hold_member(tx, member), grant)  # or it could outlast their removal
    email = clean_email(email)
    if await tx.first(select(memberships).where(memberships.c.email == email, IS_MEMBER)):
        raise Conflict("a member already has this address", field="email")
    await check_free_seat(tx)
    await tx.execute(delete(invitations).where((invitations.c.email == email) | ~_IS_OPEN))
    if await list_invitations().count(tx) >= MOST_INVITATIONS:
        raise Invalid(f"a tenant has at most {MOST_INVITATIONS} open invitations", field="email")
    secret = Secret.new(Prefix.INVITATION, tx.tenant_id)
    inviting = insert(invitations).values(
        id=secret.id,
        email=email,
        secret_hash=secret.hash,
        invited_by=member.user_id,
        expires_at=func.now() + INVITATION_LIFETIME,
        **grant.columns,
    )
    row = (await tx.execute(inviting.returning(invitations))).one()
    audit.record(tx, member.user_id, "member.invite", secret.id, {"email": email, **grant.columns})
    return _from_row(row), secret.text


async def revoke_invitation(tx: Transaction, member: Member, invitation_id: str) -> Invitation:
    member.require(Ability.ADMINISTER)
    row = await tx.first(delete(invitations).filter_by(id=invitation_id).returning(invitations))
    if row is None:
        raise NotFound("there is no invitation with this id", field="id")
    audit.record(tx, member.user_id, "member.uninvite", invitation_id, {"email": row.email})
    return _from_row(row)


def list_invitations() -> Listing[Invitation]:
    ordering = Ordering(invitations.c["created_at", "id"], descending=True)
    return Listing(select(invitations).where(_IS_OPEN), ordering, _from_row)


async def read_invitation(database: Database, token: str) -> tuple[Invitation, str]:
    """Returns it and the name of its tenant."""
    secret = _secret(token)
    async with database.transaction(secret.tenant_id) as tx:
        return await _open_invitation(tx, secret), (await load_tenant(tx)).name


async def accept_invitation(database: Database, token: str, newcomer: Newcomer) -> UUID:
    """Whoever holds the token may, once: its address says only where it was meant to go."""
    secret, user = _secret(token), newcomer.user
    async with database.transaction(secret.tenant_id, user.id) as tx:
        invitation = await _open_invitation(tx, secret)
        (await load_tenant(tx)).require_active()
        if await find_member(tx, user.id):
            raise Conflict("you are already a member of this tenant", field="token")
        await tx.execute(delete(invitations).filter_by(id=invitation.id))
        known_as = user._replace(email=user.email or invitation.email)
        await _enrol(tx, newcomer._replace(user=known_as), invitation.grant)
        details = {"invited": invitation.email, "email": user.email, "issuer": user.issuer}
        audit.record(tx, user.id, "member.join", invitation.id, details)
        return tx.tenant_id


async def _enrol(tx: Transaction, newcomer: Newcomer, grant: Grant) -> None:
    user, password_hash = newcomer
    await take_seat(tx)
    await hold_user(tx, user.id)
    if not await create_user(tx, user, password_hash) and password_hash:
        raise Conflict("somebody has already signed up with this address", field="email")
    await add_member(tx, user.id, grant, user.name, user.email)


def _secret(token: str) -> Secret:
    if secret := Secret.read(Prefix.INVITATION, token.strip()):
        return secret
    raise _no_invitation()


async def _open_invitation(tx: Transaction, secret: Secret) -> Invitation:
    row = await tx.first(
        select(invitations).filter_by(id=secret.id).where(_IS_OPEN).with_for_update()
    )
    if row is None or not hmac.compare_digest(row.secret_hash, secret.hash):
        raise _no_invitation()
    return _from_row(row)


def _no_invitation() -> NotFound:
    return NotFound("this invitation is unknown, used, withdrawn or expired", field="token")


def _from_row(row: AnyRow) -> Invitation:
    about = (row.invited_by, row.created_at, row.expires_at)
    return Invitation(row.id, row.email, Grant.from_row(row), *about)
