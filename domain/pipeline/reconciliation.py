"""The reconcile stage: all that a scan would change, and whether its removals can be believed.

It only reads, so a dry run is this and nothing more.
"""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from domain.authority.paths import Path, load_paths_of
from domain.authority.projection import PathChanges, plan_paths
from domain.pipeline.relations import edges_of, tombstones_of
from domain.pipeline.resolution import Resolution
from domain.pipeline.safety.absence import Holdings, find_absent, trusted_scope, unless_known_later
from domain.pipeline.safety.breakers import Breaker, Tally, judge
from domain.pipeline.safety.history import Newer, recent_peak
from domain.pipeline.safety.holding import Blocked, Settled
from domain.pipeline.safety.holds import Hold, held_subjects
from domain.pipeline.syncs import Sync
from domain.pipeline.writing import count_changes
from domain.sources.scan import Scan, Scope
from domain.store.edges import EdgeKey, Properties, load_edges_of
from domain.store.graph import Graph
from domain.store.plan import Changes, Plan, make_plan
from domain.store.versions import Stamp, next_moment
from domain.tenancy.tenants import Tenant
from models.database import Transaction


@dataclass
class Reconciliation:
    plan: Plan
    paths: PathChanges
    settled: Settled
    spoken_of: Collection[str]
    edges: Collection[EdgeKey]  # all that it reported
    breakers: Sequence[Breaker] = ()
    blocked: Blocked | None = None
    peak_count: int | None = None
    metrics: dict[str, Any] = field(default_factory=dict)


async def reconcile(
    tx: Transaction, tenant: Tenant, sync: Sync, scan: Scan, resolution: Resolution, newer: Newer
) -> Reconciliation:
    connector_id = sync.connector_id
    edges = edges_of(scan, tx.tenant_id)
    buried = resolution.deleted.union(tombstones_of(scan, tx.tenant_id))
    # Only a scan that can remove things needs all that its connector has ever said.
    holdings = await Holdings.load(tx, connector_id) if scan.scope or buried else None
    scope, removals = None, Changes(connector_id)
    if holdings:
        removals = Changes(connector_id, dict.fromkeys(buried & holdings.entities.keys()))
        if scope := trusted_scope(tenant.schema, scan, resolution, holdings):
            removals = find_absent(holdings.within(scope), resolution, edges) | removals
        removals = unless_known_later(removals, holdings, newer)
    current = {
        key: said for key, said in edges.items() if not newer.knows_edge(key, resolution.kinds)
    }
    changed_edges = await _changed_edges(tx, connector_id, current, holdings)
    additions = Changes(connector_id, {**resolution.changed}, changed_edges)
    stamp = Stamp(sync.id, await next_moment(tx))
    held = await held_subjects(tx, connector_id)
    plan = await make_plan(tx, stamp, additions | removals)
    paths = await plan_paths(tx, plan, also=held)

    present = resolution.seen - resolution.demoted.keys() - resolution.outdated - buried
    outcome = Reconciliation(
        plan, paths, Settled(connector_id, present, current), resolution.seen | buried, edges
    )
    if (holdings or paths.removed) and not scan.edits:  # an edit is no scan, and cannot be broken
        holdings = holdings or await Holdings.load(tx, connector_id)
        await _judge(tx, tenant, outcome, holdings, scope or Scope(), removals)
    if any(breaker.tripped for breaker in outcome.breakers):
        await _hold_back(tx, outcome, additions, removals, held)
    else:
        gone = present.union(removals.assertions), {*current, *removals.edges}
        outcome.settled = Settled(connector_id, *gone)
    outcome.metrics |= resolution.metrics | _metrics(scan, resolution, outcome, removals)
    return outcome


async def _changed_edges(
    tx: Transaction,
    connector_id: str,
    edges: Mapping[EdgeKey, Properties],
    holdings: Holdings | None,
) -> dict[EdgeKey, Properties | None]:
    sources = {edge.source_id for edge in edges}
    stored = holdings.edges if holdings else await load_edges_of(tx, connector_id, sources)
    return {key: said for key, said in edges.items() if stored.get(key) != said}


async def _judge(
    tx: Transaction,
    tenant: Tenant,
    outcome: Reconciliation,
    holdings: Holdings,
    scope: Scope,
    removals: Changes,
) -> None:
    in_scope = holdings.within(scope)
    entity_ids = in_scope.entities.keys() | removals.assertions.keys()
    lost_paths = outcome.paths.removed
    losses = Tally(
        holdings.count_types(removals.assertions),
        Counter(edge.type for edge in removals.edges),
        len(lost_paths),
    )
    before = Tally(
        holdings.count_types(entity_ids),
        Counter(edge.type for edge in in_scope.edges),
        await _count_paths_through(tx, entity_ids, lost_paths) if lost_paths else 0,
    )
    listed = {key for key, one in holdings.entities.items() if not one.placeholder}
    said = outcome.plan.changes.assertions
    arriving = sum(
        1 for key, one in said.items() if one and not one.placeholder and key not in listed
    )
    remaining = len(listed) + arriving - losses.entities.total()
    outcome.peak_count = max(len(listed), remaining)
    peak = max(len(listed), await recent_peak(tx, holdings.connector_id))
    outcome.breakers = judge(losses, before, peak, remaining, tenant.settings.breakers)


async def _count_paths_through(tx: Transaction, entity_ids: set[str], lost: Sequence[Path]) -> int:
    active = await load_paths_of(tx, await Graph(tx).ancestors(entity_ids))
    through = {key for key, path in active.items() if not entity_ids.isdisjoint(path.members)}
    return len(through.union(path.id for path in lost))


async def _hold_back(
    tx: Transaction,
    outcome: Reconciliation,
    additions: Changes,
    removals: Changes,
    held: Collection[str],
) -> None:
    """When one breaker trips, nothing at all is removed. Additions go ahead."""
    stamp, lost_paths = outcome.plan.stamp, outcome.paths.removed
    outcome.metrics = {
        "circuit_breaker_triggered": True,
        "deletions_blocked": len(removals.assertions),
        "edge_removals_blocked": len(removals.edges),
        "authority_paths_removal_blocked": len(lost_paths),
    }
    subjects = frozenset(held).union(path.workload_id for path in lost_paths)
    hold = Hold("", stamp.sync_id, removals, subject_ids=subjects)
    outcome.blocked = Blocked(hold, outcome.breakers)
    outcome.plan = await make_plan(tx, stamp, additions)
    outcome.paths = await plan_paths(tx, outcome.plan)
    outcome.paths.removed = []


def _metrics(
    scan: Scan, resolution: Resolution, outcome: Reconciliation, removals: Changes
) -> dict[str, Any]:
    """Received = created + updated + unchanged + quarantined, so only what was received counts."""
    counts = count_changes(outcome.plan, outcome.paths, unlisted=removals.assertions)
    received, quarantined = sum(resolution.sizes), sum(1 for _ in resolution.rejections)
    changed = counts["entities_created"] + counts["entities_updated"]
    return counts | {
        "records_received": received,
        "records_quarantined": quarantined,
        "entities_unchanged": received - quarantined - changed,
        "executions_received": len(scan.executions),
        "breakers": [breaker._asdict() for breaker in outcome.breakers],
    }
