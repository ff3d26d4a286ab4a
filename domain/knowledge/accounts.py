"""Shared documents as their accounts' context, which `context_gap` looks for."""

from collections.abc import Collection
from datetime import datetime

from sqlalchemy import exists, func, insert, select

from domain.outbox.queue import JobKind, enqueue
from models.base import valid
from models.bulk import select_among
from models.database import Transaction
from models.knowledge import document_links, documents
from models.spine import entities
from models.syncs import pending_evaluations

_ACCOUNT_ID = func.coalesce(entities.c.merged_into, entities.c.id)
_LINKED = (
    select(_ACCOUNT_ID)
    .join_from(document_links, entities, entities.c.id == document_links.c.entity_id)
    .where(valid(entities), document_links.c.hidden_with == "account")
)
_other = document_links.alias("other")
# A signal on an account must not tell of a document that some who see the account may not.
_IS_FOR_ALL = documents.c.private_to.is_(None) & ~exists().where(
    _other.c.document_id == documents.c.id, _other.c.hidden_with != "account"
)
_LAST_ADDED = (
    _LINKED.add_columns(func.max(documents.c.created_at))
    .join(documents, documents.c.id == document_links.c.document_id)
    .where(_IS_FOR_ALL)
    .group_by(_ACCOUNT_ID)
)


async def load_last_documents(
    tx: Transaction, account_ids: Collection[str]
) -> list[tuple[str, datetime]]:
    """Each account that has one, with when its newest was added."""
    return [(key, at) for key, at in await select_among(tx, _LAST_ADDED, _ACCOUNT_ID, account_ids)]


async def reconsider_accounts(tx: Transaction, document_id: str) -> None:
    """Have the signals of the accounts that it is now linked to judged after the commit."""
    if linked := list(await tx.scalars(_LINKED.where(document_links.c.document_id == document_id))):
        outdated = {"changed_at": func.clock_timestamp(), "entity_ids": linked}
        await tx.execute(insert(pending_evaluations).values(outdated).inline())
        await enqueue(tx, JobKind.EVALUATE, None, lane=None)
