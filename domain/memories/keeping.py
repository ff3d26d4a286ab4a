"""Keeping, changing and forgetting memories."""

from dataclasses import dataclass
from datetime import UTC, datetime
from enum import Enum
from secrets import token_hex
from typing import NamedTuple

from sqlalchemy import delete

from domain.errors import Invalid, NotFound
from domain.ids import Prefix
from domain.memories.claims import Claim, read_claim
from domain.memories.memories import Memory, MemoryKind, MemoryOrigin
from domain.memories.prose.statements import read_statements, undisputed
from domain.memories.sharing import after_change, end_sharing
from domain.memories.sources import Source, SourceKind, load_sources
from domain.memories.versions import lock_own, save_version
from domain.registry.text import storable
from domain.store.entities import load_survivors
from domain.store.entity import Entity
from domain.tenancy.members import Member
from domain.tenancy.roles import Ability
from models.database import Transaction
from models.memories import memories

LONGEST_TEXT = 4_000
SECOND_HAND_CONFIDENCE = 0.7
MAY_KEEP = (Ability.EDIT, Ability.SELF_SERVE)  # a key has no self-service, and a viewer no edits

_ORIGINS = {SourceKind.RECORD: MemoryOrigin.NOTE, SourceKind.PASSAGE: MemoryOrigin.DOCUMENT}


class Unsaid(Enum):
    """Left out, where None would mean "none"."""

    UNSAID = "unsaid"


UNSAID = Unsaid.UNSAID


class GivenClaim(NamedTuple):
    field: str
    value: object


@dataclass(frozen=True)
class NewMemory:
    kind: MemoryKind
    text: str
    entity_id: str | None = None
    confidence: float | None = None
    source_id: str | None = None
    from_assistant: bool = False
    claim: GivenClaim | Unsaid | None = UNSAID


@dataclass(frozen=True)
class MemoryChanges:
    kind: MemoryKind | None = None
    text: str | None = None
    confidence: float | None = None
    entity_id: str | Unsaid | None = UNSAID
    claim: GivenClaim | Unsaid | None = UNSAID


async def create_memory(tx: Transaction, member: Member, new: NewMemory) -> Memory:
    member.require(*MAY_KEEP)
    text, entity = _checked_text(new.text), await _subject(tx, member, new.entity_id)
    origin = _origin(member, new.from_assistant, await _source(tx, member, new.source_id))
    usual = 1 if origin is MemoryOrigin.PERSON else SECOND_HAND_CONFIDENCE
    claim, now = _claim(member, entity, text, new.claim), datetime.now(UTC)
    memory = Memory(
        id=f"{Prefix.MEMORY}:{token_hex(12)}",
        author_id=member.user_id,
        kind=new.kind,
        text=text,
        origin=origin,
        confidence=_checked_confidence(new.confidence, usual),
        entity_id=entity.id if entity else None,
        source_id=new.source_id,
        claim=claim,
        reveals=_reveals(entity, claim),
        shared=False,
        request_id=None,
        created_at=now,
        stated_at=now,
        valid_at=now,
    )
    return await save_version(tx, memory)


async def update_memory(tx: Transaction, member: Member, id: str, changes: MemoryChanges) -> Memory:
    member.require(*MAY_KEEP)
    before = await lock_own(tx, member, id)
    after = before._replace(
        kind=changes.kind or before.kind,
        text=before.text if changes.text is None else _checked_text(changes.text),
        confidence=_checked_confidence(changes.confidence, before.confidence),
    )
    after = await _with_subject(tx, member, after, changes, is_reworded=after.text != before.text)
    if after == before:
        return before
    if (after.text, after.claim) != (before.text, before.claim):
        origin = MemoryOrigin.API_KEY if member.key_id else before.origin
        after = after._replace(stated_at=datetime.now(UTC), origin=origin)
    return await save_version(tx, await after_change(tx, member, before, after))


async def forget_memory(tx: Transaction, member: Member, id: str) -> None:
    """Delete it, with all of its earlier versions."""
    member.require(*MAY_KEEP)
    await end_sharing(tx, member, await lock_own(tx, member, id))
    await tx.execute(delete(memories).filter_by(id=id))


async def _with_subject(
    tx: Transaction, member: Member, memory: Memory, changes: MemoryChanges, *, is_reworded: bool
) -> Memory:
    """A claim that was given stays with its entity. One that was read follows the text."""
    named = await load_survivors(tx, member.visibility, filter(None, [memory.entity_id]))
    entity = present = next(iter(named.values()), None)
    if changes.entity_id is not UNSAID:
        entity = await _subject(tx, member, changes.entity_id)
    has_moved = (entity and entity.id) != (present and present.id)
    claim = memory.claim
    is_reread = is_reworded and (claim is None or claim.is_read)
    if changes.claim is not UNSAID or has_moved or is_reread:
        claim = _claim(member, entity, memory.text, changes.claim)
    entity_id = (entity and entity.id) if has_moved else memory.entity_id
    return memory._replace(entity_id=entity_id, claim=claim, reveals=_reveals(entity, claim))


def _claim(
    member: Member, entity: Entity | None, text: str, given: GivenClaim | Unsaid | None
) -> Claim | None:
    if given is not UNSAID:
        return given and read_claim(member, entity, *given)
    if entity is None:
        return None
    entity_type, currency = member.schema.types[entity.type], member.tenant.settings.currency
    stated = undisputed(read_statements(entity_type, entity, text, currency))
    seen = [claim for claim, _ in stated if member.visibility.sees(entity.type, claim.field)]
    return seen[0] if len(seen) == 1 else None


def _reveals(entity: Entity | None, claim: Claim | None) -> list[str]:
    if entity is None:
        return []
    return [entity.type, f"{entity.type}.{claim.field}"] if claim else [entity.type]


def _origin(member: Member, from_assistant: bool, source: Source | None) -> MemoryOrigin:
    """A key is a program, whatever it says of itself."""
    if member.key_id:
        return MemoryOrigin.API_KEY
    if from_assistant:
        return MemoryOrigin.ASSISTANT
    return _ORIGINS[source.kind] if source else MemoryOrigin.PERSON


async def _source(tx: Transaction, member: Member, id: str | None) -> Source | None:
    if id is None:
        return None
    source = (await load_sources(tx, member.visibility, [id])).get(id)
    if source is None or source.kind not in _ORIGINS:
        raise NotFound("there is no note, activity or passage with this id", field="sourceId")
    return source


async def _subject(tx: Transaction, member: Member, id: str | None) -> Entity | None:
    if id is None:
        return None
    entity = (await load_survivors(tx, member.visibility, [id])).get(id)
    if entity is None or entity.removed_at:
        raise NotFound("there is no entity with this id, or it is removed", field="entityId")
    if member.schema.types[entity.type].is_personal:
        message = "a memory cannot be about a personal record, which can be its source"
        raise Invalid(message, field="entityId")
    return entity


def _checked_text(given: str) -> str:
    text = storable(given).strip()
    if not 0 < len(text) <= LONGEST_TEXT:
        raise Invalid(f"a memory has 1 to {LONGEST_TEXT:,} characters", field="text")
    return text


def _checked_confidence(given: float | None, otherwise: float) -> float:
    if given is not None and not 0 <= given <= 1:
        raise Invalid("confidence is from 0 to 1", field="confidence")
    return otherwise if given is None else given
