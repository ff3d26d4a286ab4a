"""The fastest that rows can be stored: COPY and upsert, into a table with only a primary key."""

import asyncio
import time
from collections.abc import Sequence
from datetime import UTC, datetime
from typing import NamedTuple
from uuid import uuid4

from benchmarks.bench import Bench

TRIES = 3


class Shape(NamedTuple):
    """Columns of text. A row holds them in order, and then its fields as JSON."""

    key: Sequence[str]
    others: Sequence[str] = ()


ENTITY = Shape(("id",), ("type", "source_system", "source_id", "name"))
EDGE = Shape(("source_id", "type", "target_id"))


def floor_seconds(bench: Bench, shape: Shape, rows: Sequence[Sequence[str]]) -> float:
    return min(asyncio.run(_write(bench, shape, rows)) for _ in range(TRIES))


async def _write(bench: Bench, shape: Shape, rows: Sequence[Sequence[str]]) -> float:
    tenant, now = uuid4(), datetime.now(UTC)
    records = [(tenant, *row, now) for row in rows]
    key = ", ".join(("tenant_id", *shape.key))
    texts = ", ".join(f"{name} text" for name in (*shape.key, *shape.others))
    async with bench.connected() as connection:
        await connection.execute(
            f"""CREATE TABLE floor (
              tenant_id uuid, {texts}, fields jsonb, updated_at timestamptz, PRIMARY KEY ({key}))"""
        )
        begun = time.perf_counter()
        async with connection.transaction():
            await connection.execute("CREATE TEMP TABLE arriving (LIKE floor) ON COMMIT DROP")
            await connection.copy_records_to_table("arriving", records=records)
            await connection.execute(
                f"""INSERT INTO floor SELECT * FROM arriving ON CONFLICT ({key})
                DO UPDATE SET fields = excluded.fields, updated_at = excluded.updated_at"""
            )
        seconds = time.perf_counter() - begun
        await connection.execute("DROP TABLE floor")
    return seconds
