"""What to do about signals and findings: in a sentence, and as actions to propose."""

from collections.abc import Sequence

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

ADVICE = {
    "health_drop": "Ask the customer what has changed.",
    "engagement_drop": "Get in touch.",
    "support_escalation": "Go through the open tickets with support.",
    "goal_at_risk": "Agree a new plan for the goal.",
    "context_gap": "Write down where things stand.",
    "renewal_approaching": "Prepare the renewal.",
    "arr_change": "Check that the change in ARR is understood.",
    "deal_stalled": "Move the deal on, or close it.",
    "invoice_overdue": "Chase the payment.",
    "stale_data": "Check why the source has not synced.",
    "sync_failed": "Repair the sync, and run it again.",
    "deletion_held": "Decide the hold in the review queue.",
    "finding_opened": "Work through the findings.",
    "data_exposed": "Ask whoever looks after access when it will be put right.",
    "memory_conflict": "Correct the record, or the memory.",
    "signal_cluster": "Escalate it.",
}


def advice_for(signals: Sequence[Signal], findings: Sequence[Finding]) -> list[str]:
    """Both come the worst first."""
    of_signals = dict.fromkeys(ADVICE[one.kind] for one in signals)
    of_findings = dict.fromkeys(line for one in findings for line in one.advice[:1])
    return [*list(of_signals)[:_MOST], *list(of_findings)[:_MOST]]


async def suggestions_for(
    tx: Transaction, member: Member, signals: Sequence[Signal], findings: Sequence[Finding]
) -> dict[str, Suggestion]:
    """The first that each offers, by its id."""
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
