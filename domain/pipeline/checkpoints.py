"""When each stage of a sync ran, and how often."""

from collections import defaultdict
from collections.abc import Iterable
from datetime import datetime
from enum import StrEnum
from typing import NamedTuple

import structlog
from sqlalchemy import bindparam, func, select, update
from sqlalchemy.dialects.postgresql import insert

from domain.outbox.leases import NOTE_PROGRESS, Claim
from domain.pipeline.syncs import SyncStatus, sync_topic
from domain.telemetry.counting import count
from domain.telemetry.metrics import STAGE_RETRIES
from domain.tenancy.visibility import Visibility
from models.bulk import among_given, select_given
from models.database import Transaction
from models.syncs import sync_stages, syncs


class Stage(StrEnum):
    FETCH = "fetch"
    IMPORT = "import"
    RESOLVE = "resolve"
    RECONCILE = "reconcile"
    PROJECT = "project"
    EVALUATE = "evaluate"
    PUBLISH = "publish"


class Checkpoint(NamedTuple):
    stage: str
    attempts: int
    started_at: datetime
    finished_at: datetime | None


_NOW = func.statement_timestamp()  # so a stage starts as the one before it ends
_OF_SYNC = sync_stages.c.sync_id == bindparam("sync")
_END = (
    update(sync_stages)
    .where(_OF_SYNC, sync_stages.c.stage == bindparam("ending"))
    .values(finished_at=_NOW)
)
_MARK_RUNNING = (
    update(syncs)
    .where(syncs.c.id == bindparam("sync"), syncs.c.status == SyncStatus.PENDING)
    .values(status=SyncStatus.RUNNING)
)
_STARTED = {"started_at": _NOW, "finished_at": None}
_BEGIN = (
    insert(sync_stages)
    .values(sync_id=bindparam("sync"), stage=bindparam("beginning"), attempts=1, **_STARTED)
    .on_conflict_do_update(
        sync_stages.primary_key, set_={"attempts": sync_stages.c.attempts + 1, **_STARTED}
    )
)
_BEGIN_FIRST, _BEGIN_NEXT = (
    _BEGIN.add_cte(also.cte(), NOTE_PROGRESS.cte()) for also in (_MARK_RUNNING, _END)
)
_CHECKPOINTS = select(sync_stages.c.sync_id, *sync_stages.c[Checkpoint._fields]).where(
    among_given(sync_stages.c.sync_id)
)


class Progress:
    """Reports on a connection of its own, so that people see it before the job commits."""

    def __init__(self, claim: Claim, sync_id: str | None) -> None:
        self._claim = claim
        self._sync_id = sync_id
        self._stage: Stage | None = None

    async def begin(self, stage: Stage) -> None:
        """Start a stage, which ends the one before."""
        structlog.contextvars.bind_contextvars(stage=stage.value)
        if self._sync_id is None:
            return
        job = self._claim.job
        bound = {"sync": self._sync_id, "beginning": stage, "job": job.id, "held": job.lease}
        async with self._claim.database.transaction(job.tenant_id) as tx:
            if self._stage is None:
                if job.attempts > 1:
                    await count(tx, STAGE_RETRIES.of(label=await self.reached(tx) or stage))
                await tx.execute(_BEGIN_FIRST, **bound)
            else:
                await tx.execute(_BEGIN_NEXT, ending=self._stage, **bound)
            self._stage = stage
            tx.wake(sync_topic(tx.tenant_id, self._sync_id))

    async def end(self, tx: Transaction, begun_earlier: Stage | None = None) -> None:
        """A job's last stage ends in the job's own commit."""
        if stage := self._stage or begun_earlier:
            await tx.execute(_END, sync=self._sync_id, ending=stage)

    async def reached(self, tx: Transaction) -> str | None:
        """The stage that was last begun, by this worker or by one that died."""
        stage: str | None = await tx.scalar(
            select(sync_stages.c.stage)
            .where(sync_stages.c.sync_id == self._sync_id)
            .order_by(sync_stages.c.started_at.desc())
            .limit(1)
        )
        return stage


async def load_checkpoints(
    tx: Transaction, visibility: Visibility, sync_ids: Iterable[str]
) -> dict[str, list[Checkpoint]]:
    """They tell nothing of the data, so no visibility hides them."""
    rows = await select_given(tx, _CHECKPOINTS, sync_ids)
    checkpoints = defaultdict(list)
    for sync_id, *checkpoint in sorted(rows, key=lambda row: list(Stage).index(row.stage)):
        checkpoints[sync_id].append(Checkpoint._make(checkpoint))
    return checkpoints
