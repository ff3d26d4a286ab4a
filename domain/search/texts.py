"""Which of an entity's text is searched."""

from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple, Protocol

from domain.registry.model import EntityType, Kind
from domain.store.entity import Fields

# In place of a field. Neither can be hidden, or be a field's name.
NAME = "also known as"
SOURCE_ID = "source id"

_TEXTUAL = frozenset({Kind.TEXT, Kind.KEYWORD, Kind.EMAIL, Kind.HOST, Kind.TEXT_LIST})
_KEYS = frozenset({"website", "phone", "mobile_phone", "customer_number"})


class Record(Protocol):
    @property
    def name(self) -> str: ...
    @property
    def source_id(self) -> str: ...
    @property
    def fields(self) -> Fields: ...


class FieldText(NamedTuple):
    field: str
    text: str
    is_key: bool  # the whole of it identifies the record, as an email address does


def texts_of(entity_type: EntityType, record: Record) -> Iterator[FieldText]:
    """All but its name."""
    for field, is_key in _searched_fields(entity_type):
        if value := record.fields.get(field):
            text = ", ".join(value) if isinstance(value, list) else str(value)
            yield FieldText(field, text, is_key)
    yield FieldText(SOURCE_ID, record.source_id, True)


def aliases_of(entity_type: EntityType, merged: Record) -> Iterator[FieldText]:
    """What a merged-away record is known by, which should lead to its survivor."""
    yield FieldText(NAME, merged.name, True)
    yield from (one for one in texts_of(entity_type, merged) if one.is_key)


@lru_cache(1024)
def _searched_fields(entity_type: EntityType) -> list[tuple[str, bool]]:
    of_others = {name for reference in entity_type.references for name in reference.fields}
    skipped = {"name", "currency", *(name for name in of_others if name.endswith("_id"))}
    addresses = {one.name for one in entity_type.fields if one.kind in (Kind.EMAIL, Kind.HOST)}
    keys = {entity_type.natural_key, *_KEYS, *addresses} - of_others
    return [
        (field.name, field.name in keys)
        for field in entity_type.fields
        if field.kind in _TEXTUAL and field.name not in skipped
    ]
