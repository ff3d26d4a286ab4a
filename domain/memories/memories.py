"""Reading memories. Each is its author's alone until its sharing has been approved."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum
from typing import NamedTuple

from sqlalchemy import ColumnElement, func, literal, select, true, union_all

from domain.errors import Invalid
from domain.memories.claims import Claim
from domain.paging import EACH_PARENT, Listing, Ordering
from domain.tenancy.visibility import Visibility
from models.base import AnyRow, AnySelect, Key, valid
from models.bulk import among, among_few, select_among
from models.database import Transaction
from models.memories import memories
from models.spine import UNICODE, entities

MOST_WORDS = 20  # in a filter


class MemoryKind(StrEnum):
    DECISION = "DECISION"
    PREFERENCE = "PREFERENCE"
    INSIGHT = "INSIGHT"
    RULE = "RULE"
    FACT = "FACT"


class MemoryOrigin(StrEnum):
    PERSON = "PERSON"
    ASSISTANT = "ASSISTANT"
    NOTE = "NOTE"
    DOCUMENT = "DOCUMENT"
    API_KEY = "API_KEY"


class Memory(NamedTuple):
    id: str
    author_id: str
    kind: str
    text: str
    origin: str
    confidence: float
    entity_id: str | None  # which may since have been merged into another
    source_id: str | None
    claim: Claim | None
    reveals: Sequence[str]
    shared: bool
    request_id: str | None
    created_at: datetime
    stated_at: datetime
    valid_at: datetime


@dataclass(frozen=True)
class MemoryFilter:
    kinds: Sequence[MemoryKind] | None = None
    origins: Sequence[MemoryOrigin] | None = None
    entity_id: str | None = None
    author_id: str | None = None
    shared: bool | None = None
    text: str | None = None
    as_of: datetime | None = None


MEMORY_COLUMNS = memories.c[Memory._fields]


def list_memories(visibility: Visibility, wanted: MemoryFilter) -> Listing[Memory]:
    """The newest first."""
    statement = select_memories(visibility, wanted.as_of)
    for column, values in ((memories.c.kind, wanted.kinds), (memories.c.origin, wanted.origins)):
        if values is not None:
            statement = statement.where(among(column, values))
    if wanted.entity_id is not None:
        survivor = select(func.coalesce(entities.c.merged_into, entities.c.id)).where(
            valid(entities, wanted.as_of), entities.c.id == literal(wanted.entity_id, Key)
        )
        statement = statement.where(_is_about(survivor.scalar_subquery(), wanted.as_of))
    if wanted.author_id is not None:
        statement = statement.where(memories.c.author_id == wanted.author_id)
    if wanted.shared is not None:
        statement = statement.where(memories.c.shared == wanted.shared)
    statement = statement.where(*_has_words(wanted.text or ""))
    ordering = Ordering(memories.c["created_at", "id"], descending=True)
    return Listing(statement, ordering, memory_from)


def list_memories_about(visibility: Visibility, as_of: datetime | None) -> Listing[Memory]:
    """About `EACH_PARENT`, or a record that was merged into it."""
    listing = list_memories(visibility, MemoryFilter(as_of=as_of))
    return listing.where(_is_about(EACH_PARENT, as_of))


async def load_memories(
    tx: Transaction, visibility: Visibility, ids: Iterable[str], as_of: datetime | None = None
) -> dict[str, Memory]:
    rows = await select_among(tx, select_memories(visibility, as_of), memories.c.id, ids)
    return {row.id: memory_from(row) for row in rows}


def select_memories(visibility: Visibility, as_of: datetime | None) -> AnySelect:
    is_own = memories.c.author_id == visibility.user_id if visibility.user_id else true()
    return select(*MEMORY_COLUMNS).where(
        valid(memories, as_of),
        memories.c.shared | is_own,
        visibility.of_subjects(memories.c.reveals),
    )


def memory_from(row: AnyRow) -> Memory:
    memory = Memory._make(row[: len(Memory._fields)])
    return memory._replace(claim=row.claim and Claim(**row.claim))


def _is_about(survivor_id: ColumnElement[str], as_of: datetime | None) -> ColumnElement[bool]:
    merged = entities.alias("merged")
    others = select(merged.c.id).where(valid(merged, as_of), merged.c.merged_into == survivor_id)
    return among_few(memories.c.entity_id, union_all(select(survivor_id), others))


def _has_words(text: str) -> list[ColumnElement[bool]]:
    wanted = set(text.split())
    if len(wanted) > MOST_WORDS:
        raise Invalid(f"text has at most {MOST_WORDS} words", field="text")
    lowered = func.lower(memories.c.text.collate(UNICODE))
    return [lowered.contains(word.lower(), autoescape=True) for word in sorted(wanted)]
