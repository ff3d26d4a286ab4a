"""Which entities a document is about. Links follow merges, and come apart with them."""

from collections.abc import Sequence
from datetime import datetime

from sqlalchemy import ColumnElement, any_, delete, func, select, true, union_all

from domain.errors import Invalid, NotFound
from domain.knowledge.documents import Document, list_documents
from domain.paging import EACH_PARENT, Listing
from domain.store.entities import load_survivors
from domain.store.entity import Entity
from domain.store.lists import EntityFilter, list_entities
from domain.store.surroundings import parts_of
from domain.tenancy.visibility import Visibility
from models.base import valid
from models.bulk import among, among_few, upsert_rows
from models.database import Transaction
from models.knowledge import document_links, documents
from models.spine import entities

MOST_AT_ONCE = 100

_links = document_links.c


def list_linked_entities(visibility: Visibility) -> Listing[Entity]:
    """Those of the document that is `EACH_PARENT`, by name."""
    linked = entities.alias("linked")
    survivors = (
        select(func.coalesce(linked.c.merged_into, linked.c.id))
        .join_from(document_links, linked, (linked.c.id == _links.entity_id) & valid(linked))
        .where(_links.document_id == EACH_PARENT, visibility.of_entity(linked))
    )
    return list_entities(visibility, EntityFilter()).where(among_few(entities.c.id, survivors))


def list_documents_about(visibility: Visibility, as_of: datetime | None) -> Listing[Document]:
    """Those of the entity that is `EACH_PARENT`, and of its contacts, deals and tickets."""
    subjects = func.array_append(
        func.array(parts_of(visibility, as_of).scalar_subquery()), EACH_PARENT
    )
    merged = entities.alias("merged")
    linked = select(_links.document_id).where(
        true() if as_of is None else _links.linked_at <= as_of
    )
    direct = linked.where(_links.entity_id == any_(subjects))
    inherited = linked.join_from(merged, document_links, _links.entity_id == merged.c.id).where(
        valid(merged, as_of), merged.c.merged_into == any_(subjects), visibility.of_entity(merged)
    )
    return list_documents(visibility).where(among_few(documents.c.id, union_all(direct, inherited)))


async def require_entities(
    tx: Transaction, visibility: Visibility, entity_ids: Sequence[str]
) -> list[Entity]:
    if len(entity_ids) > MOST_AT_ONCE:
        raise Invalid(f"name up to {MOST_AT_ONCE} entities at once", field="entityIds")
    found = await load_survivors(tx, visibility, entity_ids)
    for entity_id in entity_ids:
        if entity_id not in found:
            raise NotFound(f"there is no entity with the id {entity_id}", field="entityIds")
    return list({one.id: one for one in found.values()}.values())


async def add_links(
    tx: Transaction, visibility: Visibility, document_id: str, subjects: Sequence[Entity]
) -> None:
    """A link to a personal record hides nothing, or others could tell that it was made."""
    types = visibility.schema.types
    rows = [(one.id, None if types[one.type].is_personal else one.type) for one in subjects]
    columns = ("entity_id", "hidden_with")
    await upsert_rows(tx, document_links, columns, rows, overwrite=(), document_id=document_id)


async def remove_links(tx: Transaction, document_id: str, subjects: Sequence[Entity]) -> None:
    ids = [one.id for one in subjects]
    merged = select(entities.c.id).where(valid(entities), among(entities.c.merged_into, ids))
    is_named: ColumnElement[bool] = among(_links.entity_id, ids) | _links.entity_id.in_(merged)
    await tx.execute(delete(document_links).where(_links.document_id == document_id, is_named))
