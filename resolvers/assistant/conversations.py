"""A member's saved conversations with Twin."""

from datetime import datetime
from typing import Annotated

import strawberry

from domain.assistant import conversations
from domain.assistant.conversations import ConversationKind
from domain.tenancy.roles import Ability
from resolvers.assistant.answers import Answer
from resolvers.connections import After, Connection, First
from resolvers.context import Info
from resolvers.entities.interface import Entity
from resolvers.entities.objects import find_entity
from resolvers.fields import Id, Node, about, expose, given, resolver, stored
from resolvers.mutations import DeletionPayload, Payload, attempt
from resolvers.permissions import guarded

expose(
    ConversationKind,
    "What Twin is asked to do in a conversation.",
    CHAT="Answer questions.",
    BRAINSTORM="List ideas.",
    DRAFT="Write a text, such as an email, with no citation marks in it. See `saveDraft`.",
)


@strawberry.type(description="A message, and its answer.")
class ConversationTurn:
    record: strawberry.Private[conversations.Turn]

    message: str = stored("What the member wrote.")
    asked_at: datetime = stored("When.")

    @resolver("Null while anything is hidden from the member that was not at the time.")
    def answer(self) -> Answer | None:
        return Answer(record=self.record.answer) if self.record.answer else None


@strawberry.type(description="A conversation with Twin. Only its author can read it.")
class Conversation(Node):
    record: strawberry.Private[conversations.Conversation]

    kind: ConversationKind = stored("What Twin is asked to do in it.")
    title: str = stored("At first, the start of its first message.")
    created_at: datetime = stored("When it began.")
    updated_at: datetime = stored("When it last got a turn.")

    @resolver("The entity that it is about.")
    async def entity(self, info: Info) -> Entity | None:
        return await find_entity(info, self.record.entity_id)

    @resolver(f"In order. There are at most {conversations.MOST_TURNS}.")
    async def turns(
        self, info: Info, first: First = 20, after: After = None
    ) -> Connection[ConversationTurn]:
        plan, wrap = (conversations.list_turns,), lambda one: ConversationTurn(record=one)
        return await Connection.of_parent(info, self.record.id, plan, wrap, first, after)


async def find_conversation(info: Info, id: str) -> Conversation | None:
    record = await info.context.load(conversations.load_conversations, id)
    return Conversation(record=record) if record else None


@strawberry.type
class ConversationQueries:
    @resolver("One of the caller's own.")
    async def conversation(self, info: Info, id: Id) -> Conversation | None:
        return await find_conversation(info, id)

    @resolver("The caller's own, the latest first.")
    async def conversations(
        self,
        info: Info,
        kind: Annotated[ConversationKind | None, about("Only those of this kind.")] = None,
        first: First = 50,
        after: After = None,
    ) -> Connection[Conversation]:
        listing = conversations.list_conversations(info.context.visibility, kind)
        return await Connection.of(
            info, listing, lambda one: Conversation(record=one), first, after
        )


@strawberry.type(description="The outcome of changing a conversation.")
class ConversationPayload(Payload):
    conversation: Conversation | None = given("As it now is.")


@strawberry.type
class ConversationMutations:
    @guarded("Give one of the caller's own another title.", Ability.SELF_SERVE)
    async def rename_conversation(
        self, info: Info, id: Id, title: Annotated[str, about("The new one.")]
    ) -> ConversationPayload:
        record, errors = await attempt(info, conversations.rename_conversation, id, title)
        renamed = Conversation(record=record) if record else None
        return ConversationPayload(conversation=renamed, user_errors=errors)

    @guarded("Delete one of the caller's own, with its turns.", Ability.SELF_SERVE)
    async def delete_conversation(self, info: Info, id: Id) -> DeletionPayload:
        return DeletionPayload.of(*await attempt(info, conversations.delete_conversation, id))
