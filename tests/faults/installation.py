"""Spine as separate processes, on servers of its own, and ways to get in their way."""

import asyncio
import os
import signal
import socket
from contextlib import AsyncExitStack, ExitStack, asynccontextmanager, contextmanager

import asyncpg
import httpx
from sqlalchemy import func, select, update

from app.deployment import deployed
from app.local.children import Child
from migrations.runner import migrate
from models.database import NO_TENANT, Database, create_engine
from models.outbox import outbox
from models.roles import Role
from tests.harness.commands import SPINE, environment
from tests.harness.stack import settings_for, until

# Each locks what its stage is the first to read (ACCESS EXCLUSIVE) or to write (SHARE).
_BARRIERS = {
    "IMPORT": "LOCK TABLE sync_parts IN ACCESS EXCLUSIVE MODE",
    # It has no table of its own, so it is stopped where it would report the next stage.
    "RESOLVE": """INSERT INTO sync_stages (tenant_id, sync_id, stage, attempts, started_at)
        SELECT tenant_id, id, 'reconcile', 0, now() FROM syncs WHERE finished_at IS NULL
        ON CONFLICT DO NOTHING""",
    "RECONCILE": "LOCK TABLE edges IN ACCESS EXCLUSIVE MODE",
    "PROJECT": "LOCK TABLE paths IN SHARE MODE",
    "EVALUATE": "LOCK TABLE signals IN SHARE MODE",
    "PUBLISH": "LOCK TABLE evidence_packs IN SHARE MODE",
    "WRITE": "LOCK TABLE assertions IN SHARE MODE",  # also of a sync that makes no path
    "UPLOAD": "LOCK TABLE sync_parts IN SHARE MODE",  # which stops requests, and no job
}
_ARE_BLOCKED = """SELECT count(*) >= $1 FROM pg_locks
    WHERE NOT granted AND pg_backend_pid() = ANY(pg_blocking_pids(pid))"""


@contextmanager
def _reserved_port():
    """Bound but not listening: Linux gives it to nobody else, and lets a server listen on it."""
    with socket.socket() as holder:
        holder.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        holder.bind(("127.0.0.1", 0))
        yield holder.getsockname()[1]


class Installation:
    """Serves as a `Workspace`'s stack."""

    def __init__(self, deployment, port, more_settings):
        self.deployment = deployment
        self.more_settings = more_settings
        self.owner = Database(create_engine(deployment.owner_url))
        self.workers = ExitStack()
        self.url = f"http://127.0.0.1:{port}"

    def process(self, *arguments, **changes):
        settings = self.deployment.settings
        given = {
            "home": settings.home,
            "database_url": settings.database_url.get_secret_value(),
            "redis_url": self.deployment.redis_url,
            "worker_threads": 5,
            **self.more_settings,
        }
        log = settings.home / f"{arguments[0]}.log"
        return Child(arguments[0], [SPINE, *arguments], environment(**given | changes), log=log)

    def start_worker(self, *flags, **settings):
        return self.workers.enter_context(self.process("worker", *flags, **settings))

    async def start_another_api(self):
        """Its process and address. It ends with the workers."""
        port = self.workers.enter_context(_reserved_port())
        process = self.workers.enter_context(self.process("api", "--port", str(port)))
        url = f"http://127.0.0.1:{port}"
        await until(lambda: self.is_serving(url))
        return process, url

    async def leases(self, *conditions):
        held = select(outbox.c.lease).where(outbox.c.lease.is_not(None), *conditions)
        async with self.owner.transaction(NO_TENANT) as tx:
            return await tx.scalars(held)

    async def lapse(self, leases):
        """Skips the wait for leases that nobody renews. One test of recovery waits it out."""
        async with self.owner.transaction(NO_TENANT) as tx:
            theirs = update(outbox).where(outbox.c.lease.in_(leases))
            await tx.execute(theirs.values(lease_expires_at=func.now()))

    def logged(self, message):
        return (self.deployment.settings.home / "worker.log").read_text().count(message)

    async def connect(self):
        return await asyncpg.connect(self.deployment.settings.database_url.get_secret_value())

    async def restart_postgres(self, stop_signal):
        async def accepts_connections():
            try:
                await (await self.connect()).close()
            except (OSError, asyncpg.CannotConnectNowError):
                return False
            return True

        [server] = [child for child in self.deployment.children if child.name == "PostgreSQL"]
        os.kill(server.pid, stop_signal)
        await until(lambda: server.exit_code is not None)
        server.restart()
        await until(accepts_connections)

    @asynccontextmanager
    async def barrier(self, stage):
        """Stops jobs in a stage. Yields a function that waits until so many have stopped there."""
        connection = await self.connect()
        try:
            await connection.execute(f"BEGIN; {_BARRIERS[stage]}", timeout=60)
            yield lambda jobs=1: until(lambda: connection.fetchval(_ARE_BLOCKED, jobs))
        finally:
            connection.terminate()

    async def is_serving(self, url=None):
        async with httpx.AsyncClient(trust_env=False, verify=False) as http:
            try:
                return await http.get(f"{url or self.url}/api/v1/ingest/schema")
            except httpx.ConnectError:
                await asyncio.sleep(0.1)


async def kill(process):
    os.kill(process.pid, signal.SIGKILL)
    await until(lambda: process.exit_code is not None)


@asynccontextmanager
async def installed(home, **settings):
    """Servers and an API. Each test starts the workers that it needs."""
    async with AsyncExitStack() as stack:
        deployment = stack.enter_context(deployed(settings_for(home), lambda _: None))
        await migrate(deployment.owner_url, {role: deployment.url_for(role) for role in Role})
        port = stack.enter_context(_reserved_port())
        installation = Installation(deployment, port, settings)
        stack.push_async_callback(installation.owner.engine.dispose)
        stack.enter_context(installation.process("api", "--port", str(port)))
        await until(installation.is_serving)
        yield installation
