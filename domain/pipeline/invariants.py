"""Checks of what must be true after each sync. A failure is reported on it, and undoes nothing."""

from collections.abc import AsyncIterator, Collection
from contextlib import asynccontextmanager
from datetime import datetime

import structlog
from sqlalchemy import exists, func, literal, select, update

from domain.authority.projection import PathChanges
from domain.evidence.packs import pack_id
from domain.findings.findings import FindingStatus
from domain.pipeline.syncs import SyncStatus, update_sync
from domain.telemetry.counting import count
from domain.telemetry.metrics import INVARIANT_FAILURES, SYNCS_FAILED
from models.base import Json, valid
from models.bulk import select_among
from models.database import Transaction
from models.findings import evidence_packs, finding_revisions, findings
from models.outbox import outbox
from models.spine import paths
from models.syncs import syncs

log = structlog.get_logger()


@asynccontextmanager
async def paths_add_up(tx: Transaction, sync_id: str, changes: PathChanges) -> AsyncIterator[None]:
    gained = len(changes.created) + len(changes.restored)
    if not (gained or changes.updated or changes.removed):
        yield
        return
    active = select(func.count()).select_from(paths).where(valid(paths))
    expected = await tx.scalar(active) + gained - len(changes.removed)
    yield
    if (actual := await tx.scalar(active)) != expected:
        await _report(tx, sync_id, f"{actual} paths are active, where {expected} should be")


async def check_path_findings(
    tx: Transaction, sync_id: str | None, entity_ids: Collection[str]
) -> None:
    claimed = select(findings.c.path_id).where(
        findings.c.status == FindingStatus.ACTIVE, findings.c.path_id.is_not(None)
    )
    named = {row[0] for row in await select_among(tx, claimed, findings.c.entity_id, entity_ids)}
    active = await select_among(tx, select(paths.c.id).where(valid(paths)), paths.c.id, named)
    if missing := len(named) - len(active):
        await _report(tx, sync_id, f"{missing} paths have active findings, but are not active")


async def count_packs(tx: Transaction, sync_id: str, evaluated_at: datetime) -> int:
    """Of one evaluation's revisions, each of which must have one."""
    revisions = select(finding_revisions.c.finding_id, finding_revisions.c.revision)
    revised = await tx.all(revisions.where(finding_revisions.c.evaluated_at == evaluated_at))
    expected = (pack_id(*revision) for revision in revised)
    sealed = await select_among(tx, select(evidence_packs.c.id), evidence_packs.c.id, expected)
    if missing := len(revised) - len(sealed):
        await _report(tx, sync_id, f"{missing} changed findings have no evidence pack")
    return len(sealed)


async def fail_abandoned_syncs(tx: Transaction) -> None:
    """A sync with no job would never beat again. As a failure, it is seen and can be replayed."""
    abandoned = await tx.scalars(
        update(syncs)
        .where(syncs.c.finished_at.is_(None), ~exists().where(outbox.c.subject == syncs.c.id))
        .values(status=SyncStatus.FAILED, finished_at=func.now(), last_error="its job was lost")
        .returning(syncs.c.id)
    )
    await count(tx, SYNCS_FAILED.of(len(abandoned)) | INVARIANT_FAILURES.of(len(abandoned)))
    for sync_id in abandoned:
        log.error("sync abandoned", error_code="INVARIANT", abandoned_sync_id=sync_id)


async def _report(tx: Transaction, sync_id: str | None, violation: str) -> None:
    log.error("invariant failed", error_code="INVARIANT", violation=violation)
    await count(tx, INVARIANT_FAILURES.of())
    if sync_id:
        await update_sync(
            tx, sync_id, violations=syncs.c.violations.concat(literal([violation], Json))
        )
