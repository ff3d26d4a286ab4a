"""Twin's conversations: look up what a message is about, answer, and save the turn."""

from bisect import bisect
from collections.abc import AsyncGenerator, Iterator, Mapping, Sequence
from contextlib import aclosing
from dataclasses import replace
from typing import Any

from domain.assistant.citing import keeping_marks, quoted
from domain.assistant.conversations import (
    Ask,
    ConversationKind,
    Turn,
    check_room_for_another,
    find_turn,
    resume,
    save_turn,
)
from domain.assistant.dialogue import converse
from domain.assistant.events import Answer, Event, Words
from domain.assistant.inquiry import Inquiry, listed, read_question
from domain.assistant.mentions import find_mentioned
from domain.assistant.overview import look_at, nodes_of, read_layers
from domain.assistant.summary import summarise
from domain.assistant.tools import Memories, Search
from domain.errors import Conflict, Invalid
from domain.language.protocol import Message, said_by
from domain.memories.recalling import recall
from domain.registry.text import clipped
from domain.search.hits import LONGEST_TEXT, MOST_WORDS
from domain.search.words import words_of
from domain.store.entities import load_survivors
from domain.tenancy.roles import Ability

LONGEST_KEY = 100
_REMEMBERED_CHARACTERS = 8_000
_FOLLOW_UPS = 3
_MOST_RECALLED = 5
_TASKS = {
    ConversationKind.CHAT: "Answer the person's request, briefly.",
    ConversationKind.BRAINSTORM: "Brainstorm: list distinct ideas, each with what it builds on.",
    ConversationKind.DRAFT: "Draft the text that the person asks for. Reply with the draft alone.",
}


async def chat(inquiry: Inquiry, ask: Ask) -> AsyncGenerator[Event]:
    """An API key has no conversations: it gets its answer, and nothing is saved."""
    member = inquiry.member
    is_saved = Ability.SELF_SERVE in member.abilities
    ask = replace(ask, message=read_question(ask.message, "message"))
    if is_saved and (earlier := await _answered(inquiry, ask)):
        yield Words(earlier.text)
        yield earlier
        return
    ask, past = await _continued(inquiry, ask, is_saved)
    async with aclosing(_answer(inquiry, ask, past)) as events:
        async for event in events:
            if is_saved and isinstance(event, Answer):
                async with inquiry.transaction() as tx:
                    event = await save_turn(tx, member, ask, event)
            yield event


async def _answered(inquiry: Inquiry, ask: Ask) -> Answer | None:
    """Clients subscribe again when they reconnect, which must not ask twice."""
    if ask.key is None:
        return None
    if not (0 < len(ask.key) <= LONGEST_KEY and ask.key.isprintable()):
        raise Invalid(f"a key has 1 to {LONGEST_KEY} printable characters", field="key")
    async with inquiry.transaction() as tx:
        turn = await find_turn(tx, inquiry.member.visibility, ask.key)
    if turn and (turn.message != ask.message or turn.answer is None):
        raise Conflict("this key has been used: choose a new one", field="key")
    return turn.answer if turn else None


async def _continued(inquiry: Inquiry, ask: Ask, is_saved: bool) -> tuple[Ask, Sequence[Turn]]:
    """Any refusal comes before the model is asked."""
    async with inquiry.transaction() as tx:
        if ask.conversation_id:
            inquiry.member.require(Ability.SELF_SERVE)
            found, past = await resume(tx, inquiry.member.visibility, ask.conversation_id)
            about = ask.entity_id
            if not about and found.entity_id:  # which may since have been hidden
                seen = await load_survivors(tx, inquiry.member.visibility, [found.entity_id])
                about = found.entity_id if seen else None
            return replace(ask, kind=ConversationKind(found.kind), entity_id=about), past
        if is_saved:
            await check_room_for_another(tx, inquiry.member)
    return ask, ()


async def _answer(inquiry: Inquiry, ask: Ask, past: Sequence[Turn]) -> AsyncGenerator[Event]:
    entity_id = ask.entity_id or await _mentioned(inquiry, ask, past)
    overview = await look_at(inquiry, entity_id) if entity_id else None
    words = _searchable(ask.message)
    hits = (await inquiry.run(Search(text=words)))["nodes"]
    yield inquiry.note("Searched the workspace", {"matches": hits})
    if recalled := await _recalled(inquiry, words, overview):
        yield inquiry.note("Searched the memories", {"memories": recalled})
    for step in read_layers(inquiry, overview) if overview else ():
        yield step
    if inquiry.model is None:
        for event in inquiry.by_rules(_matches(inquiry, hits, recalled, overview)):
            yield event
        return
    if remembered := (await inquiry.run(Memories(kinds=["RULE", "PREFERENCE"])))["nodes"]:
        yield inquiry.note("Read the rules and preferences", {"memories": remembered})
    is_draft = ask.kind is ConversationKind.DRAFT  # which will be pasted somewhere else
    asking = (_TASKS[ask.kind], ask.message, _history(past))
    async with aclosing(
        converse(inquiry, inquiry.model, *asking, keeps_marks=not is_draft)
    ) as said:
        async for event in said:
            yield event


def _searchable(message: str) -> str:
    """As much of the message as fits a search, where each Chinese character counts as a word."""
    text = " ".join(message.split())[:LONGEST_TEXT]
    return text[: bisect(range(len(text)), MOST_WORDS, key=lambda n: len(words_of(text[: n + 1])))]


async def _mentioned(inquiry: Inquiry, ask: Ask, past: Sequence[Turn]) -> str | None:
    """A follow-up such as "and their renewal?" is about what was last named."""
    async with inquiry.transaction() as tx:
        for message in (ask.message, *(one.message for one in past[: -_FOLLOW_UPS - 1 : -1])):
            if found := await find_mentioned(tx, inquiry.member.visibility, message):
                return found
    return None


async def _recalled(
    inquiry: Inquiry, words: str, overview: Mapping[str, Any] | None
) -> list[dict[str, Any]]:
    """Matching memories that the overview lacks, each with the name of whom it is about."""
    visibility = inquiry.member.visibility
    known = {one["id"] for one in nodes_of(overview, "memories")} if overview else set()
    async with inquiry.transaction() as tx:
        found = await recall(tx, visibility, words, _MOST_RECALLED)
        subjects = await load_survivors(tx, visibility, {one.entity_id or "" for one in found})
    names: dict[str | None, str] = {key: one.name for key, one in subjects.items()}
    return [
        {"__typename": "Memory", "about": names.get(one.entity_id)}
        | {name: getattr(one, name) for name in ("id", "kind", "text", "origin", "confidence")}
        for one in found
        if one.id not in known
    ]


def _matches(
    inquiry: Inquiry,
    hits: Sequence[Mapping[str, Any]],
    recalled: Sequence[Mapping[str, Any]],
    overview: Mapping[str, Any] | None,
) -> Iterator[str]:
    yield f"I cannot write an answer, because {inquiry.why_no_model}."
    if overview:
        yield from summarise(inquiry, overview)
    lines = [
        inquiry.quote(one["id"], f"{one['about'] or 'Remembered'}: {one['text']}")
        for one in recalled
    ]
    for hit in hits:
        found = hit["entity"] or hit["passage"]
        cited = inquiry.cite(found["id"], hit["title"])
        lines.append(f"{quoted(hit['title'])}: {quoted(hit['snippet'])} {cited}")
    yield listed(lines, "This matches:") or ("" if overview else "Nothing matches.")


def _history(past: Sequence[Turn]) -> list[Message]:
    """The latest turns that fit. Their citations were numbered for other evidence."""
    messages: list[Message] = []
    room = _REMEMBERED_CHARACTERS
    for message, _, answer in reversed(past):
        if answer and room > 0:
            asked = clipped(message, room)
            answered = clipped(keeping_marks(answer.text, ()), room)
            messages[:0] = said_by("user", asked), said_by("assistant", answered)
            room -= len(asked) + len(answered)
    return messages
