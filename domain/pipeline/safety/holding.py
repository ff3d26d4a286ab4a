"""Keeps deletion holds, and their items in the queue, true after each write to the Spine."""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from datetime import timedelta

from domain.authority.projection import plan_paths
from domain.hitl.items import UNDECIDED, HitlKind, HitlStatus, Item, load_items, lock_items
from domain.hitl.lifecycle import Content, close_item, open_item, revise_item
from domain.ids import digest
from domain.pipeline.safety.breakers import Breaker
from domain.pipeline.safety.holds import Hold, close_holds, load_open_holds, save_hold
from domain.registry.graph import GRAPH_TYPE_NAMES, EdgeType
from domain.store.edges import EdgeKey
from domain.store.entity import Change
from domain.store.plan import make_plan
from domain.store.versions import Stamp
from domain.tenancy.visibility import EVERYTHING, GRAPH
from models.database import Transaction

LIFETIME = timedelta(days=30)


@dataclass(frozen=True)
class Settled:
    """What a write proved about one connector's entities and edges: they are back, or gone."""

    connector_id: str
    entity_ids: Collection[str]
    edges: Collection[EdgeKey]
    undone_sync_id: str | None = None


@dataclass(frozen=True)
class Blocked:
    hold: Hold
    breakers: Sequence[Breaker]


async def update_holds(
    tx: Transaction, stamp: Stamp, settled: Settled, blocked: Blocked | None = None
) -> set[str]:
    """Returns the subjects that are no longer held. Items are locked only after the slow part."""
    stored = await load_open_holds(tx, settled.connector_id)
    own = [hold for hold in stored if hold.removals.connector_id == settled.connector_id]
    current = {}
    for hold in stored:
        left = hold.without(settled.entity_ids, settled.edges) if hold in own else hold
        current[hold.id] = await _previewed(tx, stamp, left)

    fresh = None
    if blocked:
        fresh = blocked.hold
        items = await load_items(tx, EVERYTHING, (hold.id for hold in own))
        for hold in own:  # what an earlier scan lost, and this one did not look for, stays held
            if items[hold.id].status != HitlStatus.APPROVED:
                fresh = replace(fresh, removals=current[hold.id].removals | fresh.removals)
        fresh = await _previewed(tx, stamp, fresh)

    queue = _Queue(tx, stamp)
    for hold in stored:
        item, now = (await lock_items(tx, EVERYTHING, [hold.id])).get(hold.id), current[hold.id]
        if item and blocked and fresh and hold in own:
            fresh = await queue.merge(item, hold, now, fresh, blocked.breakers)
        elif item:
            await queue.refresh(item, now, is_undone=hold.sync_id == settled.undone_sync_id)
    if blocked and fresh:
        await queue.open(fresh, blocked.breakers)
    return set().union(*(hold.subject_ids for hold in stored)) - queue.held


class _Queue:
    def __init__(self, tx: Transaction, stamp: Stamp) -> None:
        self._tx = tx
        self._now = stamp.at
        self.held: set[str] = set()

    async def open(self, hold: Hold, breakers: Sequence[Breaker]) -> None:
        content, lane = _content(hold, _tripped(breakers)), hold.removals.connector_id
        item = await open_item(self._tx, HitlKind.DELETION_HOLD, content, LIFETIME, lane=lane)
        await self._save(replace(hold, id=item.id))

    async def refresh(self, item: Item, hold: Hold, *, is_undone: bool = False) -> None:
        if item.status == HitlStatus.APPROVED and not is_undone:  # its job is on the way
            await self._save(hold)
        elif is_undone or not (hold.removals or hold.path_ids):
            await close_holds(self._tx, [hold.id], self._now)
            if item.status in UNDECIDED:
                why = "Its sync was rolled back." if is_undone else "A later sync settled it."
                await close_item(self._tx, item.id, HitlStatus.CANCELLED, why)
        else:
            await self._save(hold)
            if item.status in UNDECIDED:
                await revise_item(self._tx, item, _content(hold, item.preview["breakers"]))

    async def merge(
        self, item: Item, before: Hold, now: Hold, fresh: Hold, breakers: Sequence[Breaker]
    ) -> Hold | None:
        """A connector has one hold. Returns the fresh one, unless the old one stands for it."""
        is_same = fresh.missing == before.missing
        if is_same and item.status != HitlStatus.EXPIRED:
            await self.refresh(item, now)
            return None
        if item.status in UNDECIDED:
            await self._save(replace(fresh, id=item.id))
            await revise_item(self._tx, item, _content(fresh, _tripped(breakers)))
            return None
        if item.status == HitlStatus.APPROVED:
            await self._save(now)
        else:
            await close_holds(self._tx, [item.id], self._now)
        return fresh

    async def _save(self, hold: Hold) -> None:
        await save_hold(self._tx, hold, self._now)
        self.held |= hold.subject_ids


async def _previewed(tx: Transaction, stamp: Stamp, hold: Hold) -> Hold:
    """The hold, with what approval would do now. Approval makes the same plan."""
    plan = await make_plan(tx, stamp, hold.removals)
    paths = await plan_paths(tx, plan, also=hold.subject_ids)
    removed = [new for _, new in plan.entities.values() if new.change == Change.REMOVED]
    touched = {new.type for _, new in plan.entities.values()}
    if any(edge.type == EdgeType.HOLDS_DATA_OF for edge in hold.removals.edges):
        touched.add("account")
    is_graph = hold.removals.edges or paths.subjects or touched & GRAPH_TYPE_NAMES
    entity_ids, path_ids = (
        sorted(one.id for one in removed),
        sorted(one.id for one in paths.removed),
    )
    preview = {
        "connector_id": hold.removals.connector_id,
        "sync_id": hold.sync_id,
        "entities_removed": len(removed),
        "entities_updated": len(plan.entities) - len(removed),
        "by_type": dict(Counter(entity.type for entity in removed)),
        "edges_removed": len(hold.removals.edges),
        "authority_paths_removed": len(path_ids),
        "digest": digest(entity_ids, sorted(map(list, hold.removals.edges)), path_ids),
        "reveals": sorted(touched | {GRAPH} if is_graph else touched),
    }
    return replace(
        hold,
        path_ids=frozenset(path_ids),
        subject_ids=frozenset(paths.subjects),
        entity_ids=frozenset(entity_ids),
        preview=preview,
    )


def _tripped(breakers: Sequence[Breaker]) -> list[dict[str, object]]:
    return [breaker._asdict() for breaker in breakers if breaker.tripped]


def _content(hold: Hold, breakers: Sequence[object]) -> Content:
    preview = {**hold.preview, "breakers": breakers}
    reveals = preview.pop("reveals")
    counts = (
        f"{preview['entities_removed']:,} entities, {preview['edges_removed']:,} edges and "
        f"{preview['authority_paths_removed']:,} paths"
    )
    return Content(
        f"Remove {counts} that {preview['connector_id']} no longer reports", preview, reveals
    )
