"""Checks that jobs are getting done."""

from datetime import timedelta

from sqlalchemy import func, select

from app.doctor.patient import Patient
from app.doctor.results import Result, fault, ok, some_of, warning
from domain.outbox.queue import JobState, has_its_turn
from domain.telemetry.heartbeats import has_live_worker
from models.database import NO_TENANT
from models.outbox import outbox
from models.tenancy import tenants

_LONG_AGO = func.now() - timedelta(minutes=10)
_SYMPTOMS = (
    (
        (outbox.c.state == JobState.RUNNING) & (outbox.c.progressed_at < _LONG_AGO),
        fault,
        "have run for 10 minutes without progress",
        "Look for a lock in pg_stat_activity, or restart the worker: they will run again.",
    ),
    (
        (outbox.c.state == JobState.PENDING) & (outbox.c.run_at < _LONG_AGO) & has_its_turn(),
        warning,
        "were due 10 minutes ago, and wait only for a worker",
        "If they stay, add a worker, and check that all use the same Redis.",
    ),
    (
        outbox.c.state == JobState.DEAD,
        fault,
        "have failed every try",
        "The worker's log has the cause. Fix it, and redrive or discard the `deadLetters`.",
    ),
)


async def check_workers(patient: Patient) -> list[Result]:
    async with patient.owner.transaction(NO_TENANT) as tx:
        if await has_live_worker(tx):
            return [ok("Workers relay jobs, and run them.")]
    return [fault("No worker relays jobs, or none runs them.", "Start `spine worker`.")]


async def check_jobs(patient: Patient) -> list[Result]:
    slugs = select(tenants.c.slug).join_from(outbox, tenants, tenants.c.id == outbox.c.tenant_id)
    problems = []
    async with patient.owner.engine.connect() as connection:
        for condition, result, symptom, advice in _SYMPTOMS:
            if found := (await connection.scalars(slugs.where(condition))).all():
                whose = some_of(sorted(set(found)))
                problems.append(result(f"Jobs {symptom}: {len(found):,}, of {whose}.", advice))
    return problems or [ok("None is stuck or dead.")]
