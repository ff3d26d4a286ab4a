"""Sets the clocks back, so that nothing in a snapshot has expired or aged, whenever it is read."""

from contextlib import asynccontextmanager
from datetime import UTC, datetime

import time_machine
from sqlalchemy import text

from models.database import create_engine

_CLOCKS = {"now": "STABLE", "statement_timestamp": "STABLE", "clock_timestamp": "VOLATILE"}


@asynccontextmanager
async def running_from(moment, superuser_url):
    """This process's clock, and for good that of the database, which must have no tables yet."""
    behind = datetime.now(UTC) - moment
    engine = create_engine(superuser_url)
    async with engine.begin() as connection:
        # Each database has its own catalogue, so the server's others keep the true time.
        for name, volatility in _CLOCKS.items():
            await connection.execute(text(f"ALTER FUNCTION {name} RENAME TO true_{name}"))
            await connection.execute(
                text(
                    f"CREATE FUNCTION pg_catalog.{name}() RETURNS timestamptz {volatility}"
                    f" RETURN true_{name}() - make_interval(secs => {behind.total_seconds()})"
                )
            )
    await engine.dispose()
    with time_machine.travel((datetime.now(UTC) - behind).timestamp()):
        datetime.now(UTC)  # it starts to tick when it is first read
        yield
