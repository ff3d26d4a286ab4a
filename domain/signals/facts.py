"""What triggers know."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any, NamedTuple

from domain.severity import Severity
from domain.store.entity import Entity


class Past(NamedTuple):
    """What an account's figures were, until they changed."""

    until: datetime
    health_score: float | None
    arr: Mapping[str, str] | None


class Touch(NamedTuple):
    """The latest of an account's activities, or of its notes."""

    at: datetime
    known_until: datetime  # its sources were last scanned then, and had nothing later

    @property
    def silence(self) -> timedelta:
        return self.known_until - self.at


@dataclass(frozen=True)
class AccountFacts:
    account: Entity
    past: Sequence[Past] = ()  # the oldest first
    open_ticket_ids: Sequence[str] = ()
    activity: Touch | None = None
    note: Touch | None = None
    tenant_has_notes: bool = False

    def past_of(self, days: int, now: datetime) -> list[Past]:
        return [one for one in self.past if one.until > now - timedelta(days)]


@dataclass(frozen=True)
class RecordFacts:
    """A deal, an invoice or a goal."""

    record: Entity
    account_name: str | None = None


class ExposureFacts(NamedTuple):
    """Only these two facts reach members who may not see the access graph."""

    account_name: str
    worst: Severity


class Failure(NamedTuple):
    sync_id: str
    cause: str


class HeldRemovals(NamedTuple):
    item_id: str
    preview: Mapping[str, Any]
    reveals: Sequence[str]


@dataclass(frozen=True)
class ConnectorFacts:
    id: str
    scanned_at: datetime | None = None  # of its newest import that stands
    expected_every: timedelta | None = None
    failure: Failure | None = None  # of its latest import
    held: HeldRemovals | None = None


@dataclass(frozen=True)
class ConflictFacts:
    """A shared memory whose claim its entity contradicts."""

    memory_id: str
    entity: Entity
    field: str
    remembered: Any
    confidence: float
    reveals: Sequence[str]


class Serious(NamedTuple):
    """A high or critical signal."""

    kind: str
    is_own: bool  # about the entity itself, and not one of its records


@dataclass(frozen=True)
class ClusterFacts:
    name: str
    signals: Sequence[Serious]
