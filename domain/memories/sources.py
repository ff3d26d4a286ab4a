"""The texts that a memory can be kept from, and that a proposal can quote."""

from collections.abc import Collection, Sequence
from datetime import datetime
from enum import StrEnum
from typing import NamedTuple

from domain.ids import Prefix, with_prefix
from domain.memories.memories import Memory, load_memories
from domain.store.entities import load_entities
from domain.store.entity import Entity
from domain.store.surroundings import CONTEXT_TYPES
from domain.tenancy.visibility import Visibility
from models.database import Transaction

_PROSE = ("name", "body", "description")


class SourceKind(StrEnum):
    RECORD = "RECORD"
    MEMORY = "MEMORY"


class Part(NamedTuple):
    text: str
    reveals: Sequence[str]  # the types and fields that a quote from it tells of


class Source(NamedTuple):
    id: str
    kind: SourceKind
    parts: Sequence[Part]
    is_private: bool
    stated_at: datetime


async def load_sources(
    tx: Transaction, visibility: Visibility, ids: Collection[str]
) -> dict[str, Source]:
    """Those that still exist, as far as the caller sees them."""
    memory_ids = [key for key in ids if with_prefix(key, Prefix.MEMORY)]
    memories = await load_memories(tx, visibility, memory_ids)
    records = await load_entities(tx, visibility, [key for key in ids if ":" not in key])
    found = [
        *map(source_of_memory, memories.values()),
        *(source_of_record(one) for one in records.values() if _is_context(one)),
    ]
    return {one.id: one for one in found}


def source_of_memory(memory: Memory) -> Source:
    parts = [Part(memory.text, memory.reveals)]
    return Source(memory.id, SourceKind.MEMORY, parts, not memory.shared, memory.stated_at)


def source_of_record(record: Entity) -> Source:
    fields = record.fields
    parts = [
        Part(fields[name], (record.type, f"{record.type}.{name}"))
        for name in _PROSE
        if isinstance(fields.get(name), str)
    ]
    dated = next(filter(None, map(fields.get, ("occurred_at", "starts_at", "created_at"))), None)
    # Not its last change: mending a typo does not make what it says any newer.
    stated_at = datetime.fromisoformat(dated) if dated else record.created_at
    return Source(record.id, SourceKind.RECORD, parts, record.private_to is not None, stated_at)


def _is_context(record: Entity) -> bool:
    return record.type in CONTEXT_TYPES and record.is_live
