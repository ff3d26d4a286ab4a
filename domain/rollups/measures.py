"""What is summed of each record."""

from datetime import datetime, timedelta
from decimal import Decimal
from functools import cache

from domain.registry.states import Fields, amount_owed, health_score, words
from domain.rollups.rollup import Attribute, Measure
from domain.rollups.tally import EXACT, Quantity

_TIMES_A_YEAR = {
    spelling: times
    for times, spellings in {
        365: ("day", "daily"),
        52: ("week", "weekly"),
        12: ("month", "monthly"),
        4: ("quarter", "quarterly", "3 months"),
        2: ("half year", "half yearly", "semi annual", "semi annually", "semiannual", "6 months"),
        1: ("year", "yearly", "annual", "annually", "annum", "12 months"),
    }.items()
    for spelling in spellings
}
_MOST_CREDIT = 2  # a score may exceed its maximum, but one past double is on another scale


@cache
def money(field: str) -> Measure:
    return Attribute(field, (field,), lambda record: _money(record.get(field)))


@cache
def number(field: str) -> Measure:
    return Attribute(field, (field,), lambda record: _number(record.get(field)))


def _money(value: dict[str, str] | None) -> Quantity | None:
    return Quantity(Decimal(value["amount"]), value["currency"]) if value else None


def _number(value: float | None) -> Quantity | None:
    return None if value is None else Quantity(Decimal(str(value)))


def _times(value: dict[str, str] | None, factor: Decimal | int | None) -> Quantity | None:
    if not value or factor is None:
        return None
    return Quantity(EXACT.multiply(Decimal(value["amount"]), factor), value["currency"])


def _weighted(deal: Fields) -> Quantity | None:
    """Sources write a chance as 0.4 or as 40, so 1 could be either extreme."""
    written = deal.get("probability")
    if written is None or written == 1 or not 0 <= written <= 100:
        return None
    return _times(deal.get("amount"), Decimal(str(written)) / (100 if written > 1 else 1))


def _yearly(subscription: Fields) -> Quantity | None:
    interval = words(subscription.get("billing_interval"))
    for filler in ("every ", "per ", "1 "):
        interval = interval.removeprefix(filler)
    return _times(subscription.get("amount"), _TIMES_A_YEAR.get(interval))


def _hours_to_close(work: Fields) -> Quantity | None:
    if not work.keys() >= {"created_at", "closed_at"}:
        return None
    taken = datetime.fromisoformat(work["closed_at"]) - datetime.fromisoformat(work["created_at"])
    return _number(taken / timedelta(hours=1)) if taken >= timedelta() else None


def _percent_scored(assignment: Fields) -> Quantity | None:
    score, most = assignment.get("score"), assignment.get("max_score")
    if score is None or not most or not 0 <= score / most <= _MOST_CREDIT:
        return None
    return _number(100 * (score / most))


HEALTH_SCORE = Attribute("health", ("health_score",), lambda one: _number(health_score(one)))
OWED = Attribute(
    "owed", ("amount", "amount_due", "amount_paid"), lambda one: _money(amount_owed(one))
)
WEIGHTED = Attribute("weighted amount", ("amount", "probability"), _weighted)
YEARLY = Attribute("yearly amount", ("amount", "billing_interval"), _yearly)
HOURS_TO_CLOSE = Attribute("hours to close", ("created_at", "closed_at"), _hours_to_close)
PERCENT_SCORED = Attribute("percent scored", ("score", "max_score"), _percent_scored)
