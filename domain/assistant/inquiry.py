"""One question on its way to an answer: who asks, what they may use, and what has been found."""

from collections.abc import Awaitable, Callable, Iterable, Iterator, Sequence
from contextlib import AbstractAsyncContextManager
from dataclasses import dataclass, field
from typing import Any

from domain.actions.suggesting import Suggestion
from domain.assistant.citing import mark, quoted
from domain.assistant.events import Answer, Basis, Event, Step, Words
from domain.assistant.sources import Source, Sources
from domain.assistant.tools import Tool
from domain.errors import Forbidden, Invalid, SpineError
from domain.language.model import LanguageModel
from domain.registry.text import tidy
from domain.tenancy.members import Member
from models.database import Transaction

LONGEST_QUESTION = 4_000
# In characters. With the instructions and the conversation, it fits a context of 16,000 tokens.
_ROOM = 28_000
_ROOM_FOR_ONE = 6_000


class Interrupted(SpineError):
    """The inquiry may not go on. Unlike a tool's refusal, it is never told to the model."""

    code = Forbidden.code


@dataclass
class Inquiry:
    member: Member
    run: Callable[[Tool], Awaitable[Any]]  # through the API, with the member's credential
    transaction: Callable[[], AbstractAsyncContextManager[Transaction]]
    model: LanguageModel | None
    why_no_model: str
    count_question: Callable[[], Awaitable[object]]  # against the rate, once a model is asked
    sources: Sources = field(default_factory=Sources)
    evidence: list[str] = field(default_factory=list)  # JSON, a line for each step
    suggestions: list[Suggestion] = field(default_factory=list)
    _cited: dict[Source, None] = field(default_factory=dict)

    @property
    def room(self) -> int:
        return _ROOM - sum(map(len, self.evidence))

    def note(self, title: str, result: Any) -> Step:
        shown, named = self.sources.show(result, min(self.room, _ROOM_FOR_ONE))
        self.evidence.append(shown)
        return Step(title, named)

    def cite(self, id: str, title: str) -> str:
        """A mark for a text that rules write."""
        source = self.sources.add(id, title)
        self._cited[source] = None
        return mark(source)

    def quote(self, id: str, words: str) -> str:
        return f"{quoted(words)} {self.cite(id, words)}"

    def by_rules(self, paragraphs: Iterable[str]) -> Iterator[Event]:
        text = "\n\n".join(filter(None, paragraphs))
        notice = f"This is rule-based, because {self.why_no_model}."
        yield Words(text)
        yield Answer(text, Basis.RULES, notice, list(self._cited), self.suggestions)


def listed(lines: Sequence[str], heading: str) -> str:
    """A paragraph, or nothing if there are no lines."""
    return "\n".join((heading, *(f"- {line}" for line in lines))) if lines else ""


def read_question(text: str, field: str) -> str:
    question = tidy(text)
    if not 0 < len(question) <= LONGEST_QUESTION:
        raise Invalid(f"write 1 to {LONGEST_QUESTION:,} characters", field=field)
    return question
