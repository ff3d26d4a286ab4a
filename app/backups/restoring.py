"""Loads a backup into an empty database, in one transaction."""

import asyncio
import subprocess
from contextlib import ExitStack, suppress
from importlib.resources import files
from pathlib import Path
from tempfile import TemporaryFile

from sqlalchemy import URL, text

from app.backups.clients import Clients
from app.backups.manifest import DUMP, SECRETS, Manifest
from app.databases import open_database
from app.deployment import Deployment
from app.local.home import Home
from domain.errors import Conflict, Unavailable
from domain.feeds.log import Feed
from domain.sql_views.logins import READERS
from models.roles import Role

_ABOUT = text(
    """SELECT current_database() AS name,
        current_setting('server_version_num')::int / 10000 AS major,
        EXISTS (
            SELECT FROM pg_class WHERE relnamespace = to_regnamespace('public') AND relkind = 'r'
            AND oid NOT IN (SELECT objid FROM pg_depend WHERE deptype = 'e')
        ) AS has_tables"""
)


def restore_backup(deployment: Deployment, folder: Path, manifest: Manifest) -> None:
    url, home = deployment.owner_url, Home(deployment.settings.home)
    clients = Clients.find(asyncio.run(_check_target(url, manifest)), url)
    with ExitStack() as undo:
        for name in manifest.secrets:
            if getattr(deployment.settings, name):
                continue
            secret = (folder / SECRETS / name).read_text()
            if home.find_secret(name) is None:
                undo.callback(home.forget_secret, name)
            if home.secret(name, secret) != secret:
                raise Conflict(f"{home.path} has another {name}: restore into a new SPINE_HOME")
        _load(clients, folder / DUMP, manifest)
        undo.pop_all()


async def _check_target(url: URL, manifest: Manifest) -> int:
    """Returns the server's major version."""
    async with open_database(url) as database, database.engine.connect() as connection:
        target = (await connection.execute(_ABOUT)).one()
    if target.has_tables:
        raise Conflict(
            f"the database {target.name} has tables, and a restore overwrites nothing: use a new "
            "SPINE_HOME, or a new database on which `spine migrate` has not run"
        )
    if target.major < manifest.postgres_major:
        raise Conflict(
            f"the backup needs PostgreSQL {manifest.postgres_major} or later, "
            f"and this is {target.major}"
        )
    return int(target.major)


def _load(clients: Clients, dump: Path, manifest: Manifest) -> None:
    """pg_restore's script runs between two of ours. Only the second commits."""
    before, after = (
        files(__package__).joinpath(name).read_bytes() for name in ("before.sql", "after.sql")
    )
    variables = {
        "ON_ERROR_STOP": "on",
        "SHOW_CONTEXT": "never",  # which would quote a row
        "former_owner": manifest.owner,
        "groups": ",".join((*Role, READERS)),
        "feeds": ",".join(Feed),
    }
    options = (f"--set={name}={value}" for name, value in variables.items())
    with TemporaryFile("w+") as complaints:
        with subprocess.Popen(
            clients.command("psql", "--no-psqlrc", "--quiet", *options),
            env=clients.environment,
            bufsize=0,
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=complaints,
        ) as psql:
            assert psql.stdin
            is_sent = False
            with suppress(BrokenPipeError):  # psql has stopped, and says why
                psql.stdin.write(before)
                command = clients.command("pg_restore", "--no-owner", "--file=-", dump)
                if subprocess.run(command, stdout=psql.stdin, stderr=complaints).returncode == 0:
                    psql.stdin.write(after)
                    is_sent = True
        if psql.returncode or not is_sent:
            complaints.seek(0)
            raise Unavailable(f"nothing was restored. {complaints.read().strip()}")
