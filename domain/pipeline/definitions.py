"""Changes to a tenant's schema: its own types and fields, and what each connector may bring."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

from pydantic_core import to_jsonable_python
from sqlalchemy import ColumnElement, select

from domain.audit import log as audit
from domain.errors import Conflict, Invalid, NotFound
from domain.registry.columns import map_columns
from domain.registry.model import RESERVED_NAMES, Domain, EntityType, Kind
from domain.registry.schema import Narrowing, OwnField, OwnType, Schema
from domain.sources.names import check_source_name
from domain.sources.records.kinds import type_called
from domain.tenancy.members import Member
from domain.tenancy.roles import Ability
from domain.tenancy.tenants import Tenant, change_settings, lock_tenant
from domain.tenancy.visibility import check_hideable
from models.database import Transaction
from models.spine import assertions
from models.syncs import syncs

MOST_TYPES = 50
MOST_FIELDS = 500
MOST_HEADERS = 20
_LONGEST_HEADER = 200
_NAME = re.compile(r"[a-z][a-z0-9]*(_[a-z0-9]+)*")
_LONGEST_NAME = 48  # leaves room for a suffix in a PostgreSQL column's name


async def define_type(tx: Transaction, member: Member, own: OwnType) -> Tenant:
    tenant = await _locked(tx, member)
    _check_name(own.name)
    if known := type_called(tenant.schema, own.name):
        raise Conflict(f"{own.name} already means the type {known.name}", field="name")
    if own.domain in (Domain.IT_ADMIN, Domain.PERSONAL):
        raise Invalid(f"the types of {own.domain} are fixed", field="domain")
    if len(tenant.settings.own_types) >= MOST_TYPES:
        raise Invalid(f"a tenant has at most {MOST_TYPES} types of its own", field="name")
    own_types = [*tenant.settings.own_types, own]
    return await _save(tx, member, "define_type", own.model_dump(), own_types=own_types)


async def define_field(tx: Transaction, member: Member, own: OwnField) -> Tenant:
    tenant = await _locked(tx, member)
    own = checked_field(tenant, own)
    own_fields = [*tenant.settings.own_fields, own]
    return await _save(tx, member, "define_field", own.model_dump(), own_fields=own_fields)


def checked_field(tenant: Tenant, own: OwnField) -> OwnField:
    """As it would be kept, if the tenant may have it."""
    entity_type = business_type(tenant.schema, own.type, "type")
    _check_name(own.name)
    if own.name in (*entity_type.field, *(one.relation for one in entity_type.references)):
        raise Conflict(f"{entity_type.name} already has {own.name}", field="name")
    if len(own.aliases) > MOST_HEADERS or any(len(one) > _LONGEST_HEADER for one in own.aliases):
        message = f"give up to {MOST_HEADERS} headers of up to {_LONGEST_HEADER} characters"
        raise Invalid(message, field="headers")
    _check_unclaimed(entity_type, [own.name], "name")
    _check_unclaimed(entity_type, own.aliases, "headers")
    target = business_type(tenant.schema, own.refers_to, "refersTo") if own.refers_to else None
    if target and (target.is_personal or own.kind is not Kind.TEXT):
        raise Invalid("a reference is text, and not to a personal type", field="refersTo")
    if len(tenant.settings.own_fields) >= MOST_FIELDS:
        raise Invalid(f"a tenant has at most {MOST_FIELDS} fields of its own", field="name")
    return own.model_copy(update={"type": entity_type.name, "refers_to": target and target.name})


async def remove_type(tx: Transaction, member: Member, name: str) -> Tenant:
    settings = (await _locked(tx, member)).settings
    own_types = [one for one in settings.own_types if one.name != name]
    if len(own_types) == len(settings.own_types):
        raise NotFound(f"{name!r} is not one of the tenant's own types", field="name")
    own_fields = [one for one in settings.own_fields if one.type != name]
    if referrer := next((one for one in own_fields if one.refers_to == name), None):
        raise Conflict(f"{referrer.type}.{referrer.name} refers to it", field="name")
    await _check_unused(tx, assertions.c.type == name)
    details = {"name": name}
    return await _save(
        tx, member, "remove_type", details, own_types=own_types, own_fields=own_fields
    )


async def remove_field(tx: Transaction, member: Member, type_: str, name: str) -> Tenant:
    tenant = await _locked(tx, member)
    settings, type_ = tenant.settings, tenant.schema.require(type_).name
    own_fields = [one for one in settings.own_fields if (one.type, one.name) != (type_, name)]
    if len(own_fields) == len(settings.own_fields):
        raise NotFound(f"{type_}.{name} is not one of the tenant's own fields", field="name")
    await _check_unused(tx, (assertions.c.type == type_) & assertions.c.fields.has_key(name))
    details = {"type": type_, "name": name}
    return await _save(tx, member, "remove_field", details, own_fields=own_fields)


async def narrow_connector(
    tx: Transaction, member: Member, connector_id: str, narrowing: Narrowing
) -> Tenant:
    tenant = await _locked(tx, member)
    try:
        check_source_name(connector_id)
    except ValueError as error:
        raise Invalid(f"connectorId: {error}", field="connectorId") from None
    if narrowing.types == ():
        raise Invalid("name at least one type, or give null for all", field="types")
    if not all("." in name for name in narrowing.ignored_fields):
        raise Invalid("name each field as in account.arr", field="ignoredFields")
    check_hideable(tenant.schema, narrowing.ignored_fields)
    names = {tenant.schema.require(name, "types").name for name in narrowing.types or ()}
    narrowing = Narrowing(
        types=tuple(sorted(names)) or None,
        ignored_fields=tuple(sorted(set(narrowing.ignored_fields))),
    )
    narrowings = {**tenant.settings.narrowings, connector_id: narrowing}
    kept = {key: one for key, one in narrowings.items() if one != Narrowing()}
    details = {"connectorId": connector_id, **narrowing.model_dump()}
    return await _save(tx, member, "narrow_connector", details, narrowings=kept)


async def _locked(tx: Transaction, member: Member) -> Tenant:
    member.require(Ability.OPERATE)
    member.require_whole_view("change the schema")  # a new field could take a hidden one's column
    return await lock_tenant(tx)


async def _save(
    tx: Transaction, member: Member, action: str, details: Mapping[str, Any], **settings: Any
) -> Tenant:
    audit.record(tx, member.user_id, f"schema.{action}", None, details)
    return await change_settings(tx, lambda _: to_jsonable_python(settings))


def business_type(schema: Schema, name: str, argument: str) -> EntityType:
    entity_type = schema.require(name, argument)
    if entity_type.is_graph:
        raise Invalid("the types of the access graph are fixed", field=argument)
    return entity_type


def _check_name(name: str) -> None:
    if not _NAME.fullmatch(name) or len(name) > _LONGEST_NAME or name in RESERVED_NAMES:
        raise Invalid(
            f"a name is up to {_LONGEST_NAME} lower-case letters, digits and underscores, such as"
            f" support_tier, and none of {', '.join(RESERVED_NAMES)}",
            field="name",
        )


def _check_unclaimed(entity_type: EntityType, headers: Sequence[str], argument: str) -> None:
    """A new field must not take the column of another, or that of the records' ids."""
    for index, target in map_columns(entity_type, headers).targets.items():
        message = f"{entity_type.name} already reads the column {headers[index]!r} as its {target}"
        raise Conflict(message, field=argument)


async def _check_unused(tx: Transaction, uses_it: ColumnElement[bool]) -> None:
    """Past versions count, since they could no longer be read. So may a sync that is under way."""
    if await tx.first(select(assertions.c.entity_id).where(uses_it).limit(1)):
        raise Conflict("records have used it, and Spine keeps their past", field="name")
    if await tx.first(select(syncs.c.id).where(syncs.c.finished_at.is_(None)).limit(1)):
        raise Conflict("a sync that may use it is running: wait until it has ended", field="name")
