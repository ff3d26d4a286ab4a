"""Whether search goes by meaning as well as by words, and why not."""

from enum import StrEnum
from typing import NamedTuple

from sqlalchemy import func, select

from domain.search.embedder import Embedder
from domain.search.relevance import Scope
from domain.search.vectors import has_pgvector
from domain.tenancy.visibility import Visibility
from models.database import Transaction
from models.search import search_excerpts


class MeaningState(StrEnum):
    """Each value is its message."""

    READY = "Search is by words and by meaning."
    OFF = "Search is by words alone: the operator has turned the embedding model off."
    LOADING = "Search is by words alone until the embedding model has loaded."
    MODEL_UNAVAILABLE = (
        "Search is by words alone: the embedding model did not load. The server's log says why."
    )
    EXTENSION_MISSING = "Search is by words alone: the database lacks pgvector 0.7 or later."


class SearchStatus(NamedTuple):
    meaning: MeaningState
    model: str | None
    embedded: int | None = None
    waiting: int | None = None


async def load_status(tx: Transaction, visibility: Visibility, embedder: Embedder) -> SearchStatus:
    if not embedder.is_on:
        return SearchStatus(MeaningState.OFF, None)
    if not await has_pgvector(tx):
        return SearchStatus(MeaningState.EXTENSION_MISSING, embedder.name)
    if embedder.model is None:
        state = MeaningState.MODEL_UNAVAILABLE if embedder.has_failed else MeaningState.LOADING
        return SearchStatus(state, embedder.name)
    is_embedded = search_excerpts.c.model == embedder.model.key
    counting = select(func.count().filter(is_embedded), func.count().filter(~is_embedded))
    counts = (await tx.execute(counting.where(Scope(visibility).covers(search_excerpts)))).one()
    return SearchStatus(MeaningState.READY, embedder.name, *counts)
