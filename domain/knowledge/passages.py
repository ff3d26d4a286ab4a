"""The parts of a document that are searched, quoted and cited."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from sqlalchemy import select

from domain.ids import Prefix, derive_id
from domain.knowledge.documents import is_shown
from domain.knowledge.splitting import Piece
from domain.paging import EACH_PARENT, Listing, Ordering
from domain.tenancy.visibility import Visibility
from models.base import AnyRow, AnySelect
from models.bulk import insert_rows, select_among
from models.database import Transaction
from models.knowledge import documents, passages


class Passage(NamedTuple):
    id: str
    document_id: str
    position: int
    text: str
    heading: str | None
    page: int | None


def select_passages(visibility: Visibility) -> AnySelect:
    columns = passages.c[Passage._fields]
    return select(*columns).join_from(passages, documents).where(is_shown(visibility))


def list_passages(visibility: Visibility) -> Listing[Passage]:
    """Those of `EACH_PARENT`, in order."""
    statement = select_passages(visibility).where(passages.c.document_id == EACH_PARENT)
    return Listing(statement, Ordering((passages.c.position,)), passage_from)


async def load_passages(
    tx: Transaction, visibility: Visibility, ids: Iterable[str]
) -> dict[str, Passage]:
    rows = await select_among(tx, select_passages(visibility), passages.c.id, ids)
    return {row.id: passage_from(row) for row in rows}


async def add_passages(tx: Transaction, document_id: str, pieces: Sequence[Piece]) -> None:
    """A document is split once, so a passage's id always stands for the same words."""
    rows = (
        Passage(derive_id(Prefix.PASSAGE, document_id, position), document_id, position, *piece)
        for position, piece in enumerate(pieces)
    )
    await insert_rows(tx, passages, Passage._fields, rows)


def passage_from(row: AnyRow) -> Passage:
    return Passage._make(row[: len(Passage._fields)])
