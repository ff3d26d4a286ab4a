"""Versions and timelines."""

from datetime import datetime

import strawberry
from strawberry.scalars import JSON

from domain.authority.paths import PathVersion
from domain.pipeline.timeline import Moment, TimelineKind
from domain.store import history
from domain.store.entity import Change
from resolvers.context import Info
from resolvers.entities.interface import Entity
from resolvers.entities.objects import entity_object
from resolvers.fields import expose, given, resolver, stored
from resolvers.paths import AuthorityPath

expose(
    Change,
    "What happened to an entity or a path.",
    CREATED="Spine saw it for the first time.",
    UPDATED="It changed.",
    REMOVED="It is gone. Spine keeps its past.",
    RESTORED="It is back.",
    MERGED="It was merged with its duplicates.",
    UNMERGED="A merge of it was undone.",
)
expose(
    TimelineKind,
    "What a timeline entry is about.",
    ENTITY="The entity itself: one of the values of `Change`, in lower case.",
    RELATION="Another entity: `linked` or `unlinked`.",
    SIGNAL="A signal: `opened`, `updated` or `cleared`.",
    FINDING="A finding: `opened`, `updated` or `resolved`.",
)


@strawberry.type(description="One field, before and after.")
class FieldChange:
    record: strawberry.Private[history.FieldChange]

    field: str = stored("Its canonical name.")
    before: JSON | None = stored("Null if it was empty.")
    after: JSON | None = stored("Null if it was emptied.")


@strawberry.type(description="One version of an entity, and the change that made it.")
class EntityVersion:
    change: Change = given("What happened.")
    at: datetime = given("When.")
    sync_id: strawberry.ID = given("The sync that did it.")
    entity: Entity = given("The entity as it then was.")
    field_changes: list[FieldChange] = given("The fields that differ from the version before.")
    rolled_back: bool = given("Whether a rollback has since undone it.")


def entity_version(version: history.Version) -> EntityVersion:
    entity = version.entity
    return EntityVersion(
        change=Change(entity.change),
        at=entity.valid_at,
        sync_id=strawberry.ID(entity.sync_id),
        entity=entity_object(entity, entity.valid_at),
        field_changes=[FieldChange(record=change) for change in version.changes],
        rolled_back=version.undone,
    )


@strawberry.type(description="A change that a sync made to a path.")
class PathChange:
    record: strawberry.Private[PathVersion]

    change: Change = stored("What happened.")

    @resolver("The path as it then was, or last was.")
    def path(self) -> AuthorityPath:
        return AuthorityPath(record=self.record.path, as_of=self.record.valid_at)


@strawberry.type(description="Something that happened to an entity.")
class TimelineEntry:
    record: strawberry.Private[Moment]

    at: datetime = stored("When.")
    kind: TimelineKind = stored("What it is about.")
    event: str = stored("What happened to that.")
    summary: str = stored("What happened, in a line for people.")
    subject_id: strawberry.ID = stored("Its id, for `node`.")
    sync_id: strawberry.ID | None = stored("The sync that did it, for an entity or a relation.")

    @resolver("For an entry about the entity itself: the version that it made, with what changed.")
    async def version(self, info: Info) -> EntityVersion | None:
        moment = self.record
        key = (moment.subject_id, moment.at) if moment.kind == TimelineKind.ENTITY else None
        found = await info.context.load(history.load_versions, key)
        return entity_version(found) if found else None
