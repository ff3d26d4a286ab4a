"""Carrying out merges, and undoing them. Each is a sync of the connector that says who is who."""

from collections.abc import Collection, Sequence
from itertools import combinations, product
from typing import cast

from domain.authority.projection import PathChanges
from domain.hitl.items import HitlStatus, Item
from domain.matching.apart import keep_apart
from domain.outbox.queue import JobKind, enqueue_next
from domain.pipeline.checkpoints import Stage
from domain.pipeline.duplicates.candidates import ids_in, release
from domain.pipeline.duplicates.terms import Terms
from domain.pipeline.finishing import finish_sync
from domain.pipeline.requests import Request, sync_of_request
from domain.pipeline.safety.holding import Settled
from domain.pipeline.syncs import (
    Sync,
    SyncStatus,
    create_sync,
    load_sync,
    update_sync,
)
from domain.pipeline.work import Work
from domain.pipeline.writing import mark_outdated, project
from domain.store.assertions import MERGES, load_summaries
from domain.store.entities import load_entities, load_survivors
from domain.store.entity import Change
from domain.store.merges import Merge, assertions_for, load_merged_by, load_merges, members_of
from domain.store.plan import Changes, make_plan
from domain.store.versions import Stamp, next_moment
from domain.tenancy.visibility import EVERYTHING
from models.database import Transaction


async def apply_merge_request(work: Work) -> None:
    async with work.claim.transaction() as tx:
        sync = await load_sync(tx, work.subject)
        await work.progress.begin(Stage.PROJECT)
        stamp = Stamp(sync.id, await next_moment(tx))
        if sync.importer == Request.MERGE:
            await _merge(tx, sync, stamp, sync.report["terms"])
        elif sync.importer == Request.UNMERGE:
            await _unmerge(tx, stamp, str(sync.origin_id))
        else:
            merged = await load_summaries(tx, MERGES)
            await _write(tx, stamp, merged, await load_merges(tx, merged), None)
        await work.progress.end(tx)
        await enqueue_next(tx, work.claim.job, JobKind.EVALUATE)


async def apply_candidate(tx: Transaction, item: Item) -> None:
    """What a person left out of the merge, or denied, is kept apart."""
    offered = ids_in(item.preview)
    if item.status == HitlStatus.DENIED:
        await keep_apart(tx, combinations(offered, 2))
    else:
        terms = cast(Terms, item.terms)
        survivors = await load_survivors(tx, EVERYTHING, offered)
        chosen = terms["members"]
        left_out = (key for key in offered if key not in chosen and survivors[key].id not in chosen)
        await keep_apart(tx, product(left_out, chosen))
        sync = sync_of_request(
            tx, str(item.decided_by), Request.MERGE, connector_id=MERGES, external_id=item.id
        )
        await create_sync(tx, sync)
        await _merge(tx, sync, Stamp(sync.id, await next_moment(tx)), terms, item.id)
        await finish_sync(tx, sync.id, SyncStatus.COMPLETED)
    await release(tx, [item])
    await mark_outdated(tx, (), {item.preview["type"]: offered})


async def _merge(
    tx: Transaction, sync: Sync, stamp: Stamp, terms: Terms, candidate_id: str | None = None
) -> None:
    # Other work may have merged or removed some of them while this waited its turn.
    now = await load_survivors(tx, EVERYTHING, terms["members"])
    is_by_source = sync.origin_id is not None  # which has removed all but the survivor
    standing = (now[key] for key in terms["members"])
    members = list(dict.fromkeys(one.id for one in standing if one.is_live or is_by_source))
    merges = []
    if len(members) > 1:
        merge = Merge(sync.id, members, terms["winners"], stamp.at, sync.submitted_by, candidate_id)
        merges = [*await load_merges(tx, members), merge]
    await _write(tx, stamp, members_of(merges), merges, Change.MERGED)


async def _unmerge(tx: Transaction, stamp: Stamp, merge_id: str) -> None:
    merges = await load_merged_by(tx, EVERYTHING, merge_id)
    undone = next(merge for merge in merges if merge.id == merge_id)
    await keep_apart(tx, combinations(undone.members, 2))
    standing = [merge for merge in merges if merge is not undone]
    await _write(tx, stamp, members_of(merges), standing, Change.UNMERGED)


async def _write(
    tx: Transaction,
    stamp: Stamp,
    entity_ids: Collection[str],
    merges: Sequence[Merge],
    reason: Change | None,
) -> None:
    members = await load_entities(tx, EVERYTHING, entity_ids)
    changes = Changes(MERGES, assertions_for(members.values(), merges, stamp.at))
    plan, no_paths = await make_plan(tx, stamp, changes, reason), PathChanges(set())
    await project(tx, plan, no_paths, Settled(MERGES, (), ()))
    metrics = dict.fromkeys(("records_received", "entities_updated"), len(plan.entities))
    await update_sync(tx, stamp.sync_id, applied_at=stamp.at, metrics=metrics)
