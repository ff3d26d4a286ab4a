"""Which of a type's fields tell the most, for a list that has room for only a few."""

from domain.registry.catalogue import TYPES
from domain.registry.model import EntityType, Field, Kind
from domain.registry.schema import OF_EVERY_RECORD

_NEVER = frozenset(
    {"name", "first_name", "last_name", "currency", "description", "body", "mitigation"}
    | {"street", "street_2", "postal_code", "what_id", "who_id"}
    | {"caveat", "sensitivity_reason", "breadth"}
)
_LAST = ("platform_managed", "created_at", "updated_at")


def columns_of(entity_type: EntityType) -> list[Field]:
    """Whom it is about, what is expected of it, what the tenant added, and then the rest."""
    references, expected = entity_type.references, entity_type.expected
    built_in = TYPES[entity_type.name].field if entity_type.name in TYPES else OF_EVERY_RECORD
    about = [one.fields[-1] for one in references[:1] if one.target != entity_type.name]
    added = [name for name in entity_type.field if name not in built_in]
    others = [name for name in entity_type.field if name not in _LAST]
    # A reference is shown by its last field, and an invoice's number is already its name.
    left_out = _NEVER.union(*(one.fields[:-1] for one in references))
    if entity_type.natural_key and "name" not in expected:
        left_out |= {entity_type.natural_key}
    names = dict.fromkeys((*about, *expected, *added, *others, *entity_type.field))
    fields = (entity_type.field[name] for name in names if name not in left_out)
    return [one for one in fields if one.kind is not Kind.JSON]
