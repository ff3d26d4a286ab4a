"""The memories that bear on a question. `search` does not index them."""

from sqlalchemy import func

from domain.memories.memories import Memory, memory_from, select_memories
from domain.search.stems import telling_words
from domain.tenancy.visibility import Visibility
from models.database import Transaction
from models.memories import memories


async def recall(tx: Transaction, visibility: Visibility, question: str, most: int) -> list[Memory]:
    """Those that have any of its words, in any English form: the best matches, then the newest."""
    wanted = func.websearch_to_tsquery("english", " or ".join(telling_words(question)))
    words = func.to_tsvector("english", memories.c.text)
    statement = (
        select_memories(visibility, None)
        .where(words.bool_op("@@")(wanted))
        .order_by(func.ts_rank(words, wanted).desc(), memories.c.created_at.desc())
        .limit(most)
    )
    return list(map(memory_from, await tx.execute(statement)))
