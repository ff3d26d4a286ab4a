"""Excerpts' vectors. They are stored as plain arrays, so no table depends on pgvector."""

from collections.abc import Mapping, Sequence
from typing import Any

from sqlalchemy import ARRAY, REAL, ColumnElement, bindparam, cast, func, select, update
from sqlalchemy.types import UserDefinedType

from models.bulk import among
from models.database import Transaction
from models.search import search_excerpts

_excerpts = search_excerpts.c
# It came with version 0.7, as did all else that is used.
_HAS_PGVECTOR = select(func.to_regproc("hamming_distance").is_not(None))


class _Vector(UserDefinedType[Any]):
    cache_ok = True

    def get_col_spec(self, **_: Any) -> str:
        return "vector"


def as_vector(numbers: ColumnElement[Any]) -> ColumnElement[Any]:
    return cast(numbers, _Vector())


def signature_of(numbers: ColumnElement[Any]) -> ColumnElement[Any]:
    """A bit for each dimension's sign."""
    return func.binary_quantize(as_vector(numbers))


async def has_pgvector(tx: Transaction) -> bool:
    return bool(await tx.scalar(_HAS_PGVECTOR))


async def load_unembedded(tx: Transaction, model_key: str, most: int) -> dict[str, str]:
    """Texts by their ids: those with no vector before those with another model's."""
    for is_other in (_excerpts.model < model_key, _excerpts.model > model_key):
        waiting = select(*_excerpts["id", "text"]).where(is_other)
        if rows := await tx.all(waiting.order_by(*_excerpts["model", "type"]).limit(most)):
            return {row.id: row.text for row in rows}
    return {}


async def store_vectors(
    tx: Transaction, model_key: str, vectors: Mapping[str, Sequence[float]]
) -> int:
    """Passes over rows that are being changed, and so cannot deadlock. Gives how many it wrote."""
    free = select(_excerpts.id).where(among(_excerpts.id, vectors))
    ids = await tx.scalars(free.with_for_update(skip_locked=True))
    numbers = bindparam("numbers", type_=ARRAY(REAL))
    storing = (
        update(search_excerpts)
        .where(_excerpts.id == bindparam("excerpt"))
        .values(model=model_key, vector=numbers, signature=signature_of(numbers))
    )
    if ids:
        connection = await tx.connection()
        await connection.execute(storing, [{"excerpt": k, "numbers": vectors[k]} for k in ids])
    return len(ids)
