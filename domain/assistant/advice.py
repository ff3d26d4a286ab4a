"""Why a signal matters, and what to do about it or a finding: in words, and as actions."""

from collections.abc import Sequence
from typing import NamedTuple

from domain.actions.suggesting import (
    NO_ENTITY,
    Suggestion,
    load_settings,
    suggest_for_finding,
    suggest_for_signal,
)
from domain.findings.findings import Finding
from domain.signals.signals import Signal
from domain.tenancy.members import Member
from domain.vendors.outbound import AllowList
from models.database import Transaction

_MOST = 3
_NO_HOSTS = AllowList.of([])  # a webhook is never the first suggestion


class Advice(NamedTuple):
    why: str
    what_to_do: str


ADVICE = {
    "health_drop": Advice(
        "Falling health often comes before churn.", "Ask the customer what has changed."
    ),
    "engagement_drop": Advice("Trouble goes unseen while nobody talks.", "Get in touch."),
    "support_escalation": Advice(
        "Open tickets wear a customer down.", "Go through the tickets with support."
    ),
    "goal_at_risk": Advice(
        "The customer may not get what they bought it for.", "Agree a new plan for the goal."
    ),
    "context_gap": Advice(
        "A colleague could not pick this account up.", "Write down where things stand."
    ),
    "renewal_approaching": Advice(
        "The customer will soon decide whether to stay.", "Prepare the renewal."
    ),
    "arr_change": Advice(
        "Forecasts rest on the old figure.", "Check that the change in ARR is understood."
    ),
    "deal_stalled": Advice("It overstates the pipeline.", "Move the deal on, or close it."),
    "invoice_overdue": Advice("Money is owed.", "Chase the payment."),
    "stale_data": Advice("Its records may be out of date.", "Check why the source has not synced."),
    "sync_failed": Advice("Its latest changes are missing.", "Repair the sync, and run it again."),
    "deletion_held": Advice(
        "Either the scan is broken, or much has really gone.",
        "Decide the hold in the review queue.",
    ),
    "finding_opened": Advice("An automation's access is at risk.", "Work through the findings."),
    "data_exposed": Advice(
        "Nothing shows that data was lost, but the customer may ask.",
        "Ask whoever looks after access when it will be put right.",
    ),
    "memory_conflict": Advice("One of the two is wrong.", "Correct the record, or the memory."),
    "signal_cluster": Advice("Several things are wrong at once.", "Escalate it."),
}


def advice_for(signals: Sequence[Signal], findings: Sequence[Finding]) -> list[str]:
    """A few lines of advice. Give both lists with the worst first."""
    of_signals = dict.fromkeys(ADVICE[one.kind].what_to_do for one in signals)
    of_findings = dict.fromkeys(line for one in findings for line in one.advice[:1])
    return [*list(of_signals)[:_MOST], *list(of_findings)[:_MOST]]


async def suggestions_for(
    tx: Transaction, member: Member, signals: Sequence[Signal], findings: Sequence[Finding]
) -> dict[str, Suggestion]:
    """The first suggestion for each signal or finding, by its id."""
    entity_ids = {one.entity_id for one in signals if one.entity_id}
    entity_ids |= {one.entity_id for one in findings}
    settings = await load_settings(tx, member.visibility, entity_ids, _NO_HOSTS)
    offered = {
        one.id: suggest_for_signal(member, one, setting)
        for one in signals
        if (setting := settings.get(one.entity_id or NO_ENTITY))
    } | {
        one.id: suggest_for_finding(member, one, settings[one.entity_id])
        for one in findings
        if one.entity_id in settings
    }
    return {key: suggestions[0] for key, suggestions in offered.items() if suggestions}
