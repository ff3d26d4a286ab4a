"""Keeps paths and chains in step with the graph, rebuilding only what a change can affect."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from datetime import datetime
from uuid import UUID

from domain.authority.chains import CALLING, Chain, load_chains, members_of
from domain.authority.paths import STORED_FIELDS, Path, load_paths, load_paths_of, path_id
from domain.authority.reach import Authority, Reach
from domain.ids import Prefix, derive_id, digest
from domain.registry.graph import GRAPH_TYPE_NAMES, JUDGED_TYPES, EdgeType
from domain.store.entity import Entity
from domain.store.graph import Graph
from domain.store.plan import Plan
from domain.store.versions import Stamp, begin, expire
from domain.telemetry.counting import count
from domain.telemetry.metrics import PATHS_CREATED, PATHS_REMOVED
from domain.tenancy.visibility import EVERYTHING
from models.database import Transaction
from models.spine import chains, paths

# Raise it when a change to the code should rebuild every tenant's paths and chains.
BUILDER_VERSION = 1

# The target of such an edge is no longer judged by itself, or no longer starts a chain.
_TAKES_OVER = (EdgeType.RUNS_AS, EdgeType.MEMBER_OF, *CALLING)


@dataclass
class PathChanges:
    subjects: set[str]  # the workloads and identities whose authority or owners may have changed
    created: list[Path] = field(default_factory=list)
    restored: list[Path] = field(default_factory=list)
    updated: list[Path] = field(default_factory=list)
    removed: list[Path] = field(default_factory=list)
    chains: dict[str, Chain | None] = field(default_factory=dict)  # None retires one

    def spare(self, held: Collection[str]) -> None:
        """The paths of these workloads end only with the approval of their hold."""
        self.removed = [path for path in self.removed if path.workload_id not in held]


async def plan_paths(tx: Transaction, plan: Plan, also: Iterable[str] = ()) -> PathChanges:
    """What would become of paths if the plan were written. `also` names more to rebuild."""
    graph = Graph(tx, plan=plan)
    subjects = await _affected_subjects(graph, plan, also)
    authority = Authority(graph)
    wanted = [
        _path(tx.tenant_id, workload, reach, plan.stamp.at)
        for workload in filter(None, map(graph.node, sorted(subjects)))
        if workload.type == "workload"
        for identity in authority.identities_of(workload)
        for reach in authority.reaches_of(identity)
    ]
    active = await load_paths_of(tx, subjects)
    earlier = await load_paths(tx, EVERYTHING, (one.id for one in wanted if one.id not in active))

    changes = PathChanges(subjects, chains=await _plan_chains(tx, graph, subjects))
    for path in wanted:
        if before := active.pop(path.id, None):
            if (path := path._replace(effective_from=before.effective_from)) != before:
                changes.updated.append(path)
        elif before := earlier.get(path.id):
            changes.restored.append(path._replace(effective_from=before.effective_from))
        else:
            changes.created.append(path)
    changes.removed = list(active.values())
    return changes


async def write_paths(tx: Transaction, stamp: Stamp, changes: PathChanges) -> None:
    ended = ((path.id,) for path in (*changes.updated, *changes.removed))
    await expire(tx, stamp, paths, ("id",), ended)
    begun = (path[:-1] for path in (*changes.created, *changes.restored, *changes.updated))
    await begin(tx, stamp, paths, STORED_FIELDS, begun)
    await expire(tx, stamp, chains, ("id",), ((key,) for key in changes.chains))
    await begin(tx, stamp, chains, Chain._fields, filter(None, changes.chains.values()))
    gained = len(changes.created) + len(changes.restored)
    await count(tx, PATHS_CREATED.of(gained) | PATHS_REMOVED.of(len(changes.removed)))


async def _plan_chains(
    tx: Transaction, graph: Graph, subjects: set[str]
) -> dict[str, Chain | None]:
    """An entry point is a workload that no other workload calls."""
    workloads = {key for key in subjects if (node := graph.node(key)) and node.type == "workload"}
    calls = [
        edge
        for edge in await graph.incoming(workloads)
        if edge.type in CALLING and edge.source_id != edge.target_id
    ]
    await graph.load_nodes(edge.source_id for edge in calls)
    entry_points = workloads - {edge.target_id for edge in calls if graph.node(edge.source_id)}
    ids = {key: derive_id(Prefix.CHAIN, key) for key in subjects}
    stored = await load_chains(tx, EVERYTHING, ids.values())
    wanted = {}
    for key in entry_points:
        members = members_of(graph, graph.known[key])
        wanted[ids[key]] = Chain(ids[key], key, digest(members), members, BUILDER_VERSION)
    return {
        key: wanted.get(key)
        for key in wanted.keys() | stored.keys()
        if wanted.get(key) != stored.get(key)
    }


async def _affected_subjects(graph: Graph, plan: Plan, also: Iterable[str]) -> set[str]:
    changed = {key for key, (_, after) in plan.entities.items() if after.type in GRAPH_TYPE_NAMES}
    affected = await graph.ancestors(
        changed.union(also, (edge.source_id for edge in plan.changes.edges))
    )
    affected.update(edge.target_id for edge in plan.changes.edges if edge.type in _TAKES_OVER)
    await graph.load(affected)
    for node in filter(None, map(graph.known.get, changed)):
        affected.update(key for edge_type in _TAKES_OVER for key in graph.targets(node, edge_type))
    retyped = {key for key, (old, new) in plan.entities.items() if old and old.type != new.type}
    nodes = filter(None, map(graph.known.get, affected))
    return retyped | {node.id for node in nodes if node.type in JUDGED_TYPES}


def _path(tenant_id: UUID, workload: Entity, reach: Reach, now: datetime) -> Path:
    identity_id, resource_id = reach.identity.id, reach.resource.id
    return Path(
        id=path_id(tenant_id, workload.id, identity_id, resource_id),
        workload_id=workload.id,
        identity_id=identity_id,
        resource_id=resource_id,
        lineage_id=derive_id(Prefix.LINEAGE, tenant_id, workload.id, resource_id),
        composition_hash=digest(identity_id, reach.role_ids, reach.actions),
        actions=reach.actions,
        conditional=reach.is_conditional,
        grants=[
            {
                "via": [hop.id for hop in grant.via],
                "role": grant.role.id,
                "permission": grant.permission.id,
                "actions": sorted(grant.actions),
                "conditional": grant.conditional,
            }
            for grant in reach.grants
        ],
        builder_version=BUILDER_VERSION,
        effective_from=now,
    )
