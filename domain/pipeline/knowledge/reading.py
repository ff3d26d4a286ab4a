"""The job that turns a document's file into passages, and indexes them under its title."""

import asyncio

from sqlalchemy import update

from domain.errors import Invalid
from domain.knowledge.documents import (
    DocumentStatus,
    load_original,
    lock_file,
    require_document,
)
from domain.knowledge.passages import add_passages
from domain.knowledge.splitting import Piece
from domain.pipeline.knowledge.isolation import read_file
from domain.pipeline.work import Work
from domain.search.excerpts import index_document
from domain.tenancy.visibility import EVERYTHING
from models.knowledge import documents


async def read_document(work: Work) -> None:
    """If it has been deleted, `NotFound` ends the job."""
    claim = work.claim
    async with claim.database.transaction(claim.job.tenant_id) as tx:
        document, content = await load_original(tx, EVERYTHING, work.subject)
    is_unread = document.status is DocumentStatus.PENDING
    pieces: list[Piece] = []
    error = None
    if is_unread:
        try:
            pieces = await asyncio.to_thread(read_file, document.format, content)
        except Invalid as refusal:
            error = str(refusal)
    async with claim.transaction() as tx:
        await lock_file(tx, document.file_id)
        document = await require_document(tx, EVERYTHING, document.id)
        if is_unread:
            await add_passages(tx, document.id, pieces)
            status = DocumentStatus.FAILED if error else DocumentStatus.READY
            ending = update(documents).filter_by(id=document.id).values(status=status, error=error)
            await tx.execute(ending)
        await index_document(tx, document)
