"""What a caller may see. Every read takes one, and applies it before a row leaves the domain."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from sqlalchemy import ARRAY, ColumnElement, FromClause, Text, false, literal, true

from domain.errors import Invalid
from domain.registry.graph import GRAPH_TYPE_NAMES
from domain.registry.schema import BUILT_IN, Schema

GRAPH = "graph"  # stands for every type and field of the access graph


@dataclass(frozen=True)
class Visibility:
    hidden: frozenset[str] = frozenset()  # "type" or "type.field"
    user_id: str | None = None  # whose personal records it sees; None for everybody's
    schema: Schema = BUILT_IN
    email: str | None = None  # by which records may name them as their owner
    reviews: bool = False  # whether its role decides items, and so sees memories that wait
    behind: "Visibility | None" = None  # for a key that reads nothing: what its maker sees

    @property
    def granted(self) -> "Visibility":
        """What the member may see, and so import, even if this credential reads nothing."""
        return self.behind or self

    @cached_property
    def impersonal(self) -> "Visibility":
        """Without what they see only for being who they are."""
        return replace(self, user_id="", email=None)

    @cached_property
    def hidden_types(self) -> frozenset[str]:
        return frozenset(name for name in self.hidden if "." not in name)

    @cached_property
    def hidden_fields(self) -> dict[str, frozenset[str]]:
        """By type. A field that names an entity of a hidden type is hidden with it."""
        by_type = {}
        for name, entity_type in self.schema.types.items():
            fields = {field for field in entity_type.field if f"{name}.{field}" in self.hidden}
            for reference in entity_type.references:
                if reference.target in self.hidden_types:
                    fields.update(reference.fields)
            if fields:
                by_type[name] = frozenset(fields)
        return by_type

    @cached_property
    def partly_hidden_types(self) -> frozenset[str]:
        return self.hidden_types.union(self.hidden_fields)

    def sees(self, type_: str, field: str | None = None) -> bool:
        return type_ not in self.hidden_types and field not in self.hidden_fields.get(type_, ())

    def sees_all_of(self, type_: str) -> bool:
        return type_ not in self.partly_hidden_types

    @cached_property
    def hidden_subjects(self) -> list[str]:
        """Every "type" and "type.field" that is hidden, whether by name or with another."""
        fields = self.hidden_fields
        implied = (f"{type_}.{name}" for type_ in fields for name in fields[type_])
        return sorted(self.hidden.union(implied, () if self.sees_graph else [GRAPH]))

    @property
    def sees_graph(self) -> bool:
        """Paths, findings and packs quote every kind of node, so they need all of them."""
        return self.partly_hidden_types.isdisjoint(GRAPH_TYPE_NAMES)

    def of_subjects(self, column: ColumnElement[Any]) -> ColumnElement[bool]:
        """For rows that list, as JSON, the types and fields that they tell of."""
        concealed = self.hidden_subjects
        return ~column.has_any(literal(concealed, ARRAY(Text))) if concealed else true()

    def of_graph(self) -> ColumnElement[bool]:
        return true() if self.sees_graph else false()

    def of_type(self, column: ColumnElement[str]) -> ColumnElement[bool]:
        return column.not_in(sorted(self.hidden_types)) if self.hidden_types else true()

    def of_entity(self, table: FromClause) -> ColumnElement[bool]:
        """For rows that have an entity's `type` and `private_to`."""
        return self.of_type(table.c.type) & self.of_personal(table.c.private_to)

    def of_personal(self, private_to: ColumnElement[str]) -> ColumnElement[bool]:
        if self.user_id is None:
            return true()
        return private_to.is_(None) | (private_to == self.user_id)

    def of_field(self, column: ColumnElement[str]) -> ColumnElement[bool]:
        """For links, which do not say their type: a field hidden on one is hidden on all."""
        names = sorted(frozenset().union(*self.hidden_fields.values()))
        return column.not_in(names) if names else true()

    def of_whole_type(self, column: ColumnElement[str]) -> ColumnElement[bool]:
        """For raw records, whose fields cannot be told apart."""
        return column.not_in(sorted(self.partly_hidden_types)) if self.hidden else true()


EVERYTHING = Visibility(reviews=True)


def check_hideable(schema: Schema, names: Iterable[str]) -> None:
    for name in names:
        type_name, dot, field = name.partition(".")
        entity_type = schema.types.get(type_name)
        if entity_type is None or (dot and field not in entity_type.field):
            raise Invalid(f"{name!r} is not an entity type, or a field such as account.arr")
        naming = {"name", "first_name", "last_name", *entity_type.named_by}
        if field in naming.union(entity_type.identified_by):
            raise Invalid(f"{name} identifies a record, so only its whole type can be left out")
