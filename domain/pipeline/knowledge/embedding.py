"""The job that gives excerpts their vectors, a slice at a time."""

import time
from collections.abc import Mapping
from datetime import UTC, datetime, timedelta

from sqlalchemy import delete, exists, select

from domain.outbox.alarms import set_alarm
from domain.outbox.queue import JobKind, JobState, enqueue
from domain.pipeline.work import Work
from domain.search.embedder import RETRY_SECONDS, Embedder
from domain.search.model import Model
from domain.search.vectors import has_pgvector, load_unembedded, store_vectors
from models.database import Transaction
from models.outbox import outbox

_SLICE_SECONDS = 1
_MOST_IN_A_SLICE = 400
_PAUSE = timedelta(seconds=4)

_IS_EMBEDDING = outbox.c.kind == JobKind.EMBED
_IS_BUSY = select(
    exists().where(outbox.c.lock == JobKind.INGEST.lock, outbox.c.state != JobState.DEAD)
)


async def embed_excerpts(embedder: Embedder, work: Work) -> None:
    """Each slice is a job, so a thread is soon free for any other that is waiting."""
    claim, model = work.claim, embedder.model
    texts = None
    if model:
        async with claim.database.transaction(claim.job.tenant_id) as tx:
            if await has_pgvector(tx):
                texts = await load_unembedded(tx, model.key, _MOST_IN_A_SLICE)
    if model is None or texts is None:
        async with claim.transaction() as tx:
            later = datetime.now(UTC) + timedelta(seconds=RETRY_SECONDS)
            set_alarm(tx, JobKind.EMBED, later if embedder.is_on else None)
        return
    vectors = _embed_slice(model, texts)
    async with claim.transaction() as tx:
        is_stuck = await store_vectors(tx, model.key, vectors) < len(vectors)
        await _go_on(tx, model, is_stuck)


def _embed_slice(model: Model, texts: Mapping[str, str]) -> dict[str, list[float]]:
    vectors, end = {}, time.monotonic() + _SLICE_SECONDS
    for key, text in texts.items():
        vectors[key] = model.embed(text)
        if time.monotonic() > end:
            break
    return vectors


async def _go_on(tx: Transaction, model: Model, is_stuck: bool) -> None:
    """Replace all waiting jobs with one. Each was committed with its excerpts, so none is lost."""
    await tx.execute(delete(outbox).where(_IS_EMBEDDING, outbox.c.state == JobState.PENDING))
    set_alarm(tx, JobKind.EMBED, None)
    if await load_unembedded(tx, model.key, 1):
        after = _PAUSE if is_stuck or await tx.scalar(_IS_BUSY) else timedelta(0)
        await enqueue(tx, JobKind.EMBED, None, lane=None, after=after)
