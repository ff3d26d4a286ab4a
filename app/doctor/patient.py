"""The installation under examination, through connections that cannot write."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import NamedTuple

from sqlalchemy import URL

from app.deployment import Deployment
from models.database import Database, create_engine


class Patient(NamedTuple):
    deployment: Deployment
    owner: Database


@asynccontextmanager
async def read_only(url: URL) -> AsyncIterator[Database]:
    engine = create_engine(url).execution_options(postgresql_readonly=True)
    try:
        yield Database(engine)
    finally:
        await engine.dispose()
