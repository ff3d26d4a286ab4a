"""Saved conversations. A turn is saved once its answer is whole, so a cancelled one leaves none."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum
from secrets import token_hex
from typing import Any, NamedTuple

from sqlalchemy import insert, select, update

from domain.actions.catalogue import ACTIONS
from domain.actions.suggesting import Suggestion
from domain.assistant.events import Answer, Basis
from domain.assistant.keeping import check_room, delete_own, is_own, is_still_seen
from domain.assistant.sources import Source
from domain.errors import Invalid, NotFound
from domain.identity.users import clean_name
from domain.ids import Prefix
from domain.paging import EACH_PARENT, Listing, Ordering
from domain.registry.text import one_line
from domain.tenancy.members import Member
from domain.tenancy.roles import Ability
from domain.tenancy.visibility import Visibility
from models.assistant import conversations, turns
from models.base import NOW, AnyRow, AnySelect
from models.bulk import select_among
from models.database import Transaction

MOST_TURNS = 100


class ConversationKind(StrEnum):
    CHAT = "chat"
    BRAINSTORM = "brainstorm"
    DRAFT = "draft"


class Conversation(NamedTuple):
    id: str
    kind: str
    title: str
    entity_id: str | None
    created_at: datetime
    updated_at: datetime


class Turn(NamedTuple):
    message: str
    asked_at: datetime
    answer: Answer | None  # None while it is withheld


@dataclass(frozen=True)
class Ask:
    message: str
    kind: ConversationKind = ConversationKind.CHAT
    entity_id: str | None = None
    conversation_id: str | None = None
    key: str | None = None


def list_conversations(
    visibility: Visibility, kind: ConversationKind | None
) -> Listing[Conversation]:
    """The latest first."""
    ordering = Ordering(conversations.c["updated_at", "id"], descending=True)
    listing = Listing(_own(visibility), ordering, _conversation_from)
    return listing.where(conversations.c.kind == kind) if kind else listing


async def load_conversations(
    tx: Transaction, visibility: Visibility, ids: Iterable[str]
) -> dict[str, Conversation]:
    rows = await select_among(tx, _own(visibility), conversations.c.id, ids)
    return {row.id: _conversation_from(row) for row in rows}


def list_turns(visibility: Visibility) -> Listing[Turn]:
    """The turns of the conversation `EACH_PARENT`, in order."""
    statement = _own_turns(visibility).where(turns.c.conversation_id == EACH_PARENT)
    return Listing(statement, Ordering((turns.c.position,)), _turn_from)


async def find_turn(tx: Transaction, visibility: Visibility, key: str) -> Turn | None:
    row = await tx.first(_own_turns(visibility).where(turns.c.key == key))
    return _turn_from(row) if row else None


async def resume(
    tx: Transaction, visibility: Visibility, id: str
) -> tuple[Conversation, list[Turn]]:
    """The conversation and its turns so far, locked until the commit."""
    row = await tx.first(_own(visibility).where(conversations.c.id == id).with_for_update())
    if row is None:
        raise NotFound("you have no conversation with this id", field="conversationId")
    past = (await list_turns(visibility).page_each(tx, [id], MOST_TURNS, None))[id].items
    if len(past) >= MOST_TURNS:
        raise Invalid(f"a conversation has at most {MOST_TURNS} turns: start another")
    return _conversation_from(row), list(past)


async def check_room_for_another(tx: Transaction, member: Member) -> None:
    await check_room(tx, member, conversations, "conversations")


async def save_turn(tx: Transaction, member: Member, ask: Ask, answer: Answer) -> Answer:
    """Of two that race with one key, the first stands."""
    await tx.lock(f"{conversations.name}:{member.user_id}")
    if ask.key and (first := await find_turn(tx, member.visibility, ask.key)):
        return first.answer or answer
    found, past = await resume(
        tx, member.visibility, ask.conversation_id or await _start(tx, member, ask)
    )
    await tx.execute(update(conversations).filter_by(id=found.id).values(updated_at=NOW))
    where = {"conversation_id": found.id, "position": len(past)}
    said = {"message": ask.message, "answer": _stored(answer), "key": ask.key}
    whose = {"author_id": member.user_id, "hidden": sorted(member.visibility.hidden)}
    await tx.execute(insert(turns).values(**where, **said, **whose))
    return answer._replace(conversation_id=found.id)


async def rename_conversation(tx: Transaction, member: Member, id: str, title: str) -> Conversation:
    member.require(Ability.SELF_SERVE)
    renaming = update(conversations).where(is_own(conversations, member.visibility))
    renaming = renaming.filter_by(id=id).values(title=clean_name(title, "title"))
    if row := await tx.first(renaming.returning(*conversations.c[Conversation._fields])):
        return _conversation_from(row)
    raise NotFound("you have no conversation with this id", field="id")


async def delete_conversation(tx: Transaction, member: Member, id: str) -> str:
    return await delete_own(tx, member, conversations, id)


async def _start(tx: Transaction, member: Member, ask: Ask) -> str:
    await check_room_for_another(tx, member)
    new_id = f"{Prefix.CONVERSATION}:{token_hex(12)}"
    title = one_line(ask.message, 80)
    about = {"kind": ask.kind, "title": title, "entity_id": ask.entity_id}
    await tx.execute(insert(conversations).values(id=new_id, author_id=member.user_id, **about))
    return new_id


def _own(visibility: Visibility) -> AnySelect:
    return select(*conversations.c[Conversation._fields]).where(is_own(conversations, visibility))


def _own_turns(visibility: Visibility) -> AnySelect:
    is_seen = is_still_seen(turns.c.hidden, visibility).label("is_seen")
    return select(turns, is_seen).where(is_own(turns, visibility))


def _conversation_from(row: AnyRow) -> Conversation:
    return Conversation._make(row[: len(Conversation._fields)])


def _stored(answer: Answer) -> dict[str, Any]:
    return {
        "text": answer.text,
        "basis": answer.basis,
        "notice": answer.notice,
        "citations": [one._asdict() for one in answer.citations],
        "suggestions": [one._asdict() | {"action": one.action.name} for one in answer.suggestions],
    }


def _turn_from(row: AnyRow) -> Turn:
    stored = row.answer
    answer = Answer(
        stored["text"],
        Basis(stored["basis"]),
        stored["notice"],
        [Source(**one) for one in stored["citations"]],
        [Suggestion(**one | {"action": ACTIONS[one["action"]]}) for one in stored["suggestions"]],
        row.conversation_id,
    )
    return Turn(row.message, row.asked_at, answer if row.is_seen else None)
