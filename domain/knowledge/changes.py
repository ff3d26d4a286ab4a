"""Adding, changing and deleting documents."""

from collections.abc import Sequence
from hashlib import sha256
from secrets import token_hex
from typing import Any, NamedTuple

from sqlalchemy import delete, exists, update
from sqlalchemy.dialects.postgresql import insert

from domain.audit import log as audit
from domain.errors import Forbidden, Invalid
from domain.ids import Prefix
from domain.knowledge.accounts import reconsider_accounts
from domain.knowledge.documents import (
    DOCUMENT_COLUMNS,
    Document,
    DocumentStatus,
    document_from,
    list_documents,
    lock_file,
    require_document,
)
from domain.knowledge.formats import Format, format_of, title_from
from domain.knowledge.links import add_links, remove_links, require_entities
from domain.outbox.queue import JobKind, enqueue
from domain.registry.text import storable
from domain.store.entity import Entity, lookup_key
from domain.tenancy.members import Member
from domain.tenancy.roles import Ability
from models.database import Transaction
from models.knowledge import document_files, documents

LONGEST_TITLE = 255


class Draft(NamedTuple):
    title: str
    file_name: str
    format: Format
    content: bytes

    @classmethod
    def of_file(cls, name: str, content: bytes, title: str | None) -> "Draft":
        return cls(title or title_from(name), name, format_of(name, content), content)


class Added(NamedTuple):
    document: Document
    is_new: bool


async def add_text(
    tx: Transaction, member: Member, title: str, text: str, entity_ids: Sequence[str], shared: bool
) -> Added:
    title, text = _clean_title(title), storable(text)
    if not text.strip():
        raise Invalid("there is no text", field="text")
    draft = Draft(title, f"{title}.md", Format.MARKDOWN, text.encode())
    return await add_document(tx, member, draft, entity_ids, shared)


async def add_document(
    tx: Transaction, member: Member, draft: Draft, entity_ids: Sequence[str], shared: bool
) -> Added:
    """Reuses a document of the same file and sharing, if the member can see one."""
    subjects = await require_entities(tx, member.visibility, entity_ids)
    file_id = sha256(draft.content).hexdigest()
    await lock_file(tx, file_id)
    same = list_documents(member.visibility, shared=shared).where(documents.c.file_id == file_id)
    known = (await same.page(tx, 1)).items
    if not known:
        document = await _create(tx, member, draft, file_id, shared)
    elif (document := known[0]).status is DocumentStatus.FAILED:
        again = {"status": DocumentStatus.PENDING, "error": None}
        document = await _set(tx, document, format=draft.format, file_name=draft.file_name, **again)
        await enqueue(tx, JobKind.READ, document.id, lane=None)
    await _link(tx, member, document, subjects)
    return Added(document, is_new=not known)


async def update_document(
    tx: Transaction, member: Member, document_id: str, title: str | None, shared: bool | None
) -> Document:
    document = await _locked(tx, member, document_id)
    if shared is not None and shared != (document.private_to is None):
        if document.added_by != member.user_id:
            raise Forbidden("only whoever added a document decides who sees it", field="shared")
        action = "document.share" if shared else "document.unshare"
        audit.record(tx, member.user_id, action, document.id, {})
        document = await _set(tx, document, private_to=None if shared else member.user_id)
        await reconsider_accounts(tx, document.id)
    if title is not None and _clean_title(title) != document.title:
        document = await _set(tx, document, **_titled(title))
        _record(tx, member, "document.rename", document)
        if document.status is DocumentStatus.READY:  # its passages are indexed under its title
            await enqueue(tx, JobKind.READ, document.id, lane=None)
    return document


async def link_document(
    tx: Transaction, member: Member, document_id: str, entity_ids: Sequence[str]
) -> Document:
    document = await _locked(tx, member, document_id)
    await _link(tx, member, document, await require_entities(tx, member.visibility, entity_ids))
    return document


async def unlink_document(
    tx: Transaction, member: Member, document_id: str, entity_ids: Sequence[str]
) -> Document:
    document = await _locked(tx, member, document_id)
    subjects = await require_entities(tx, member.visibility, entity_ids)
    await _reconsider(tx, document)
    await remove_links(tx, document.id, subjects)
    _record_links(tx, member, "document.unlink", document, subjects)
    return document


async def delete_document(tx: Transaction, member: Member, document_id: str) -> None:
    """Its links, passages and all that was indexed of them go with its row."""
    document = await _locked(tx, member, document_id)
    if document.added_by != member.user_id and Ability.OPERATE not in member.abilities:
        raise Forbidden("only whoever added a document, or an admin, may delete it", field="id")
    await _reconsider(tx, document)
    await tx.execute(delete(documents).filter_by(id=document.id))
    is_needed = exists().where(documents.c.file_id == document.file_id)
    await tx.execute(delete(document_files).filter_by(id=document.file_id).where(~is_needed))
    _record(tx, member, "document.delete", document)


async def _create(
    tx: Transaction, member: Member, draft: Draft, file_id: str, shared: bool
) -> Document:
    storing = insert(document_files).values(id=file_id, content=draft.content)
    creating = insert(documents).values(
        id=f"{Prefix.DOCUMENT}:{token_hex(12)}",
        file_id=file_id,
        file_name=draft.file_name,
        format=draft.format,
        size=len(draft.content),
        added_by=member.user_id,
        private_to=None if shared else member.user_id,
        status=DocumentStatus.PENDING,
        **_titled(draft.title),
    )
    await tx.execute(storing.on_conflict_do_nothing())
    document = document_from((await tx.execute(creating.returning(*DOCUMENT_COLUMNS))).one())
    await enqueue(tx, JobKind.READ, document.id, lane=None)
    _record(tx, member, "document.add", document)
    return document


async def _locked(tx: Transaction, member: Member, document_id: str) -> Document:
    """The document, read again under its file's lock."""
    await lock_file(tx, (await require_document(tx, member.visibility, document_id)).file_id)
    return await require_document(tx, member.visibility, document_id)


async def _set(tx: Transaction, document: Document, **values: Any) -> Document:
    updating = update(documents).filter_by(id=document.id).values(values)
    return document_from((await tx.execute(updating.returning(*DOCUMENT_COLUMNS))).one())


async def _link(
    tx: Transaction, member: Member, document: Document, subjects: Sequence[Entity]
) -> None:
    await add_links(tx, member.visibility, document.id, subjects)
    _record_links(tx, member, "document.link", document, subjects)
    if subjects:
        await _reconsider(tx, document)


async def _reconsider(tx: Transaction, document: Document) -> None:
    if document.private_to is None:
        await reconsider_accounts(tx, document.id)


def _record_links(
    tx: Transaction, member: Member, action: str, document: Document, subjects: Sequence[Entity]
) -> None:
    if entity_ids := sorted(one.id for one in subjects if one.private_to is None):
        _record(tx, member, action, document, entities=entity_ids)


def _record(
    tx: Transaction, member: Member, action: str, document: Document, **details: Any
) -> None:
    """Audits only shared documents, and not their titles, which would outlast a deletion."""
    if document.private_to is None:
        audit.record(tx, member.user_id, action, document.id, details)


def _titled(title: str) -> dict[str, str]:
    title = _clean_title(title)
    return {"title": title, "title_key": lookup_key(title)}


def _clean_title(text: str) -> str:
    title = " ".join(storable(text).split())
    if not 0 < len(title) <= LONGEST_TITLE:
        raise Invalid(f"a title has 1 to {LONGEST_TITLE} characters", field="title")
    return title
