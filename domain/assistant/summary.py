"""Where an entity stands, in paragraphs that rules write from its Entity360."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from domain.assistant.citing import quoted
from domain.assistant.inquiry import Inquiry, listed
from domain.assistant.overview import nodes_of
from domain.findings.triage import DISMISSED
from domain.registry.titles import spoken
from domain.severity import Severity
from domain.signals.situations import SituationKind
from domain.signals.wording import counted, money

_MOST_LISTED = 6
_STALE_DAYS = 30


def summarise(inquiry: Inquiry, overview: Mapping[str, Any]) -> Iterator[str]:
    yield _standing(inquiry, overview)
    yield from _exposure(inquiry, overview)
    for heading, layer, words in (
        ("Signals:", "signals", "title"),
        ("Findings:", "findings", "explanation"),
        ("Remembered:", "memories", "text"),
        ("Documents:", "documents", "title"),
    ):
        standing = (one for one in nodes_of(overview, layer) if one.get("triage") not in DISMISSED)
        worst = sorted(standing, key=lambda one: -Severity[one.get("severity", "INFO")])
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


def _exposure(inquiry: Inquiry, overview: Mapping[str, Any]) -> Iterator[str]:
    def named(some: Sequence[Mapping[str, Any]], count: int) -> str:
        names = ", ".join(inquiry.quote(one["id"], one["name"]) for one in some)
        return f"{names} and {count - len(some):,} more" if count > len(some) else names

    if reaching := nodes_of(overview, "reachedBy"):
        automations = [one["automation"] for one in reaching[:_MOST_LISTED]]
        count = overview["reachedBy"]["totalCount"]
        yield f"Its data can be reached by {named(automations, count)}."
    for exposure in (one["exposure"] for one in overview["reaches"]):
        if accounts := named(exposure["accounts"]["nodes"], exposure["accountCount"]):
            sums = " and ".join(map(money, exposure["arr"] or ()))
            yield f"It can reach the data of {accounts}{sums and f', with an ARR of {sums}'}."


def _doubts(overview: Mapping[str, Any]) -> Iterator[str]:
    if overview["entity"]["removedAt"]:
        yield "It has been removed."
    for change in overview["suggestedChanges"][:_MOST_LISTED]:
        yield f"Its {spoken(change['field'])} may be out of date: “{quoted(change['quote'])}”"
    if missing := list(map(spoken, (overview["completeness"] or {}).get("missing", ()))):
        yield f"These fields are empty, and so can raise no signal: {', '.join(missing)}."
    if (age := (overview["freshness"] or {}).get("ageDays", 0)) >= _STALE_DAYS:
        yield f"No source has reported it for {age} days."
