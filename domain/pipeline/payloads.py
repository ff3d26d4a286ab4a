"""Stores a submission as a sync, before we answer, and reads its payload back."""

import zlib
from collections.abc import Iterable
from dataclasses import replace

from sqlalchemy import insert, select

from domain.errors import Conflict
from domain.outbox.queue import JobKind, enqueue
from domain.pipeline.intake import Submission
from domain.pipeline.syncs import Sync, create_sync, load_sync, new_sync
from domain.sources.correction import CORRECTION
from domain.sources.importer import Part, Payload
from domain.sources.importers import IMPORTERS
from domain.sources.scan import Scan, ScanMode
from domain.store.assertions import load_documents
from models.database import Transaction
from models.syncs import sync_parts


def sync_for(tx: Transaction, submission: Submission, user_id: str) -> Sync:
    envelope = {name: value for name, value in vars(submission).items() if name in Sync._fields}
    return new_sync(tx, user_id, **envelope)


async def submit(tx: Transaction, submission: Submission, user_id: str) -> tuple[Sync, bool]:
    """The sync, and whether it is new."""
    sync = sync_for(tx, submission, user_id)
    if not await create_sync(tx, sync):
        earlier = await load_sync(tx, sync.id)
        if earlier.content_hash != sync.content_hash:
            message = (
                f"{sync.connector_id} has already sent {sync.external_id!r} with other content"
            )
            raise Conflict(message, field="syncId")
        return earlier, False
    for position, part in enumerate(submission.parts):
        await store_part(tx, sync.id, position, part)
    await enqueue(tx, JobKind.INGEST, sync.id, lane=sync.connector_id)
    return sync, True


async def store_part(tx: Transaction, sync_id: str, position: int, compressed: Part) -> None:
    row = {"sync_id": sync_id, "position": position, **vars(compressed)}
    await tx.execute(insert(sync_parts).values(row))


async def read_scan(tx: Transaction, sync: Sync) -> Scan:
    rows = await tx.all(
        select(sync_parts).where(sync_parts.c.sync_id == sync.id).order_by(sync_parts.c.position)
    )
    return await scan_of(tx, sync, (Part(row.name, row.content, row.hints) for row in rows))


async def scan_of(tx: Transaction, sync: Sync, compressed: Iterable[Part]) -> Scan:
    parts = [replace(part, content=zlib.decompress(part.content)) for part in compressed]
    documents = await load_documents(tx, sync.connector_id, sync.importer)
    payload = Payload(sync.connector_id, ScanMode(sync.mode), parts, documents, sync.scanned_at)
    scan = IMPORTERS[sync.importer].read(payload)
    if sync.importer != CORRECTION.name:  # whose document is already under its importer's name
        scan.nodes = [
            node._replace(document={sync.importer: node.document}) if node.document else node
            for node in scan.nodes
        ]
    return scan
