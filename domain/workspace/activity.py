"""Who did what lately, read from the audit log and the syncs, and without their details.

An action that is not listed here is never shown, so a new one stays private until it is.
"""

from collections.abc import Iterator
from datetime import datetime, timedelta
from enum import StrEnum
from typing import Any, NamedTuple

from sqlalchemy import (
    ColumnElement,
    and_,
    case,
    cast,
    exists,
    func,
    literal,
    null,
    select,
    true,
    union_all,
)
from sqlalchemy.dialects.postgresql import JSONPATH

from domain.hitl import items
from domain.paging import Listing, Ordering
from domain.tenancy.visibility import Visibility
from domain.workspace import views
from domain.workspace.sources import DataSource
from models.base import AnySelect, Json, Key, valid
from models.hitl import audit_log, hitl_items
from models.signals import signals
from models.spine import entities
from models.syncs import syncs
from models.workspace import saved_views

LATELY = timedelta(days=30)


class Deed(StrEnum):
    """Each value but the first is an action in the audit log."""

    IMPORTED = "import"
    CREATED_RECORD = "record.create"
    UPDATED_RECORD = "record.update"
    REMOVED_RECORD = "record.remove"
    MERGED_RECORDS = "entity.merge"
    APPROVED = "hitl.approve"
    DENIED = "hitl.deny"
    REQUESTED_CHANGES = "hitl.request_changes"
    ACKNOWLEDGED_SIGNAL = "signal.acknowledge"
    SNOOZED_SIGNAL = "signal.snooze"
    DISMISSED_SIGNAL = "signal.dismiss"
    REOPENED_SIGNAL = "signal.reopen"
    TRIAGED_FINDINGS = "finding.triage"
    SHARED_VIEW = "view.share"
    JOINED = "member.join"
    LEFT = "member.leave"


class Happening(NamedTuple):
    at: datetime
    user_id: str
    action: Deed
    subject_id: str | None


_entry = audit_log.c


def list_activity(visibility: Visibility, user_id: str | None) -> Listing[Happening]:
    """The newest first."""
    both = union_all(_decisions(visibility), _imports(visibility)).subquery()
    statement = select(both).where(both.c.at > func.now() - LATELY)
    if user_id is not None:
        statement = statement.where(both.c.user_id == user_id)
    return Listing(
        statement,
        Ordering(both.c["at", "tiebreak"], descending=True),
        lambda row: Happening(row.at, row.user_id, Deed(row.action), row.subject_id),
    )


def _decisions(visibility: Visibility) -> AnySelect:
    tests = ((_entry.action.in_(deeds), test) for deeds, test in _tests(visibility))
    subject = case((_entry.action.in_((Deed.JOINED, Deed.LEFT)), null()), else_=_entry.subject_id)
    return select(
        _entry.at,
        # Not the sequence, whose gaps in a cursor would count what was left out.
        cast(func.left(_entry.hash, 12), Key).label("tiebreak"),
        _entry.actor.label("user_id"),
        _entry.action,
        subject.label("subject_id"),
    ).where(case(*tests, else_=False))


def _tests(visibility: Visibility) -> Iterator[tuple[list[Deed], ColumnElement[bool]]]:
    """For each family of actions, whether the reader may know of an entry's subject."""
    record = exists().where(
        valid(entities),
        entities.c.id == _entry.subject_id,
        entities.c.type.in_(_team_types(visibility)),
    )
    yield [Deed.UPDATED_RECORD], record.where(_sets_a_field_that_is_seen(visibility))
    yield [Deed.CREATED_RECORD, Deed.REMOVED_RECORD, Deed.MERGED_RECORDS], record
    for family, table, is_seen in (
        ("hitl.", hitl_items, items.is_shown(visibility)),
        ("signal.", signals, visibility.of_subjects(signals.c.reveals)),
        ("view.", saved_views, saved_views.c.shared & views.is_shown(visibility)),
    ):
        deeds = [one for one in Deed if one.startswith(family)]
        yield deeds, exists().where(table.c.id == _entry.subject_id, is_seen)
    yield [Deed.TRIAGED_FINDINGS], visibility.of_graph()
    yield [Deed.JOINED, Deed.LEFT], true()


def _sets_a_field_that_is_seen(visibility: Visibility) -> ColumnElement[bool]:
    fields = cast(_entry.details, Json)["fields"]
    only_hidden = (
        (entities.c.type == type_) & fields.contained_by(literal(sorted(hidden), Json))
        for type_, hidden in visibility.hidden_fields.items()
    )
    return and_(true(), *(~one for one in only_hidden))


def _imports(visibility: Visibility) -> AnySelect:
    """A replay is left out: it bears the name of whoever sent the original."""
    path = cast("$.readings[*].type", JSONPATH)
    types: ColumnElement[Any] = func.jsonb_path_query_array(syncs.c.report, path, type_=Json)
    about = (syncs.c.submitted_by, literal(Deed.IMPORTED.value), syncs.c.id.label("subject_id"))
    return select(syncs.c.submitted_at, syncs.c.id, *about).where(
        syncs.c.importer.in_(DataSource),
        syncs.c.origin_id.is_(None),
        func.jsonb_array_length(types) > 0,
        types.contained_by(literal(_team_types(visibility), Json)),
    )


def _team_types(visibility: Visibility) -> list[str]:
    """No personal ones, not even the reader's own: this is what the team sees."""
    return [
        name
        for name, one in visibility.schema.types.items()
        if visibility.sees(name) and not one.is_personal
        if visibility.sees_graph or not one.is_graph
    ]
