"""A person's decision. It is sealed in the audit log, and an approval becomes a job."""

from collections.abc import Mapping
from enum import StrEnum
from typing import Any

from domain.audit import log as audit
from domain.errors import Conflict, Forbidden, Invalid, NotFound
from domain.hitl.items import UNDECIDED, HitlChange, HitlKind, HitlStatus, Item, lock_items
from domain.hitl.lifecycle import change_item
from domain.outbox.queue import JobKind, enqueue
from domain.tenancy.members import Member, count_members
from domain.tenancy.roles import Ability
from domain.tenancy.tenants import load_tenant
from models.database import Transaction

LONGEST_COMMENT = 4_000


class HitlDecision(StrEnum):
    APPROVE = "APPROVE"
    DENY = "DENY"
    REQUEST_CHANGES = "REQUEST_CHANGES"


_OUTCOMES = {
    HitlDecision.APPROVE: HitlStatus.APPROVED,
    HitlDecision.DENY: HitlStatus.DENIED,
    HitlDecision.REQUEST_CHANGES: HitlStatus.CHANGES_REQUESTED,
}


async def take_up(tx: Transaction, member: Member, item_id: str, revision: int) -> Item:
    """Lock an item for a decision, if it is still as the person saw it."""
    member.require(Ability.REVIEW)
    item = (await lock_items(tx, member.visibility, [item_id])).get(item_id)
    if item is None:
        raise NotFound("there is no item with this id", field="id")
    check_open(item, revision)
    return item


def check_open(item: Item, revision: int) -> None:
    if item.status not in UNDECIDED:
        by = f" by {item.decided_by}" if item.decided_by else ""
        raise Conflict(f"it has already been {item.status.lower()}{by}", field="id")
    if item.revision != revision:
        message = f"it is at revision {item.revision}, not {revision}: look at it again"
        raise Conflict(message, field="revision")
    if item.has_lapsed:
        raise Conflict("it has expired", field="id")


async def check_four_eyes(tx: Transaction, member: Member, item: Item) -> None:
    if item.proposed_by == member.user_id and not await may_approve_own(tx):
        raise Forbidden("somebody other than its proposer must approve it", field="decision")


async def decide(
    tx: Transaction,
    member: Member,
    item: Item,
    decision: HitlDecision,
    comment: str | None,
    terms: Mapping[str, Any] | None,
    *,
    awaits_others: bool = False,
) -> Item:
    check_comment(comment, "comment")
    revision = item.revision
    is_own = decision is HitlDecision.APPROVE and item.proposed_by == member.user_id
    seen = {"kind": item.kind, "revision": revision, "title": item.title, "preview": item.preview}
    details = {"seen": seen, "comment": comment, "terms": terms, "selfApproved": is_own}
    audit.record(tx, member.user_id, f"hitl.{decision.lower()}", item.id, details)
    if awaits_others:
        return await change_item(tx, item.id, HitlChange.ENDORSED)
    keeps_apart = decision is HitlDecision.DENY and item.kind == HitlKind.MERGE_CANDIDATE
    takes_effect = decision is HitlDecision.APPROVE and item.kind != HitlKind.ACTION_PROPOSAL
    if takes_effect or keeps_apart:  # an action also waits for its token
        await enqueue(tx, JobKind.DECISION, item.id, lane=item.lane)
    elif decision is HitlDecision.DENY and item.kind == HitlKind.DELETION_HOLD:
        await enqueue(tx, JobKind.SIGNALS, None, lane=None)
    # An item that stays open moves to a new revision, so that a racing decision still loses.
    next_revision = revision + (decision is HitlDecision.REQUEST_CHANGES)
    outcome = {"status": _OUTCOMES[decision], "decided_by": member.user_id, "comment": comment}
    return await change_item(
        tx, item.id, HitlChange.DECIDED, revision=next_revision, terms=terms, **outcome
    )


def check_comment(text: str | None, field: str) -> None:
    if text and len(text) > LONGEST_COMMENT:
        raise Invalid(f"a {field} has at most {LONGEST_COMMENT:,} characters", field=field)


def check_reason(reason: str) -> None:
    check_comment(reason, "reason")
    if not reason.strip():
        raise Invalid("give the approver a reason", field="reason")


async def may_approve_own(tx: Transaction) -> bool:
    return (await load_tenant(tx)).settings.self_approval and await count_members(tx) == 1
