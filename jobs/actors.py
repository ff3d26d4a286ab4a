"""The Dramatiq actors. A message carries two ids; all else is read from PostgreSQL."""

from collections.abc import Awaitable, Callable
from functools import partial
from uuid import UUID

import dramatiq

from domain.actions.running import run_action
from domain.connectors.fetching import fetch_pages
from domain.connectors.gateway import Gateway
from domain.connectors.polling import poll_connectors
from domain.outbox.queue import JobKind
from domain.pipeline.assembly import assemble_chains
from domain.pipeline.decisions import apply_decision
from domain.pipeline.duplicates.merging import apply_merge_request
from domain.pipeline.evaluation import evaluate_changes, review_daily
from domain.pipeline.ingestion import ingest
from domain.pipeline.knowledge.embedding import embed_excerpts
from domain.pipeline.knowledge.reading import read_document
from domain.pipeline.overrides import apply_override
from domain.pipeline.publication import publish
from domain.pipeline.recounting import rebuild_rollups
from domain.pipeline.retention import Retention
from domain.pipeline.rollback import roll_back
from domain.pipeline.signalling.review import review_signals
from domain.pipeline.work import Handler, Work
from domain.search.embedder import Embedder
from domain.slack.posting import post_news
from jobs.broker import PromptBroker

HANDLERS: dict[JobKind, Handler] = {
    JobKind.INGEST: ingest,
    JobKind.EVALUATE: evaluate_changes,
    JobKind.PUBLISH: publish,
    JobKind.ROLLBACK: roll_back,
    JobKind.OVERRIDE: apply_override,
    JobKind.MERGE: apply_merge_request,
    JobKind.ASSEMBLE: assemble_chains,
    JobKind.RECOUNT: rebuild_rollups,
    JobKind.DECISION: apply_decision,
    JobKind.SIGNALS: review_signals,
    JobKind.READ: read_document,
    JobKind.POLL: poll_connectors,
}
OUTGOING: dict[JobKind, Callable[[Gateway, Work], Awaitable[None]]] = {
    JobKind.FETCH: fetch_pages,
    JobKind.ACT: run_action,
    JobKind.POST: post_news,
}


def create_handlers(
    gateway: Gateway, embedder: Embedder, retention: Retention
) -> dict[JobKind, Handler]:
    return {
        **HANDLERS,
        **{kind: partial(handler, gateway) for kind, handler in OUTGOING.items()},
        JobKind.EMBED: partial(embed_excerpts, embedder),
        JobKind.DAILY: partial(review_daily, retention),
    }


def create_broker(redis_url: str, run: Callable[[UUID, int], None]) -> PromptBroker:
    """The job's row says what to run: after a restore, an old message's id may be another job's."""
    broker = PromptBroker(redis_url)

    def act(tenant_id: str, job_id: int) -> None:
        run(UUID(tenant_id), job_id)

    for kind in JobKind:
        dramatiq.actor(actor_name=kind.value, queue_name="pipeline", broker=broker)(act)
    broker.delay_queues.clear()  # nothing is sent with a delay, so no thread need poll for it
    return broker
