"""A rule is a pure function: facts and terms go in, and a draft may come out."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from enum import Enum

from domain.findings.facts import Facts
from domain.severity import Severity

SEVERITY_STEP = 1_000


@dataclass(frozen=True)
class Cause:
    """Findings of one type with one cause form a group, which one change can put right."""

    key: Sequence[str]
    title: str
    entity_id: str | None = None


@dataclass(frozen=True)
class Draft:
    severity: Severity
    explanation: str  # with dates, never day counts, so that it changes only when the facts do
    advice: Sequence[str]
    cause: Cause
    evidence: Sequence[object] = ()  # JSON; a change in it makes a new revision
    weight: int = 0  # adds to its rank, in which each severity is worth SEVERITY_STEP


class NotEvaluable(Enum):
    """The facts cannot settle it, so it opens nothing and resolves nothing."""

    NO_LOGS = "no logs"
    RULE_FAILED = "rule failed"


@dataclass(frozen=True)
class Terms:
    now: datetime
    thresholds: Mapping[str, int] = field(default_factory=dict)
    allowed_hosts: Sequence[str] = ()

    def days(self, name: str) -> timedelta:
        return timedelta(days=self.thresholds[name])


Answer = Draft | NotEvaluable | None


@dataclass(frozen=True)
class Rule:
    type: str
    title: str  # reads on from its subject's name
    version: int
    check: Callable[[Facts, Terms], Answer]
    description: str
    on_paths: bool = False
    thresholds: Mapping[str, int] = field(default_factory=dict)  # defaults, in days
    subject_types: Sequence[str] = ("workload", "identity")

    def said_of(self, name: str) -> str:
        return f"{name} {self.title[0].lower()}{self.title[1:]}"
