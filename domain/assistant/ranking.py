"""What most needs a member's attention. What somebody has acknowledged or set aside does not."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from sqlalchemy import ColumnElement, case, func, select

from domain.exposure.affected import audiences_of_reaches
from domain.exposure.customers import Totals, in_sets, load_totals
from domain.exposure.ranking import GroupOrder, rank_groups
from domain.findings.findings import Finding, FindingFilter, FindingStatus, list_findings
from domain.findings.groups import Group, GroupFilter
from domain.findings.triage import DISMISSED
from domain.paging import EACH_PARENT, Ordering
from domain.severity import Severity
from domain.signals.signals import Signal, SignalFilter, SignalStatus, load_signals, select_signals
from domain.signals.triggers.findings import FINDING_OPENED
from domain.store.lists import EntityFilter, list_entities
from domain.tenancy.members import Member
from models.base import valid
from models.database import Transaction
from models.findings import finding_groups
from models.spine import entities

_MOST_SIGNALS = 20  # of one matter


class UrgentGroup(NamedTuple):
    group: Group
    worst: Finding
    customers: Totals | None


async def urgent_signals(
    tx: Transaction, member: Member, most: int, *, of_accounts: bool, mine: bool = False
) -> list[list[Signal]]:
    """By account, or else by subject: the most severe, then the most ARR, then the most signals."""
    visibility = member.visibility
    signal = select_signals(
        visibility, SignalFilter(status=SignalStatus.OPEN, acknowledged=False)
    ).c
    worst_first = func.array_agg(signal.id).aggregate_order_by(
        signal.severity.desc(), signal.due_on, signal.title
    )
    statement = (
        select(worst_first)
        .outerjoin_from(
            signal.id.table, entities, (entities.c.id == signal.account_id) & valid(entities)
        )
        .where(signal.account_id.is_not(None) == of_accounts, signal.kind != FINDING_OPENED.kind)
        .group_by(func.coalesce(signal.account_id, signal.subject))
        .order_by(func.max(signal.severity).desc(), *_by_revenue(member), func.count().desc())
        .order_by(func.min(signal.title))
        .limit(most)
    )
    if mine:
        own = list_entities(visibility, EntityFilter(types=["account"], mine=True)).statement
        statement = statement.where(signal.account_id.in_(select(own.subquery().c.id)))
    matters = [ids[:_MOST_SIGNALS] for ids in await tx.scalars(statement)]
    loaded = await load_signals(tx, visibility, {key for ids in matters for key in ids})
    return [[loaded[key] for key in ids] for ids in matters]


async def urgent_groups(tx: Transaction, member: Member, most: int) -> list[UrgentGroup]:
    """The most severe, and then those that touch the most revenue."""
    visibility = member.visibility
    signal = select_signals(visibility, SignalFilter(kinds=[FINDING_OPENED.kind])).c
    is_attended = signal.acknowledged | (signal.status != SignalStatus.OPEN)
    attended = select(signal.subject).where(signal.status != SignalStatus.CLEARED, is_attended)
    listing = rank_groups(
        visibility, GroupFilter(min_severity=Severity.MEDIUM), GroupOrder.EXPOSURE
    )
    *weights, _ = listing.ordering.columns
    worst_first = (finding_groups.c.severity, *weights, *finding_groups.c["title", "type", "id"])
    listing = replace(listing, ordering=Ordering(worst_first, descending=True))
    listing = listing.where(finding_groups.c.id.not_in(attended))
    groups = {group.id: group for group in (await listing.page(tx, most)).items}

    active = list_findings(visibility, FindingFilter(status=FindingStatus.ACTIVE))
    finding = active.statement.selected_columns
    active = active.where((finding.group_id == EACH_PARENT) & finding.triage.not_in(DISMISSED))
    active = replace(
        active, ordering=Ordering(finding["rank", "explanation", "id"], descending=True)
    )
    pages = await active.page_each(tx, groups, 1, None)
    audiences = await audiences_of_reaches(tx, visibility, groups)
    totals = await load_totals(tx, visibility, set(audiences.values()), in_sets, None)
    return [
        UrgentGroup(group, worst, totals[audiences[key]] if key in audiences else None)
        for key, group in groups.items()
        for worst in pages[key].items
    ]


def _by_revenue(member: Member) -> Sequence[ColumnElement[Any]]:
    """Only ARR in the tenant's own currency can be compared."""
    if not member.visibility.sees("account", "arr"):
        return ()
    is_comparable = entities.c.fields["arr"]["currency"].astext == member.tenant.settings.currency
    return (func.max(case((is_comparable, entities.c.arr))).desc().nulls_last(),)
