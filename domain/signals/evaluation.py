"""Works out which subjects a change concerns, and has each kind of trigger judge them."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from datetime import datetime

from sqlalchemy import select

from domain.exposure.updating import Exposed
from domain.findings.groups import Group, GroupFilter, list_groups
from domain.signals import backlogs
from domain.signals.accounts import load_account_facts
from domain.signals.clusters import load_cluster_facts
from domain.signals.facts import ConflictFacts, ConnectorFacts, ExposureFacts
from domain.signals.ledger import Firing, Ledger
from domain.signals.records import load_record_facts, signalled_records
from domain.signals.relations import IS_SHARED, accounts_of
from domain.signals.touches import Horizons, Premises, adopt_premises, load_premises
from domain.signals.trigger import Subject
from domain.signals.triggers import (
    ACCOUNT_TRIGGERS,
    CLUSTER_TRIGGERS,
    CONNECTOR_TRIGGERS,
    EXPOSURE_TRIGGERS,
    GROUP_TRIGGERS,
    MEMORY_TRIGGERS,
    RECORD_TRIGGERS,
)
from domain.signals.triggers.connectors import STALE_DATA, stale_from
from domain.signals.triggers.figures import ARR_CHANGE, HEALTH_DROP
from domain.signals.triggers.of_entities import ENTITY_TRIGGERS
from domain.tenancy.visibility import EVERYTHING
from models.bulk import batches, select_among
from models.database import Transaction
from models.spine import entities


async def judge_all_entities(ledger: Ledger, horizons: Horizons) -> None:
    premises = await load_premises(ledger.tx, horizons)
    await adopt_premises(ledger.tx, premises)
    entity_ids = await _all_of(ledger.tx, ("account", *RECORD_TRIGGERS))
    await _judge(ledger, entity_ids, premises, is_all=True)


async def judge_entities(
    ledger: Ledger,
    horizons: Horizons,
    changed: Mapping[str, Collection[str]],
    linked: Collection[str],
) -> None:
    """`changed` is by type. `linked` holds whatever a changed record refers to, or used to."""
    tx = ledger.tx
    entity_ids = {*linked, *(await accounts_of(tx, linked)).values()}
    entity_ids.update(*(changed.get(type_, ()) for type_ in ("account", *RECORD_TRIGGERS)))
    entity_ids |= await signalled_records(tx, changed.get("account", ()))
    premises = await load_premises(tx, horizons)
    if await adopt_premises(tx, premises):
        entity_ids |= await _all_of(tx, ("account",))
    if entity_ids:
        await _judge(ledger, entity_ids, premises, is_all=False)


async def judge_groups(ledger: Ledger, groups: Sequence[Group] | None) -> None:
    """Judge these groups of findings, or all active ones if given None."""
    subject_ids = None if groups is None else [group.id for group in groups]
    if groups is None:
        active = list_groups(EVERYTHING, GroupFilter())
        groups = list(map(active.build, await ledger.tx.all(active.statement)))
    facts = {Subject(group.id, group.cause_id): group for group in groups}
    await ledger.settle(GROUP_TRIGGERS, subject_ids, ledger.fire(GROUP_TRIGGERS, facts))


async def judge_exposure(ledger: Ledger, exposed: Exposed) -> None:
    named = select(*entities.c["id", "name"]).where(IS_SHARED)
    facts = {
        Subject(key, key, key): ExposureFacts(name, exposed.worst[key])
        for key, name in await select_among(ledger.tx, named, entities.c.id, exposed.worst)
    }
    firings = ledger.fire(EXPOSURE_TRIGGERS, facts)
    await ledger.settle(EXPOSURE_TRIGGERS, exposed.account_ids, firings)


async def judge_connectors(ledger: Ledger, connectors: Sequence[ConnectorFacts]) -> datetime | None:
    """Returns when the next of them would become stale."""
    facts = {Subject(f"connector:{one.id}"): one for one in connectors}
    await ledger.settle(CONNECTOR_TRIGGERS, None, ledger.fire(CONNECTOR_TRIGGERS, facts))
    times = (stale_from(one, ledger.limits(STALE_DATA)) for one in connectors)
    return min((at for at in times if at and at > ledger.now), default=None)


async def judge_memories(ledger: Ledger, conflicts: Sequence[ConflictFacts]) -> None:
    """Each conflict has its own signal, so that one about a hidden field takes no other with it."""
    facts = {}
    for one in conflicts:
        account_id = one.entity.id if one.entity.type == "account" else None
        facts[Subject(one.memory_id, one.entity.id, account_id)] = one
    await ledger.settle(MEMORY_TRIGGERS, None, ledger.fire(MEMORY_TRIGGERS, facts))


async def judge_clusters(ledger: Ledger, *, is_all: bool) -> None:
    """Call it after entities and groups: it looks at their signals."""
    entity_ids = None if is_all else set(ledger.concerned)
    if is_all or entity_ids:
        facts = await load_cluster_facts(ledger.tx, entity_ids)
        await ledger.settle(CLUSTER_TRIGGERS, entity_ids, ledger.fire(CLUSTER_TRIGGERS, facts))


async def _all_of(tx: Transaction, types: Iterable[str]) -> set[str]:
    return set(await tx.scalars(select(entities.c.id).where(IS_SHARED, entities.c.type.in_(types))))


async def _judge(ledger: Ledger, entity_ids: set[str], premises: Premises, *, is_all: bool) -> None:
    tx = ledger.tx
    firings = await _fire(ledger, entity_ids, premises)
    before = await backlogs.load_backlogs(tx)
    await backlogs.replace_cases(tx, None if is_all else entity_ids, firings)
    after = await backlogs.load_backlogs(tx)

    # When a backlog folds or unfolds, its unchanged cases lose or regain their own signals.
    was_folded, folded = ({one[:2] for one in some if one.is_folded} for some in (before, after))
    turned = (one for one in (*before, *after) if one[:2] in was_folded ^ folded)
    unchanged = {key for one in turned if not one.is_folded for key in one.sample} - entity_ids
    firings += await _fire(ledger, unchanged, premises)

    shown = [
        one
        for one in firings
        if not (one.draft.is_old and (one.trigger.kind, one.subject.source_system) in folded)
    ]
    for backlog in after:
        if backlog.is_folded:
            trigger = next(one for one in ENTITY_TRIGGERS if one.kind == backlog.kind)
            shown.append(backlogs.summarise(backlog, trigger, ledger.limits(trigger)))
    subject_ids = entity_ids | unchanged | {one.subject.id for one in (*before, *after)}
    await ledger.settle(ENTITY_TRIGGERS, None if is_all else subject_ids, shown)


async def _fire(ledger: Ledger, entity_ids: Collection[str], premises: Premises) -> list[Firing]:
    days = max(ledger.limits(trigger)["days"] for trigger in (HEALTH_DROP, ARR_CHANGE))
    firings = []
    for batch in batches(sorted(entity_ids)):
        accounts = await load_account_facts(ledger.tx, batch, premises, days, ledger.now)
        firings += ledger.fire(ACCOUNT_TRIGGERS, accounts)
        for type_, records in (await load_record_facts(ledger.tx, batch)).items():
            firings += ledger.fire([RECORD_TRIGGERS[type_]], records)
    return firings
