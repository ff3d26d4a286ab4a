"""What every item in the queue has."""

from datetime import datetime
from typing import Annotated

import strawberry

from domain.deciding import check_decision
from domain.hitl import items
from domain.hitl.decisions import HitlDecision
from domain.hitl.items import HitlKind, HitlStatus
from resolvers.context import Info
from resolvers.fields import Node, about, expose, resolver, stored
from resolvers.identity.members import Member, find_member
from resolvers.mutations import UserError, foresee

expose(
    HitlKind,
    "What an item asks a person to decide.",
    MERGE_CANDIDATE="Whether some records are one and the same.",
    DELETION_HOLD="Whether what a scan lost is really gone.",
    RISK_ACCEPTANCE="Whether to live with some findings for a time.",
    BASELINE_CHANGE="Whether an entity's drift was meant.",
    ACTION_PROPOSAL="Whether an action may be done.",
    MEMORY_SHARE="Whether the team may see a memory.",
)
expose(
    HitlStatus,
    "Where an item stands.",
    PENDING="Waiting for a decision.",
    CHANGES_REQUESTED="Set aside until it is revised. It can still be decided.",
    APPROVED="Approved. `appliedAt` says when that took effect.",
    DENIED="Denied.",
    CANCELLED="It no longer needs a decision.",
    EXPIRED="Nobody decided it in time, so nothing was done.",
)
expose(
    HitlDecision,
    "What a person can say to an item.",
    APPROVE="Do it.",
    DENY="Do not.",
    REQUEST_CHANGES="Not as it is.",
)


@strawberry.interface(description="Something that happens only if a person approves it.")
class HitlItem(Node):
    record: strawberry.Private[items.Item]

    kind: HitlKind = stored("What it asks.")
    status: HitlStatus = stored("Where it stands.")
    revision: int = stored("Rises when it changes. A decision names the one that was seen.")
    title: str = stored("What approval would do, in one line.")
    proposed_by: str | None = stored("Who asked, and so may not approve. Null if Spine did.")
    created_at: datetime = stored("When it opened.")
    updated_at: datetime = stored("When it last changed.")
    expires_at: datetime | None = stored("When it lapses undecided. Null if it never does.")
    decided_by: str | None = stored("Who decided.")
    comment: str | None = stored("What they said, or why Spine closed it.")
    applied_at: datetime | None = stored("When its decision, and all that follows, was done.")

    @resolver("The member that `proposedBy` names.")
    async def proposer(self, info: Info) -> Member | None:
        return await find_member(info, self.record.proposed_by)

    @resolver("The member that `decidedBy` names.")
    async def decider(self, info: Info) -> Member | None:
        return await find_member(info, self.record.decided_by)

    @resolver("Why the caller may not decide it so. Null if they may.")
    async def refusal(
        self, info: Info, decision: Annotated[HitlDecision, about("What they would say.")]
    ) -> UserError | None:
        return await foresee(info, check_decision, self.record, decision)
