"""The briefing. Rules choose and rank its insights; a model may only retell them."""

from collections.abc import AsyncGenerator, Sequence
from contextlib import aclosing

from domain.assistant import insights
from domain.assistant.advice import suggestions_for
from domain.assistant.citing import quoted
from domain.assistant.dialogue import converse
from domain.assistant.events import Event
from domain.assistant.inquiry import Inquiry
from domain.assistant.insights import Insight
from domain.assistant.ranking import urgent_groups, urgent_signals
from domain.errors import Invalid
from domain.hitl.items import HitlFilter, list_items
from domain.severity import Severity
from domain.signals.signals import Signal
from domain.signals.situations import list_situations_of
from domain.store.entities import load_entities
from domain.tenancy.members import Member
from domain.tenancy.roles import Ability
from models.database import Transaction
from models.hitl import hitl_items

MOST_INSIGHTS = 25
_MOST_SUGGESTED = 2  # for an insight
_MOST_RETOLD = 5
_TASK = "Brief the person on their day. Keep the order of the evidence, which is by urgency."


async def brief(tx: Transaction, member: Member, most: int, mine: bool) -> list[Insight]:
    """The most severe first. Within a severity the kinds take turns, so none swamps the rest."""
    if not 1 <= most <= MOST_INSIGHTS:
        raise Invalid(f"ask for 1 to {MOST_INSIGHTS}", field="first")
    of_accounts = await urgent_signals(tx, member, most, of_accounts=True, mine=mine)
    of_others = [] if mine else await urgent_signals(tx, member, most, of_accounts=False)
    groups = [] if mine else await urgent_groups(tx, member, most)
    kinds = (
        await _of_accounts(tx, member, of_accounts),
        [insights.of_group(tx.tenant_id, *one) for one in groups],
        [insights.of_signals(tx.tenant_id, one) for one in of_others],
        await _of_queue(tx, member),
    )
    turns = [
        (-one.severity, sum(ahead.severity == one.severity for ahead in kind[:place]), one)
        for kind in kinds
        for place, one in enumerate(kind)
    ]
    chosen = [turn[2] for turn in sorted(turns, key=lambda turn: turn[:2])[:most]]

    signals = [one for matter in (*of_accounts, *of_others) for one in matter[:_MOST_SUGGESTED]]
    offered = await suggestions_for(tx, member, signals, [one.worst for one in groups])
    return [
        one._replace(suggestions=[offered[key] for _, key, _ in one.citations if key in offered])
        for one in chosen
    ]


async def tell_briefing(inquiry: Inquiry, mine: bool) -> AsyncGenerator[Event]:
    async with inquiry.transaction() as tx:
        found = await brief(tx, inquiry.member, _MOST_RETOLD, mine)
    for insight in found:
        yield inquiry.note(insight.title, _as_evidence(insight))
        inquiry.suggestions += insight.suggestions[:1]
    if inquiry.model and found:
        async with aclosing(converse(inquiry, inquiry.model, _TASK, "Brief me.")) as events:
            async for event in events:
                yield event
        return
    if inquiry.model:
        inquiry.why_no_model = "there was nothing for the language model to tell"
    paragraphs = [_paragraph(inquiry, one) for one in found]
    for event in inquiry.by_rules(paragraphs or ["Nothing needs your attention."]):
        yield event


async def _of_accounts(
    tx: Transaction, member: Member, matters: Sequence[Sequence[Signal]]
) -> list[Insight]:
    by_account = {signals[0].account_id or "": signals for signals in matters}
    accounts = await load_entities(tx, member.visibility, by_account)
    pages = await list_situations_of(member.visibility, None).page_each(tx, accounts, 1, None)
    return [
        insights.of_account(
            tx.tenant_id, accounts[key], signals, next(iter(pages[key].items), None)
        )
        if key in accounts  # a deal's signal can be seen by someone who may not see accounts
        else insights.of_signals(tx.tenant_id, signals)
        for key, signals in by_account.items()
    ]


async def _of_queue(tx: Transaction, member: Member) -> list[Insight]:
    if Ability.REVIEW not in member.abilities:
        return []
    pending = list_items(member.visibility, HitlFilter())
    of_others = pending.where(hitl_items.c.proposed_by.is_distinct_from(member.user_id))
    oldest = (await of_others.page(tx, 3)).items
    return [insights.of_queue(tx.tenant_id, await of_others.count(tx), oldest)] if oldest else []


def _as_evidence(insight: Insight) -> dict[str, object]:
    return {
        "severity": Severity(insight.severity).name,
        **{name: getattr(insight, name) for name in ("what_happened", "why", "what_to_do")},
        "sources": [
            {"__typename": "Node", "id": one.id, "title": one.title} for one in insight.citations
        ],
    }


def _paragraph(inquiry: Inquiry, insight: Insight) -> str:
    marks = "".join(inquiry.cite(one.id, one.title) for one in insight.citations[:3])
    rest = quoted(f"{insight.why} {insight.what_to_do}")
    return f"{quoted(insight.title)}\n{quoted(insight.what_happened)} {marks} {rest}"
