"""What people can say about findings, owners and sensitivity."""

from datetime import datetime
from typing import Annotated

import strawberry

from domain.findings.triage import Triage
from domain.hitl.items import Item
from domain.pipeline import overrides, triage
from domain.tenancy.roles import Ability
from resolvers.context import Info
from resolvers.fields import FindingIds, about, given, option
from resolvers.hitl.item import HitlItem
from resolvers.hitl.queue import item_object
from resolvers.mutations import Payload, UserError, attempt
from resolvers.permissions import guarded
from resolvers.syncs.payload import SyncPayload, sync_payload

Reason = Annotated[str, about("Why, for the approver and the audit log.")]


@strawberry.type(description="The outcome of triage.")
class TriagePayload(Payload):
    finding_ids: list[strawberry.ID] = given("The active findings that it applies to.")


@strawberry.type(description="The outcome of a proposal.")
class HitlItemPayload(Payload):
    item: HitlItem | None = given("Its item in the queue, for somebody else to approve.")


@strawberry.input(description="An entity, and its owner: by id, by name, or none.")
class AssignOwnerInput:
    entity_id: strawberry.ID = given("What is owned.")
    owner_id: strawberry.ID | None = option(
        "An owner that a source lists, whose status then counts."
    )
    name: str | None = option("Or a name or an email address.")
    group: bool = option("Whether that name is a team's.", False)


def _proposal(item: Item | None, errors: list[UserError]) -> HitlItemPayload:
    return HitlItemPayload(item=item_object(item) if item else None, user_errors=errors)


@strawberry.type
class TriageMutations:
    @guarded(
        "Acknowledge findings, call them false positives, or set them back to open.", Ability.TRIAGE
    )
    async def triage_findings(
        self,
        info: Info,
        ids: FindingIds,
        to: Annotated[Triage, about("Anything but `ACCEPTED_RISK`.")],
        comment: Annotated[str | None, about("Why. It goes in their evidence packs.")] = None,
    ) -> TriagePayload:
        found, errors = await attempt(info, triage.triage_findings, ids, to, comment)
        changed = [strawberry.ID(finding.id) for finding in found or ()]
        return TriagePayload(finding_ids=changed, user_errors=errors)

    @guarded("Ask for findings to be accepted for a time.", Ability.TRIAGE)
    async def propose_risk_acceptance(
        self,
        info: Info,
        ids: FindingIds,
        until: Annotated[datetime, about("When they come back: within a year.")],
        reason: Reason,
    ) -> HitlItemPayload:
        return _proposal(*await attempt(info, triage.propose_risk_acceptance, ids, until, reason))

    @guarded("Ask for an entity's drift to be taken as meant.", Ability.TRIAGE)
    async def propose_baseline(
        self,
        info: Info,
        entity_id: Annotated[strawberry.ID, about("A workload or identity that has drifted.")],
        reason: Reason,
    ) -> HitlItemPayload:
        return _proposal(*await attempt(info, triage.propose_baseline, entity_id, reason))

    @guarded(
        "Give an entity a primary owner, in place of any assigned before. Scans keep it.",
        Ability.TRIAGE,
    )
    async def assign_owner(
        self, info: Info, input: Annotated[AssignOwnerInput, about("The assignment.")]
    ) -> SyncPayload:
        owner = (input.owner_id, input.name, input.group)
        return sync_payload(*await attempt(info, overrides.assign_owner, input.entity_id, *owner))

    @guarded("Rate a resource, whatever its source says. Scans keep it.", Ability.REVIEW)
    async def assign_sensitivity(
        self,
        info: Info,
        resource_id: Annotated[strawberry.ID, about("The resource.")],
        sensitivity: Annotated[
            str | None,
            about("`public`, `internal`, `confidential`, `restricted`, or null for the source's."),
        ] = None,
    ) -> SyncPayload:
        return sync_payload(
            *await attempt(info, overrides.assign_sensitivity, resource_id, sensitivity)
        )
