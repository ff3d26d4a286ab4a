"""From context to truth: the changes that words suggest, and proposing one."""

from datetime import datetime
from typing import Annotated

import strawberry
from strawberry.scalars import JSON

from domain.actions.quoting import QuotedChange, propose_from_context
from domain.memories import suggestions
from domain.memories.citations import LONGEST_QUOTE, Quote
from domain.tenancy.roles import Ability
from resolvers.actions.mutations import ActionProposalPayload, proposal_payload
from resolvers.context import Info
from resolvers.fields import Node, about, given, option, resolver, stored
from resolvers.memories.memory import find_source
from resolvers.mutations import attempt
from resolvers.permissions import guarded


@strawberry.type(description="An input for `proposeFromContext`. Nothing is proposed until then.")
class SuggestedChange:
    record: strawberry.Private[suggestions.Suggestion]

    entity_id: strawberry.ID = stored("The entity.")
    field: str = stored("The field's canonical name.")
    value: JSON = stored("What the words say that it is.")
    truth: JSON | None = stored("What it is now. Null if it is empty.")
    quote: str = stored("The sentence that says so.")
    source_id: strawberry.ID = stored("Where that sentence is.")
    stated_at: datetime = stored("When the source was written, or what it tells of took place.")
    is_private: bool = stored("Whether the source is private, and so needs `discloseQuote`.")

    @resolver("The note, activity, memory or passage.")
    async def source(self, info: Info) -> Node | None:
        return await find_source(info, self.record.source_id)


async def suggested_changes(info: Info, entity_id: str) -> list[SuggestedChange]:
    currency = info.context.member.tenant.settings.currency
    found = await info.context.load(suggestions.load_suggestions, entity_id, currency)
    return [SuggestedChange(record=one) for one in found or ()]


@strawberry.input(description="A change to one field, and the words that call for it.")
class ProposeFromContextInput:
    source_id: strawberry.ID = given("A note, task, event, activity, memory or document's passage.")
    quote: str = given(f"Up to {LONGEST_QUOTE:,} characters of it. Case and spacing may differ.")
    entity_id: strawberry.ID = given("The record to change.")
    field: str = given("Its canonical name.")
    value: JSON = given("Written as for `updateRecord`.")
    reason: str | None = option("For the approver, who sees the quote in any case.")
    signal_id: strawberry.ID | None = option("A signal that it answers.")
    disclose_quote: bool = option("Lets the team see a quote from a private source.", False)


@strawberry.type
class ContextMutations:
    @guarded("Propose an `update_field` action that cites its source.", Ability.EDIT)
    async def propose_from_context(
        self, info: Info, input: Annotated[ProposeFromContextInput, about("The change.")]
    ) -> ActionProposalPayload:
        quote = Quote(input.source_id, input.quote, input.disclose_quote)
        change = QuotedChange(
            quote, input.entity_id, input.field, input.value, input.reason, input.signal_id
        )
        return proposal_payload(*await attempt(info, propose_from_context, change))
