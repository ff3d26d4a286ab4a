"""Runs every check that can be run. It starts no server, makes no secret and writes no row."""

import asyncio
from collections.abc import Awaitable, Callable
from typing import NamedTuple

from asyncpg import InterfaceError, PostgresError
from pydantic import ValidationError
from redis.exceptions import RedisError
from sqlalchemy.exc import DBAPIError

from app.deployment import Deployment, has_server_urls, on_local_servers
from app.doctor import environment, isolation, keys, servers, work
from app.doctor.patient import Patient, read_only
from app.doctor.results import Result, Status, fault
from app.local.home import Home
from app.local.servers import running_servers
from app.settings import Settings, describe_problems
from domain.errors import SpineError

Report = dict[str, list[Result]]

_PATIENCE_SECONDS = 20
_REFUSALS = (OSError, ValueError, PostgresError, InterfaceError, DBAPIError, RedisError, SpineError)


class _Check(NamedTuple):
    run: Callable[[Patient], Awaitable[list[Result]]]
    needs: str | None = None  # a check that must have found no fault
    if_refused: str = "Check that SPINE_DATABASE_URL names the database's owner."


_CHECKS = {
    "postgres": _Check(servers.check_postgres, None, "Start it, or correct SPINE_DATABASE_URL."),
    "redis": _Check(servers.check_redis, None, "Start it, or correct SPINE_REDIS_URL."),
    "migrations": _Check(servers.check_migrations, "postgres"),
    "extensions": _Check(servers.check_extensions, "migrations"),
    "roles": _Check(
        isolation.check_roles,
        "migrations",
        "Set the three role URLs as the processes have them, and run `spine migrate`.",
    ),
    "row-security": _Check(isolation.check_row_security, "roles"),
    "keys": _Check(keys.check_keys, "migrations"),
    "workers": _Check(work.check_workers, "migrations"),
    "jobs": _Check(work.check_jobs, "migrations"),
}


def examine() -> Report:
    try:
        settings = Settings()
    except ValidationError as error:
        advice = environment.SETTINGS_ADVICE
        return {"settings": [fault(problem, advice) for problem in describe_problems(error)]}
    report = {
        "settings": environment.check_settings(settings),
        "secrets": environment.check_secrets(settings),
        "disk": environment.check_disk(settings),
    }
    home = Home(settings.home)
    if has_server_urls(settings):
        return report | asyncio.run(_examine_servers(Deployment(settings)))
    if local := running_servers(home):
        return report | asyncio.run(_examine_servers(on_local_servers(settings, local)))
    advice = "Start `spine serve`, or set SPINE_HOME, or SPINE_DATABASE_URL and SPINE_REDIS_URL."
    return report | {"postgres": [fault(f"No server is running in {home.path}.", advice)]}


async def _examine_servers(deployment: Deployment) -> Report:
    try:
        url = deployment.owner_url
    except SpineError as error:
        return {"postgres": [fault(str(error), "The checks are made as the database's owner.")]}
    report: Report = {}
    async with read_only(url) as owner:
        for name, check in _CHECKS.items():
            before = report[check.needs] if check.needs else []
            if any(one.status in (Status.FAULT, Status.SKIPPED) for one in before):
                report[name] = [Result(Status.SKIPPED, f"It needs {check.needs} to pass.")]
            else:
                report[name] = await _run(check, Patient(deployment, owner))
    return report


async def _run(check: _Check, patient: Patient) -> list[Result]:
    try:
        return await asyncio.wait_for(check.run(patient), _PATIENCE_SECONDS)
    except TimeoutError:
        advice = f"Look for a firewall, or a lock in pg_stat_activity. {check.if_refused}"
        return [fault(f"No answer within {_PATIENCE_SECONDS} seconds.", advice)]
    except _REFUSALS as error:
        return [fault(str(getattr(error, "orig", error)), check.if_refused)]
