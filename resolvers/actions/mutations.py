"""Proposing and executing. Approval is a decision in the queue, like any other."""

from typing import Annotated

import strawberry
from strawberry.scalars import JSON

from domain.actions import approving, proposing
from domain.hitl.items import Item
from domain.tenancy.roles import Ability
from resolvers.actions.proposal import ActionProposal
from resolvers.context import Info
from resolvers.fields import Id, about, given, option
from resolvers.mutations import Payload, UserError, attempt
from resolvers.permissions import guarded

_PARAMETERS = "As the action's `parametersSchema` says."


@strawberry.input(description="An action, for somebody else to approve.")
class ProposeActionInput:
    action: str = given("One of `actionTypes`.")
    entity_id: strawberry.ID | None = option("By default, that of the signal or the finding.")
    parameters: JSON = given(_PARAMETERS)
    reason: str = given("For the approver.")
    signal_id: strawberry.ID | None = option("A signal that it answers.")
    finding_id: strawberry.ID | None = option("A finding that it is meant to fix.")


@strawberry.type(description="The outcome of a step in an action's life.")
class ActionProposalPayload(Payload):
    proposal: ActionProposal | None = given("As it now is.")


@strawberry.type(description="The outcome of asking for a new token.")
class ApprovalTokenPayload(ActionProposalPayload):
    approval_token: str | None = given("Good once, for 15 minutes. It is shown once.")


def proposal_payload(item: Item | None, errors: list[UserError]) -> ActionProposalPayload:
    proposal = ActionProposal(record=item) if item else None
    return ActionProposalPayload(proposal=proposal, user_errors=errors)


@strawberry.type
class ActionMutations:
    @guarded("Put an action in the queue. It expires if it has not run in 7 days.", Ability.PROPOSE)
    async def propose_action(
        self, info: Info, input: Annotated[ProposeActionInput, about("The action.")]
    ) -> ActionProposalPayload:
        return proposal_payload(
            *await attempt(info, proposing.propose, proposing.Proposal(**vars(input)))
        )

    @guarded("Change one's own proposal. It then needs its approvals anew.", Ability.PROPOSE)
    async def revise_action(
        self,
        info: Info,
        id: Id,
        parameters: Annotated[JSON, about(_PARAMETERS)],
        reason: Annotated[str | None, about("A new one.")] = None,
    ) -> ActionProposalPayload:
        return proposal_payload(*await attempt(info, proposing.revise, id, parameters, reason))

    @guarded("Take back one's own proposal, if it has not run.", Ability.PROPOSE)
    async def withdraw_action(self, info: Info, id: Id) -> ActionProposalPayload:
        return proposal_payload(*await attempt(info, proposing.withdraw, id))

    @guarded("For its proposer or an approver. The last token ends.", Ability.EDIT, Ability.REVIEW)
    async def renew_approval_token(self, info: Info, id: Id) -> ApprovalTokenPayload:
        issued, errors = await attempt(info, approving.renew_token, id)
        item, token = issued or (None, None)
        if token:
            info.context.secrets.add(token)
        return ApprovalTokenPayload(**vars(proposal_payload(item, errors)), approval_token=token)

    @guarded(
        "Hand an approved action to a worker. `hitlFeed` follows it.", Ability.EDIT, Ability.REVIEW
    )
    async def execute_action(
        self,
        info: Info,
        id: Id,
        approval_token: Annotated[str | None, about("Or send it as `x-approval-token`.")] = None,
    ) -> ActionProposalPayload:
        token = approval_token or info.context.headers.get("x-approval-token")
        return proposal_payload(*await attempt(info, approving.execute, id, token))
