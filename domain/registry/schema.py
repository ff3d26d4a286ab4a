"""A tenant's schema: the built-in types of its domains, with its own types and fields."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache

from pydantic import BaseModel, ConfigDict

from domain.errors import Invalid
from domain.registry.business import ACCOUNT
from domain.registry.catalogue import TYPES
from domain.registry.model import Domain, EntityType, Field, Kind, Reference

OF_EVERY_RECORD = ("owner", "description", "currency", "created_at", "updated_at")


class OwnField(BaseModel):
    model_config = ConfigDict(frozen=True)

    type: str
    name: str
    kind: Kind = Kind.TEXT
    aliases: tuple[str, ...] = ()
    refers_to: str | None = None
    expected: bool = False


class OwnType(BaseModel):
    model_config = ConfigDict(frozen=True)

    name: str
    domain: Domain = Domain.BIZOPS


class Narrowing(BaseModel):
    """What one connector may not bring in."""

    model_config = ConfigDict(frozen=True)

    types: tuple[str, ...] | None = None  # the only ones that it may
    ignored_fields: tuple[str, ...] = ()  # each as "type.field"


@dataclass(frozen=True, eq=False)
class Schema:
    types: Mapping[str, EntityType]  # all that the tenant may hold, from now or from the past
    kept: frozenset[str]  # those that it takes in

    def find(self, name: str) -> EntityType | None:
        return self._by_alias.get(name.strip().casefold())

    def require(self, name: str, field: str = "type") -> EntityType:
        if known := self.find(name):
            return known
        raise Invalid(f"{name!r} is not an entity type: use {', '.join(self.types)}", field=field)

    def why_not_kept(self, entity_type: EntityType) -> str | None:
        if entity_type.name in self.kept:
            return None
        return (
            f"this tenant does not keep the type {entity_type.name!r}: an admin can turn it on by"
            f" adding {entity_type.domain} to its domains, with `configureTenant`, or by changing"
            " the answers in the workspace's setup"
        )

    def types_of(self, domain: Domain) -> list[EntityType]:
        return [one for name, one in self.types.items() if name in self.kept and _in(one, domain)]

    @cached_property
    def record_types(self) -> list[EntityType]:
        """All but those of the access graph."""
        return [one for one in self.types.values() if not one.is_graph]

    @cached_property
    def referred_to(self) -> frozenset[str]:
        return frozenset(one.target for known in self.types.values() for one in known.references)

    @cached_property
    def _by_alias(self) -> dict[str, EntityType]:
        aliases = {alias: known for known in self.types.values() for alias in known.aliases}
        return aliases | dict(self.types)


@lru_cache(256)
def build_schema(
    domains: frozenset[Domain],
    own_types: tuple[OwnType, ...] = (),
    own_fields: tuple[OwnField, ...] = (),
) -> Schema:
    types = TYPES | {own.name: _own_type(own) for own in own_types}
    for own in own_fields:
        types[own.type] = _with_field(types[own.type], own)
    kept = (name for name, one in types.items() if any(_in(one, domain) for domain in domains))
    return Schema(types, frozenset(kept).union(own.name for own in own_types))


def _in(entity_type: EntityType, domain: Domain) -> bool:
    return entity_type.domain is domain or (domain is Domain.BIZOPS and not entity_type.is_personal)


def _own_type(own: OwnType) -> EntityType:
    spoken = own.name.replace("_", " ")
    common = (replace(ACCOUNT.field[name], aliases=()) for name in OF_EVERY_RECORD)
    return EntityType(
        own.name,
        own.domain,
        (Field("name", aliases=(f"{spoken} name", spoken, "title")), *common),
        id_aliases=("id", "record id", f"{spoken} id"),
        identified_by=("name",),
        expected=("name",),
    )


def _with_field(entity_type: EntityType, own: OwnField) -> EntityType:
    references = (Reference(own.name, own.refers_to, (own.name,)),) if own.refers_to else ()
    return replace(
        entity_type,
        fields=(*entity_type.fields, Field(own.name, own.kind, own.aliases)),
        references=entity_type.references + references,
        expected=entity_type.expected + (own.name,) * own.expected,
    )


BUILT_IN = build_schema(frozenset(Domain))
