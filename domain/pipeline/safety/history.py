"""What a connector's earlier syncs mean for this one."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import timedelta

from sqlalchemy import func, insert, select, update

from domain.errors import Conflict
from domain.ids import digest
from domain.pipeline.syncs import Sync
from domain.sources.scan import ScanMode, Scope
from domain.store.edges import EdgeKey
from models.bulk import select_among
from models.database import Transaction
from models.syncs import sync_sightings, syncs

Kind = tuple[str, str]  # an entity's type and source system

PEAK_DAYS = 7
PEAK_SCANS = 5


@dataclass(frozen=True)
class Newer:
    """What the connector's scans that were made after this one, but applied before it, said."""

    scopes: Mapping[str, Scope] = field(default_factory=dict)  # of full and targeted ones, by sync
    searched: Sequence[Scope] = ()  # of those that had no errors
    sighted: Collection[str] = frozenset()
    is_known: bool = True  # or what one of them sighted has expired

    def require_known(self) -> None:
        if not self.is_known:
            raise Conflict(
                "it is older than a scan whose payload has expired, and could undo what that one "
                "said: send a new export, or import it as another source"
            )

    def superseding(self, sync: Sync, scope: Scope | None) -> str | None:
        """One that has already been applied to any of a complete scan's scope."""
        if scope is None or sync.mode == ScanMode.INCREMENTAL:
            return None
        return next((key for key, theirs in self.scopes.items() if theirs.overlaps(scope)), None)

    def knows_entity(self, entity_id: str, kind: Kind) -> bool:
        """It was reported, buried, or looked for and not found."""
        return entity_id in self.sighted or any(scope.has(*kind) for scope in self.searched)

    def reported(self, edge: EdgeKey) -> bool:
        return bool(self.sighted) and _edge_key(edge) in self.sighted

    def knows_edge(self, edge: EdgeKey, kinds: Mapping[str, Kind]) -> bool:
        ends = kinds.get(edge.source_id), kinds.get(edge.target_id)
        return self.reported(edge) or any(
            all(scope.has(*end) if end else scope.types is None for end in ends)
            for scope in self.searched
        )


async def load_newer(tx: Transaction, sync: Sync) -> Newer:
    errors = syncs.c.report["errors"].label("errors")
    rows = await tx.all(
        select(syncs.c.id, syncs.c.scope, errors, sync_sightings.c["keys"].label("sighted"))
        .join_from(syncs, sync_sightings)
        .where(
            syncs.c.connector_id == sync.connector_id,
            syncs.c.scanned_at > sync.scanned_at,
            syncs.c.rolled_back_by.is_(None),
        )
    )
    scopes = {row.id: _scope(row.scope) for row in rows if row.scope}
    searched = [scopes[row.id] for row in rows if row.scope and not row.errors]
    sighted = {key for row in rows for key in (row.sighted or "").split()}
    return Newer(scopes, searched, sighted, all(row.sighted is not None for row in rows))


async def repeated_by(tx: Transaction, sync_id: str, others: Collection[str]) -> list[str]:
    """Those of its connector's earlier syncs whose whole scope this complete scan has searched."""
    scans = select(*syncs.c["id", "connector_id", "scanned_at", "scope"])
    found = {row.id: row for row in await select_among(tx, scans, syncs.c.id, {sync_id, *others})}
    again = found.pop(sync_id)
    return [
        key
        for key, one in found.items()
        if again.scope and one.connector_id == again.connector_id
        if one.scanned_at <= again.scanned_at
        if not one.scope or _scope(again.scope).covers(_scope(one.scope))
    ]


def _scope(stored: Mapping[str, list[str] | None]) -> Scope:
    return Scope(
        **{name: None if some is None else frozenset(some) for name, some in stored.items()}
    )


async def record_sightings(
    tx: Transaction,
    sync: Sync,
    scope: Scope | None,
    entity_ids: Iterable[str],
    edges: Iterable[EdgeKey],
) -> None:
    keys = " ".join((*entity_ids, *map(_edge_key, edges)))
    await tx.execute(insert(sync_sightings).values(sync_id=sync.id, keys=keys))
    if scope and sync.mode != ScanMode.INCREMENTAL:
        stored = {
            name: None if some is None else sorted(some) for name, some in vars(scope).items()
        }
        await tx.execute(update(syncs).filter_by(id=sync.id).values(scope=stored))


def _edge_key(edge: EdgeKey) -> str:
    return digest(*edge)


async def recent_peak(tx: Transaction, connector_id: str) -> int:
    counted = select(syncs.c.peak_count).where(
        syncs.c.connector_id == connector_id, syncs.c.peak_count.is_not(None)
    )
    by_days = counted.where(syncs.c.applied_at > func.now() - timedelta(days=PEAK_DAYS))
    by_scans = counted.order_by(syncs.c.applied_at.desc()).limit(PEAK_SCANS)
    return int(max(await tx.scalars(by_days.union_all(by_scans)), default=0))


async def reset_peak(tx: Transaction, connector_id: str) -> None:
    """A person has said what the right size is."""
    counted = (syncs.c.connector_id == connector_id, syncs.c.peak_count.is_not(None))
    await tx.execute(update(syncs).where(*counted).values(peak_count=None))
