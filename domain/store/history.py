"""Past versions of entities: by entity, or by sync."""

from collections.abc import Collection
from datetime import datetime
from typing import Any, NamedTuple

from sqlalchemy import ARRAY, ColumnElement, any_, literal, select

from domain.paging import EACH_PARENT, Listing, Ordering
from domain.store.entities import ENTITY_COLUMNS, entity_from
from domain.store.entity import Change, Entity
from domain.tenancy.visibility import Visibility
from models.base import AnyRow, Moment
from models.bulk import among
from models.database import Transaction
from models.spine import entities


class FieldChange(NamedTuple):
    field: str
    before: Any
    after: Any


class Version(NamedTuple):
    entity: Entity
    changes: list[FieldChange]
    undone: bool


def list_versions(visibility: Visibility, as_of: datetime | None) -> Listing[Version]:
    """Of `EACH_PARENT`, the newest first."""
    own = entities.c.id == EACH_PARENT
    if as_of is not None:
        own &= entities.c.valid_at <= as_of
    return _versions(visibility, own, Ordering((entities.c.version,), descending=True))


def list_changes(visibility: Visibility, sync_id: str, change: Change | None) -> Listing[Version]:
    made = entities.c.sync_id == sync_id
    if change is not None:
        made &= entities.c.change == change
    return _versions(visibility, made, Ordering((entities.c.id, entities.c.version)))


async def load_versions(
    tx: Transaction, visibility: Visibility, keys: Collection[tuple[str, datetime]]
) -> dict[tuple[str, datetime], Version]:
    """By an entity's id, and the time at which the version began."""
    ids, times = zip(*keys, strict=True)
    wanted = among(entities.c.id, ids) & (
        entities.c.valid_at == any_(literal(times, ARRAY(Moment)))
    )
    listing = _versions(visibility, wanted, Ordering((entities.c.version,)))
    versions = map(listing.build, await tx.all(listing.statement.order_by(entities.c.version)))
    return {(one.entity.id, one.entity.valid_at): one for one in versions}


def _versions(
    visibility: Visibility, wanted: ColumnElement[bool], ordering: Ordering
) -> Listing[Version]:
    previous = entities.alias("previous")
    # Null if that version was private: one that shares a record must not quote its draft.
    earlier_fields = (
        select(previous.c.fields)
        .where(previous.c.id == entities.c.id, previous.c.expired_at == entities.c.valid_at)
        .where(visibility.of_entity(previous))
        .scalar_subquery()
    )
    statement = select(*ENTITY_COLUMNS, earlier_fields.label("earlier"), entities.c.undone).where(
        wanted, visibility.of_entity(entities)
    )

    def build(row: AnyRow) -> Version:
        entity, earlier = entity_from(row, visibility), row.earlier or {}
        names = sorted(entity.fields) if row.earlier is None else entity.changed_fields or ()
        changes = [FieldChange(name, earlier.get(name), entity.fields.get(name)) for name in names]
        return Version(entity, changes, row.undone)

    return Listing(statement, ordering, build)
