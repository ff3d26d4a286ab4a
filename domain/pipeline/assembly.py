"""Rebuilds a tenant's paths and chains from its stored graph. It ingests and evaluates nothing."""

from sqlalchemy import exists, or_, select

from domain.audit.log import SYSTEM
from domain.authority.projection import BUILDER_VERSION, plan_paths, write_paths
from domain.outbox.queue import JobKind
from domain.pipeline.checkpoints import Stage
from domain.pipeline.finishing import finish_sync
from domain.pipeline.requests import Request, start_request
from domain.pipeline.safety.holds import held_subjects
from domain.pipeline.syncs import SyncStatus
from domain.pipeline.work import Work
from domain.pipeline.writing import count_changes
from domain.store.assertions import PEOPLE
from domain.store.plan import Changes, make_plan
from domain.store.versions import Stamp, next_moment
from models.base import valid
from models.database import Database
from models.outbox import outbox
from models.spine import chains, entities, paths
from models.tenancy import tenants


async def assemble_chains(work: Work) -> None:
    async with work.claim.transaction() as tx:
        await work.progress.begin(Stage.PROJECT)
        workloads = select(entities.c.id).where(valid(entities), entities.c.type == "workload")
        stamp = Stamp(work.subject, await next_moment(tx))
        plan = await make_plan(tx, stamp, Changes(PEOPLE))
        built = await plan_paths(tx, plan, also=await tx.scalars(workloads))
        built.spare(await held_subjects(tx))
        await write_paths(tx, stamp, built)
        await work.progress.end(tx)
        metrics = count_changes(plan, built)
        await finish_sync(
            tx, work.subject, SyncStatus.COMPLETED, applied_at=stamp.at, metrics=metrics
        )


async def assemble_after_upgrade(owner: Database) -> None:
    """Queue a rebuild for each tenant that has paths or chains from other code than this."""
    async with owner.engine.connect() as connection:
        tenant_ids = (await connection.scalars(select(tenants.c.id))).all()
    for tenant_id in tenant_ids:
        # The owner may be a superuser, whom row-level security does not confine.
        outdated = (
            exists().where(
                one.c.tenant_id == tenant_id, valid(one), one.c.builder_version != BUILDER_VERSION
            )
            for one in (paths, chains)
        )
        queued = exists().where(outbox.c.tenant_id == tenant_id, outbox.c.kind == JobKind.ASSEMBLE)
        async with owner.transaction(tenant_id) as tx:
            if await tx.scalar(select(or_(*outdated) & ~queued)):
                await start_request(tx, SYSTEM, Request.ASSEMBLY)
