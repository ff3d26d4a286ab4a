"""An account's health and ARR, against their recent past."""

from datetime import datetime
from decimal import Decimal

from domain.registry.states import health_score
from domain.severity import Severity
from domain.signals.facts import AccountFacts
from domain.signals.trigger import Draft, Limits, Threshold, Trigger, fields_of
from domain.signals.wording import counted, money

WINDOW = Threshold("days", "How many days to look back.", 30, 1, 365)
STEEPER_POINTS = 10
STEEP_PERCENT = 25


def health_drop(facts: AccountFacts, limits: Limits, now: datetime) -> Draft | None:
    score = health_score(facts.account.fields)
    earlier = (one.health_score for one in facts.past_of(limits["days"], now))
    peak = max((one for one in earlier if one is not None and 0 <= one <= 100), default=None)
    if score is None or peak is None:
        return None
    drop = round(peak - score, 6)  # 82.1 - 67.1 is a hair under 15 in binary
    if drop < limits["points"]:
        return None
    return Draft(
        Severity.HIGH if drop >= limits["points"] + STEEPER_POINTS else Severity.MEDIUM,
        f"{facts.account.name}: health fell from {peak:g} to {score:g}",
        f"Its health is {drop:g} below its peak of the last {counted(limits['days'], 'day')}."
        f" The threshold is {limits['points']}.",
        {"peak": peak, "current": score},
    )


def arr_change(facts: AccountFacts, limits: Limits, now: datetime) -> Draft | None:
    """Against the start of the window, so that a change that is taken back clears."""
    current = facts.account.fields.get("arr")
    if current is None:
        return None
    earlier = (one.arr for one in facts.past_of(limits["days"], now))
    previous = next(
        (arr for arr in earlier if arr and arr["currency"] == current["currency"]), None
    )
    if previous is None:
        return None
    before, after = Decimal(previous["amount"]), Decimal(current["amount"])
    moved = abs(after - before) * 100
    if before == after or min(before, after) < 0 or moved < limits["percent"] * before:
        return None
    if after > before:
        verb, severity = "rose", Severity.LOW
    else:
        verb = "fell"
        severity = Severity.HIGH if moved >= STEEP_PERCENT * before else Severity.MEDIUM
    extent = f"by {moved / before:,.1f}%" if before else "from nothing"
    return Draft(
        severity,
        f"{facts.account.name}: ARR {verb} from {money(previous)} to {money(current)}",
        f"Its ARR {verb} {extent} within {counted(limits['days'], 'day')}."
        f" The threshold is {limits['percent']}%.",
        {"previous": previous, "current": current},
    )


HEALTH_DROP = Trigger(
    "health_drop",
    "An account's health is well below its recent peak.",
    health_drop,
    fields_of("account", "health_score"),
    (Threshold("points", "How far below the peak.", 15, 1, 100), WINDOW),
)
ARR_CHANGE = Trigger(
    "arr_change",
    "An account's ARR has risen or fallen.",
    arr_change,
    fields_of("account", "arr"),
    (Threshold("percent", "By how much, up or down.", 10, 1, 100), WINDOW),
)
