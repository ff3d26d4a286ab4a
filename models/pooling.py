"""Behind PgBouncer in transaction mode, nothing of a session outlasts its transaction."""

from collections.abc import Mapping
from typing import Any

from sqlalchemy import URL, Connection, event, func, select, true
from sqlalchemy.ext.asyncio import AsyncEngine

_OPTION = "pgbouncer"


def is_pooled(url: URL) -> bool:
    return url.query.get(_OPTION) == "true"


def adapt_to_pooler(engine: AsyncEngine, settings: Mapping[str, str]) -> None:
    """No statement stays prepared, and each transaction makes the session's settings anew."""
    setting = select(*(func.set_config(name, value, true()) for name, value in settings.items()))

    @event.listens_for(engine.sync_engine, "do_connect", named=True)
    def connect_bare(cparams: dict[str, Any], **_: Any) -> None:
        cparams.pop(_OPTION, None)
        cparams.update(
            server_settings=None,
            statement_cache_size=0,
            prepared_statement_cache_size=0,
            prepared_statement_name_func=lambda: "",
        )

    @event.listens_for(engine.sync_engine, "begin")
    def apply_settings(connection: Connection) -> None:
        connection.execute(setting)
