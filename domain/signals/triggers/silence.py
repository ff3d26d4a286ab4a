"""Accounts of which nothing has been heard, or written, for a while."""

from datetime import datetime, timedelta
from decimal import Decimal

from domain.registry.business.fields import OF_ACCOUNT, OF_CONTACT
from domain.severity import Severity
from domain.signals.facts import AccountFacts
from domain.signals.trigger import (
    BACKLOG_DAYS,
    BacklogWording,
    Draft,
    Limits,
    Threshold,
    Trigger,
    fields_of,
)
from domain.signals.wording import counted, money

_WHOSE = (*OF_ACCOUNT.fields, *OF_CONTACT.fields)


def engagement_drop(facts: AccountFacts, limits: Limits, now: datetime) -> Draft | None:
    """An account that never had an activity has nothing to drop from."""
    activity = facts.activity
    if activity is None or activity.silence.days < limits["days"]:
        return None
    is_long = activity.silence.days >= 2 * limits["days"]
    days = limits["days"] * (2 if is_long else 1)
    return Draft(
        Severity.HIGH if is_long else Severity.MEDIUM,
        f"{facts.account.name} has had no activity since {activity.at.date()}",
        f"Its last activity was {counted(days, 'day')} or more before its source's last sync.",
        {"last_activity_at": activity.at.isoformat()},
        is_old=activity.silence.days > limits["backlog_days"],
    )


def context_gap(facts: AccountFacts, limits: Limits, now: datetime) -> Draft | None:
    account, note = facts.account, facts.note
    arr = account.fields.get("arr")
    if not facts.tenant_has_notes or arr is None or Decimal(arr["amount"]) < limits["arr"]:
        return None
    if note is None:
        since = account.fields.get("created_at")
        if since and now - datetime.fromisoformat(since) < timedelta(limits["days"]):
            return None
        lacks, why = "no shared note", "it has no shared note or document"
    elif note.silence.days < limits["days"]:
        return None
    else:
        lacks = f"had no shared note or document since {note.at.date()}"
        why = f"it has gone {counted(limits['days'], 'day')} or more without either"
    return Draft(
        Severity.LOW,
        f"{account.name} has {lacks}",
        f"Its ARR is {money(arr)}, and {why}.",
        {"arr": arr, "last_note_at": note and note.at.isoformat()},
        is_old=note is None or note.silence.days > limits["backlog_days"],
    )


ENGAGEMENT_DROP = Trigger(
    "engagement_drop",
    "An account that had activity has gone quiet.",
    engagement_drop,
    (
        *fields_of("account", "last_activity_at"),
        *fields_of("contact", "last_activity_at", *OF_ACCOUNT.fields),
        *fields_of("opportunity", "last_activity_at", *OF_ACCOUNT.fields),
        *fields_of("activity", "occurred_at", "created_at", *_WHOSE),
        *fields_of("engagement", "occurred_at", "created_at", *_WHOSE),
    ),
    (Threshold("days", "Days without activity. Twice as many is high.", 30, 1, 730), BACKLOG_DAYS),
    BacklogWording(
        Severity.LOW,
        "{count} accounts in {source} have had no activity for over {backlog_days} days",
    ),
)
CONTEXT_GAP = Trigger(
    "context_gap",
    "Nobody has shared a note or a document on a valuable account lately.",
    context_gap,
    (
        *fields_of("account", "arr", "created_at"),
        *fields_of("note", "created_at", "updated_at", *_WHOSE),
    ),
    (
        Threshold("days", "Days without a shared note or document.", 30, 1, 730),
        Threshold("arr", "The least valuable ARR, in the account's currency.", 50_000, 0, 10**9),
        BACKLOG_DAYS,
    ),
    BacklogWording(
        Severity.LOW, "{count} valuable accounts in {source} have no recent shared note"
    ),
)
