"""Changes to a record's fields, and to who owns it."""

from typing import Any, Self

from pydantic import Field, JsonValue

from domain.actions.action import Line, Occasion, RecordAction
from domain.errors import Invalid
from domain.hitl.actions import Effect
from domain.pipeline.edits import read_change, update_record
from domain.pipeline.overrides import assign_owner
from domain.registry.graph import ENDPOINTS, EdgeType
from domain.registry.model import Kind
from domain.registry.titles import spoken
from domain.store.assertions import PEOPLE
from domain.store.entity import Entity
from domain.vendors.writes import WriteKind
from models.database import Transaction


class UpdateField(RecordAction, frozen=True):
    """Change one field of a record."""

    name = "update_field"
    kind = WriteKind.FIELD

    field: Line = Field(description="Its canonical name.")
    value: JsonValue = Field(description="The new value. Null empties it.")

    @property
    def changed_field(self) -> str:
        return self.field

    def headline(self, entity: Entity | None) -> str:
        verb = "Empty" if self.value is None else "Change"
        return f"{verb} the {spoken(self.field)} of {entity and entity.name}"

    async def settled(self, occasion: Occasion) -> Self:
        return self.model_copy(update={"value": _read(occasion, self.field, self.value)})

    async def particulars(self, tx: Transaction) -> dict[str, Any]:
        return {"field": self.field, "value": self.value}

    async def apply(self, occasion: Occasion) -> Effect:
        return await _update(occasion, self.field, self.value)


class AssignOwner(RecordAction, frozen=True):
    """Give a record, an automation or an identity an owner."""

    name = "assign_owner"
    kind = WriteKind.FIELD

    owner: Line = Field(description="A name, or an email address. A vendor must know them by it.")

    @property
    def changed_field(self) -> str:
        return "owner"

    def headline(self, entity: Entity | None) -> str:
        return f"Make {self.owner} the owner of {entity and entity.name}"

    async def settled(self, occasion: Occasion) -> Self:
        if not _is_of_access(occasion):
            _read(occasion, "owner", self.owner)
        return self

    async def particulars(self, tx: Transaction) -> dict[str, Any]:
        return {"field": "owner", "value": self.owner}

    async def apply(self, occasion: Occasion) -> Effect:
        if not _is_of_access(occasion):
            return await _update(occasion, "owner", self.owner)
        tx, member, subject_id = occasion.tx, occasion.member, occasion.subject.id
        sync = await assign_owner(tx, member, subject_id, None, self.owner, False)
        return Effect(
            connector_id=PEOPLE, entity_id=subject_id, fields={}, sync_id=str(sync and sync.id)
        )


def _is_of_access(occasion: Occasion) -> bool:
    return occasion.subject.type in ENDPOINTS[EdgeType.OWNED_BY].sources


def _read(occasion: Occasion, field: str, given: object) -> Any:
    try:
        value = read_change(occasion.member, occasion.subject, {field: given})[field]
    except Invalid as error:
        raise Invalid(str(error), field="parameters") from None
    kind = occasion.member.schema.types[occasion.subject.type].field[field].kind
    if kind is Kind.MONEY and value and not value["currency"]:
        return value | {"currency": occasion.member.tenant.settings.currency}
    return value


async def _update(occasion: Occasion, field: str, value: Any) -> Effect:
    edited = await update_record(
        occasion.tx, occasion.member, occasion.subject.id, {field: value}, ()
    )
    return Effect(
        connector_id=PEOPLE, entity_id=edited.entity_id, fields={}, sync_id=edited.sync.id
    )
