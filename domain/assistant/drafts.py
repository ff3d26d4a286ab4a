"""Drafts: texts that a member keeps and edits. Spine sends none of them."""

from collections.abc import Iterable
from datetime import datetime
from secrets import token_hex
from typing import NamedTuple

from sqlalchemy import func, insert, select, update

from domain.assistant.dialogue import LONGEST_ANSWER
from domain.assistant.keeping import check_room, delete_own, is_own
from domain.errors import Invalid, NotFound
from domain.identity.users import clean_name
from domain.ids import Prefix
from domain.paging import Listing, Ordering
from domain.registry.text import storable
from domain.store.entities import load_entities
from domain.tenancy.members import Member
from domain.tenancy.roles import Ability
from domain.tenancy.visibility import Visibility
from models.assistant import drafts
from models.base import AnyRow, AnySelect
from models.bulk import select_among
from models.database import Transaction


class Draft(NamedTuple):
    id: str
    title: str
    text: str
    entity_id: str | None
    updated_at: datetime


_COLUMNS = drafts.c[Draft._fields]


def list_drafts(visibility: Visibility) -> Listing[Draft]:
    """The latest first."""
    ordering = Ordering(drafts.c["updated_at", "id"], descending=True)
    return Listing(_own(visibility), ordering, _from_row)


async def load_drafts(
    tx: Transaction, visibility: Visibility, ids: Iterable[str]
) -> dict[str, Draft]:
    rows = await select_among(tx, _own(visibility), drafts.c.id, ids)
    return {row.id: _from_row(row) for row in rows}


async def save_draft(
    tx: Transaction, member: Member, id: str | None, title: str, text: str, entity_id: str | None
) -> Draft:
    member.require(Ability.SELF_SERVE)
    if len(text) > LONGEST_ANSWER:
        raise Invalid(f"a draft has at most {LONGEST_ANSWER:,} characters", field="text")
    if entity_id and not await load_entities(tx, member.visibility, [entity_id]):
        raise NotFound("there is no entity with this id", field="entityId")
    values = {"title": clean_name(title, "title"), "text": storable(text), "entity_id": entity_id}
    if id is None:
        await check_room(tx, member, drafts, "drafts")
        new = {"id": f"{Prefix.DRAFT}:{token_hex(12)}", "author_id": member.user_id}
        creating = insert(drafts).values(values | new).returning(drafts)
        return _from_row((await tx.execute(creating)).one())
    changing = update(drafts).where(is_own(drafts, member.visibility), drafts.c.id == id)
    if row := await tx.first(changing.values(updated_at=func.now(), **values).returning(drafts)):
        return _from_row(row)
    raise NotFound("you have no draft with this id", field="id")


async def delete_draft(tx: Transaction, member: Member, id: str) -> str:
    return await delete_own(tx, member, drafts, id)


def _own(visibility: Visibility) -> AnySelect:
    return select(*_COLUMNS).where(is_own(drafts, visibility))


def _from_row(row: AnyRow) -> Draft:
    return Draft._make(getattr(row, name) for name in Draft._fields)
