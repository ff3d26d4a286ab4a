"""The whole product in the test's own process, on real servers and with its real roles."""

import asyncio
import socket
from contextlib import asynccontextmanager
from dataclasses import dataclass, replace

from sqlalchemy import text

from app.cli.processes import worker_settings
from app.deployment import Deployment, deployed
from app.settings import Settings
from app.web.application import create_app
from domain.feeds.wakeups import Wakeups
from jobs.worker import running_worker
from migrations.runner import migrate
from models.database import Database, create_engine
from models.roles import Role
from tests.harness.loopback import listening
from tests.harness.statements import counted


@dataclass
class Stack:
    url: str
    deployment: Deployment
    owner: Database
    pipeline: Database
    api: Database

    @asynccontextmanager
    async def variant(self, *, is_public=False, **changes):
        """A second API on the same servers, with other settings."""
        deployment = Deployment(self.deployment.settings.model_copy(update=changes))
        async with serving(deployment, is_public) as url:
            yield replace(self, url=url, deployment=deployment)


def settings_for(home, **changes):
    """Whatever the environment says, tests use only servers of their own."""
    blank = {name: None for name, field in Settings.model_fields.items() if field.default is None}
    raised = ("sign_ups_per_hour", "requests_per_address", "requests_per_credential")
    raised += ("model_requests_per_tenant",)
    ours = {"home": home, "retry_backoff_seconds": 0, "embedding_model": "off"}
    ours |= dict.fromkeys(raised, 1_000_000)
    return Settings(**blank | ours | changes)


@asynccontextmanager
async def serving(deployment, is_public=False):
    """With `is_public`, providers and vendors send a browser back to its own address."""
    with socket.create_server(("127.0.0.1", 0)) as listener:
        url = f"http://127.0.0.1:{listener.getsockname()[1]}"
        if is_public:
            deployment = Deployment(deployment.settings.model_copy(update={"public_url": url}))
        async with listening(counted(create_app(deployment)), listener):
            yield url


@asynccontextmanager
async def running_stack(home, *, worker=True, **settings):
    with deployed(settings_for(home, **settings), lambda _: None) as deployment:
        await migrate(deployment.owner_url, {role: deployment.url_for(role) for role in Role})
        wakeups = Wakeups(deployment.redis_url)
        urls = deployment.owner_url, deployment.url_for(Role.PIPELINE), deployment.url_for(Role.API)
        databases = [Database(create_engine(url), wakeups.announce) for url in urls]
        async with databases[0].engine.begin() as connection:
            for role in Role:  # nothing crashes these servers: the crash tests start their own
                login = deployment.url_for(role).username
                await connection.execute(text(f'ALTER ROLE "{login}" SET synchronous_commit = off'))
        async with (
            serving(deployment) as url,
            running_worker(worker_settings(deployment), relay=worker, actors=worker),
        ):
            yield Stack(url, deployment, *databases)
        await wakeups.redis.aclose()
        for database in databases:
            await database.engine.dispose()


async def until(check, seconds=60):
    """The first true value of a function, which may be async. The limit only ends a hang."""
    pause = 0.01
    async with asyncio.timeout(seconds):
        while True:
            value = check()
            if value := await value if asyncio.iscoroutine(value) else value:
                return value
            await asyncio.sleep(pause)
            pause = min(pause * 1.3, 0.05)
