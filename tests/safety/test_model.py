"""Random histories of scans, decisions and rollbacks leave Spine as they leave the model."""

from dataclasses import dataclass
from datetime import UTC, datetime

import pytest
from hypothesis import Phase, example, given, note, settings
from hypothesis import strategies as st

from tests.harness.graphs import edge, graph, node
from tests.harness.workspace import Workspace
from tests.safety.model import RULES, UNDECIDED, Edge, Model, Node, Scan, ends, only

CONNECTORS = ("north", "south")
TYPES = ("workload", "identity", "role", "permission", "resource")
HOPS = list(zip(TYPES, ("RUNS_AS", "HAS_ROLE", "GRANTS", "APPLIES_TO"), TYPES[1:], strict=False))
# The number of each type's node along a route. Routes meet, and two make the same path.
ROUTES = ("00000", "11110", "11220", "22221", "33001", "43332")
EDGES = sorted(
    {
        Edge(Node(source, source + route[hop]), relation, Node(target, target + route[hop + 1]))
        for route in ROUTES
        for hop, (source, relation, target) in enumerate(HOPS)
    }
)
NODES = sorted({end for one in EDGES for end in ends(one)})
USUAL = {"permission": {"actions": ["read"]}, "resource": {"sensitivity": "restricted"}}
EDITED = {"permission": {"actions": ["write"]}, "resource": {"sensitivity": "internal"}}
COMPARED = ("description", "namespace", "actions", "sensitivity")

STATE = """{
  entities(first: 200) { nodes { type name fields } }
  authorityPaths(first: 200) { nodes { ...ends actions } }
  findings(filter: {status: ACTIVE}, first: 200) {
    nodes { type entity { type name } path { ...ends } }
  }
  hitlQueue(filter: {statuses: [PENDING, CHANGES_REQUESTED]}) {
    nodes { id status revision ... on DeletionHold {
      sync { id connectorId } entities: heldEntities { nodes { type name } }
      preview { entitiesRemoved entitiesUpdated edgesRemoved authorityPathsRemoved }
    } }
  }
}
fragment ends on AuthorityPath {
  workload { type name } identity { type name } resource { type name }
}"""


@dataclass
class Send:
    connector: str
    mode: str = "full"
    types: frozenset = frozenset()
    left_out: frozenset = frozenset()
    edited: frozenset = frozenset()
    tombstones: frozenset = frozenset()
    has_errors: bool = False
    steps_late: int = 0

    async def run(self, trial):
        at = trial.time_before(self.steps_late)
        scan = Scan(self.connector, at, self.mode, self.types, {}, self.tombstones, self.has_errors)
        for item in filter(scan.covers, [*NODES, *EDGES]):
            if not {item, *ends(item)} & (self.left_out | self.tombstones):
                scan.reported[item] = self.fields_of(item) if isinstance(item, Node) else {}
        expected = trial.model.scan(scan)
        sync = await trial.workspace.ingest(document(scan), expected.status)
        trial.syncs[sync["id"]] = expected
        assert {one["name"] for one in sync["metrics"]["breakers"] if one["tripped"]} == (
            expected.tripped
        ), sync["metrics"]["breakers"]

    def fields_of(self, item):
        if item not in self.edited:
            return USUAL.get(item.type, {})
        return EDITED.get(item.type, {}) | {"description": f"edited by {self.connector}"}


@dataclass
class Decide:
    which: int
    decision: str
    is_stale: bool = False

    async def run(self, trial):
        if not trial.holds:
            return
        connector = sorted(trial.holds)[self.which % len(trial.holds)]
        hold = trial.holds[connector]
        seen = hold | {"revision": hold["revision"] - self.is_stale}
        errors = (await trial.workspace.decide(seen, self.decision))["userErrors"]
        assert [error["code"] for error in errors] == ["CONFLICT"] * self.is_stale
        if not self.is_stale:
            trial.model.decide(connector, self.decision)


@dataclass
class RollBack:
    syncs_ago: int

    async def run(self, trial):
        sync_id, sync = list(trial.syncs.items())[-1 - self.syncs_ago % len(trial.syncs)]
        if sync.rolled_back or sync.status == "SUPERSEDED":
            refusal = await trial.workspace.refusal("rollbackSync", id=f'"{sync_id}"')
            assert refusal == ("CONFLICT" if sync.rolled_back else "INVALID")
        else:
            undo = await trial.workspace.start("rollbackSync", sync_id)
            trial.syncs[undo["id"]] = trial.model.roll_back(sync)


def document(scan):
    reported = scan.reported
    items = [node(one.name, one.type, **reported[one]) for one in sorted(only(Node, reported))]
    items += [edge(a.name, relation, b.name) for a, relation, b in sorted(only(Edge, reported))]
    scope = {"errors": ["a page timed out"] * scan.has_errors}
    if scan.mode == "targeted":
        scope["scannedEntityTypes"] = sorted(scan.types)
    gone = [{"sourceSystem": "hr", "sourceId": one.name} for one in sorted(scan.tombstones)]
    at = scan.at.isoformat()
    return graph(items, scan.connector, scan.mode, scope, scannedAt=at, tombstones=gone)


def key_of(entity):
    return Node(entity["type"], entity["name"])


def path_of(path):
    return tuple(key_of(path[end]) for end in ("workload", "identity", "resource"))


class Trial:
    """A tenant and a model, taken through the same steps."""

    def __init__(self, workspace):
        self.workspace = workspace
        self.model = Model()
        self.starts = []
        self.syncs = {}  # the model's, by Spine's ids
        self.holds = {}  # Spine's, by connector
        self.findings = set()

    def time_before(self, steps):
        """A time of its own, just before the start of the step so many back."""
        start = self.starts[max(0, len(self.starts) - 1 - steps)]
        return start - datetime.resolution * len(self.starts) * bool(steps)

    async def take(self, step):
        self.starts.append(datetime.now(UTC))
        await step.run(self)
        answer = await self.workspace.execute(STATE)
        assert "errors" not in answer, answer["errors"]
        entities, paths, findings, holds = (part["nodes"] for part in answer["data"].values())
        self.compare_graph(entities, paths)
        self.compare_holds(holds)
        self.compare_findings(findings)

    def compare_graph(self, entities, paths):
        expected = self.model.graph()
        assert {
            key_of(one): {name: value for name, value in one["fields"].items() if name in COMPARED}
            for one in entities
        } == expected.entities
        assert {path_of(one): set(one["actions"]) for one in paths} == expected.paths

    def compare_holds(self, holds):
        expected = {name: one for name, one in self.model.holds.items() if one.status in UNDECIDED}
        assert sorted(one["sync"]["connectorId"] for one in holds) == sorted(expected)
        self.holds = {one["sync"]["connectorId"]: one for one in holds}
        for connector, hold in self.holds.items():
            preview, modelled = self.model.preview(connector), expected[connector]
            assert list(hold["preview"].values()) == list(map(len, preview))
            assert set(map(key_of, hold["entities"]["nodes"])) == preview[0]
            assert (hold["status"], hold["revision"]) == (modelled.status, modelled.revision)
            assert self.syncs[hold["sync"]["id"]] is modelled.sync

    def compare_findings(self, findings):
        active = {
            (path_of(one["path"]) if one["path"] else key_of(one["entity"]), one["type"])
            for one in findings
            if one["entity"]["type"] == "workload"
        }
        held, due = self.model.held_subjects(), self.model.graph().findings()
        assert {(subject, rule) for subject, rule in self.findings if subject in held} <= active
        modelled = {(subject, rule) for subject, rule in active if rule in RULES}
        assert due <= modelled <= due | (self.findings if self.model.holds else set())
        self.findings = active


def some(items, most, least=0):
    return st.frozensets(st.sampled_from(items), min_size=least, max_size=most)


def rarely(strategy, otherwise):
    return st.integers(0, 4).flatmap(lambda roll: strategy if roll == 4 else st.just(otherwise))


scans = st.builds(
    Send,
    connector=st.sampled_from(CONNECTORS),
    mode=st.sampled_from(["full", "full", "incremental", "targeted"]),
    types=some(TYPES, 4, least=1),
    left_out=some(NODES + EDGES, 3) | some(NODES, len(NODES), least=6) | some(EDGES, 14, least=6),
    edited=some(NODES, 4),
    tombstones=rarely(some(NODES, 8, least=1), frozenset()),
    has_errors=rarely(st.just(True), False),
    steps_late=rarely(st.integers(1, 4), 0),
)
decisions = st.builds(
    Decide,
    which=st.integers(0, 1),
    decision=st.sampled_from(["APPROVE", "DENY", "REQUEST_CHANGES"]),
    is_stale=rarely(st.just(True), False),
)
rollbacks = st.builds(RollBack, syncs_ago=st.integers(0, 3))
steps = st.integers(0, 6).flatmap(lambda roll: [scans, decisions, scans, rollbacks][roll % 4])


WORKLOADS = frozenset(one for one in NODES if one.type == "workload")
RESOURCES = frozenset(one for one in NODES if one.type == "resource")


# Shrinking a failure would take minutes; add its phase when you need a shorter history.
@pytest.mark.slow
@settings(max_examples=5, phases=[Phase.explicit, Phase.generate])
@example([Send("north", "incremental", tombstones=WORKLOADS, steps_late=1)]).via("a late tombstone")
@example([Send("north", left_out=WORKLOADS), RollBack(1)]).via("a rollback under a hold")
@example(
    [
        Send("north", left_out=WORKLOADS, edited=RESOURCES),
        Decide(0, "DENY"),
        Send("north", left_out=WORKLOADS),
        Send("north", left_out=RESOURCES),
        Decide(0, "APPROVE"),
    ]
).via("findings whose cause ends while they are held")
@given(st.lists(steps, min_size=10, max_size=14, unique_by=repr))
@pytest.mark.long
async def test_any_history_leaves_spine_as_it_leaves_the_model(stack, history):
    trial = Trial(await Workspace.create(stack))
    for step in [Send("north"), *history]:
        note(step)
        await trial.take(step)
