"""Changing and removing members. A tenant always keeps an owner."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from sqlalchemy import delete, func, update

from domain.audit import log as audit
from domain.errors import Conflict, Forbidden, NotFound
from domain.tenancy.grants import Grant
from domain.tenancy.members import Member, Membership, count_members, find_member, hold_member
from domain.tenancy.roles import Ability, MemberRole
from models.database import Transaction
from models.slack import slack_links
from models.tenancy import api_keys, invitations, memberships


def check_may_grant(member: Member, grant: Grant) -> None:
    _check_may_manage(member, grant)
    grant.check(member.schema)


async def change_member(
    tx: Transaction, member: Member, user_id: str, changes: Mapping[str, Any]
) -> Membership:
    member, other = await _lock_both(tx, member, user_id)
    grant = replace(other.grant, **changes)
    check_may_grant(member, grant)
    if _is_full_owner(other.grant) and not _is_full_owner(grant):
        await _check_an_owner_remains(tx, user_id)
    await tx.execute(update(memberships).filter_by(user_id=user_id).values(grant.columns))
    if grant != other.grant:
        await _withdraw_invitations(tx, user_id)
    audit.record(tx, member.user_id, "member.change", user_id, grant.columns)
    return other._replace(grant=grant)


async def remove_member(tx: Transaction, member: Member, user_id: str) -> Membership:
    member, other = await _lock_both(tx, member, user_id)
    return await _remove(tx, member, other, "member.remove")


async def leave_tenant(tx: Transaction, member: Member) -> Membership:
    member.require(Ability.SELF_SERVE)
    return await _remove(tx, member, (await hold_member(tx, member)).membership, "member.leave")


async def _lock_both(tx: Transaction, member: Member, user_id: str) -> tuple[Member, Membership]:
    """Reads the two members under a lock, so that two admins cannot remove each other at once."""
    member.require(Ability.ADMINISTER)
    now, other = await hold_member(tx, member), await find_member(tx, user_id)
    if other is None:
        raise NotFound("there is no member with this id", field="userId")
    _check_may_manage(now, other.membership.grant)
    return now, other.membership


def _check_may_manage(member: Member, grant: Grant) -> None:
    member.require(Ability.ADMINISTER)
    member.require_whole_view("manage members")  # or they could grant themselves the rest
    if grant.role is MemberRole.OWNER and member.role is not MemberRole.OWNER:
        raise Forbidden("only an owner may make, change or remove an owner", field="role")


def _is_full_owner(grant: Grant) -> bool:
    return grant.role is MemberRole.OWNER and not (grant.hidden or grant.names_modules)


async def _check_an_owner_remains(tx: Transaction, user_id: str) -> None:
    own = memberships.c
    sees_all = (own.hidden == []) & own.products.is_(None) & own.modules.is_(None)
    if not await count_members(tx, own.role == MemberRole.OWNER, sees_all, own.user_id != user_id):
        raise Conflict(
            "a tenant must keep an owner from whom nothing is hidden: make another first"
        )


async def _remove(tx: Transaction, member: Member, other: Membership, action: str) -> Membership:
    if other.grant.role is MemberRole.OWNER:
        await _check_an_owner_remains(tx, other.user_id)
    theirs = update(api_keys).filter_by(user_id=other.user_id, revoked_at=None)
    await tx.execute(theirs.values(revoked_at=func.now()))
    await _withdraw_invitations(tx, other.user_id)
    await tx.execute(delete(slack_links).filter_by(user_id=other.user_id))
    removing = update(memberships).filter_by(user_id=other.user_id).values(removed_at=func.now())
    removed_at = await tx.scalar(removing.returning(memberships.c.removed_at))
    audit.record(tx, member.user_id, action, other.user_id, {"email": other.email})
    return other._replace(removed_at=removed_at)


async def _withdraw_invitations(tx: Transaction, user_id: str) -> None:
    """Whoever made an invitation knows its token, and could use it to regain lost rights."""
    await tx.execute(delete(invitations).filter_by(invited_by=user_id))
