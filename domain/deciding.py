"""Takes a person's decision on any kind of item."""

from typing import NamedTuple

from domain.actions.approving import approve_action, check_action_approval
from domain.errors import Invalid
from domain.hitl.decisions import HitlDecision, check_four_eyes, check_open, decide, take_up
from domain.hitl.items import HitlKind, Item
from domain.pipeline.duplicates.candidates import within_candidate
from domain.pipeline.duplicates.terms import MergeChoice, settle_terms
from domain.tenancy.members import Member
from domain.tenancy.roles import Ability
from models.database import Transaction


class Decided(NamedTuple):
    item: Item
    approval_token: str | None = None


async def check_decision(
    tx: Transaction, member: Member, item: Item, decision: HitlDecision
) -> None:
    """Whether this member may say this to the item as it stands. It changes nothing."""
    member.require(Ability.REVIEW)
    check_open(item, item.revision)
    if decision is HitlDecision.APPROVE:
        await check_four_eyes(tx, member, item)
        if item.kind == HitlKind.ACTION_PROPOSAL:
            await check_action_approval(tx, member, item)


async def decide_item(
    tx: Transaction,
    member: Member,
    item_id: str,
    revision: int,
    decision: HitlDecision,
    comment: str | None,
    choice: MergeChoice | None,
) -> Decided:
    item, terms = await take_up(tx, member, item_id, revision), None
    await check_decision(tx, member, item, decision)
    approves = decision is HitlDecision.APPROVE
    if approves and item.kind == HitlKind.MERGE_CANDIDATE:
        terms = await settle_terms(tx, member, within_candidate(item, choice))
    elif choice:
        raise Invalid("it applies only to the approval of a merge candidate", field="merge")
    if approves and item.kind == HitlKind.ACTION_PROPOSAL:
        return Decided(*await approve_action(tx, member, item, comment))
    return Decided(await decide(tx, member, item, decision, comment, terms))
