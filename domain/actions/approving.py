"""From approvals to a token, and from a token to a job."""

import hmac
from datetime import UTC, datetime, timedelta
from hashlib import sha256
from secrets import token_urlsafe
from typing import cast

from sqlalchemy import select
from sqlalchemy.dialects.postgresql import insert

from domain.actions.policies import policy_allowing
from domain.actions.proposing import NO_TOKEN, lock_proposal
from domain.audit import log as audit
from domain.errors import Conflict, Forbidden
from domain.hitl.actions import ActionState, Preview, change_run, load_approvals, load_runs
from domain.hitl.decisions import HitlDecision, check_comment, decide
from domain.hitl.items import HitlChange, Item
from domain.hitl.lifecycle import change_item
from domain.ids import digest
from domain.memories.citations import check_citation
from domain.outbox.queue import JobKind, enqueue
from domain.tenancy.members import Member
from domain.tenancy.roles import Ability
from models.actions import action_approvals, actions
from models.database import Transaction

TOKEN_LIFETIME = timedelta(minutes=15)


async def check_action_approval(tx: Transaction, member: Member, item: Item) -> None:
    policy = policy_allowing(member.tenant.settings, cast(Preview, item.preview))
    if member.role not in policy.approver_roles:
        roles = ", ".join(policy.approver_roles)
        raise Forbidden(f"its policy lets only these roles approve: {roles}", field="decision")
    await check_citation(tx, item)
    approvers = await _approvers(tx, member, item)
    if member.user_id in approvers and len(approvers) < policy.approvals:
        raise Conflict("you have approved it: it waits for somebody else", field="id")


async def approve_action(
    tx: Transaction, member: Member, item: Item, comment: str | None
) -> tuple[Item, str | None]:
    """Call `check_action_approval` first. The last approval needed yields a token."""
    needed = member.tenant.settings.policy(item.preview["action"]).approvals
    is_last = len(await _approvers(tx, member, item) | {member.user_id}) >= needed
    check_comment(comment, "comment")
    approval = {"action_id": item.id, "revision": item.revision, "user_id": member.user_id}
    noting = insert(action_approvals).values(comment=comment, **approval)
    await tx.execute(noting.on_conflict_do_nothing())
    decision = HitlDecision.APPROVE
    item = await decide(tx, member, item, decision, comment, None, awaits_others=not is_last)
    return item, await _issue(tx, item) if is_last else None


async def check_run(tx: Transaction, member: Member, item: Item) -> None:
    """Whether this member could now get a token and use it. It changes nothing."""
    member.require(Ability.EDIT, Ability.REVIEW)
    run = (await load_runs(tx, member.visibility, [item.id]))[item.id]
    await _check_ready(tx, member, item, run.state_with(item))
    await _check_party(tx, member, item)


async def renew_token(tx: Transaction, member: Member, id: str) -> tuple[Item, str]:
    """A new token, which replaces the one before."""
    item = await _ready(tx, member, id)
    await _check_party(tx, member, item)
    audit.record(tx, member.user_id, "action.token", id, {"revision": item.revision})
    return item, await _issue(tx, item)


async def execute(tx: Transaction, member: Member, id: str, token: str | None) -> Item:
    item = await _ready(tx, member, id)
    in_force = select(actions.c.token_hash).where(actions.c.token_expires_at > datetime.now(UTC))
    stored = await tx.scalar(in_force.where(actions.c.id == id))
    if not (token and stored and hmac.compare_digest(stored, _hash(tx, item, token))):
        raise Forbidden("the token is missing, wrong, replaced or expired", field="approvalToken")
    await change_run(tx, id, state=ActionState.RUNNING, executed_by=member.user_id, **NO_TOKEN)
    await enqueue(tx, JobKind.ACT, id, lane=None)
    audit.record(tx, member.user_id, "action.execute", id, {"revision": item.revision})
    return await change_item(tx, id, HitlChange.STARTED)


async def _ready(tx: Transaction, member: Member, id: str) -> Item:
    member.require(Ability.EDIT, Ability.REVIEW)
    item, state = await lock_proposal(tx, member, id)
    await _check_ready(tx, member, item, state)
    return item


async def _check_ready(tx: Transaction, member: Member, item: Item, state: ActionState) -> None:
    if state is ActionState.PROPOSED:
        raise Forbidden("it has not been approved", field="id")
    if state is not ActionState.READY:
        what = "is denied, withdrawn or expired" if state is ActionState.DROPPED else "has been run"
        raise Conflict(f"it {what}", field="id")
    policy = policy_allowing(member.tenant.settings, cast(Preview, item.preview))
    if len(await _approvers(tx, member, item)) < policy.approvals:
        raise Forbidden("its policy now asks for more approvals: propose it again", field="id")


async def _check_party(tx: Transaction, member: Member, item: Item) -> None:
    if member.user_id not in {item.proposed_by, *await _approvers(tx, member, item)}:
        raise Forbidden("only its proposer or one of its approvers may run it", field="id")


async def _approvers(tx: Transaction, member: Member, item: Item) -> set[str]:
    approvals = await load_approvals(tx, member.visibility, [item.id])
    return {one.user_id for one in approvals.get(item.id, ())}


async def _issue(tx: Transaction, item: Item) -> str:
    token = f"spine_approval_{token_urlsafe(32)}"
    ends_at = datetime.now(UTC) + TOKEN_LIFETIME
    kept = {"token_hash": _hash(tx, item, token), "token_expires_at": ends_at}
    await change_run(tx, item.id, state=ActionState.READY, **kept)
    return token


def _hash(tx: Transaction, item: Item, token: str) -> str:
    bound_to = digest(tx.tenant_id, item.id, item.revision, item.preview)
    return sha256(f"{bound_to}:{token}".encode(errors="replace")).hexdigest()
