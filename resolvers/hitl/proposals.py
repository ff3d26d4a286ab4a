"""Items that a person proposes about findings."""

from datetime import datetime

import strawberry

from domain.severity import Severity
from resolvers.context import Info
from resolvers.entities.interface import Entity
from resolvers.entities.objects import get_entity
from resolvers.exposure.customers import HIDDEN, Exposure, exposure_of_findings
from resolvers.fields import given, resolver
from resolvers.hitl.item import HitlItem


@strawberry.type(description="A finding, as it stood when something was proposed about it.")
class ProposedFinding:
    finding_id: strawberry.ID = given("Its id, for `node`.")
    severity: Severity = given("Its severity then.")
    explanation: str = given("Its explanation then.")


@strawberry.type
class _Proposal(HitlItem):
    @resolver("Why its proposer asks.")
    def reason(self) -> str:
        return str(self.record.preview["reason"])

    @resolver("The findings that approval would settle.")
    def findings(self) -> list[ProposedFinding]:
        return [
            ProposedFinding(
                finding_id=one["id"], severity=one["severity"], explanation=one["explanation"]
            )
            for one in self.record.preview["findings"]
        ]

    @resolver(f"The customers that those findings touch now. {HIDDEN}")
    async def exposure(self, info: Info) -> Exposure | None:
        ids = (one["id"] for one in self.record.preview["findings"])
        return await exposure_of_findings(info, *ids)


@strawberry.type(description="A request to live with some findings for a while.")
class RiskAcceptance(_Proposal):
    @resolver("When the acceptance would end.")
    def until(self) -> datetime:
        return datetime.fromisoformat(self.record.preview["at"])


@strawberry.type(description="A request to measure an entity's drift from a later moment.")
class BaselineChange(_Proposal):
    @resolver("The entity, as it was at the moment that would become its baseline.")
    async def entity(self, info: Info) -> Entity:
        shown = self.record.preview
        return await get_entity(
            info, shown["findings"][0]["entity_id"], datetime.fromisoformat(shown["at"])
        )
