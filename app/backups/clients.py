"""PostgreSQL's own programs, pointed at one database."""

import os
from pathlib import Path
from typing import Self

from sqlalchemy import URL

from app.local.programs import find_client_programs
from domain.errors import Invalid, Unavailable
from models.pooling import is_pooled


class Clients:
    """Of the server's major version: a later one writes what an earlier server cannot read."""

    def __init__(self, folder: Path, url: URL) -> None:
        self._folder = folder
        # The address goes in the environment, since any user can read a command line.
        given = {
            "PGHOST": url.query.get("host", url.host),
            "PGPORT": url.query.get("port", url.port),
            "PGUSER": url.username,
            "PGPASSWORD": url.password,
            "PGDATABASE": url.database,
            "PGSSLMODE": url.query.get("sslmode", url.query.get("ssl")),
        }
        self.environment = os.environ | {name: str(one) for name, one in given.items() if one}

    @classmethod
    def find(cls, major: int, url: URL) -> Self:
        if is_pooled(url):
            raise Invalid("SPINE_DATABASE_URL must lead straight to PostgreSQL, not to PgBouncer")
        if folder := find_client_programs(major):
            return cls(folder, url)
        raise Unavailable(
            f"this needs pg_dump, pg_restore and psql of PostgreSQL {major}, the server's version: "
            f"put them on PATH (Debian: apt install postgresql-client-{major})"
        )

    def command(self, program: str, *arguments: str | Path) -> list[str | Path]:
        return [self._folder / program, "--no-password", *arguments]
