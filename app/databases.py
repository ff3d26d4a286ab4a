"""A database for the length of one piece of work."""

from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager
from typing import Any

from sqlalchemy import URL

from models.database import Database, create_engine


@asynccontextmanager
async def open_database(
    url: URL, settings: Mapping[str, str] | None = None, **execution_options: Any
) -> AsyncIterator[Database]:
    engine = create_engine(url, settings=settings).execution_options(**execution_options)
    try:
        yield Database(engine)
    finally:
        await engine.dispose()
