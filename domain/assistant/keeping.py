"""What conversations, insights and drafts share: each is its author's alone."""

from typing import Any

from sqlalchemy import ColumnElement, Table, delete, func, select, true

from domain.errors import Invalid, NotFound
from domain.tenancy.members import Member
from domain.tenancy.roles import Ability
from domain.tenancy.visibility import Visibility
from models.database import Transaction

MOST_KEPT = 500  # of each kind, for each member


def is_own(table: Table, visibility: Visibility) -> ColumnElement[bool]:
    return table.c.author_id == visibility.user_id


def is_still_seen(hidden_then: ColumnElement[Any], visibility: Visibility) -> ColumnElement[bool]:
    """A text may tell of anything that its author could see, so it goes if they now see less."""
    return hidden_then.contains(sorted(visibility.hidden)) if visibility.hidden else true()


async def check_room(tx: Transaction, member: Member, table: Table, plural: str) -> None:
    member.require(Ability.SELF_SERVE)
    await tx.lock(f"{table.name}:{member.user_id}")
    if await tx.scalar(select(func.count()).where(is_own(table, member.visibility))) >= MOST_KEPT:
        raise Invalid(f"a member keeps at most {MOST_KEPT} {plural}: delete one first")


async def delete_own(tx: Transaction, member: Member, table: Table, id: str) -> str:
    member.require(Ability.SELF_SERVE)
    deleting = delete(table).where(is_own(table, member.visibility), table.c.id == id)
    if not await tx.scalar(deleting.returning(table.c.id)):
        raise NotFound("you have saved nothing with this id", field="id")
    return id
