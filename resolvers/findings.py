"""Findings and their groups."""

from datetime import UTC, datetime
from typing import Annotated

import strawberry

from domain.evidence.packs import pack_id
from domain.exposure.ranking import GroupOrder, rank_findings, rank_groups
from domain.findings import findings, groups
from domain.findings.findings import FindingOrder, FindingStatus, Resolution
from domain.findings.revising import pending_triage
from domain.findings.rules import RULES
from domain.findings.triage import Triage, load_decisions
from domain.hitl.actions import list_each_findings_proposals
from domain.pipeline.triage import list_pending_acceptances
from domain.severity import Severity
from resolvers.actions.proposal import ActionProposal
from resolvers.actions.suggestions import SuggestedAction, suggested_for_finding
from resolvers.authority_tree import AuthorityTree, tree_of_finding
from resolvers.connections import After, Connection, First
from resolvers.context import Info
from resolvers.entities.interface import Entity
from resolvers.entities.objects import find_entity, get_entity
from resolvers.evidence import EvidencePack, find_pack
from resolvers.exposure.customers import HIDDEN, Exposure, exposure_of_findings, exposure_of_reach
from resolvers.fields import FILTER, ORDER, Node, expose, option, resolver, stored
from resolvers.finding_history import FindingDecision, FindingInterval
from resolvers.hitl.proposals import RiskAcceptance
from resolvers.paths import AuthorityPath, find_path

_BY_EXPOSURE = (
    "By the ARR touched in the default currency, the largest sum in another, the number of"
    " accounts, and then `RANK`. What the caller may not see is left out."
)

expose(
    FindingStatus,
    "Whether a finding's rule still fires.",
    ACTIVE="It does.",
    REMEDIATED="It no longer does. If it fires again, the same finding reopens.",
)
expose(
    FindingOrder,
    "How to order findings.",
    RANK="Active first, then by severity and by how much is reached.",
    OPENED_AT_DESC="The most recently opened first.",
    UPDATED_AT_DESC="The most recently changed first.",
    EXPOSURE=_BY_EXPOSURE,
)
expose(
    GroupOrder,
    "How to order groups of findings.",
    name="FindingGroupOrder",
    RANK="By severity, by how much is reached, and by how many entities share the cause.",
    EXPOSURE=_BY_EXPOSURE,
)


@strawberry.type(description="Findings with one root cause, such as a binding or a namespace.")
class FindingGroup(Node):
    record: strawberry.Private[groups.Group]

    type: str = stored("The rule that its findings share.")
    title: str = stored("Its cause, in words.")
    severity: Severity = stored("Of its worst active finding.")
    finding_count: int = stored("Those active and not dismissed. `findings` lists them.")
    entity_count: int = stored("The workloads and identities that they are about.")
    platform_managed: bool = stored("Whether the platform itself looks after all of those.")

    @resolver("The role or owner at its root, if it is one entity.")
    async def cause(self, info: Info) -> Entity | None:
        return await find_entity(info, self.record.cause_id)

    @resolver(f"The customers that its counted findings touch. {HIDDEN}")
    async def exposure(self, info: Info) -> Exposure | None:
        return await exposure_of_reach(info, self.record.id)


@strawberry.type(description="A lasting condition that a rule found in the access graph.")
class Finding(Node):
    record: strawberry.Private[findings.Finding]

    type: str = stored("Its rule, such as `reachable_sensitive_domain`.")
    status: FindingStatus = stored("Whether the rule still fires.")
    triage: Triage = stored("What people have said, from the evaluation that follows their word.")
    severity: Severity = stored("How much it matters.")
    explanation: str = stored("What was found.")
    advice: list[str] = stored("What to change, the most important first.")
    platform_managed: bool = stored("Whether the platform itself looks after its entity.")
    revision: int = stored("Rises when it changes, or an action for it does. Each has a pack.")
    first_opened_at: datetime = stored("When it first opened.")
    opened_at: datetime = stored("When it last opened.")
    updated_at: datetime = stored("When it was last revised.")
    resolution: Resolution | None = stored("Why it is no longer active.")

    @resolver("Its entity's name and its rule's title, as one line.")
    async def title(self, info: Info) -> str:
        return RULES[self.record.type].said_of((await self.entity(info)).record.name)

    @resolver("What `triage` is about to become, while a decision waits for its evaluation.")
    async def pending_triage(self, info: Info) -> Triage | None:
        said = await info.context.load(load_decisions, self.record.id)
        return pending_triage(self.record, said or (), datetime.now(UTC))

    @resolver("The workload, identity or credential that it is about.")
    async def entity(self, info: Info) -> Entity:
        return await get_entity(info, self.record.entity_id)

    @resolver("Its path, if it is about one and not the whole entity.")
    async def path(self, info: Info) -> AuthorityPath | None:
        return await find_path(info, self.record.path_id)

    @resolver("Its subject's gravest access, calls and owners. Null if the subject has just gone.")
    async def authority(self, info: Info) -> AuthorityTree | None:
        return await tree_of_finding(info, self.record.id)

    @resolver("The findings that share its root cause.")
    async def group(self, info: Info) -> FindingGroup:
        record = await info.context.require(groups.load_groups, self.record.group_id)
        return FindingGroup(record=record)

    @resolver(f"The customers whose data its entity or path reaches, while it is active. {HIDDEN}")
    async def exposure(self, info: Info) -> Exposure | None:
        return await exposure_of_findings(info, self.record.id)

    @resolver("Each spell in which it has been active, the earliest first.")
    async def intervals(self, info: Info) -> list[FindingInterval]:
        found = await info.context.require(findings.load_intervals, self.record.id)
        return [FindingInterval(record=interval) for interval in found]

    @resolver("All that people have said about it, the earliest first.")
    async def decisions(self, info: Info) -> list[FindingDecision]:
        found = await info.context.load(load_decisions, self.record.id)
        return [FindingDecision(record=decision) for decision in found or ()]

    @resolver("What the caller could propose to fix it, while it is active and not dismissed.")
    async def suggested_actions(self, info: Info) -> list[SuggestedAction]:
        return await suggested_for_finding(info, self.record)

    @resolver("The actions that have been proposed to fix it, the oldest first.")
    async def proposals(
        self, info: Info, first: First = 20, after: After = None
    ) -> Connection[ActionProposal]:
        plan = (list_each_findings_proposals,)
        return await Connection.of_parent(
            info, self.record.id, plan, lambda one: ActionProposal(record=one), first, after
        )

    @resolver("Requests to accept its risk that wait for a decision, the oldest first.")
    async def pending_acceptances(
        self, info: Info, first: First = 20, after: After = None
    ) -> Connection[RiskAcceptance]:
        plan = (list_pending_acceptances,)
        return await Connection.of_parent(
            info, self.record.id, plan, lambda one: RiskAcceptance(record=one), first, after
        )

    @resolver("The pack of this revision. Null until its sync is published.")
    async def evidence_pack(self, info: Info) -> EvidencePack | None:
        return await find_pack(info, pack_id(self.record.id, self.record.revision))


async def find_finding(info: Info, id: str) -> Finding | None:
    record = await info.context.load(findings.load_findings, id)
    return Finding(record=record) if record else None


async def find_group(info: Info, id: str | None) -> FindingGroup | None:
    record = await info.context.load(groups.load_groups, id)
    return FindingGroup(record=record) if record else None


async def finding_connection(
    info: Info,
    wanted: findings.FindingFilter,
    first: int,
    after: str | None,
    order: FindingOrder = FindingOrder.RANK,
) -> Connection[Finding]:
    listing = rank_findings(info.context.visibility, wanted, order)
    return await Connection.of(info, listing, lambda one: Finding(record=one), first, after)


@strawberry.input(description="Narrows a list of findings.")
class FindingFilter:
    types: list[str] | None = option("From any of these rules.")
    status: FindingStatus | None = option("With this status.")
    entity_id: strawberry.ID | None = option("About this workload or identity, or its paths.")
    path_id: strawberry.ID | None = option("About this path.")
    group_id: strawberry.ID | None = option("In this group.")
    min_severity: Severity | None = option("At least this severe.")
    triage: list[Triage] | None = option("In any of these states of triage.")
    on_paths: bool | None = option("Only those about a path, or only those about a whole entity.")
    without_repeats: bool = option(
        "Leave out a path's finding if its workload's, of the same rule and no milder, matches.",
        False,
    )
    platform_managed: bool | None = option("Whether the platform itself looks after the entity.")
    as_of: datetime | None = option("As they stood at this time, and not now.")


@strawberry.input(description="Narrows a list of finding groups.")
class FindingGroupFilter:
    types: list[str] | None = option("From any of these rules.")
    min_severity: Severity | None = option("At least this severe.")
    include_platform_managed: bool = option("Also what the platform itself looks after.", False)


@strawberry.type
class FindingQueries:
    @resolver("Every finding. To work through them, start at `findingGroups`.")
    async def findings(
        self,
        info: Info,
        filter: Annotated[FindingFilter | None, FILTER] = None,
        order_by: Annotated[FindingOrder, ORDER] = FindingOrder.RANK,
        first: First = 50,
        after: After = None,
    ) -> Connection[Finding]:
        wanted = findings.FindingFilter(**vars(filter or FindingFilter()))
        return await finding_connection(info, wanted, first, after, order_by)

    @resolver("Active findings grouped by root cause, the worst first.")
    async def finding_groups(
        self,
        info: Info,
        filter: Annotated[FindingGroupFilter | None, FILTER] = None,
        order_by: Annotated[GroupOrder, ORDER] = GroupOrder.RANK,
        first: First = 50,
        after: After = None,
    ) -> Connection[FindingGroup]:
        wanted = groups.GroupFilter(**vars(filter or FindingGroupFilter()))
        listing = rank_groups(info.context.visibility, wanted, order_by)
        return await Connection.of(
            info, listing, lambda one: FindingGroup(record=one), first, after
        )
