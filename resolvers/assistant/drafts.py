"""A member's drafts."""

from datetime import datetime
from typing import Annotated

import strawberry

from domain.assistant import drafts
from domain.assistant.dialogue import LONGEST_ANSWER
from domain.tenancy.roles import Ability
from resolvers.connections import After, Connection, First
from resolvers.context import Info
from resolvers.entities.interface import Entity
from resolvers.entities.objects import find_entity
from resolvers.fields import Id, Node, about, given, option, resolver, stored
from resolvers.mutations import DeletionPayload, Payload, attempt
from resolvers.permissions import guarded


@strawberry.type(description="A text that a member keeps and edits. Spine never sends it.")
class Draft(Node):
    record: strawberry.Private[drafts.Draft]

    title: str = stored("What to call it.")
    text: str = stored("Plain text.")
    updated_at: datetime = stored("When it was last saved.")

    @resolver("The entity that it is about.")
    async def entity(self, info: Info) -> Entity | None:
        return await find_entity(info, self.record.entity_id)


async def find_draft(info: Info, id: str) -> Draft | None:
    record = await info.context.load(drafts.load_drafts, id)
    return Draft(record=record) if record else None


@strawberry.input(description="A whole draft.")
class SaveDraftInput:
    id: strawberry.ID | None = option("The one to replace. Otherwise one is made.")
    title: str = given("What to call it.")
    text: str = given(f"Up to {LONGEST_ANSWER:,} characters, such as an answer of Twin's.")
    entity_id: strawberry.ID | None = option("What it is about.")


@strawberry.type(description="The outcome of saving a draft.")
class DraftPayload(Payload):
    draft: Draft | None = given("As it now is.")


@strawberry.type
class DraftQueries:
    @resolver("The caller's own, the latest first.")
    async def drafts(self, info: Info, first: First = 50, after: After = None) -> Connection[Draft]:
        listing = drafts.list_drafts(info.context.visibility)
        return await Connection.of(info, listing, lambda one: Draft(record=one), first, after)


@strawberry.type
class DraftMutations:
    @guarded("Keep a draft, which only the caller can read.", Ability.SELF_SERVE)
    async def save_draft(
        self, info: Info, input: Annotated[SaveDraftInput, about("The draft.")]
    ) -> DraftPayload:
        record, errors = await attempt(info, drafts.save_draft, **vars(input))
        return DraftPayload(draft=Draft(record=record) if record else None, user_errors=errors)

    @guarded("Delete one of the caller's own.", Ability.SELF_SERVE)
    async def delete_draft(self, info: Info, id: Id) -> DeletionPayload:
        return DeletionPayload.of(*await attempt(info, drafts.delete_draft, id))
