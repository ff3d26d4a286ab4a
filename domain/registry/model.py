"""What an entity type declares about itself."""

from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property

# No type or field may have one of these names.
RESERVED_NAMES = (
    *("id", "is_deleted", "type", "source_id", "source_system", "graph"),
    *("spine_id", "spine_type", "spine_source"),
)


class Domain(StrEnum):
    CUSTOMER_SUCCESS = "CUSTOMER_SUCCESS"
    SALES = "SALES"
    REVOPS = "REVOPS"
    MARKETING = "MARKETING"
    PRODUCT_ENGINEERING = "PRODUCT_ENGINEERING"
    FINANCE = "FINANCE"
    SERVICE = "SERVICE"
    PROCUREMENT = "PROCUREMENT"
    STUDENT_TEACHER = "STUDENT_TEACHER"
    IT_ADMIN = "IT_ADMIN"
    PERSONAL = "PERSONAL"  # each record is private to the member who made it
    BIZOPS = "BIZOPS"  # everything that is not personal


class Kind(StrEnum):
    """How a field's values are read, and the JSON that they are stored as."""

    TEXT = "text"
    KEYWORD = "keyword"  # lower-case text
    EMAIL = "email"  # lower case
    HOST = "host"  # a lower-case host name, without scheme, path or "www."
    INTEGER = "integer"
    NUMBER = "number"  # a float
    MONEY = "money"  # {"amount": "12.5", "currency": "EUR"}
    DATE = "date"  # "2026-03-01"
    TIMESTAMP = "timestamp"  # "2026-03-01T04:00:00+00:00", in UTC
    BOOLEAN = "boolean"
    TEXT_LIST = "text_list"
    JSON = "json"


@dataclass(frozen=True)
class Field:
    name: str
    kind: Kind = Kind.TEXT
    aliases: tuple[str, ...] = ()  # other headers for it, the most trusted first
    required: bool = False
    choices: tuple[str, ...] = ()  # any other value is unreadable
    decisive: bool = False  # an unreadable value rejects the record: empty would mean the opposite
    is_past: bool = False  # never in the future, so a birth in the year 51 is in 1951

    @property
    def is_comparable(self) -> bool:
        return self.kind not in (Kind.JSON, Kind.TEXT_LIST)


@dataclass(frozen=True)
class Reference:
    """A record's mention of another, by the first of its fields (an id) or else the rest."""

    relation: str
    target: str
    fields: tuple[str, ...]


@dataclass(frozen=True, eq=False)
class EntityType:
    name: str
    domain: Domain
    fields: tuple[Field, ...]
    aliases: tuple[str, ...] = ()  # "company" for account
    id_aliases: tuple[str, ...] = ()  # headers of the id column, the most trusted first
    identified_by: tuple[str, ...] = ()  # with no id, the first of these that is filled in
    natural_key: str | None = None  # what other records call it by, besides its id and name
    named_by: tuple[str, ...] = ()  # what to call a record that has no name
    references: tuple[Reference, ...] = ()
    expected: tuple[str, ...] = ()  # the fields that a complete record has

    @cached_property
    def field(self) -> dict[str, Field]:
        return {field.name: field for field in self.fields}

    @property
    def is_graph(self) -> bool:
        return self.domain is Domain.IT_ADMIN

    @property
    def is_personal(self) -> bool:
        return self.domain is Domain.PERSONAL
