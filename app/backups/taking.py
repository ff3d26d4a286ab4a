"""Writes a backup of one moment, while Spine works on."""

import asyncio
import os
import subprocess
from pathlib import Path
from tempfile import TemporaryDirectory

from sqlalchemy import URL, text
from sqlalchemy.ext.asyncio import AsyncConnection

from app.backups.clients import Clients
from app.backups.manifest import (
    DUMP,
    FORMAT_VERSION,
    MANIFEST,
    SECRETS,
    Manifest,
    sha256_of,
    this_release,
)
from app.databases import open_database
from app.deployment import Deployment
from app.local.home import Home
from app.settings import SECRET_NAMES, SecretName, Settings
from domain.errors import Conflict, Forbidden, Invalid, Unavailable

_SEES_EVERY_ROW = text("SELECT rolsuper OR rolbypassrls FROM pg_roles WHERE rolname = current_user")
_ABOUT = text(
    """SELECT pg_export_snapshot() AS snapshot, now() AS taken_at, version_num AS revision,
        current_setting('server_version_num')::int / 10000 AS major,
        (SELECT pg_get_userbyid(relowner) FROM pg_class WHERE oid = 'tenants'::regclass) AS owner,
        (SELECT count(*) FROM sql_logins) AS sql_logins
    FROM alembic_version"""
)


def take_backup(deployment: Deployment, folder: Path) -> Manifest:
    """The folder appears whole or not at all, and only its owner can enter it."""
    if os.path.lexists(folder):
        raise Conflict(f"{folder} already exists: name a new folder")
    try:
        aside = TemporaryDirectory(prefix=f".{folder.name}-", dir=folder.parent)
    except OSError as error:
        raise Invalid(f"cannot write in {folder.parent}: {error.strerror}") from None
    with aside:
        draft = Path(aside.name, "backup")
        draft.mkdir(mode=0o700)
        secrets = _copy_secrets(deployment.settings, draft / SECRETS)
        manifest = asyncio.run(_dump(deployment.owner_url, draft / DUMP, secrets))
        _write(draft / MANIFEST, manifest.model_dump_json(indent=2))
        draft.rename(folder)
    return manifest


def _copy_secrets(settings: Settings, folder: Path) -> dict[SecretName, str]:
    """Those that the home made. Whoever sets one in the environment keeps it elsewhere."""
    folder.mkdir(mode=0o700)
    digests = {}
    for name in SECRET_NAMES:
        if not getattr(settings, name) and (secret := Home(settings.home).find_secret(name)):
            _write(folder / name, secret)
            digests[name] = sha256_of(folder / name)
    return digests


def _write(file: Path, content: str) -> None:
    file.touch(mode=0o600)
    with file.open("w") as opened:
        opened.write(content)
        opened.flush()
        os.fsync(opened.fileno())


async def _dump(url: URL, file: Path, secrets: dict[SecretName, str]) -> Manifest:
    async with (
        open_database(url, isolation_level="REPEATABLE READ") as database,
        database.engine.begin() as connection,
    ):
        await _require_every_row(connection)
        about = (await connection.execute(_ABOUT)).one()
        _run_pg_dump(Clients.find(about.major, url), about.snapshot, file)
    return Manifest(
        format="spine-backup",
        format_version=FORMAT_VERSION,
        release=this_release(),
        taken_at=about.taken_at,
        database_revision=about.revision,
        postgres_major=about.major,
        owner=about.owner,
        sql_logins=about.sql_logins,
        dump_sha256=sha256_of(file),
        secrets=secrets,
    )


async def _require_every_row(connection: AsyncConnection) -> None:
    if not await connection.scalar(_SEES_EVERY_ROW):
        database = await connection.scalar(text("SELECT quote_ident(current_database())"))
        raise Forbidden(
            "row-level security hides rows from this user, even if it owns the tables. Have a "
            "superuser run this, and back up with that login in SPINE_DATABASE_URL:\n"
            "  CREATE ROLE spine_backup LOGIN BYPASSRLS PASSWORD '...' IN ROLE pg_read_all_data;\n"
            f"  GRANT CONNECT ON DATABASE {database} TO spine_backup;"
        )


def _run_pg_dump(clients: Clients, snapshot: str, file: Path) -> None:
    file.touch(mode=0o600)
    # Naming the built-in extension leaves out pgvector, which another server may lack.
    options = ("--format=custom", "--extension=plpgsql", f"--snapshot={snapshot}")
    command = clients.command("pg_dump", *options, "--file", file)
    result = subprocess.run(command, env=clients.environment, capture_output=True, text=True)
    if result.returncode:
        raise Unavailable(f"no backup was made. {result.stderr.strip()}")
