"""What every entity has."""

import asyncio
from datetime import date, datetime
from decimal import Decimal
from functools import partial
from typing import TYPE_CHECKING, Annotated, Any

import strawberry
from strawberry.scalars import JSON

from domain.registry.catalogue import TYPES
from domain.registry.model import Kind
from domain.store import entity as store
from domain.store.links import load_links
from resolvers.context import Info
from resolvers.entities.definition import TypeDefinition, definition_of
from resolvers.fields import Node, StoredField, given, resolver, stored

if TYPE_CHECKING:
    from resolvers.entity360 import Entity360


@strawberry.type(description="An amount. Never add two with different currencies.")
class Money:
    amount: Decimal = given("Exact, as a string.")
    currency: str = given("Its ISO 4217 code.")


@strawberry.type(description="How many entities there are of one type.")
class TypeCount:
    type: str = given("The entity type.")
    count: int = given("How many.")

    @resolver("That type's titles and fields.")
    def definition(self, info: Info) -> TypeDefinition:
        return definition_of(info, self.type)


@strawberry.type(description="A value that Spine kept but doubts, or could not read.")
class SanityFlag:
    code: str = given("Such as `negative_amount` or `invalid_date`.")
    field: str | None = given("The field, unless it concerns the whole record.")
    remark: str | None = given("If the language model raised it: why, as plain text.")


@strawberry.type(
    description="How a field's value came to be, where the source did not just say it."
)
class FieldNote:
    field: str = given("The field.")
    kind: str = given("`unreadable`, `derived`, `assumed_currency` or `merged`.")
    message: str = given("Why, or from what.")
    raw: str | None = given("What could not be read.")


@strawberry.interface(description="A business record, or a node of the access graph.")
class Entity(Node):
    record: strawberry.Private[store.Entity]
    as_of: strawberry.Private[datetime | None]

    type: str = stored("Such as `account` or `workload`.")
    name: str = stored("What to call it.")
    source_system: str = stored("The system that holds it, such as `hubspot`.")
    source_id: str = stored("Its id there, as the source wrote it.")
    fields: JSON = stored("The canonical snake_case fields that the caller may see.")
    placeholder: bool = stored("Whether sources only refer to it, and none lists it.")
    version: int = stored("Starts at 1, and rises with each change.")
    created_at: datetime = stored("When Spine first saw it.", name="firstSeenAt")
    valid_at: datetime = stored("When it last changed in Spine.", name="updatedAt")
    removed_at: datetime | None = stored("When it was removed, if it is.")
    sync_id: strawberry.ID = stored("The sync that last changed it.", name="lastSyncId")

    @resolver("Its type's titles and fields.")
    def definition(self, info: Info) -> TypeDefinition:
        return definition_of(info, self.record.type)

    @resolver("The sync that removed it, if it is removed.")
    def removed_by_sync_id(self) -> strawberry.ID | None:
        return strawberry.ID(self.record.sync_id) if self.record.removed_at else None

    @resolver("100, less 10 for each flag. A language model's confidence under 50 caps it.")
    def sanity_score(self) -> int:
        return store.sanity_score(self.record.flags)

    @resolver("What Spine doubts about it.")
    def sanity_flags(self) -> list[SanityFlag]:
        return [
            SanityFlag(code=flag[0], field=flag[1], remark=store.model_remark(flag))
            for flag in self.record.flags or ()
        ]

    @resolver("The fields that were derived, assumed or unreadable.")
    def field_notes(self) -> list[FieldNote]:
        return [
            FieldNote(field=name, kind=note["kind"], message=note["message"], raw=note.get("raw"))
            for name, note in sorted((self.record.notes or {}).items())
        ]

    @resolver("What its reference fields lead to, once that is imported and is the only match.")
    async def references(self, info: Info) -> list["EntityReference"]:
        declared = info.context.visibility.schema.types[self.record.type].references
        found = await asyncio.gather(*(self.referred(info, one.relation) for one in declared))
        sees = partial(info.context.visibility.sees, self.record.type)
        return [
            EntityReference(
                relation=reference.relation,
                fields=list(filter(sees, reference.fields)),
                entity=entity,
            )
            for reference, entity in zip(declared, found, strict=True)
            if entity
        ]

    @resolver("Its survivor, if it was merged away. Lists and ids lead there by themselves.")
    async def merged_into(self, info: Info) -> "Entity | None":
        return await self._other(info, self.record.merged_into)

    @resolver("Its Entity360, for when it was reached through something else.")
    def overview(self) -> Annotated["Entity360", strawberry.lazy("resolvers.entity360")]:
        from resolvers.entity360 import Entity360  # which is built from entities

        return Entity360(entity=self)

    async def referred(self, info: Info, relation: str) -> Any:
        declared = info.context.visibility.schema.types[self.record.type].references
        fields = next(one.fields for one in declared if one.relation == relation)
        targets = await info.context.load(load_links, self.record.id, self.as_of) or {}
        return await self._other(info, next(filter(None, map(targets.get, fields)), None))

    async def _other(self, info: Info, id: str | None) -> "Entity | None":
        from resolvers.entities.objects import find_entity  # which lists the subclasses

        return await find_entity(info, id, self.as_of)


@strawberry.type(description="A record's mention of another.")
class EntityReference:
    relation: str = given("What the other is to it, such as `account` or `parent`.")
    fields: list[str] = given("The fields that can name the other. The last is the one to show.")
    entity: Entity = given("The other.")


_FROM_JSON: dict[Kind, Any] = {
    Kind.MONEY: lambda money: Money(amount=Decimal(money["amount"]), currency=money["currency"]),
    Kind.DATE: date.fromisoformat,
    Kind.TIMESTAMP: datetime.fromisoformat,
}


class _ValueField(StoredField):
    def get_result(self, source: Any, info: Any, args: Any, kwargs: Any) -> Any:
        record: store.Entity = source.record
        found = record.fields.get(self.python_name)
        if found is None or record.type not in TYPES:  # a tenant's own type has only text here
            return found
        convert = _FROM_JSON.get(TYPES[record.type].field[self.python_name].kind)
        return convert(found) if convert else found


def value(description: str) -> Any:
    """One of the entity's canonical fields, typed. Null when it is empty or hidden."""
    return _ValueField(description=description)


def reference(relation: str) -> Any:
    """What one of the type's references leads to."""

    async def resolve(root: Entity, info: Info) -> Any:
        return await root.referred(info, relation)

    description = f"Its {relation.replace('_', ' ')}, once that is imported and is the only match."
    return strawberry.field(resolve, description=description)
