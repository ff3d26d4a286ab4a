"""Saved views: each belongs to its author, who may share it with the team."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from datetime import datetime
from secrets import token_hex
from typing import Any, NamedTuple

from sqlalchemy import ColumnElement, delete, func, insert, select, update

from domain.audit import log as audit
from domain.errors import Conflict, Forbidden, Invalid, NotFound
from domain.identity.users import clean_name
from domain.ids import Prefix
from domain.paging import Listing, Ordering
from domain.store.entities import load_entities
from domain.store.entity import lookup_key
from domain.tenancy.members import Member
from domain.tenancy.roles import Ability
from domain.tenancy.tenants import lock_tenant
from domain.tenancy.visibility import Visibility
from domain.workspace.view_definition import Definition
from models.base import AnyRow
from models.bulk import select_among
from models.database import Transaction
from models.workspace import saved_views

MOST_VIEWS = 100  # for each member


class View(NamedTuple):
    id: str
    author_id: str
    name: str
    shared: bool
    definition: Definition
    created_at: datetime
    updated_at: datetime


@dataclass(frozen=True)
class Changes:
    """What is None, or is not among the parts, stays as it is."""

    name: str | None = None
    shared: bool | None = None
    parts: Mapping[str, Any] = field(default_factory=dict)  # of the definition


def is_shown(visibility: Visibility) -> ColumnElement[bool]:
    """Authors see their own even if they use something now hidden, to mend or delete them."""
    is_seen = visibility.of_subjects(saved_views.c.reveals)
    return (saved_views.c.author_id == visibility.user_id) | (saved_views.c.shared & is_seen)


def list_views(visibility: Visibility, shared: bool | None) -> Listing[View]:
    statement = select(saved_views).where(is_shown(visibility))
    listing = Listing(statement, Ordering(saved_views.c["sort_name", "id"]), _from_row)
    return listing if shared is None else listing.where(saved_views.c.shared == shared)


async def load_views(
    tx: Transaction, visibility: Visibility, ids: Iterable[str]
) -> dict[str, View]:
    statement = select(saved_views).where(is_shown(visibility))
    rows = await select_among(tx, statement, saved_views.c.id, ids)
    return {row.id: _from_row(row) for row in rows}


async def create_view(
    tx: Transaction, member: Member, name: str, shared: bool, definition: Definition
) -> View:
    await _lock(tx, member)
    owned = select(func.count()).where(saved_views.c.author_id == member.user_id)
    if await tx.scalar(owned) >= MOST_VIEWS:
        raise Invalid(f"a member has at most {MOST_VIEWS} views: delete one first")
    view_id = f"{Prefix.VIEW}:{token_hex(12)}"
    values = await _named(tx, member, view_id, name) | await _defined(
        tx, member, definition, shared
    )
    creating = insert(saved_views).values(id=view_id, author_id=member.user_id, **values)
    if shared:
        audit.record(tx, member.user_id, "view.share", view_id, {})
    return _from_row((await tx.execute(creating.returning(saved_views))).one())


async def update_view(tx: Transaction, member: Member, view_id: str, changes: Changes) -> View:
    view = await _locked_view(tx, member, view_id)
    if view.author_id != member.user_id:
        raise Forbidden("only its author may change a view: save a copy", field="id")
    shared = view.shared if changes.shared is None else changes.shared
    is_newly_shared = shared and not view.shared
    values: dict[str, Any] = {"shared": shared, "updated_at": func.clock_timestamp()}
    if changes.name is not None:
        values |= await _named(tx, member, view_id, changes.name)
    # One that no longer runs can still be renamed, or made private.
    if changes.parts or is_newly_shared:
        values |= await _defined(tx, member, replace(view.definition, **changes.parts), shared)
    if is_newly_shared:
        audit.record(tx, member.user_id, "view.share", view_id, {})
    updating = update(saved_views).filter_by(id=view_id).values(values)
    return _from_row((await tx.execute(updating.returning(saved_views))).one())


async def delete_view(tx: Transaction, member: Member, view_id: str) -> None:
    view = await _locked_view(tx, member, view_id)
    if view.author_id != member.user_id:
        if Ability.OPERATE not in member.abilities:
            raise Forbidden("only its author or an admin may delete a shared view", field="id")
        details = {"name": view.name, "author": view.author_id}
        audit.record(tx, member.user_id, "view.delete", view_id, details)
    await tx.execute(delete(saved_views).filter_by(id=view_id))


async def _lock(tx: Transaction, member: Member) -> None:
    member.require(Ability.SELF_SERVE)
    await lock_tenant(tx)


async def _locked_view(tx: Transaction, member: Member, view_id: str) -> View:
    await _lock(tx, member)
    if view := (await load_views(tx, member.visibility, [view_id])).get(view_id):
        return view
    raise NotFound("there is no view with this id", field="id")


async def _named(tx: Transaction, member: Member, view_id: str, name: str) -> dict[str, Any]:
    name = clean_name(name)
    namesakes = select(saved_views).filter_by(author_id=member.user_id, sort_name=lookup_key(name))
    if await tx.first(namesakes.where(saved_views.c.id != view_id)):
        raise Conflict("you already have a view with this name", field="name")
    return {"name": name, "sort_name": lookup_key(name)}


async def _defined(
    tx: Transaction, member: Member, definition: Definition, shared: bool
) -> dict[str, Any]:
    definition = definition.checked(member.visibility)
    subjects = definition.subjects()
    if (related_id := definition.filter.related_to) is not None:
        related = (await load_entities(tx, member.visibility, [related_id])).get(related_id)
        if related is None:
            raise NotFound("there is no entity with this id", field="relatedTo")
        if shared and member.schema.types[related.type].is_personal:
            raise Invalid("a shared view cannot name a personal record", field="relatedTo")
        subjects.add(related.type)
    return {"shared": shared, "definition": definition.stored(), "reveals": sorted(subjects)}


def _from_row(row: AnyRow) -> View:
    about = (row.id, row.author_id, row.name, row.shared)
    return View(*about, Definition.from_stored(row.definition), row.created_at, row.updated_at)
