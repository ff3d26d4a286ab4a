"""The project stage: the one place where a plan becomes the Spine."""

from collections import Counter, defaultdict
from collections.abc import Collection, Mapping

from sqlalchemy import func, insert

from domain.authority.projection import PathChanges, write_paths
from domain.pipeline import invariants
from domain.pipeline.safety.holding import Blocked, Settled, update_holds
from domain.registry.graph import EdgeType
from domain.store.entity import Change
from domain.store.plan import Plan
from domain.store.writer import write
from models.database import Transaction
from models.syncs import pending_evaluations


async def project(
    tx: Transaction,
    plan: Plan,
    paths: PathChanges,
    settled: Settled,
    blocked: Blocked | None = None,
) -> None:
    """Call it last in a job: it locks items in the queue, which people may be waiting to decide."""
    linked = await write(tx, plan)
    async with invariants.paths_add_up(tx, plan.stamp.sync_id, paths):
        await write_paths(tx, plan.stamp, paths)
    released = await update_holds(tx, plan.stamp, settled, blocked)
    changed: defaultdict[str, list[str]] = defaultdict(list)
    for key, (_, after) in plan.entities.items():
        changed[after.type].append(key)
    if any(edge.type == EdgeType.HOLDS_DATA_OF for edge in plan.changes.edges):
        changed.setdefault("resource", [])  # which has data links worked out again
    outdated = linked.union(paths.subjects, released, changed.get("account", ()))
    await mark_outdated(tx, outdated, changed, plan.stamp.sync_id)


async def mark_outdated(
    tx: Transaction,
    entity_ids: Collection[str] | None,
    changed: Mapping[str, list[str]] | None = None,
    sync_id: str | None = None,
) -> None:
    """The next evaluation judges these again, or with None everything."""
    listed = None if entity_ids is None else list(entity_ids)
    marking = insert(pending_evaluations).values(
        changed_at=func.clock_timestamp(), entity_ids=listed, changed=changed, sync_id=sync_id
    )
    await tx.execute(marking.inline())


def count_changes(plan: Plan, paths: PathChanges, unlisted: Collection[str] = ()) -> dict[str, int]:
    """An entity that changes through a merged record, or because it is `unlisted`, is no update."""
    entities = Counter(
        after.change
        for key, (_, after) in plan.entities.items()
        if after.change == Change.REMOVED
        or (key in plan.changes.assertions and key not in unlisted)
    )
    edges_removed = sum(said is None for said in plan.changes.edges.values())
    return {
        "entities_created": entities[Change.CREATED],
        "entities_updated": entities[Change.UPDATED] + entities[Change.RESTORED],
        "entities_restored": entities[Change.RESTORED],
        "entities_removed": entities[Change.REMOVED],
        "edges_written": len(plan.changes.edges) - edges_removed,
        "edges_removed": edges_removed,
        "authority_paths_created": len(paths.created),
        "authority_paths_restored": len(paths.restored),
        "authority_paths_updated": len(paths.updated),
        "authority_paths_removed": len(paths.removed),
    }
