"""A finding's spells, and what people have said about it."""

from datetime import datetime

import strawberry

from domain.findings.findings import Interval, Resolution
from domain.findings.triage import Decision, Triage
from domain.severity import Severity
from resolvers.context import Info
from resolvers.fields import expose, resolver, stored
from resolvers.identity.members import Member, find_member

expose(
    Resolution,
    "Why a finding is no longer active.",
    name="FindingResolution",
    CONDITION_CLEARED="Its subject remains, and the rule no longer fires on it.",
    SUBJECT_REMOVED="Its entity or path is gone.",
    RULE_DISABLED="Its rule was switched off.",
    JUDGED_ELSEWHERE="Its identity now has a workload or members, which carry the findings.",
)
expose(
    Triage,
    "What people have said about a finding. It lapses if the finding becomes worse.",
    name="FindingTriage",
    OPEN="Nothing.",
    ACKNOWLEDGED="Somebody has seen it. It still counts.",
    FALSE_POSITIVE="It is wrong. It counts in no group or posture.",
    ACCEPTED_RISK="It is approved for a time. It counts in no group or posture until then.",
)


@strawberry.type(description="One spell in which a finding was active.")
class FindingInterval:
    record: strawberry.Private[Interval]

    opened_at: datetime = stored("When it began.")
    closed_at: datetime | None = stored("When it ended, if it has.")
    resolution: Resolution | None = stored("Why it ended.")


@strawberry.type(description="What a person said about a finding.")
class FindingDecision:
    record: strawberry.Private[Decision]

    triage: Triage = stored("What they said.")
    severity: Severity = stored("The severity that they saw.")
    decided_by: str = stored("Who said it, or approved it.")
    proposed_by: str | None = stored("Who asked for it, if it needed approval.")
    decided_at: datetime = stored("When.")
    expires_at: datetime | None = stored("When it lapses.")
    comment: str | None = stored("Why.")

    @resolver("The member that `decidedBy` names.")
    async def decider(self, info: Info) -> Member | None:
        return await find_member(info, self.record.decided_by)

    @resolver("The member that `proposedBy` names.")
    async def proposer(self, info: Info) -> Member | None:
        return await find_member(info, self.record.proposed_by)
