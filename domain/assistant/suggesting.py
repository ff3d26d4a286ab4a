"""The one tool that is no lookup. What a model suggests is shown to the asker, and no more."""

from typing import Any

from pydantic import Field

from domain.actions.action import LONGEST_PASSAGE, RecordAction
from domain.actions.catalogue import ACTIONS
from domain.actions.proposing import Proposal, preview_proposal
from domain.actions.suggesting import Suggestion
from domain.assistant.citing import keeping_marks
from domain.assistant.inquiry import Inquiry
from domain.assistant.tools import Tool, spell_actions
from domain.errors import Invalid
from domain.registry.text import storable

MOST_SUGGESTIONS = 5
# Not those that send text outside: a note could talk a model into leaking by them.
_OFFERED = {name: one for name, one in ACTIONS.items() if issubclass(one, RecordAction)}


class SuggestAction(Tool, frozen=True):
    """Offer the person an action. They may propose it, and a colleague must then approve it."""

    name = "suggest_action"

    action: str = Field(description=spell_actions(_OFFERED.values()))
    entity_id: str | None = Field(None, description="The record that it concerns.")
    parameters: dict[str, Any]
    reason: str = Field(min_length=1, max_length=LONGEST_PASSAGE)


async def suggest(inquiry: Inquiry, wanted: SuggestAction) -> None:
    """It must pass the same checks as a real proposal by the member."""
    if wanted.action not in _OFFERED:
        raise Invalid(f"use one of {', '.join(_OFFERED)}")
    if len(inquiry.suggestions) >= MOST_SUGGESTIONS:
        raise Invalid(f"an answer has at most {MOST_SUGGESTIONS} suggestions")
    reason = keeping_marks(storable(wanted.reason), ())
    proposal = Proposal(wanted.action, wanted.parameters, reason, wanted.entity_id)
    async with inquiry.transaction() as tx:
        preview = await preview_proposal(tx, inquiry.member, proposal)
    parameters = {name: one for name, one in preview["parameters"].items() if one is not None}
    about = (preview["entity_id"], None, None)
    suggestion = Suggestion(_OFFERED[wanted.action], parameters, (), reason, *about)
    if suggestion not in inquiry.suggestions:
        inquiry.suggestions.append(suggestion)
