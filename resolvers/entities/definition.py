"""A type and its fields, with all that a client needs to show them."""

import strawberry

from domain.registry import model
from domain.registry.catalogue import TYPES
from domain.registry.model import Domain, Kind
from domain.registry.prominence import columns_of
from domain.registry.titles import as_title, field_title, spoken, spoken_plural
from resolvers.context import Info
from resolvers.fields import resolver, stored


@strawberry.type(description="One field of an entity type.")
class FieldDefinition:
    record: strawberry.Private[model.Field]
    of: strawberry.Private[model.EntityType]

    name: str = stored("Its canonical name.")
    kind: Kind = stored("What it holds.")
    required: bool = stored("Whether a record without it is quarantined.")
    aliases: list[str] = stored("Other column headers that it is read from.", name="headers")
    choices: list[str] = stored("The only values that it can have. Empty if it can have any.")
    is_comparable: bool = stored(
        "Whether lists can be filtered and ordered by it.", name="comparable"
    )

    @resolver("For people, such as `Renewal date`.")
    def title(self) -> str:
        return field_title(self.of, self.record.name)

    @resolver("Whether it counts towards completeness.")
    def expected(self) -> bool:
        return self.record.name in self.of.expected

    @resolver("The entity type that it names, if it is a reference.")
    def refers_to(self) -> str | None:
        references = self.of.references
        return next((one.target for one in references if self.record.name in one.fields), None)

    @resolver("False if the tenant defined it.")
    def built_in(self) -> bool:
        return self.of.name in TYPES and self.record.name in TYPES[self.of.name].field


@strawberry.type(description="An entity type, with the fields that the caller may see.")
class TypeDefinition:
    record: strawberry.Private[model.EntityType]

    name: str = stored("Its canonical name.")
    domain: Domain = stored("The domain that it belongs to.")
    aliases: list[str] = stored("Other names that it may be given by.")
    natural_key: str | None = stored("The field that references find it by, besides id and name.")

    @resolver("For people, such as `Purchase order`.")
    def title(self) -> str:
        return as_title(spoken(self.record.name))

    @resolver("For people, such as `Opportunities`.")
    def plural_title(self) -> str:
        return as_title(spoken_plural(self.record.name))

    @resolver("False if the tenant defined it.")
    def built_in(self) -> bool:
        return self.record.name in TYPES

    @resolver("The GraphQL object that its entities are.")
    def object(self) -> str:
        from resolvers.entities.objects import object_for  # whose entities have a definition

        return object_for(self.record.name).__name__

    @resolver("Its fields.")
    def fields(self, info: Info) -> list[FieldDefinition]:
        return self._shown(info, list(self.record.fields))

    @resolver(
        "The fields that suit a table, beside the name, the most telling first. Each reference is"
        " there once, and prose is not."
    )
    def columns(self, info: Info) -> list[FieldDefinition]:
        return self._shown(info, columns_of(self.record))

    def _shown(self, info: Info, fields: list[model.Field]) -> list[FieldDefinition]:
        own, sees = self.record, info.context.visibility.sees
        return [FieldDefinition(record=one, of=own) for one in fields if sees(own.name, one.name)]


def definition_of(info: Info, type_name: str) -> TypeDefinition:
    return TypeDefinition(record=info.context.visibility.schema.types[type_name])
