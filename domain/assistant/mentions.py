"""The entity that a message names, if it names one."""

import re

from sqlalchemy import func

from domain.store.entities import select_entities
from domain.store.entity import lookup_key
from domain.tenancy.visibility import Visibility
from models.bulk import among
from models.database import Transaction
from models.spine import entities

_MOST_WORDS = 100  # of the message
_MOST_IN_A_NAME = 6
# Others, such as tasks and roles, often have an everyday word for a name.
_TALKED_OF = (
    "account",
    "contact",
    "lead",
    "opportunity",
    "vendor",
    "student",
    "workload",
    "identity",
)
_AROUND = re.compile(r"^\W+|(?:['\N{RIGHT SINGLE QUOTATION MARK}]s)?\W*$")


async def find_mentioned(tx: Transaction, visibility: Visibility, message: str) -> str | None:
    """The entity with the longest name, an account winning a tie. It may have been merged."""
    words = message.split()[:_MOST_WORDS]
    phrases = {
        lookup_key(" ".join(words[start : start + length]))
        for start in range(len(words))
        for length in range(1, _MOST_IN_A_NAME + 1)
    }
    # A name may end in a full stop, as "Ltd." does.
    bare = {_AROUND.sub("", one) for one in phrases}
    names = phrases | bare | {f"{one}." for one in bare}
    row = await tx.first(
        select_entities(visibility, None)
        .where(entities.c.type.in_(_TALKED_OF), among(entities.c.sort_name, sorted(names)))
        .where(entities.c.removed_at.is_(None))
        .order_by(func.length(entities.c.sort_name).desc(), entities.c.type)
        .order_by(entities.c.merged_into.is_not(None), entities.c.id)
        .limit(1)
    )
    return row.id if row else None
