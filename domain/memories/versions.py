"""Writing a memory's versions, one writer at a time."""

from sqlalchemy import func, insert, select, update

from domain.errors import Forbidden, NotFound
from domain.memories.memories import Memory, load_memories
from domain.outbox.queue import JobKind, enqueue
from domain.tenancy.members import Member
from domain.tenancy.visibility import Visibility
from models.base import valid
from models.database import Transaction
from models.memories import memories


async def lock_memory(tx: Transaction, visibility: Visibility, id: str) -> Memory | None:
    await tx.lock(id)  # not its row, which each change replaces
    return (await load_memories(tx, visibility, [id])).get(id)


async def lock_own(tx: Transaction, member: Member, id: str, *, or_any: bool = False) -> Memory:
    memory = await lock_memory(tx, member.visibility, id)
    if memory is None:
        raise NotFound("there is no memory with this id", field="id")
    if memory.author_id != member.user_id and not or_any:
        raise Forbidden("only its author may do that", field="id")
    return memory


async def save_version(tx: Transaction, memory: Memory) -> Memory:
    now = await tx.scalar(select(func.clock_timestamp()))
    await tx.execute(
        update(memories).where(valid(memories), memories.c.id == memory.id).values(expired_at=now)
    )
    memory = memory._replace(valid_at=now)
    claim = memory.claim and memory.claim._asdict()
    await tx.execute(insert(memories).values(memory._asdict() | {"claim": claim}))
    return memory


async def leave_team(tx: Transaction, memory: Memory) -> None:
    """Call it when a memory stops being shared, since a signal may cite it."""
    if memory.shared and memory.claim:
        await enqueue(tx, JobKind.SIGNALS, None, lane=None)
