"""What a record's stage or status means. Dashboards and signals both ask here, so they agree.

Each rule takes a record's fields, and answers None when they do not tell.
"""

import re
from collections.abc import Mapping
from decimal import Decimal
from enum import StrEnum
from typing import Any

Fields = Mapping[str, Any]

# The fields that each rule reads: its answer is hidden from whoever may not see one of them.
OUTCOME_FIELDS = ("stage", "is_won", "is_closed")
OPEN_FIELDS = ("status", "is_closed", "closed_at")
CONTACT_FIELDS = ("email", "phone", "mobile_phone")
UNPAID_FIELDS = ("status", "amount", "amount_due", "amount_paid", "paid_at")

_WON = re.compile(r"\b(closed)?won\b")
_LOST = re.compile(r"\b((closed)?lost|abandoned|disqualified|cancell?ed|dead|no decision)\b")
_FINISHED = re.compile(
    r"(closed|solved|resolved|done|completed?|finished|fixed|shipped|released|delivered|received"
    r"|fulfilled|achieved|met|mitigated|cancell?ed|rejected|declined|abandoned|duplicate|deleted"
    r"|merged|archived|spam|won ?t (fix|do))\b"
)
_NOT_OWED = re.compile(
    r"((fully )?paid|settled|closed|draft|void(ed)?|cancell?ed|deleted|refunded|credited"
    r"|uncollect[ia]ble|written off)\b"
)
_OWED = re.compile(
    r"\b(open|unpaid|not paid|due|overdue|late|outstanding|sent|issued|pending|awaiting"
    r"|authori[sz]ed|partial|partially|partly|part)\b"
)


class Outcome(StrEnum):
    OPEN = "open"
    WON = "won"
    LOST = "lost"


def words(text: str | None) -> str:
    """The form in which stages and statuses are compared: "Closed_Won" is "closed won"."""
    return " ".join(re.findall(r"[^\W_]+", (text or "").casefold()))


def health_score(account: Fields) -> float | None:
    """None also for a score outside 0 to 100, which must be on another scale."""
    score: float | None = account.get("health_score")
    return score if score is not None and 0 <= score <= 100 else None


def deal_outcome(deal: Fields) -> Outcome | None:
    """The source's own flags outrank the name of the stage, which a company may have chosen."""
    stage, is_won, is_closed = words(deal.get("stage")), deal.get("is_won"), deal.get("is_closed")
    if is_won:
        return Outcome.WON
    if is_closed is False:
        return Outcome.OPEN
    if is_won is None and _WON.search(stage):
        return Outcome.WON
    if _LOST.search(stage):
        return Outcome.LOST
    if is_closed or stage.startswith("closed"):
        return Outcome.LOST if is_won is False else None
    return Outcome.OPEN if stage else None


def is_open(work: Fields) -> bool | None:
    """For a ticket, and for other work that gets finished: a bug, a task, a goal, a risk."""
    if (is_closed := work.get("is_closed")) is not None:
        return not is_closed
    if status := words(work.get("status")):  # one that was reopened may keep its closing time
        return not _FINISHED.match(status)
    return False if "closed_at" in work else None


def is_unpaid(invoice: Fields) -> bool | None:
    """Whether money is owed on it, as it is not on a draft or one that is void or written off."""
    status = words(invoice.get("status"))
    says_owed = bool(_OWED.search(status))
    if _NOT_OWED.match(status) and not says_owed:
        return False
    if invoice.keys() & {"amount_due", "amount_paid"} and (owed := amount_owed(invoice)):
        return Decimal(owed["amount"]) > 0
    if says_owed:
        return True
    return False if "paid_at" in invoice else None


def amount_owed(invoice: Fields) -> dict[str, str] | None:
    """Of an unpaid invoice: its balance, or else its amount less what was paid."""
    owed: dict[str, str] | None = invoice.get("amount_due") or invoice.get("amount")
    paid = invoice.get("amount_paid")
    if owed is None or paid is None or "amount_due" in invoice:
        return owed
    if paid["currency"] != owed["currency"]:
        return None
    return owed | {"amount": f"{Decimal(owed['amount']) - Decimal(paid['amount']):f}"}
