"""What each shape of figure should hold, worked out from rows of a file without Spine's code."""

import csv
from collections import defaultdict
from datetime import date
from decimal import Decimal
from statistics import fmean

import pytest
from graphql import get_named_type, is_leaf_type

from tests.harness.everything import ROOTS

DASHBOARDS = get_named_type(ROOTS["dashboards"].type)
NAMES = [name for name in DASHBOARDS.fields if name not in ("today", "freshness")]
SCHEDULE = {
    "next7Days": (0, 7),
    "next30Days": (0, 30),
    "next60Days": (0, 60),
    "next90Days": (0, 90),
    "overdue": (-1e9, -1),
    "overdue1To30Days": (-30, -1),
    "overdue31To60Days": (-60, -31),
    "overdue61To90Days": (-90, -61),
    "overdueOver90Days": (-1e9, -91),
}
HISTORY = {
    "last7Days": (-6, 0),
    "last30Days": (-29, 0),
    "previous30Days": (-59, -30),
    "last90Days": (-89, 0),
    "beforeLast90Days": (-1e9, -90),
}


async def read(workspace, *names, today=None):
    """Every figure of these dashboards, by "dashboard.figure"."""
    fragments = {}
    wanted = " ".join(_selection(name, DASHBOARDS.fields[name], fragments) for name in names)
    operation = f"query($today: Date) {{ dashboards(today: $today) {{ {wanted} }} }}"
    operation += "".join(fragments.values())
    found = _plain(await workspace.query(operation, today=today and str(today)))
    return {f"{name}.{key}": value for name in names for key, value in found[name].items()}


def _selection(name, field, fragments):
    type_ = get_named_type(field.type)
    if is_leaf_type(type_):
        return name
    if "id" in type_.fields:
        return f"{name} {{ id }}"
    figures = (one for one in type_.fields.items() if one[0] != "definition")
    inner = " ".join(_selection(*one, fragments) for one in figures)
    fragments[type_] = f" fragment {type_} on {type_} {{ {inner} }}"
    return f"{name} {{ ...{type_} }}"


def _plain(value, key=None):
    if key == "amounts" and value is not None:
        return {one["currency"]: Decimal(one["amount"]) for one in value}
    if key in ("groups", "months", "records"):
        pairs = (list(_plain(one).values()) for one in value)
        return dict(pairs)
    if isinstance(value, dict):
        return {name: _plain(one, name) for name, one in value.items()}
    return list(map(_plain, value)) if isinstance(value, list) else value


def rows_of(text):
    return list(csv.DictReader(text.splitlines(keepends=True)))


def where(rows, column, *values):
    return [row for row in rows if row[column] in values]


def count(rows):
    return {"count": len(rows)}


def total(column, currency="currency"):
    def of(rows):
        amounts = defaultdict(Decimal)
        for row in rows:
            if row.get(column):
                amounts[row.get(currency, "USD").upper()] += Decimal(row[column])
        unknown = sum(not row.get(column) for row in rows)
        return {"count": len(rows), "amounts": dict(amounts), "unknownCount": unknown}

    return of


def average(column):
    def of(rows):
        values = [float(row[column]) for row in rows if row[column] != ""]
        mean = pytest.approx(fmean(values)) if values else None
        return {"count": len(rows), "mean": mean, "unknownCount": len(rows) - len(values)}

    return of


def states(rows, column, of=count, **values):
    parts = {name: of(where(rows, column, *wanted)) for name, wanted in values.items()}
    return parts | {"all": of(rows), "unknown": of(where(rows, column, ""))}


def outcomes(rows, column, of, won, lost):
    others = {row[column] for row in rows} - {won, lost, ""}
    found = states(rows, column, of, open=others, won=[won], lost=[lost])
    wins, losses = found["won"]["count"], found["lost"]["count"]
    return found | {"winRate": pytest.approx(wins / (wins + losses))}


def breakdown(rows, column, of=count):
    groups = {label: of(where(rows, column, label)) for label in {row[column] for row in rows}}
    return {"all": of(rows), "unknown": groups.pop("", of([])), "other": of([]), "groups": groups}


def timeline(windows, today, rows, column, of=count):
    dated = [(date.fromisoformat(row[column][:10]), row) for row in rows if row[column]]

    def when(is_wanted):
        return of([row for day, row in dated if is_wanted(day)])

    def within(first, last):
        return when(lambda day: first <= (day - today).days <= last)

    def month(start):
        return when(lambda day: day.replace(day=1) == start)

    quarter = next(
        one for one in ((1, 2, 3), (4, 5, 6), (7, 8, 9), (10, 11, 12)) if today.month in one
    )
    return {name: within(*days) for name, days in windows.items()} | {
        "all": of(rows),
        "undated": of(where(rows, column, "")),
        "today": within(0, 0),
        "thisMonth": month(today.replace(day=1)),
        "thisQuarter": when(lambda day: day.year == today.year and day.month in quarter),
        "thisYear": when(lambda day: day.year == today.year),
        "months": {str(one): month(one) for one in {day.replace(day=1) for day, _ in dated}},
    }
