"""The texts that a memory can be kept from, and that a proposal can quote."""

from collections.abc import Collection, Sequence
from datetime import datetime
from enum import StrEnum
from typing import NamedTuple

from sqlalchemy import select

from domain.ids import Prefix, with_prefix
from domain.knowledge.documents import Document, load_documents
from domain.knowledge.passages import Passage, load_passages
from domain.memories.memories import Memory, load_memories
from domain.store.entities import load_entities
from domain.store.entity import Entity
from domain.store.surroundings import CONTEXT_TYPES
from domain.tenancy.visibility import Visibility
from models.bulk import select_among
from models.database import Transaction
from models.knowledge import document_links

_PROSE = ("name", "body", "description")
_DATES = ("occurred_at", "starts_at", "created_at")


class SourceKind(StrEnum):
    RECORD = "RECORD"
    MEMORY = "MEMORY"
    PASSAGE = "PASSAGE"


class Part(NamedTuple):
    text: str
    reveals: Sequence[str]  # the types and fields that a quote from it tells of


class Source(NamedTuple):
    id: str
    kind: SourceKind
    heading: str
    parts: Sequence[Part]
    private_to: str | None
    stated_at: datetime


async def load_sources(
    tx: Transaction, visibility: Visibility, ids: Collection[str]
) -> dict[str, Source]:
    """Those that still exist, as far as the caller sees them."""
    memory_ids = [key for key in ids if with_prefix(key, Prefix.MEMORY)]
    passage_ids = [key for key in ids if with_prefix(key, Prefix.PASSAGE)]
    memories = await load_memories(tx, visibility, memory_ids)
    records = await load_entities(tx, visibility, [key for key in ids if ":" not in key])
    passages = (await load_passages(tx, visibility, passage_ids)).values()
    documents = await load_documents(tx, visibility, {one.document_id for one in passages})
    hiding = await _hiding_types(tx, documents)
    found = [
        *map(source_of_memory, memories.values()),
        *(source_of_record(one) for one in records.values() if _is_context(one)),
        *(
            source_of_passage(one, documents[one.document_id], hiding[one.document_id])
            for one in passages
            if one.document_id in documents
        ),
    ]
    return {one.id: one for one in found}


def source_of_memory(memory: Memory) -> Source:
    parts = [Part(memory.text, memory.reveals)]
    private_to = None if memory.shared else memory.author_id
    return Source(memory.id, SourceKind.MEMORY, "", parts, private_to, memory.stated_at)


def source_of_record(record: Entity) -> Source:
    fields = record.fields
    parts = [
        Part(fields[name], (record.type, f"{record.type}.{name}"))
        for name in _PROSE
        if isinstance(fields.get(name), str)
    ]
    dated = next(filter(None, map(fields.get, _DATES)), None)
    # Not its last change: mending a typo does not make what it says any newer.
    stated_at = datetime.fromisoformat(dated) if dated else record.created_at
    return Source(record.id, SourceKind.RECORD, record.name, parts, record.private_to, stated_at)


def source_of_passage(passage: Passage, document: Document, reveals: Sequence[str]) -> Source:
    heading, parts = f"{document.title}: {passage.heading or ''}", [Part(passage.text, reveals)]
    return Source(
        passage.id, SourceKind.PASSAGE, heading, parts, document.private_to, document.created_at
    )


async def _hiding_types(tx: Transaction, document_ids: Collection[str]) -> dict[str, list[str]]:
    link = document_links.c
    linked = select(link.document_id, link.hidden_with).where(link.hidden_with.is_not(None))
    types: dict[str, list[str]] = {key: [] for key in document_ids}
    for key, type_ in await select_among(tx, linked.distinct(), link.document_id, document_ids):
        types[key].append(type_)
    return types


def _is_context(record: Entity) -> bool:
    return record.type in CONTEXT_TYPES and record.is_live
