"""The latest texts about each entity, and what else each of them is about."""

from collections import defaultdict
from collections.abc import Collection
from typing import NamedTuple

from sqlalchemy import select

from domain.knowledge.links import MOST_AT_ONCE, list_documents_about, list_linked_entities
from domain.knowledge.passages import list_passages
from domain.memories.memories import list_memories_about
from domain.memories.sources import Source, source_of_memory, source_of_passage, source_of_record
from domain.store.entities import load_entities
from domain.store.entity import Entity
from domain.store.surroundings import list_context
from domain.tenancy.visibility import Visibility
from models.base import valid
from models.bulk import select_among
from models.database import Transaction
from models.spine import links

MOST_RECORDS = 30
MOST_MEMORIES = 30
MOST_DOCUMENTS = 5
MOST_PASSAGES = 30  # of each


class Mention(NamedTuple):
    source: Source
    subjects: Collection[Entity] = ()


async def load_mentions(
    tx: Transaction, visibility: Visibility, entity_ids: Collection[str]
) -> dict[str, list[Mention]]:
    mentions = await _in_records(tx, visibility, entity_ids)
    for key, some in (await _in_documents(tx, visibility, entity_ids)).items():
        mentions[key] += some
    listing = list_memories_about(visibility, None)
    for key, page in (await listing.page_each(tx, entity_ids, MOST_MEMORIES, None)).items():
        mentions[key] += (Mention(source_of_memory(one)) for one in page.items)
    return mentions


async def _in_records(
    tx: Transaction, visibility: Visibility, entity_ids: Collection[str]
) -> dict[str, list[Mention]]:
    pages = await list_context(visibility, None).page_each(tx, entity_ids, MOST_RECORDS, None)
    record_ids = {one.id for page in pages.values() for one in page.items}
    referring = select(links.c.entity_id, links.c.target_id).where(
        valid(links), links.c.target_id.is_not(None), visibility.of_field(links.c.field)
    )
    pairs = await select_among(tx, referring, links.c.entity_id, record_ids)
    targets = await load_entities(tx, visibility, {target for _, target in pairs})
    subjects = defaultdict(list)
    for record_id, target in pairs:
        if target in targets:
            subjects[record_id].append(targets[target])
    return {
        key: [Mention(source_of_record(one), subjects[one.id]) for one in page.items]
        for key, page in pages.items()
    }


async def _in_documents(
    tx: Transaction, visibility: Visibility, entity_ids: Collection[str]
) -> dict[str, list[Mention]]:
    listing = list_documents_about(visibility, None)
    pages = await listing.page_each(tx, entity_ids, MOST_DOCUMENTS, None)
    ids = {one.id for page in pages.values() for one in page.items}
    if not ids:
        return {}
    passages = await list_passages(visibility).page_each(tx, ids, MOST_PASSAGES, None)
    subjects = await list_linked_entities(visibility).page_each(tx, ids, MOST_AT_ONCE, None)
    return {
        key: [
            Mention(source_of_passage(passage, document, ()), subjects[document.id].items)
            for document in page.items
            for passage in passages[document.id].items
        ]
        for key, page in pages.items()
    }
