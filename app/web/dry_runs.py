"""Dry runs. They use the API's database role, which cannot write the Spine."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from functools import cache, partial
from typing import Any

from pydantic.alias_generators import to_camel
from sqlalchemy import URL
from starlette.concurrency import run_in_threadpool

from app.databases import open_database
from domain.pipeline.dry_run import dry_run
from domain.pipeline.entitlement import check_submission
from domain.pipeline.intake import Submission
from domain.pipeline.quotas import admit_submissions
from domain.tenancy.members import Member
from domain.tenancy.roles import Ability
from models.database import BULK_SETTINGS, Transaction
from resolvers.context import Context

Trial = Callable[[Transaction, Member, Submission], Awaitable[Any]]

_USERS_OWN = ("before", "after", "mapped", "unreadable", "value")  # whose keys are data
_camel_key = cache(to_camel)


async def dry_runs(
    context: Context, submissions: Sequence[Submission], most_listed: int | None
) -> list[Any]:
    context.member.require(Ability.READ)  # it shows what is stored
    async with context.transaction() as tx:
        await admit_submissions(tx, submissions)
    trial = partial(dry_run, model=context.services.language_model, most_listed=most_listed)
    return await _aside(context, trial, submissions)


async def check_entitlement(context: Context, submissions: Sequence[Submission]) -> None:
    if context.visibility.granted.hidden:
        await _aside(context, check_submission, submissions)


async def _aside(context: Context, trial: Trial, submissions: Sequence[Submission]) -> list[Any]:
    """On a thread and a connection of their own, since a large one computes for seconds."""
    work = _run(context.services.database.engine.url, context.member, trial, submissions)
    return await run_in_threadpool(asyncio.run, work)


async def _run(
    url: URL, member: Member, trial: Trial, submissions: Sequence[Submission]
) -> list[Any]:
    async with (
        open_database(url, BULK_SETTINGS) as database,
        database.transaction(member.tenant_id) as tx,
    ):
        return [_camel(await trial(tx, member, one)) for one in submissions]


def _camel(value: Any) -> Any:
    if isinstance(value, dict):
        return {
            _camel_key(key): inner if key in _USERS_OWN else _camel(inner)
            for key, inner in value.items()
        }
    return list(map(_camel, value)) if isinstance(value, list | tuple) else value
