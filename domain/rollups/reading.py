"""Reading rollups: any number in one statement, whose rows do not grow with the records."""

from collections import defaultdict
from collections.abc import Collection
from datetime import date, datetime, timedelta
from typing import Any, NamedTuple

from sqlalchemy import ColumnElement, Text, case, func, null, select, union_all

from domain.errors import Invalid
from domain.rollups.catalogue import DEFINITIONS
from domain.rollups.figures import DAYS_KEPT_APART, MOST_GROUPS, OTHER, Figure
from domain.rollups.rollup import Rollup, Scale
from domain.rollups.tally import Tally
from domain.tenancy.visibility import Visibility
from models.base import AnySelect, valid
from models.database import Transaction
from models.rollups import rollup_cells, rollup_heads
from models.spine import entities
from models.syncs import pending_evaluations

_YEARS = range(1900, 3000)

_cells = rollup_cells.c


class Freshness(NamedTuple):
    is_current: bool
    counted_at: datetime | None
    rebuilt_at: datetime | None
    behind_since: datetime | None


def check_day(today: date) -> date:
    if today.year not in _YEARS:
        raise Invalid(f"today must be in the years {_YEARS[0]} to {_YEARS[-1]}", field="today")
    return today


async def load_figures(
    tx: Transaction, visibility: Visibility, rollups: Collection[Rollup], today: date, currency: str
) -> dict[Rollup, Figure]:
    """The figures of those rollups that the reader may see."""
    shown = {one.name: one for one in rollups if one.shows_counts(visibility)}
    if not shown:
        return {}
    tallies: defaultdict[str, dict[str | None, Tally]] = defaultdict(dict)
    concealed = {name: not one.shows_values(visibility) for name, one in shown.items()}
    readings = (_reading(shown[name], visibility, today, currency) for name in sorted(shown))
    for name, label, unit, records, total in await tx.all(union_all(*readings)):
        tally = tallies[name].setdefault(label, Tally(is_concealed=concealed[name]))
        tally.add(records, unit, total)
    return {
        one: Figure(tallies[name], Tally(is_concealed=concealed[name]), today, currency)
        for name, one in shown.items()
    }


async def load_freshness(tx: Transaction) -> Freshness:
    pending = pending_evaluations.c
    behind_since = await tx.scalar(
        select(func.min(pending.changed_at)).where(pending.changed != func.jsonb_build_object())
    )
    if head := await tx.first(select(rollup_heads)):
        is_current = behind_since is None and head.definitions == DEFINITIONS
        return Freshness(is_current, head.counted_at, head.rebuilt_at, behind_since)
    is_empty = await tx.first(select(entities.c.id).where(valid(entities)).limit(1)) is None
    return Freshness(is_empty, None, None, behind_since)


def _reading(rollup: Rollup, visibility: Visibility, today: date, currency: str) -> AnySelect:
    is_ours = (_cells.rollup == rollup.name) & visibility.of_personal(_cells.private_to)
    # Not even the order of the groups may tell of a hidden amount.
    unit = _cells.unit if rollup.shows_values(visibility) else null().cast(_cells.unit.type)
    label: ColumnElement[Any] = _cells.label
    match rollup.dimension and rollup.dimension.scale:
        case Scale.NAME:
            label = _largest_or_other(is_ours, unit == currency)
        case Scale.DAY:
            label = _day_or_month(today)
    cells = (
        select(_cells.rollup, label.label("label"), unit.label("unit"), *_cells["records", "total"])
        .where(is_ours)
        .subquery()
    )
    alike = cells.c["rollup", "label", "unit"]
    return select(*alike, func.sum(cells.c.records), func.sum(cells.c.total)).group_by(*alike)


def _largest_or_other(
    is_ours: ColumnElement[bool], ranks: ColumnElement[bool]
) -> ColumnElement[Any]:
    amount = func.sum(case((ranks, _cells.total), else_=0))
    largest = (
        select(_cells.key)
        .where(is_ours, _cells.key.is_not(None))
        .group_by(_cells.key)
        .order_by(amount.desc(), func.sum(_cells.records).desc(), _cells.key)
        .limit(MOST_GROUPS)
        .correlate(None)
    )
    return case((_cells.key.is_(None) | _cells.key.in_(largest), _cells.label), else_=OTHER)


def _day_or_month(today: date) -> ColumnElement[Any]:
    """In a month that no window reaches, every day becomes the first."""
    reach = timedelta(DAYS_KEPT_APART)
    month = func.left(_cells.label, len("2026-03"), type_=Text)
    is_near = month.between(f"{today - reach:%Y-%m}", f"{today + reach:%Y-%m}")
    return case((is_near, _cells.label), else_=month + "-01")
