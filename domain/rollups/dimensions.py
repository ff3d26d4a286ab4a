"""What records are grouped and chosen by."""

import re
from collections.abc import Callable
from enum import StrEnum
from functools import cache

from domain.registry import states
from domain.registry.states import Fields, health_score, words
from domain.rollups.rollup import Dimension, Scale

HEALTHY_FROM = 80
AT_RISK_BELOW = 60
_LONGEST_LABEL = 200

_CALLED_OFF = re.compile(r"(draft|void(ed)?|cancell?ed|deleted|rejected|declined)\b")
_RECEIVED = re.compile(
    r"(paid|succeeded|success(ful)?|completed?|captured|settled|cleared|received|posted"
    r"|(partial(ly)? )?refunded)\b"
)
_RUNNING = re.compile(r"(active|live|current|past due|non renewing)\b")
_ENDED = re.compile(r"(expired|terminated|ended|inactive)\b")
_HANDED_IN = re.compile(r"(submitted|turned in|handed in|graded|marked|returned|excused)\b")


class Health(StrEnum):
    HEALTHY = "healthy"
    NEUTRAL = "neutral"
    AT_RISK = "at_risk"


class Answer(StrEnum):
    YES = "yes"
    NO = "no"


@cache
def named(*fields: str) -> Dimension:
    """By the first of these fields that is filled in."""
    return _first_of(fields, _LONGEST_LABEL, Scale.NAME)


@cache
def dated(*fields: str) -> Dimension:
    """By the day of the first of these dates or times that is filled in."""
    return _first_of(fields, len("2026-03-01"), Scale.DAY)


def _first_of(fields: tuple[str, ...], length: int, scale: Scale) -> Dimension:
    def read(record: Fields) -> str | None:
        for field in fields:
            if text := record.get(field):
                return str(text[:length])
        return None

    return Dimension(" or ".join(fields), fields, read, scale)


def _whether(name: str, fields: tuple[str, ...], ask: Callable[[Fields], bool | None]) -> Dimension:
    answers = {True: Answer.YES, False: Answer.NO, None: None}
    return Dimension(name, fields, lambda record: answers[ask(record)], Scale.STATE)


def _health(account: Fields) -> Health | None:
    if (score := health_score(account)) is None:
        return None
    if score < AT_RISK_BELOW:
        return Health.AT_RISK
    return Health.HEALTHY if score >= HEALTHY_FROM else Health.NEUTRAL


def _stands(document: Fields) -> bool:
    """An order or an invoice counts, unless its status says that it is a draft or called off."""
    return not _CALLED_OFF.match(words(document.get("status")))


def _is_awaited(order: Fields) -> bool | None:
    return _stands(order) and states.is_open(order)


def _is_in_force(contract: Fields) -> bool:
    return _stands(contract) and not _ENDED.match(words(contract.get("status")))


def _is_received(payment: Fields) -> bool | None:
    if status := words(payment.get("status")):
        return bool(_RECEIVED.match(status))
    return True if "paid_at" in payment else None


def _is_running(subscription: Fields) -> bool | None:
    if status := words(subscription.get("status")):
        return bool(_RUNNING.match(status))
    return False if "canceled_at" in subscription else None


def _is_converted(lead: Fields) -> bool | None:
    if (is_converted := lead.get("is_converted")) is not None:
        return bool(is_converted)
    status = words(lead.get("status"))
    return "converted" in status.split() and "not converted" not in status if status else None


def _is_outstanding(assignment: Fields) -> bool | None:
    if assignment.keys() & {"submitted_at", "score", "grade"}:
        return False
    if _HANDED_IN.match(words(assignment.get("status"))):
        return False
    return states.is_open(assignment)


HEALTH = Dimension("health", ("health_score",), _health, Scale.STATE)
OUTCOME = Dimension("outcome", states.OUTCOME_FIELDS, states.deal_outcome, Scale.STATE)
OPEN = _whether("open", states.OPEN_FIELDS, states.is_open)
UNPAID = _whether("unpaid", states.UNPAID_FIELDS, states.is_unpaid)
STANDING = _whether("standing", ("status",), _stands)
AWAITED = _whether("awaited", states.OPEN_FIELDS, _is_awaited)
IN_FORCE = _whether("in force", ("status",), _is_in_force)
RECEIVED = _whether("received", ("status", "paid_at"), _is_received)
RUNNING = _whether("running", ("status", "canceled_at"), _is_running)
CONVERTED = _whether("converted", ("status", "is_converted"), _is_converted)
OUTSTANDING = _whether(
    "outstanding", (*states.OPEN_FIELDS, "submitted_at", "score", "grade"), _is_outstanding
)
