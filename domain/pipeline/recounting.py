"""Rebuilds a tenant's rollups from its records. It ingests and evaluates nothing."""

from domain.pipeline.checkpoints import Stage
from domain.pipeline.finishing import finish_sync
from domain.pipeline.requests import Request, start_request
from domain.pipeline.syncs import Sync, SyncStatus
from domain.pipeline.work import Work
from domain.rollups.counting import update_rollups
from domain.store.versions import next_moment
from domain.tenancy.members import Member
from domain.tenancy.roles import Ability
from models.database import Transaction


async def request_recount(tx: Transaction, member: Member) -> Sync | None:
    member.require(Ability.OPERATE)
    return await start_request(tx, member.user_id, Request.RECOUNT)


async def rebuild_rollups(work: Work) -> None:
    async with work.claim.transaction() as tx:
        await work.progress.begin(Stage.EVALUATE)
        await update_rollups(tx, (), await next_moment(tx), rebuild=True)
        await work.progress.end(tx)
        await finish_sync(tx, work.subject, SyncStatus.COMPLETED)
