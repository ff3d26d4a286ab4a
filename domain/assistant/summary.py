"""Where an entity stands, in paragraphs that rules write from its Entity360."""

from collections.abc import Iterator, Mapping
from typing import Any

from domain.assistant.citing import quoted
from domain.assistant.inquiry import Inquiry, listed
from domain.assistant.overview import nodes_of
from domain.severity import Severity
from domain.signals.situations import SituationKind
from domain.signals.wording import counted

_MOST_LISTED = 6
_STALE_DAYS = 30


def summarise(inquiry: Inquiry, overview: Mapping[str, Any]) -> Iterator[str]:
    yield _standing(inquiry, overview)
    for heading, layer, words in (
        ("Signals:", "signals", "title"),
        ("Findings:", "findings", "explanation"),
        ("Remembered:", "memories", "text"),
    ):
        worst = sorted(
            nodes_of(overview, layer), key=lambda one: -Severity[one.get("severity", "INFO")]
        )
        yield listed(
            [inquiry.quote(one["id"], one[words]) for one in worst[:_MOST_LISTED]], heading
        )
    yield listed(list(_doubts(overview)), "Bear in mind:")


def _standing(inquiry: Inquiry, overview: Mapping[str, Any]) -> str:
    """It does not say that there are no findings: they may only be hidden."""
    name = inquiry.quote(overview["entity"]["id"], overview["entity"]["name"])
    troubles = [
        counted(count, noun)
        for layer, noun in (("signals", "open signal"), ("findings", "active finding"))
        if (count := overview[layer]["totalCount"])
    ]
    situations = ", ".join(
        f"{SituationKind(one['kind']).label.lower()} {inquiry.cite(one['id'], one['title'])}"
        for one in nodes_of(overview, "situations")
    )
    meaning = f" Together they mean: {situations}." if situations else ""
    return f"{name} has {' and '.join(troubles) or 'no open signal'}.{meaning}"


def _doubts(overview: Mapping[str, Any]) -> Iterator[str]:
    if overview["entity"]["removedAt"]:
        yield "It has been removed."
    for change in overview["suggestedChanges"][:_MOST_LISTED]:
        yield f"Its {change['field']} may be out of date: “{quoted(change['quote'])}”"
    if missing := (overview["completeness"] or {}).get("missing"):
        yield f"These fields are empty, and so can raise no signal: {', '.join(missing)}."
    if (age := (overview["freshness"] or {}).get("ageDays", 0)) >= _STALE_DAYS:
        yield f"No source has reported it for {age} days."
