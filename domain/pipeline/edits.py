"""Creating, changing and removing a record. Bad values are refused, not quarantined."""

from collections.abc import Collection, Mapping, Sequence
from typing import Any, NamedTuple
from uuid import uuid4

import orjson

from domain.audit import log as audit
from domain.errors import Forbidden, Invalid, NotFound
from domain.pipeline.intake import prepare
from domain.pipeline.payloads import submit, sync_for
from domain.pipeline.records.identifying import id_of
from domain.pipeline.resolution import resolve
from domain.pipeline.safety.history import Newer
from domain.pipeline.syncs import Sync
from domain.registry.currencies import currency_code
from domain.registry.model import EntityType, Kind
from domain.registry.values import parser_for
from domain.sources.edit import EDIT, part_of
from domain.sources.importer import Accepted, Choices
from domain.sources.scan import Edit, Ref, Scan, ScanMode
from domain.store.assertions import OWN_SYSTEM, PEOPLE, Assertion
from domain.store.entities import load_survivors
from domain.store.entity import Entity
from domain.store.provenance import load_testimonies
from domain.tenancy.members import Member
from domain.tenancy.roles import Ability
from models.database import Transaction

_NAME_PARTS = ("first_name", "last_name")


class Edited(NamedTuple):
    sync: Sync
    entity_id: str


async def create_record(tx: Transaction, member: Member, type_: str, fields: object) -> Edited:
    member.require(Ability.EDIT)
    entity_type = member.schema.require(type_)
    _check_type(member, entity_type, "type")
    values = _read_values(member, entity_type, fields)
    if all(value is None for value in values.values()):
        raise Invalid("give at least one field a value", field="fields")
    ref = Ref(OWN_SYSTEM, uuid4().hex[:12])
    edit = Edit(id_of(str(tx.tenant_id), entity_type, *ref), entity_type.name, ref, values)
    return await _submit(tx, member, "create", [edit])


async def update_record(
    tx: Transaction, member: Member, entity_id: str, fields: object, revert: Collection[str]
) -> Edited:
    entity, voices = await _editable(tx, member, entity_id)
    entity_type = member.schema.types[entity.type]
    values = read_change(member, entity, fields)
    _check_names(member, entity_type, revert, "revert")
    if not (values or revert) or not values.keys().isdisjoint(revert):
        raise Invalid("name some fields to set or to revert, but none as both", field="fields")
    if _touches_name(entity_type, revert):
        revert = {*revert, "name", *_NAME_PARTS} - values.keys()

    said = {one.entity_id: one for one in voices if one.is_by_people}
    is_own = entity.id in said and not said[entity.id].is_overlay
    if revert and is_own:
        raise Invalid("it was made in Spine, so there is no source to revert to", field="revert")
    if "currency" in values and entity.id in said:
        values = _foreign_amounts(entity_type, entity, said[entity.id], revert) | values
    edits = [_edit(entity.id, entity, values=values, is_overlay=not is_own, reverted=list(revert))]
    # What people said of a record before it was merged into this one still counts.
    for key, one in said.items():
        if revert and one.is_overlay and key != entity.id:
            edits.append(_edit(key, one, values={}, is_overlay=True, reverted=list(revert)))
    return await _submit(tx, member, "update", edits)


async def remove_record(tx: Transaction, member: Member, entity_id: str) -> Edited:
    entity, voices = await _editable(tx, member, entity_id)
    for one in voices:
        if not one.is_by_people:
            message = f"{one.connector_id} reports it, and would bring it back: remove it there"
            raise Invalid(message, field="id")
    edits = [_edit(one.entity_id, one, values={}, removes=True) for one in voices]
    return (await _submit(tx, member, "remove", edits))._replace(entity_id=entity.id)


def read_change(member: Member, entity: Entity, fields: object) -> dict[str, Any]:
    entity_type = member.schema.types[entity.type]
    _check_type(member, entity_type, "id")
    return _in_keeping(entity_type, entity, _read_values(member, entity_type, fields))


async def _editable(
    tx: Transaction, member: Member, entity_id: str
) -> tuple[Entity, Sequence[Assertion]]:
    member.require(Ability.EDIT)
    entity = (await load_survivors(tx, member.visibility, [entity_id])).get(entity_id)
    if entity is None or entity.removed_at:
        raise NotFound("there is no entity with this id, or it is removed", field="id")
    _check_type(member, member.schema.types[entity.type], "id")
    voices = (await load_testimonies(tx, member.visibility, [entity.id]))[entity.id].voices
    if any(one.private_to not in (None, member.user_id) for one in voices):
        raise Forbidden("only the member who made a personal record may change it", field="id")
    return entity, voices


def _check_type(member: Member, entity_type: EntityType, argument: str) -> None:
    if entity_type.is_graph:
        raise Invalid("the access graph comes from scans, and is not edited", field=argument)
    if not member.visibility.sees(entity_type.name):
        raise Forbidden(f"the type {entity_type.name} is hidden from you", field=argument)


def _check_names(
    member: Member, entity_type: EntityType, names: Collection[str], argument: str
) -> None:
    known = [name for name in entity_type.field if member.visibility.sees(entity_type.name, name)]
    for name in names:
        if name not in known:
            message = f"{entity_type.name} has no field {name!r}: use {', '.join(known)}"
            raise Invalid(message, field=argument)


def _read_values(member: Member, entity_type: EntityType, fields: object) -> dict[str, Any]:
    if not isinstance(fields, Mapping | None):
        raise Invalid("fields must be an object, by canonical name", field="fields")
    _check_names(member, entity_type, fields or (), "fields")
    values = {}
    for name, given in (fields or {}).items():
        field = entity_type.field[name]
        try:
            value = parser_for(field)(given)
        except ValueError as error:
            raise Invalid(f"{name}: the value is {error}", field="fields") from None
        # It is read again in the pipeline, where a JSON field's text would be taken for JSON.
        is_json = field.kind is Kind.JSON and value is not None
        values[name] = orjson.dumps(value).decode() if is_json else value
    return values


def _in_keeping(entity_type: EntityType, entity: Entity, values: dict[str, Any]) -> dict[str, Any]:
    """With what follows from the rest of the entity: its whole name, and its currency."""
    implied: dict[str, Any] = {}
    if "name" not in values and _touches_name(entity_type, values):
        parts = ((entity.fields | values).get(name) for name in _NAME_PARTS)
        implied["name"] = " ".join(filter(None, parts)) or None
    for name, value in values.items():
        if value and entity_type.field[name].kind is Kind.MONEY and "currency" not in values:
            before = entity.fields.get(name, entity.fields)
            implied[name] = value | {"currency": value["currency"] or before.get("currency")}
    return values | implied


def _foreign_amounts(
    entity_type: EntityType, entity: Entity, by_people: Assertion, reverted: Collection[str]
) -> dict[str, Any]:
    """Those typed in another currency than the record's. Said again, they keep it."""
    code = currency_code(entity.fields.get("currency", ""))
    return {
        name: value
        for name, value in by_people.fields.items()
        if code and name not in reverted and value == entity.fields.get(name)
        if name in entity_type.field and entity_type.field[name].kind is Kind.MONEY
        if value["currency"] != code
    }


def _touches_name(entity_type: EntityType, names: Collection[str]) -> bool:
    has_parts = all(part in entity_type.field for part in _NAME_PARTS)
    return has_parts and any(part in names for part in _NAME_PARTS)


def _edit(entity_id: str, of: Entity | Assertion, **change: Any) -> Edit:
    return Edit(entity_id, of.type, Ref(of.source_system, of.source_id), **change)


async def _submit(tx: Transaction, member: Member, verb: str, edits: list[Edit]) -> Edited:
    accepted = Accepted(part_of(edits), PEOPLE, ScanMode.INCREMENTAL)
    submission = prepare(EDIT.name, [accepted], Choices())
    trial = sync_for(tx, submission, member.user_id)
    resolution = await resolve(tx, member.tenant, trial, Scan(None, edits=edits), Newer())
    for rejection in resolution.rejections:
        raise Invalid(rejection.message, field="fields")
    for batch in resolution.batches:
        for name in batch.unreadable:
            raise Invalid(f"{name}: {batch.records[0].notes[name]['message']}", field="fields")
    sync, _ = await submit(tx, submission, member.user_id)
    details: dict[str, Any] = {"syncId": sync.id}
    if not member.schema.types[edits[0].type].is_personal:
        details["fields"] = sorted({*edits[0].values, *edits[0].reverted})
    audit.record(tx, member.user_id, f"record.{verb}", edits[0].entity_id, details)
    return Edited(sync, edits[0].entity_id)
