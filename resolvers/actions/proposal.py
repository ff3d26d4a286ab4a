"""A proposed action, from the queue to its confirmation."""

from datetime import datetime

import strawberry
from strawberry.scalars import JSON

from domain.actions.approving import check_run
from domain.connectors.connectors import load_connectors
from domain.hitl import actions
from domain.hitl.actions import ActionState
from domain.hitl.items import Item
from resolvers.connectors.connector import Connector
from resolvers.context import Info
from resolvers.entities.interface import Entity
from resolvers.entities.objects import find_entity
from resolvers.exposure.customers import HIDDEN, Exposure, exposure_of_findings
from resolvers.fields import expose, resolver, stored
from resolvers.hitl.item import HitlItem
from resolvers.identity.members import Member, find_member
from resolvers.memories.citation import Quotation
from resolvers.mutations import UserError, foresee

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

    @resolver("The member that `userId` names.")
    async def approver(self, info: Info) -> Member | None:
        return await find_member(info, self.record.user_id)


@strawberry.type(description="What happened once an action's token was used.")
class ActionRun:
    record: strawberry.Private[actions.Run]

    executed_by: str = stored("Who used it.")
    done_at: datetime | None = stored("When the action was done.")
    url: str | None = stored("Where to see what it made, if the vendor says.")
    error: str | None = stored("Why it failed, or is being tried again.")
    confirmed_at: datetime | None = stored("When a sync showed its effect.")
    confirmed_by: strawberry.ID | None = stored("That sync.", name="confirmedBySyncId")

    @resolver("The member that `executedBy` names.")
    async def executor(self, info: Info) -> Member | None:
        return await find_member(info, self.record.executed_by)


def _connector_id(item: Item) -> str | None:
    return (item.preview["destination"] or {}).get("connector_id")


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
        return _connector_id(self.record)

    @resolver("That connector, unless it has been disconnected.")
    async def connector(self, info: Info) -> Connector | None:
        record = await info.context.load(load_connectors, _connector_id(self.record))
        return Connector(record=record) if record else None

    @resolver("The member that its parameter `assignee` names.")
    async def assignee(self, info: Info) -> Member | None:
        return await find_member(info, self.record.preview["parameters"].get("assignee"))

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

    @resolver("Why the caller may not get its token and run it. Null if they may.")
    async def run_refusal(self, info: Info) -> UserError | None:
        return await foresee(info, check_run, self.record)

    @resolver("Null until its token is used.")
    async def run(self, info: Info) -> ActionRun | None:
        run = await info.context.require(actions.load_runs, self.record.id)
        return ActionRun(record=run) if run.executed_by else None
