"""The shapes that figures take. None is constructed: each describes a `Figure` or a `Tally`."""

from collections.abc import Callable
from datetime import date
from typing import Any, Generic, TypeVar

import strawberry

from domain.registry.states import Outcome
from domain.rollups.dimensions import AT_RISK_BELOW, HEALTHY_FROM, Answer, Health
from domain.rollups.figures import MOST_GROUPS, OTHER, Figure
from resolvers.entities.interface import Money
from resolvers.fields import given

T = TypeVar("T")


def _part(description: str, take: Callable[[Figure], object]) -> Any:
    return strawberry.field(description=description, resolver=lambda root: take(root))


def _labelled(description: str, label: str | None) -> Any:
    return _part(description, lambda figure: figure.of(label))


def _days(description: str, first: int | None, last: int) -> Any:
    return _part(description, lambda figure: figure.days(first, last))


@strawberry.type(description="Some records, counted.")
class Count:
    count: int = given("How many.")


@strawberry.type(description="Some records, and their money.")
class Total:
    count: int = given("How many records, with or without an amount.")
    amounts: list[Money] | None = given("A sum for each currency. Null if amounts are hidden.")
    unknown_count: int | None = given("The records that have no amount. Null if it is hidden.")


@strawberry.type(description="Some records, and the mean of one of their values.")
class Average:
    count: int = given("How many records, with or without a value.")
    mean: float | None = given("Of those that have one. Null if none has, or it is hidden.")
    unknown_count: int | None = given("The records that have no value. Null if it is hidden.")


@strawberry.type(description="The records that share a name, whatever its case and spacing.")
class Group(Generic[T]):
    label: str = given("The name, as most of them spell it.")
    value: T = given("Its records.")


@strawberry.type(description="Records divided by a name. Groups, other and unknown add up to all.")
class Breakdown(Generic[T]):
    all: T = given("All of them.")
    groups: list[Group[T]] = given(
        f"The {MOST_GROUPS} largest: by their sum in the default currency, then by count."
    )
    other: T = _labelled("Those in smaller groups.", OTHER)
    unknown: T = _labelled("Those that lack the name.", None)


@strawberry.type(description="The records of one calendar month.")
class Month(Generic[T]):
    starts_on: date = given("Its first day.")
    value: T = given("Its records.")


@strawberry.type
class _Dated(Generic[T]):
    all: T = given("All of them.")
    undated: T = _labelled("Those that lack the date.", None)
    today: T = _days("Those of today.", 0, 0)
    this_month: T = _part("Those of this whole calendar month.", lambda one: one.period(1))
    this_quarter: T = _part("Those of this whole calendar quarter.", lambda one: one.period(3))
    this_year: T = _part("Those of this whole calendar year.", lambda one: one.period(12))
    months: list[Month[T]] = given("Each month that has any, the earliest first.")


@strawberry.type(description="Records by the day on which something is due.")
class Schedule(_Dated[T]):
    next_7_days: T = _days("From today to 7 days on, both included.", 0, 7)
    next_30_days: T = _days("From today to 30 days on, both included.", 0, 30)
    next_60_days: T = _days("From today to 60 days on, both included.", 0, 60)
    next_90_days: T = _days("From today to 90 days on, both included.", 0, 90)
    overdue: T = _days("Before today.", None, -1)
    overdue_1_to_30_days: T = _days("1 to 30 days ago.", -30, -1)
    overdue_31_to_60_days: T = _days("31 to 60 days ago.", -60, -31)
    overdue_61_to_90_days: T = _days("61 to 90 days ago.", -90, -61)
    overdue_over_90_days: T = _days("More than 90 days ago.", None, -91)


@strawberry.type(description="Records by the day on which something happened.")
class History(_Dated[T]):
    last_7_days: T = _days("The 7 days that end with today.", -6, 0)
    last_30_days: T = _days("The 30 days that end with today.", -29, 0)
    previous_30_days: T = _days("The 30 days before those, to compare with.", -59, -30)
    last_90_days: T = _days("The 90 days that end with today.", -89, 0)
    before_last_90_days: T = _days("All the days before those.", None, -90)


@strawberry.type(description="Accounts and their ARR, by health score.")
class HealthBands:
    healthy: Total = _labelled(f"{HEALTHY_FROM} or more.", Health.HEALTHY)
    neutral: Total = _labelled(f"From {AT_RISK_BELOW}, and under {HEALTHY_FROM}.", Health.NEUTRAL)
    at_risk: Total = _labelled(f"Under {AT_RISK_BELOW}.", Health.AT_RISK)
    unknown: Total = _labelled("No score, or one outside 0 to 100.", None)


@strawberry.type(description="Deals and their amounts, by how they stand.")
class DealOutcomes:
    all: Total = given("All of them.")
    open: Total = _labelled("The pipeline.", Outcome.OPEN)
    won: Total = _labelled("Those that were won.", Outcome.WON)
    lost: Total = _labelled("Those that were lost.", Outcome.LOST)
    unknown: Total = _labelled("Those whose stage and flags do not tell.", None)
    win_rate: float | None = _part(
        "Won, of won and lost, by count: from 0 to 1. Null while there are neither.",
        lambda deals: deals.share(Outcome.WON, Outcome.LOST),
    )


@strawberry.type(description="Work, by whether it is finished.")
class Progress:
    all: Count = given("All of it.")
    open: Count = _labelled("What is still to do.", Answer.YES)
    closed: Count = _labelled("What is done, or was dropped.", Answer.NO)
    unknown: Count = _labelled("What has no status.", None)


@strawberry.type(description="Invoices and their full amounts, by whether money is owed on them.")
class InvoiceStates:
    all: Total = given("All of them.")
    unpaid: Total = _labelled("Those on which some is owed.", Answer.YES)
    not_owed: Total = _labelled("Those that are paid, drafts, void or written off.", Answer.NO)
    unknown: Total = _labelled("Those whose status and balance do not tell.", None)


@strawberry.type(description="Leads, by whether they were converted.")
class LeadConversion:
    all: Count = given("All of them.")
    converted: Count = _labelled("Those that were.", Answer.YES)
    unconverted: Count = _labelled("Those that were not, or not yet.", Answer.NO)
    unknown: Count = _labelled("Those with no flag and no status.", None)
    rate: float | None = _part(
        "Converted, of all but the unknown: from 0 to 1. Null while there are none.",
        lambda leads: leads.share(Answer.YES, Answer.NO),
    )
