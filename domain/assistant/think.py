"""Think: an analysis of one entity, from its Entity360."""

from collections.abc import AsyncGenerator, Mapping
from contextlib import aclosing
from typing import Any

from domain.assistant.advice import advice_for, suggestions_for
from domain.assistant.citing import quoted
from domain.assistant.dialogue import converse
from domain.assistant.events import Event
from domain.assistant.inquiry import Inquiry, listed, read_question
from domain.assistant.overview import look_at, nodes_of, read_layers
from domain.assistant.summary import summarise
from domain.findings.findings import Finding, load_findings
from domain.findings.triage import DISMISSED
from domain.signals.signals import Signal, load_signals

_MOST_SUGGESTED = 3
_TASK = "Analyse one record: where it stands, why, and what to do next. Be brief."


async def think(inquiry: Inquiry, entity_id: str, question: str | None) -> AsyncGenerator[Event]:
    question = None if question is None else read_question(question, "question")
    overview = await look_at(inquiry, entity_id)
    for step in read_layers(inquiry, overview):
        yield step
    signals, findings = await _troubles(inquiry, overview)
    if inquiry.model is None:
        next_steps = listed(list(map(quoted, advice_for(signals, findings))), "Next:")
        for event in inquiry.by_rules((*summarise(inquiry, overview), next_steps)):
            yield event
        return
    asking = question or "Analyse the first record of the evidence."
    async with aclosing(converse(inquiry, inquiry.model, _TASK, asking)) as events:
        async for event in events:
            yield event


async def _troubles(
    inquiry: Inquiry, overview: Mapping[str, Any]
) -> tuple[list[Signal], list[Finding]]:
    """The worst first. Those at the top get a suggestion each, with a model or without."""
    member = inquiry.member
    signal_ids, finding_ids = (
        [one["id"] for one in nodes_of(overview, layer)] for layer in ("signals", "findings")
    )
    async with inquiry.transaction() as tx:
        loaded = await load_signals(tx, member.visibility, signal_ids)
        signals = sorted(loaded.values(), key=lambda one: (-one.severity, one.title))
        found = await load_findings(tx, member.visibility, finding_ids)
        standing = (one for one in found.values() if one.triage not in DISMISSED)
        findings = sorted(standing, key=lambda one: (-one.rank, one.explanation))
        top = (signals[:_MOST_SUGGESTED], findings[:_MOST_SUGGESTED])
        offered = await suggestions_for(tx, member, *top)
    inquiry.suggestions += list(offered.values())[:_MOST_SUGGESTED]
    return signals, findings
