"""What an action asks a vendor to do."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date, datetime
from enum import StrEnum
from typing import Any, NamedTuple

from domain.registry.model import EntityType


class WriteKind(StrEnum):
    TASK = "task"
    NOTE = "note"
    FIELD = "field"
    ISSUE = "issue"
    MESSAGE = "message"
    WEBHOOK = "webhook"


class Target(NamedTuple):
    type: EntityType
    id: str  # the vendor's


@dataclass(frozen=True)
class Write:
    kind: WriteKind
    marker: str  # the same on each attempt: an idempotency key, or a word to leave and look for
    started_at: datetime  # the first attempt
    may_be_done: bool  # an earlier attempt ended without an answer being stored
    target: Target | None = None
    place: str | None = None  # a repository, or a channel
    title: str | None = None
    body: str | None = None  # plain text, to be escaped for whatever the vendor renders
    due_on: date | None = None
    assignee: str | None = None  # an email address
    field: str | None = None  # Spine's name for it
    value: Any = None  # as Spine stores it
    cites: Mapping[str, str | None] | None = None  # the ids of the proposal and what it concerns


class Written(NamedTuple):
    """The record that shows the write, for the next load to look up."""

    type: str | None
    id: str
    url: str | None = None
    key: str | None = None  # for `look_up`, where that is not its id
    value: Any = None  # as a load will report the field, where that is not as it was given
