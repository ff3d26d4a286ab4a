"""What some words say that a field's value is, and whether the record agrees."""

from decimal import Decimal
from typing import Any, NamedTuple

from domain.errors import Invalid
from domain.registry.model import EntityType, Field, Kind
from domain.registry.states import words
from domain.registry.values import parser_for
from domain.store.entity import Entity
from domain.tenancy.members import Member

_LOCAL_DIGITS = 7  # what is left of a phone number, with or without its prefixes


class Claim(NamedTuple):
    field: str
    value: Any  # as the field stores it
    margin: float = 0  # how far a round figure such as "$1.2M" may be out
    is_read: bool = False  # from a text, and not given as a field and a value

    def contradicts(self, entity_type: EntityType, entity: Entity) -> bool:
        """An empty field contradicts nothing, and nor does a record that is gone."""
        truth = entity.fields.get(self.field)
        if truth is None or not entity.is_live or self.field not in entity_type.field:
            return False
        return not self.agrees_with(entity_type.field[self.field].kind, truth)

    def agrees_with(self, kind: Kind, other: Any) -> bool:
        if kind is Kind.MONEY:
            gap = abs(Decimal(self.value["amount"]) - Decimal(other["amount"]))
            return self.value["currency"] == other["currency"] and gap <= self.margin
        if kind in (Kind.NUMBER, Kind.INTEGER):
            return bool(abs(self.value - other) <= self.margin)
        if kind is Kind.TEXT and self.field.endswith("phone"):
            return _local_number(self.value) == _local_number(other)
        if kind in (Kind.TEXT, Kind.KEYWORD):
            said, held = words(self.value), words(other)
            # In a sentence, "Dana" can stand for Dana Whitfield.
            return said == held or (self.is_read and f" {said} " in f" {held} ")
        if kind is Kind.TEXT_LIST:
            return set(map(words, self.value)) == set(map(words, other))
        return bool(self.value == other)


def _local_number(phone: str) -> str:
    return "".join(filter(str.isdecimal, phone))[-_LOCAL_DIGITS:]


def claimable_fields(entity_type: EntityType) -> dict[str, Field]:
    """References are left out, since one target has many spellings."""
    if entity_type.is_graph or entity_type.is_personal:
        return {}
    references = {name for one in entity_type.references for name in one.fields} - {"owner"}
    return {
        one.name: one
        for one in entity_type.fields
        if one.name not in references and one.kind is not Kind.JSON
    }


def currency_of(entity: Entity, field: str, default: str) -> str:
    """The currency to assume for an amount that names none."""
    held = entity.fields.get(field)
    return str((held if isinstance(held, dict) else entity.fields).get("currency") or default)


def read_claim(member: Member, entity: Entity | None, name: str, given: object) -> Claim:
    if entity is None:
        raise Invalid("a claim needs an entity", field="claim")
    fields = claimable_fields(member.schema.types[entity.type])
    known = [one for one in fields if member.visibility.sees(entity.type, one)]
    if name not in known:
        choices = f"use {', '.join(known)}" if known else "only a business record has one"
        raise Invalid(f"{entity.type} has no field {name!r} to claim: {choices}", field="claim")
    try:
        value = parser_for(fields[name])(given)
    except ValueError as error:
        raise Invalid(f"{name}: the value is {error}", field="claim") from None
    if value is None:
        raise Invalid(f"{name}: the value is empty", field="claim")
    if fields[name].kind is Kind.MONEY and not value["currency"]:
        value["currency"] = currency_of(entity, name, member.tenant.settings.currency)
    return Claim(name, value)
