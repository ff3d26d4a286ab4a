"""Counts the statements that requests cause, and none that the API sends by itself meanwhile."""

from contextlib import contextmanager
from contextvars import ContextVar
from unittest.mock import patch

from sqlalchemy import Engine, event

from models import reads

_open_counts = []
_counts_of_request = ContextVar("counts_of_request", default=())


def counted(app):
    async def serve(scope, receive, send):
        _counts_of_request.set(() if scope["type"] == "lifespan" else tuple(_open_counts))
        await app(scope, receive, send)

    return serve


@contextmanager
def count_statements():
    """Of requests that begin meanwhile, but for openings, which a repeated read does without."""
    statements = []

    def record(sql):
        is_ours = any(count is statements for count in _counts_of_request.get())
        if is_ours and not sql.startswith("SELECT set_config("):
            statements.append(sql)

    def before_execute(connection, cursor, sql, *_):
        record(sql)

    async def fetch_and_record(engine, sql, runs, fetch=reads.fetch):
        for _ in runs:
            record(sql)
        return await fetch(engine, sql, runs)

    event.listen(Engine, "before_cursor_execute", before_execute)
    _open_counts.append(statements)
    try:
        with patch.object(reads, "fetch", fetch_and_record):
            yield statements
    finally:
        _open_counts.pop()
        event.remove(Engine, "before_cursor_execute", before_execute)
