"""Memories, and the requests to share them."""

from datetime import datetime
from typing import Annotated, Any

import strawberry
from strawberry.scalars import JSON

from domain.hitl.items import load_items
from domain.ids import Prefix, with_prefix
from domain.memories import claims, memories
from domain.memories.memories import MemoryKind, MemoryOrigin
from domain.store.entities import load_survivors
from resolvers.connections import After, Connection, First
from resolvers.context import Info
from resolvers.entities.interface import Entity
from resolvers.entities.objects import find_entity
from resolvers.fields import FILTER, Node, expose, given, option, resolver, stored
from resolvers.hitl.item import HitlItem
from resolvers.identity.members import Member, find_member
from resolvers.knowledge.documents import find_passage

expose(
    MemoryKind,
    "What sort of thing is remembered.",
    DECISION="Something that was decided.",
    PREFERENCE="How somebody likes things done.",
    INSIGHT="Something that was worked out or noticed.",
    RULE="Something that is always, or never, to be done.",
    FACT="Something that is so.",
)
expose(
    MemoryOrigin,
    "Where a memory's words came from.",
    PERSON="They are its author's own.",
    ASSISTANT="Its author kept them from the assistant.",
    NOTE="Its author kept them from a note, a task, an event or an activity.",
    DOCUMENT="Its author kept them from a document.",
    API_KEY="A program sent them, with its author's API key.",
)


@strawberry.type(description="What a memory says that one of its entity's fields is.")
class MemoryClaim:
    record: strawberry.Private[claims.Claim]

    field: str = stored("Its canonical name.")
    value: JSON = stored("As the field would hold it.")
    is_read: bool = stored("Whether Spine read it from the text.", name="readFromText")


@strawberry.type(description="A field on which a memory and its entity disagree.")
class MemoryConflict:
    field: str = given("Its canonical name.")
    remembered: JSON = given("What the memory claims.")
    truth: JSON = given("What the entity has.")


async def _conflict(
    info: Info, entity_id: str | None, claim: claims.Claim | None, as_of: datetime | None
) -> MemoryConflict | None:
    if claim is None or not (entity := await info.context.load(load_survivors, entity_id, as_of)):
        return None
    if not claim.contradicts(info.context.member.schema.types[entity.type], entity):
        return None
    truth = entity.fields[claim.field]
    return MemoryConflict(field=claim.field, remembered=claim.value, truth=truth)


@strawberry.type(
    description="A request to show a memory to the team. Only its author and reviewers see it."
)
class MemoryShare(HitlItem):
    @resolver("The memory, which `node` gives to others only once it is shared.")
    def memory_id(self) -> strawberry.ID:
        return strawberry.ID(self.record.preview["memory_id"])

    @resolver("What sort of memory it is.")
    def memory_kind(self) -> MemoryKind:
        return MemoryKind(self.record.preview["kind"])

    @resolver("What the team would read.")
    def text(self) -> str:
        return str(self.record.preview["text"])

    @resolver("Where those words came from.")
    def origin(self) -> MemoryOrigin:
        return MemoryOrigin(self.record.preview["origin"])

    @resolver("How sure its author is, from 0 to 1.")
    def confidence(self) -> float:
        return float(self.record.preview["confidence"])

    @resolver("What its author tells the approver.")
    def message(self) -> str | None:
        said: str | None = self.record.preview["message"]
        return said

    @resolver("The entity that it is about.")
    async def subject(self, info: Info) -> Entity | None:
        return await find_entity(info, self.record.preview["entity_id"])

    @resolver("What it says of a field.")
    def claim(self) -> MemoryClaim | None:
        claim = _claim_in(self.record.preview)
        return MemoryClaim(record=claim) if claim else None

    @resolver("How that differs from the truth now, if it does. Approval would raise a signal.")
    async def conflict(self, info: Info) -> MemoryConflict | None:
        shown = self.record.preview
        return await _conflict(info, shown["entity_id"], _claim_in(shown), None)


def _claim_in(preview: dict[str, Any]) -> claims.Claim | None:
    return claims.Claim(**preview["claim"]) if preview["claim"] else None


@strawberry.type(description="Something that a member wants remembered. It never changes a record.")
class Memory(Node):
    record: strawberry.Private[memories.Memory]
    as_of: strawberry.Private[datetime | None] = None

    kind: MemoryKind = stored("What sort of thing it is.")
    text: str = stored("What is remembered.")
    origin: MemoryOrigin = stored("Where those words came from.")
    confidence: float = stored("How sure its author is, from 0 to 1.")
    shared: bool = stored("Whether the team sees it. Otherwise only its author does.")
    created_at: datetime = stored("When it was first kept.")
    valid_at: datetime = stored("When it, or its sharing, last changed.", name="updatedAt")

    @resolver("Whose it is.")
    async def author(self, info: Info) -> Member | None:
        return await find_member(info, self.record.author_id)

    @resolver("What it is about, or the record that this was merged into.")
    async def entity(self, info: Info) -> Entity | None:
        return await find_entity(info, self.record.entity_id, self.as_of)

    @resolver("What it was kept from, if that still exists and the caller may see it.")
    async def source(self, info: Info) -> Node | None:
        return await find_source(info, self.record.source_id)

    @resolver("What it says of one of its entity's fields.")
    def claim(self) -> MemoryClaim | None:
        return MemoryClaim(record=self.record.claim) if self.record.claim else None

    @resolver("How that differs from the truth, if it does. A private memory raises no signal.")
    async def conflict(self, info: Info) -> MemoryConflict | None:
        return await _conflict(info, self.record.entity_id, self.record.claim, self.as_of)

    @resolver("The request to share it as it stands, for its author and for reviewers.")
    async def share_request(self, info: Info) -> MemoryShare | None:
        item = await info.context.load(load_items, self.record.request_id)
        return MemoryShare(record=item) if item else None


async def find_memory(info: Info, id: str | None) -> Memory | None:
    record = await info.context.load(memories.load_memories, id)
    return Memory(record=record) if record else None


async def find_source(info: Info, id: str | None) -> Node | None:
    if with_prefix(id, Prefix.MEMORY):
        return await find_memory(info, id)
    if with_prefix(id, Prefix.PASSAGE):
        return await find_passage(info, id)
    record = await find_entity(info, id)
    return record if record and record.record.is_live else None


@strawberry.input(description="Narrows a list of memories.")
class MemoryFilter:
    kinds: list[MemoryKind] | None = option("Of any of these kinds.")
    origins: list[MemoryOrigin] | None = option("From any of these origins.")
    entity_id: strawberry.ID | None = option("About this entity, or one merged with it.")
    author_id: str | None = option("Of the member with this `userId`.")
    shared: bool | None = option("Shared with the team, or else private.")
    text: str | None = option(f"With all of these words, up to {memories.MOST_WORDS}, in any case.")
    as_of: datetime | None = option("As they were at this time. A forgotten one has no past.")


@strawberry.type
class MemoryQueries:
    @resolver("The caller's own memories and the team's, the newest first.")
    async def memories(
        self,
        info: Info,
        filter: Annotated[MemoryFilter | None, FILTER] = None,
        first: First = 50,
        after: After = None,
    ) -> Connection[Memory]:
        wanted = memories.MemoryFilter(**vars(filter or MemoryFilter()))
        listing = memories.list_memories(info.context.visibility, wanted)
        return await Connection.of(
            info, listing, lambda one: Memory(record=one, as_of=wanted.as_of), first, after
        )
