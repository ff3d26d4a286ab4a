"""Sharing a memory. What is approved is one version of it, and a change ends that."""

from typing import Any

from domain.audit import log as audit
from domain.errors import Conflict
from domain.hitl.decisions import check_comment
from domain.hitl.items import UNDECIDED, HitlChange, HitlKind, HitlStatus, Item, lock_items
from domain.hitl.lifecycle import PROPOSAL_LIFETIME, Content, change_item, open_item, revise_item
from domain.memories.memories import Memory
from domain.memories.versions import leave_team, lock_memory, lock_own, save_version
from domain.store.entities import load_survivors
from domain.tenancy.members import Member
from domain.tenancy.roles import Ability
from domain.tenancy.visibility import EVERYTHING
from models.database import Transaction

_SHOWN = ("kind", "text", "origin", "confidence", "entity_id", "source_id")


async def share_memory(tx: Transaction, member: Member, id: str, message: str | None) -> Memory:
    """Ask for it to be shared."""
    member.require(Ability.EDIT)
    check_comment(message, "message")
    memory = await lock_own(tx, member, id)
    if memory.shared:
        raise Conflict("it is shared already", field="id")
    request = await _request_of(tx, memory)
    if request and request.status == HitlStatus.APPROVED:
        raise Conflict("its sharing has been approved, and is about to take effect", field="id")
    if request and _is_waiting(request):
        await revise_item(tx, request, await _content(tx, memory, message or _message_of(request)))
        return memory
    content, kind = await _content(tx, memory, message), HitlKind.MEMORY_SHARE
    item = await open_item(tx, kind, content, PROPOSAL_LIFETIME, proposed_by=member.user_id)
    audit.record(tx, member.user_id, "memory.share", id, {"itemId": item.id})
    return await save_version(tx, memory._replace(request_id=item.id))


async def unshare_memory(tx: Transaction, member: Member, id: str) -> Memory:
    """Make it private again, or take back the request. An admin may, for anybody's shared one."""
    member.require(Ability.EDIT, Ability.SELF_SERVE)
    memory = await lock_own(tx, member, id, or_any=Ability.OPERATE in member.abilities)
    if not (memory.shared or memory.request_id):
        return memory
    await end_sharing(tx, member, memory)
    return await save_version(tx, memory._replace(shared=False, request_id=None))


async def end_sharing(tx: Transaction, member: Member, memory: Memory) -> None:
    """Withdraw any request and audit it. The caller changes or deletes the memory itself."""
    request = await _request_of(tx, memory)
    if request and request.status in UNDECIDED:
        closed = {"status": HitlStatus.CANCELLED, "comment": "Its author withdrew it."}
        await change_item(tx, request.id, HitlChange.CLOSED, decided_by=None, **closed)
    elif not memory.shared:
        return
    audit.record(tx, member.user_id, "memory.unshare", memory.id, {"itemId": memory.request_id})
    await leave_team(tx, memory)


async def after_change(tx: Transaction, member: Member, before: Memory, after: Memory) -> Memory:
    """A waiting request is revised to match. Any approval was for what it said before."""
    request = await _request_of(tx, before)
    if request and _is_waiting(request):
        await revise_item(tx, request, await _content(tx, after, _message_of(request)))
        return after
    await end_sharing(tx, member, before)
    return after._replace(shared=False, request_id=None)


async def apply_share(tx: Transaction, item: Item) -> None:
    """Share it, unless it has been changed, taken back or forgotten since the approval."""
    memory = await lock_memory(tx, EVERYTHING, item.preview["memory_id"])
    if memory and memory.request_id == item.id:
        await save_version(tx, memory._replace(shared=True))


async def _request_of(tx: Transaction, memory: Memory) -> Item | None:
    """Locked, so that no decision slips in between."""
    if memory.request_id is None:
        return None
    return (await lock_items(tx, EVERYTHING, [memory.request_id]))[memory.request_id]


def _is_waiting(request: Item) -> bool:
    return request.status in UNDECIDED and not request.has_lapsed


def _message_of(request: Item) -> str | None:
    message: str | None = request.preview["message"]
    return message


async def _content(tx: Transaction, memory: Memory, message: str | None) -> Content:
    named = await load_survivors(tx, EVERYTHING, [memory.entity_id] if memory.entity_id else [])
    about = "".join(f" about {one.name}" for one in named.values())
    preview: dict[str, Any] = {name: getattr(memory, name) for name in _SHOWN}
    claim = memory.claim and memory.claim._asdict()
    preview |= {"memory_id": memory.id, "claim": claim, "message": message}
    article = "an" if memory.kind[0] in "AEIOU" else "a"
    title = f"Share {article} {memory.kind.lower()}{about} with the team"
    return Content(title, preview, memory.reveals)
