"""What Think and Twin stream: steps, then words, then the answer."""

from collections.abc import Sequence
from enum import StrEnum
from typing import NamedTuple

from domain.actions.suggesting import Suggestion
from domain.assistant.sources import Source


class Basis(StrEnum):
    RULES = "rules"
    MODEL = "model"


class Step(NamedTuple):
    title: str
    evidence: Sequence[Source]


class Words(NamedTuple):
    text: str


class Answer(NamedTuple):
    text: str
    basis: Basis
    notice: str | None
    citations: Sequence[Source]
    suggestions: Sequence[Suggestion]
    conversation_id: str | None = None


Event = Step | Words | Answer
