"""Loads the facts about many subjects at once, as of a time. Rules and packs both use it."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime

from domain.authority.chains import Step, walk_chain
from domain.authority.owners import load_ownerships
from domain.authority.reach import Authority
from domain.findings.facts import Facts, Unresolved
from domain.registry.graph import JUDGED_TYPES, EdgeType
from domain.store.entity import Entity
from domain.store.graph import Graph
from domain.store.usage import load_logs, load_uses
from models.database import Transaction

_MOST_NODES_LENT = 200_000


@dataclass(frozen=True)
class Subjects:
    graph: Graph
    authority: Authority
    facts: dict[str, Facts]  # of those that are not removed


async def load_subjects(
    tx: Transaction, entity_ids: Collection[str], as_of: datetime, earlier: Subjects | None = None
) -> Subjects:
    """`earlier` subjects of the same moment lend what they have loaded, unless that is a lot."""
    if earlier and len(earlier.graph.known) <= _MOST_NODES_LENT:
        graph, authority = earlier.graph, earlier.authority
    else:
        graph = Graph(tx, as_of=as_of)
        authority = Authority(graph)
    await graph.load(entity_ids)
    nodes = (node for node in map(graph.node, entity_ids) if node and node.type in JUDGED_TYPES)
    keepers = await _keepers(graph, entity_ids)
    bare = [_from_graph(graph, authority, node, keepers.get(node.id, [])) for node in nodes]
    holders = {
        one.entity.id: sorted({one.entity.id, *(i.id for i in one.identities)}) for one in bare
    }
    actors = {one.entity.id: sorted({*holders[one.entity.id], *_acting_for(one)}) for one in bare}

    every_actor = set().union(*actors.values())
    ownerships = await load_ownerships(tx, set().union(*holders.values()), as_of)
    uses = await load_uses(tx, every_actor, as_of)
    logs = await load_logs(tx, every_actor, as_of)
    facts = {
        one.entity.id: replace(
            one,
            ownerships=[it for key in holders[one.entity.id] for it in ownerships.get(key, ())],
            uses=[use for key in actors[one.entity.id] for use in uses.get(key, ())],
            logs=logs,
        )
        for one in bare
    }
    return Subjects(graph, authority, facts)


async def find_stand_ins(graph: Graph, facts: Mapping[str, Facts]) -> set[str]:
    """The identities that are judged through their workloads or members instead."""
    identities = {key for key, one in facts.items() if one.entity.type == "identity"}
    users = [
        edge
        for edge in await graph.incoming(identities)
        if edge.type in (EdgeType.RUNS_AS, EdgeType.MEMBER_OF)
    ]
    await graph.load_nodes(edge.source_id for edge in users)
    return {edge.target_id for edge in users if graph.node(edge.source_id)}


async def _keepers(graph: Graph, entity_ids: Collection[str]) -> dict[str, list[Entity]]:
    """For each credential, the identities that use it."""
    credentials = {
        key for key in entity_ids if (node := graph.node(key)) and node.type == "credential"
    }
    used = sorted(await graph.incoming(credentials))
    await graph.load(edge.source_id for edge in used)
    keepers = defaultdict(list)
    for edge in used:
        if (source := graph.node(edge.source_id)) and source.type == "identity":
            keepers[edge.target_id].append(source)
    return keepers


def _from_graph(graph: Graph, authority: Authority, node: Entity, keepers: list[Entity]) -> Facts:
    if node.type == "credential":
        identities = keepers or [one for one, _ in graph.follow(node, EdgeType.AUTHENTICATES_AS)]
    else:
        identities = authority.identities_of(node) if node.type == "workload" else [node]
    chain = walk_chain(graph, node)
    return Facts(
        node,
        identities,
        reaches=[reach for identity in identities for reach in authority.reaches_of(identity)],
        chain=chain,
        unresolved=list(_unresolved(graph, node, chain)),
    )


def _unresolved(graph: Graph, start: Entity, chain: Sequence[Step]) -> Iterator[Unresolved]:
    for source in (start, *(step.target for step in chain)):
        for target_id, said in sorted(graph.targets(source, EdgeType.AUTHENTICATES_TO).items()):
            target = graph.node(target_id)
            if target is None or target.placeholder:
                yield Unresolved(source, target_id, said.get("from") or (target and target.name))


def _acting_for(facts: Facts) -> Iterator[str]:
    return (principal.id for reach in facts.reaches for principal in reach.principals)
