"""All that has happened to one entity, from every feature, in one list."""

from collections.abc import Sequence
from datetime import datetime
from enum import StrEnum
from typing import Any, NamedTuple

import orjson
from sqlalchemy import ColumnElement, Text, case, cast, literal, null, select, true, union_all

from domain.paging import EACH_PARENT, Listing, Ordering
from domain.pipeline.timeline_wording import of_relation, of_version
from domain.store.entity import Change
from domain.tenancy.visibility import Visibility
from models.base import AnyRow, AnySelect, valid
from models.findings import finding_revisions
from models.signals import signal_revisions, signals
from models.spine import edges, entities, links


class TimelineKind(StrEnum):
    ENTITY = "ENTITY"
    RELATION = "RELATION"
    SIGNAL = "SIGNAL"
    FINDING = "FINDING"


class Moment(NamedTuple):
    at: datetime
    kind: str
    event: str
    summary: str
    subject_id: str
    sync_id: str | None


def list_timeline(
    visibility: Visibility, kinds: Sequence[TimelineKind], as_of: datetime | None
) -> Listing[Moment]:
    """Of `EACH_PARENT`, the newest first."""
    parts = union_all(
        _versions(visibility),
        *_relations(visibility, as_of),
        _signals(visibility),
        _findings(visibility),
    ).subquery()
    statement = select(parts).where(
        parts.c.kind.in_(kinds), parts.c.at <= as_of if as_of else true()
    )
    ordering = Ordering(parts.c["at", "kind", "subject_id", "event", "role"], descending=True)
    return Listing(statement, ordering, lambda row: _worded(visibility, row))


def _worded(visibility: Visibility, row: AnyRow) -> Moment:
    """The statement's `summary` is only the name or the title."""
    moment = Moment._make(row[: len(Moment._fields)])
    if row.kind == TimelineKind.ENTITY:
        changed = [one for one in orjson.loads(row.how or "[]") if visibility.sees(row.type, one)]
        if visibility.schema.types[row.type].is_personal:  # it may differ from a private draft
            changed = []
        return moment._replace(summary=of_version(row.summary, Change(row.event), changed))
    if row.kind == TimelineKind.RELATION:
        is_linked = row.event == "linked"
        return moment._replace(summary=of_relation(row.type, row.summary, row.how, is_linked))
    if row.event != "opened":
        return moment._replace(summary=f"{row.event.capitalize()}: {row.summary}")
    return moment


def _moments(
    at: ColumnElement[datetime], kind: TimelineKind, *texts: Any, type_: Any = None, how: Any = None
) -> AnySelect:
    names = (*Moment._fields[1:], "type", "how")
    named = zip(names, (literal(kind), *texts, type_, how), strict=True)
    columns = (cast(value, Text).collate("C").label(name) for name, value in named)
    # Unlike the fields that changed, this may go into a cursor.
    role = cast(how if kind is TimelineKind.RELATION else "", Text).collate("C").label("role")
    return select(at.label("at"), *columns, role)


def _versions(visibility: Visibility) -> AnySelect:
    told = entities.c["change", "name", "id", "sync_id"]
    about = {"type_": entities.c.type, "how": entities.c.changed_fields}
    return _moments(entities.c.valid_at, TimelineKind.ENTITY, *told, **about).where(
        entities.c.id == EACH_PARENT, visibility.of_entity(entities)
    )


def _relations(visibility: Visibility, as_of: datetime | None) -> list[AnySelect]:
    other = entities.alias("other")
    found = []
    for table, ends, label, shown in (
        (edges, ("source_id", "target_id"), edges.c.type, literal(True)),
        (links, ("entity_id", "target_id"), links.c.field, _is_shown_link(visibility)),
    ):
        for near, far in (ends, ends[::-1]):
            is_other = (other.c.id == table.c[far]) & valid(other, as_of)
            where = (table.c[near] == EACH_PARENT, shown, visibility.of_entity(other))
            for event, at, sync_id in (
                ("linked", table.c.valid_at, table.c.sync_id),
                ("unlinked", table.c.expired_at, table.c.expired_by),
            ):
                told = (literal(event), other.c.name, other.c.id, sync_id)
                moments = _moments(at, TimelineKind.RELATION, *told, type_=other.c.type, how=label)
                moments = moments.join_from(table, other, is_other)
                found.append(moments.where(*where, sync_id.is_not(None)).distinct())
    return found


def _is_shown_link(visibility: Visibility) -> ColumnElement[bool]:
    """Not one that a personal record had only while it was private."""
    referrer = entities.alias("referrer")
    meanwhile = select(referrer.c.id).where(
        referrer.c.id == links.c.entity_id,
        links.c.expired_at.is_(None) | (referrer.c.valid_at < links.c.expired_at),
        referrer.c.expired_at.is_(None) | (referrer.c.expired_at > links.c.valid_at),
        visibility.of_entity(referrer),
    )
    return visibility.of_field(links.c.field) & meanwhile.correlate(links).exists()


def _signals(visibility: Visibility) -> AnySelect:
    revision = signal_revisions.c
    event = case(
        (revision.status == "CLEARED", "cleared"),
        (revision.updated_at == signals.c.opened_at, "opened"),
        else_="updated",
    )
    told = (event, revision.title, revision.id, null())
    moments = _moments(revision.updated_at, TimelineKind.SIGNAL, *told)
    return moments.join_from(signal_revisions, signals, signals.c.id == revision.id).where(
        signals.c.entity_id == EACH_PARENT, visibility.of_subjects(signals.c.reveals)
    )


def _findings(visibility: Visibility) -> AnySelect:
    revision, before = finding_revisions.c, finding_revisions.alias("before").c
    was_active = select(before.revision).where(
        before.finding_id == revision.finding_id,
        before.revision == revision.revision - 1,
        before.resolution.is_(None),
    )
    event = case(
        (revision.resolution.is_not(None) & was_active.exists(), "resolved"),
        (revision.opened_at == revision.evaluated_at, "opened"),
        else_="updated",
    )
    told = (event, revision.explanation, revision.finding_id, null())
    return _moments(revision.evaluated_at, TimelineKind.FINDING, *told).where(
        revision.entity_id == EACH_PARENT, visibility.of_graph()
    )
