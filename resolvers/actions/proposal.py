"""A proposed action, from the queue to its confirmation."""

from datetime import datetime

import strawberry
from strawberry.scalars import JSON

from domain.hitl import actions
from domain.hitl.actions import ActionState
from resolvers.context import Info
from resolvers.entities.interface import Entity
from resolvers.entities.objects import find_entity
from resolvers.exposure.customers import HIDDEN, Exposure, exposure_of_findings
from resolvers.fields import expose, resolver, stored
from resolvers.hitl.item import HitlItem
from resolvers.memories.citation import Quotation

expose(
    ActionState,
    "How far an action has come.",
    PROPOSED="It waits for approval.",
    READY="It is approved, and waits for `executeAction`.",
    RUNNING="A worker is doing it.",
    EXECUTED="It was done, but no sync has shown its effect.",
    CONFIRMED="A later, healthy sync has shown its effect, or the end of the finding it cites.",
    FAILED="It could not be done: see `run.error`.",
    DROPPED="It was denied or withdrawn, or it expired, before it ran.",
)


@strawberry.type(description="One person's approval.")
class ActionApproval:
    record: strawberry.Private[actions.Approval]

    user_id: str = stored("Whose.")
    approved_at: datetime = stored("When.")
    comment: str | None = stored("What they said.")


@strawberry.type(description="What happened once an action's token was used.")
class ActionRun:
    record: strawberry.Private[actions.Run]

    executed_by: str = stored("Who used it.")
    done_at: datetime | None = stored("When the action was done.")
    url: str | None = stored("Where to see what it made, if the vendor says.")
    error: str | None = stored("Why it failed, or is being tried again.")
    confirmed_at: datetime | None = stored("When a sync showed its effect.")
    confirmed_by: strawberry.ID | None = stored("That sync.", name="confirmedBySyncId")


@strawberry.type(description="Something to be done to a record, or at a vendor, if people agree.")
class ActionProposal(HitlItem):
    @resolver("One of `actionTypes`.")
    def action(self) -> str:
        return str(self.record.preview["action"])

    @resolver("As it would be done.")
    def parameters(self) -> JSON:
        return JSON(self.record.preview["parameters"])

    @resolver("Why its proposer asks.")
    def reason(self) -> str:
        return str(self.record.preview["reason"])

    @resolver("The value that it would replace, as that was when it was proposed.")
    def before(self) -> JSON | None:
        return JSON(self.record.preview["before"])

    @resolver("The connector through which it is done. Null if it is done in the workspace.")
    def connector_id(self) -> str | None:
        return (self.record.preview["destination"] or {}).get("connector_id")

    @resolver("The entity that it concerns.")
    async def subject(self, info: Info) -> Entity | None:
        return await find_entity(info, self.record.preview["entity_id"])

    @resolver("The signal that it cites.")
    def signal_id(self) -> strawberry.ID | None:
        return strawberry.ID(self.record.preview["signal_id"])

    @resolver("The finding that it cites.")
    def finding_id(self) -> strawberry.ID | None:
        return strawberry.ID(self.record.preview["finding_id"])

    @resolver(f"The customers that its finding touches now, if it cites one. {HIDDEN}")
    async def exposure(self, info: Info) -> Exposure | None:
        cited = self.record.preview["finding_id"]
        return await exposure_of_findings(info, cited) if cited else None

    @resolver("The words that it rests on, if it came from `proposeFromContext`.")
    def citation(self) -> Quotation | None:
        cited = self.record.preview["citation"]
        return Quotation(item_id=self.record.id, record=cited) if cited else None

    @resolver("How far it has come.")
    async def state(self, info: Info) -> ActionState:
        return (await info.context.require(actions.load_runs, self.record.id)).state_with(
            self.record
        )

    @resolver("Those of this revision, the earliest first.")
    async def approvals(self, info: Info) -> list[ActionApproval]:
        found = await info.context.load(actions.load_approvals, self.record.id)
        return [ActionApproval(record=one) for one in found or ()]

    @resolver("How many its policy asks for.")
    def approvals_needed(self, info: Info) -> int:
        return info.context.member.tenant.settings.policy(self.record.preview["action"]).approvals

    @resolver("Null until its token is used.")
    async def run(self, info: Info) -> ActionRun | None:
        run = await info.context.require(actions.load_runs, self.record.id)
        return ActionRun(record=run) if run.executed_by else None
