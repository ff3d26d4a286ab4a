"""Loading the entities that have several serious signals."""

from collections.abc import Collection
from functools import cache

from sqlalchemy import func, select

from domain.severity import Severity
from domain.signals.facts import ClusterFacts, Serious
from domain.signals.signals import SignalFilter, SignalStatus, select_signals
from domain.signals.trigger import Subject
from domain.signals.triggers.cluster import SIGNAL_CLUSTER
from domain.store.entities import load_entities
from domain.tenancy.visibility import EVERYTHING
from models.base import AnySelect, Json
from models.bulk import among_given
from models.database import Transaction


async def load_cluster_facts(
    tx: Transaction, entity_ids: Collection[str] | None
) -> dict[Subject, ClusterFacts]:
    """A snoozed signal counts, since it will be back. A dismissed one does not."""
    if entity_ids is None:
        rows = await tx.all(_several(is_all=True))
    else:
        rows = await tx.all(_several(is_all=False), given=list(entity_ids))
    found = {key: list(map(Serious._make, some)) for key, some in rows}
    return {
        Subject(key, key, key if one.type == "account" else None): ClusterFacts(
            one.name, found[key]
        )
        for key, one in (await load_entities(tx, EVERYTHING, found)).items()
    }


@cache
def _several(*, is_all: bool) -> AnySelect:
    signal = select_signals(EVERYTHING, SignalFilter(min_severity=Severity.HIGH)).c
    entity_id = func.coalesce(signal.account_id, signal.entity_id)
    serious = func.jsonb_build_array(signal.kind, signal.entity_id == entity_id)
    several = (
        select(entity_id, func.jsonb_agg(serious, type_=Json))
        .where(signal.status.in_((SignalStatus.OPEN, SignalStatus.SNOOZED)))
        .where(signal.kind != SIGNAL_CLUSTER.kind, entity_id.is_not(None))
        .group_by(entity_id)
        .having(func.count() > 1)
    )
    if is_all:
        return several
    return several.where(among_given(signal.account_id) | among_given(signal.entity_id))
