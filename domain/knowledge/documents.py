"""Reading documents, and who may."""

from collections.abc import Iterable
from datetime import datetime
from enum import StrEnum
from typing import NamedTuple

from sqlalchemy import ColumnElement, exists, select, true

from domain.errors import NotFound
from domain.knowledge.formats import Format
from domain.paging import Listing, Ordering
from domain.tenancy.visibility import Visibility
from models.base import AnyRow
from models.bulk import select_among
from models.database import Transaction
from models.knowledge import document_files, document_links, documents


class DocumentStatus(StrEnum):
    PENDING = "pending"
    READY = "ready"
    FAILED = "failed"


class Document(NamedTuple):
    id: str
    format: Format
    status: DocumentStatus
    title: str
    file_id: str
    file_name: str
    size: int
    added_by: str
    private_to: str | None
    error: str | None
    created_at: datetime


DOCUMENT_COLUMNS = documents.c[Document._fields]


def is_shown(visibility: Visibility) -> ColumnElement[bool]:
    """A document is hidden with any type that it is linked to, except from whoever added it."""
    if not visibility.hidden_types:
        return visibility.of_personal(documents.c.private_to)
    link = document_links.alias("hiding")
    is_about_hidden = exists().where(
        link.c.document_id == documents.c.id,
        link.c.hidden_with.in_(sorted(visibility.hidden_types)),
    )
    is_own = documents.c.added_by == visibility.user_id
    return visibility.of_personal(documents.c.private_to) & (is_own | ~is_about_hidden)


def list_documents(
    visibility: Visibility, status: DocumentStatus | None = None, shared: bool | None = None
) -> Listing[Document]:
    """The newest first."""
    statement = select(*DOCUMENT_COLUMNS).where(
        is_shown(visibility),
        true() if status is None else documents.c.status == status,
        true() if shared is None else documents.c.private_to.is_(None) == shared,
    )
    ordering = Ordering(documents.c["created_at", "id"], descending=True)
    return Listing(statement, ordering, document_from)


async def load_documents(
    tx: Transaction, visibility: Visibility, ids: Iterable[str]
) -> dict[str, Document]:
    rows = await select_among(tx, list_documents(visibility).statement, documents.c.id, ids)
    return {row.id: document_from(row) for row in rows}


async def require_document(tx: Transaction, visibility: Visibility, document_id: str) -> Document:
    if found := (await load_documents(tx, visibility, [document_id])).get(document_id):
        return found
    raise NotFound("there is no document with this id", field="id")


async def load_original(
    tx: Transaction, visibility: Visibility, document_id: str
) -> tuple[Document, bytes]:
    document = await require_document(tx, visibility, document_id)
    content = await tx.scalar(select(document_files.c.content).filter_by(id=document.file_id))
    if content is None:
        raise NotFound("the document has just been deleted", field="id")
    return document, content


async def lock_file(tx: Transaction, file_id: str) -> None:
    """Held by whatever changes a document, since others may share its file."""
    await tx.lock(f"file:{file_id}")


def document_from(row: AnyRow) -> Document:
    rest = row[3 : len(Document._fields)]
    return Document(row.id, Format(row.format), DocumentStatus(row.status), *rest)
