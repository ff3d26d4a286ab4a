"""Proposals that signals, findings and agents offer."""

import strawberry
from strawberry.scalars import JSON

from domain.actions import suggesting
from domain.findings.findings import Finding
from domain.signals.signals import Signal
from resolvers.context import Info
from resolvers.fields import resolver, stored


@strawberry.type(description="An input for `proposeAction`. Nothing is proposed until it is sent.")
class SuggestedAction:
    record: strawberry.Private[suggesting.Suggestion]

    parameters: JSON = stored("As far as Spine can fill them in.")
    missing: list[str] = stored("The parameters that a person must add.")
    reason: str = stored("For the approver.")
    entity_id: strawberry.ID | None = stored("The entity that it concerns.")
    signal_id: strawberry.ID | None = stored("The signal that it answers.")
    finding_id: strawberry.ID | None = stored("The finding that it is meant to fix.")

    @resolver("One of `actionTypes`.")
    def action(self) -> str:
        return self.record.action.name


async def _setting(info: Info, entity_id: str) -> suggesting.Setting | None:
    outbound = info.context.services.gateway.outbound
    return await info.context.load(suggesting.load_settings, entity_id, outbound)


async def suggested_for_signal(info: Info, signal: Signal) -> list[SuggestedAction]:
    setting = await _setting(info, signal.entity_id or suggesting.NO_ENTITY)
    found = suggesting.suggest_for_signal(info.context.member, signal, setting) if setting else ()
    return [SuggestedAction(record=one) for one in found]


async def suggested_for_finding(info: Info, finding: Finding) -> list[SuggestedAction]:
    setting = await _setting(info, finding.entity_id)
    found = suggesting.suggest_for_finding(info.context.member, finding, setting) if setting else ()
    return [SuggestedAction(record=one) for one in found]
