"""Keeping, changing, sharing and forgetting memories."""

from dataclasses import replace
from typing import Annotated

import strawberry
from strawberry.scalars import JSON

from domain.memories import keeping, memories, sharing
from domain.memories.keeping import LONGEST_TEXT, MAY_KEEP, SECOND_HAND_CONFIDENCE, UNSAID
from domain.memories.memories import MemoryKind
from domain.tenancy.roles import Ability
from resolvers.context import Info
from resolvers.fields import Id, about, given, option
from resolvers.memories.memory import Memory
from resolvers.mutations import DeletionPayload, Payload, UserError, attempt
from resolvers.permissions import guarded


@strawberry.input(description="A value of one of an entity's fields.")
class MemoryClaimInput:
    field: str = given("Its canonical name.")
    value: JSON = given("Written as for `updateRecord`.")


@strawberry.input(description="A new memory, which is private to its author.")
class CreateMemoryInput:
    kind: MemoryKind = given("What sort of thing it is.")
    text: str = given(f"Up to {LONGEST_TEXT:,} characters.")
    entity_id: strawberry.ID | None = option("What it is about. Not a personal record.")
    confidence: float | None = option(
        f"From 0 to 1. By default 1 for a person's own words, and else {SECOND_HAND_CONFIDENCE}."
    )
    source_id: strawberry.ID | None = option("The note, activity or passage that it is kept from.")
    from_assistant: bool = option("Whether the words are the assistant's.", False)
    claim: strawberry.Maybe[MemoryClaimInput | None] = given(
        "Left out, it is read from the text if that states one value. Null makes no claim."
    )


@strawberry.input(description="Parts of a memory. One that is left out stays as it is.")
class UpdateMemoryInput:
    kind: MemoryKind | None = option("What sort of thing it is.")
    text: str | None = option("A claim that was not given is read again from it.")
    confidence: float | None = option("From 0 to 1.")
    entity_id: strawberry.Maybe[strawberry.ID | None] = given("Null for none. Its claim ends.")
    claim: strawberry.Maybe[MemoryClaimInput | None] = given("Null makes no claim.")


@strawberry.type(description="The outcome of a change to a memory.")
class MemoryPayload(Payload):
    memory: Memory | None = given("As it now is.")


def _payload(memory: memories.Memory | None, errors: list[UserError]) -> MemoryPayload:
    return MemoryPayload(memory=Memory(record=memory) if memory else None, user_errors=errors)


def _claim(
    said: strawberry.Some[MemoryClaimInput | None] | None,
) -> keeping.GivenClaim | keeping.Unsaid | None:
    if not said:
        return UNSAID
    return keeping.GivenClaim(said.value.field, said.value.value) if said.value else None


@strawberry.type
class MemoryMutations:
    @guarded("Remember something. Nobody else sees it until it is shared.", *MAY_KEEP)
    async def create_memory(
        self, info: Info, input: Annotated[CreateMemoryInput, about("The memory.")]
    ) -> MemoryPayload:
        new = replace(keeping.NewMemory(**vars(input)), claim=_claim(input.claim))
        return _payload(*await attempt(info, keeping.create_memory, new))

    @guarded(
        "Change one's own memory. A shared one becomes private, and a waiting request is revised.",
        *MAY_KEEP,
    )
    async def update_memory(
        self, info: Info, id: Id, input: Annotated[UpdateMemoryInput, about("The changes.")]
    ) -> MemoryPayload:
        entity_id = input.entity_id.value if input.entity_id else UNSAID
        changes = keeping.MemoryChanges(
            input.kind, input.text, input.confidence, entity_id, _claim(input.claim)
        )
        return _payload(*await attempt(info, keeping.update_memory, id, changes))

    @guarded("Delete one's own memory, with its past.", *MAY_KEEP)
    async def forget_memory(self, info: Info, id: Id) -> DeletionPayload:
        _, errors = await attempt(info, keeping.forget_memory, id)
        return DeletionPayload.of(id, errors)

    @guarded("Ask for one's own memory to be shared: see its `shareRequest`.", Ability.EDIT)
    async def share_memory(
        self,
        info: Info,
        id: Id,
        message: Annotated[str | None, about("For the approver.")] = None,
    ) -> MemoryPayload:
        return _payload(*await attempt(info, sharing.share_memory, id, message))

    @guarded(
        "Make one's own memory private again or, as an admin, anybody's. It ends a request too.",
        *MAY_KEEP,
    )
    async def unshare_memory(self, info: Info, id: Id) -> MemoryPayload:
        return _payload(*await attempt(info, sharing.unshare_memory, id))
