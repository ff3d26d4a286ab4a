"""Brings a database to the newest revision, in one transaction."""

from collections.abc import Mapping
from functools import cache

from alembic import command
from alembic.config import Config
from alembic.migration import MigrationContext
from alembic.script import ScriptDirectory
from sqlalchemy import URL, Connection, func, select, text

from models.database import create_engine
from models.roles import Role, create_login


class UnknownRevision(Exception):
    advice = "Install the release that migrated it, or restore a backup from before."

    def __init__(self, revision: str) -> None:
        super().__init__(
            f"The database's revision, {revision}, is unknown to this release: "
            "it may be of a newer Spine."
        )


def alembic_config(connection: Connection | None) -> Config:
    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", "migrations:")
    return config


@cache
def newest_revision() -> str | None:
    return ScriptDirectory.from_config(alembic_config(None)).get_current_head()


def known_revisions() -> set[str]:
    scripts = ScriptDirectory.from_config(alembic_config(None))
    return {script.revision for script in scripts.walk_revisions()}


async def migrate(owner_url: str | URL, logins: Mapping[Role, URL]) -> None:
    engine = create_engine(owner_url)
    try:
        async with engine.begin() as connection:
            await connection.execute(select(func.pg_advisory_xact_lock(func.hashtext("migrate"))))
            # Fail rather than queue behind a long sync, with every reader queued behind us.
            await connection.execute(text("SET LOCAL lock_timeout = '30s'"))
            await connection.run_sync(_upgrade)
            for role, login in logins.items():
                await create_login(connection, role, login)
    finally:
        await engine.dispose()


def _upgrade(connection: Connection) -> None:
    revision = MigrationContext.configure(connection).get_current_revision()
    if revision and revision not in known_revisions():
        raise UnknownRevision(revision)
    command.upgrade(alembic_config(connection), "head")
