"""What each connector says. An entity is computed from all that is said of it."""

from collections.abc import Iterable, Sequence
from datetime import datetime
from typing import Any, NamedTuple

from sqlalchemy import select

from domain.registry.currencies import currency_code
from domain.store.entity import Fields, Flag, Notes
from models.base import valid
from models.bulk import select_among
from models.database import Transaction
from models.spine import assertions

PEOPLE = "spine:people"  # the connector of what people say; the colon keeps it from any source
MERGES = "spine:merges"  # the connector that says which records are one
OWN_SYSTEM = "spine"  # the source system of what people make here
ASSIGNED_BY = "assigned by"


class Assertion(NamedTuple):
    entity_id: str
    connector_id: str
    type: str
    source_system: str
    source_id: str
    fingerprint: str  # of a record that would change nothing here
    observed_at: datetime
    placeholder: bool
    fields: Fields
    notes: Notes | None = None
    flags: list[Flag] | None = None
    document: dict[str, Any] | None = None
    private_to: str | None = None

    @property
    def is_overlay(self) -> bool:
        """A person's word on some fields. It does not keep the entity in being."""
        return self.placeholder and self.is_by_people

    @property
    def cleared(self) -> Sequence[str]:
        """The fields that a person has emptied, whatever the sources say."""
        return self.document.get("cleared", ()) if self.document and self.is_by_people else ()

    def follows_currency(self, name: str, *, by_default: bool) -> bool:
        """Whether an amount is in the record's currency, and not in one of its own."""
        stated = currency_code(self.fields.get("currency", ""))
        return self.fields[name]["currency"] == stated if stated else by_default

    def said_at(self, name: str) -> datetime:
        """A person's one assertion gathers their edits, so each field has its own time."""
        times = self.document.get("edited", {}) if self.document and self.is_by_people else {}
        return datetime.fromisoformat(times[name]) if name in times else self.observed_at

    @property
    def is_by_people(self) -> bool:
        return self.connector_id == PEOPLE

    @property
    def content(self) -> tuple[Any, ...]:
        return self.type, self.placeholder, self.fields, self.notes, self.document


class Summary(NamedTuple):
    """Enough of an assertion to tell whether a scan repeats it, or has lost it."""

    entity_id: str
    type: str
    source_system: str
    fingerprint: str
    placeholder: bool


ASSERTION_COLUMNS = assertions.c[Assertion._fields]


async def load_summaries(
    tx: Transaction, connector_id: str, entity_ids: Iterable[str] | None = None
) -> dict[str, Summary]:
    statement = select(*assertions.c[Summary._fields]).where(
        valid(assertions), assertions.c.connector_id == connector_id
    )
    if entity_ids is None:
        rows = await tx.all(statement)
    else:
        rows = await select_among(tx, statement, assertions.c.entity_id, entity_ids)
    return {row[0]: Summary._make(row) for row in rows}


async def load_assertions(
    tx: Transaction,
    entity_ids: Iterable[str],
    *,
    by: str | None = None,
    not_by: str | None = None,
    as_of: datetime | None = None,
) -> list[Assertion]:
    statement = select(*ASSERTION_COLUMNS).where(valid(assertions, as_of))
    if by is not None:
        statement = statement.where(assertions.c.connector_id == by)
    if not_by is not None:
        statement = statement.where(assertions.c.connector_id != not_by)
    rows = await select_among(tx, statement, assertions.c.entity_id, entity_ids)
    return list(map(Assertion._make, rows))


async def load_documents(
    tx: Transaction, connector_id: str, importer: str
) -> Sequence[dict[str, Any]]:
    """Each is stored under its importer's name, since one source may be read by several."""
    document = assertions.c.document
    return await tx.scalars(
        select(document[importer]).where(
            valid(assertions), assertions.c.connector_id == connector_id, document.has_key(importer)
        )
    )
