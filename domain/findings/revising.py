"""A finding's next revision."""

from collections.abc import Sequence
from datetime import datetime
from operator import attrgetter
from uuid import UUID

from domain.authority.wording import as_sentence
from domain.findings.facts import Facts
from domain.findings.findings import REVISED_FIELDS, Finding, FindingStatus, Resolution
from domain.findings.groups import group_id_of
from domain.findings.rule import SEVERITY_STEP, Draft, Rule
from domain.findings.rules import RULES
from domain.findings.triage import Decision, Triage, in_force
from domain.ids import digest
from models.bulk import insert_rows, upsert_rows
from models.database import Transaction
from models.findings import finding_revisions, findings, pending_packs


def firing(
    tenant_id: UUID,
    finding_id: str,
    rule: Rule,
    facts: Facts,
    draft: Draft,
    before: Finding | None,
    decisions: Sequence[Decision],
    now: datetime,
) -> Finding:
    group_id = group_id_of(tenant_id, rule.type, draft.cause)
    rank = (draft.severity + 1) * SEVERITY_STEP + draft.weight
    managed = facts.is_platform_managed
    # A person's decision is evidence too, so it gets a revision and a pack.
    decision = in_force(decisions, draft.severity, rank, now)
    content = (draft.severity, rank, draft.explanation, draft.advice, draft.evidence, group_id)
    is_active = before is not None and before.status == FindingStatus.ACTIVE
    return Finding(
        id=finding_id,
        type=rule.type,
        entity_id=facts.entity.id,
        path_id=facts.path_id,
        group_id=group_id,
        revision=before.revision + 1 if before else 1,
        digest=digest(*content, managed, decision and decision.decided_at),
        status=FindingStatus.ACTIVE,
        triage=decision.triage if decision else Triage.OPEN,
        severity=draft.severity,
        rank=rank,
        explanation=as_sentence(draft.explanation),
        advice=draft.advice,
        platform_managed=managed,
        first_opened_at=before.first_opened_at if before else now,
        opened_at=before.opened_at if before and is_active else now,
        updated_at=now,
        resolution=None,
    )


def standing(finding: Finding, decisions: Sequence[Decision], now: datetime) -> Finding:
    """Its rule has no answer, so it stays as it is, but for what people have said since."""
    decision = in_force(decisions, finding.severity, finding.rank, now)
    triage = decision.triage if decision else Triage.OPEN
    if triage == finding.triage:
        return finding
    changed = digest(finding.digest, triage)
    return finding._replace(
        revision=finding.revision + 1, triage=triage, digest=changed, updated_at=now
    )


def pending_triage(finding: Finding, decisions: Sequence[Decision], now: datetime) -> Triage | None:
    triage = standing(finding, decisions, now).triage
    is_due = finding.status == FindingStatus.ACTIVE and triage != finding.triage
    # One that has only lapsed waits for the daily evaluation, which nobody has asked for.
    return Triage(triage) if is_due and decisions[-1].triage == triage else None


def resolved(finding: Finding, resolution: Resolution, now: datetime) -> Finding:
    return finding._replace(
        revision=finding.revision + 1,
        status=FindingStatus.REMEDIATED,
        rank=finding.severity,  # below every active finding
        updated_at=now,
        resolution=resolution,
    )


def restated(finding: Finding, now: datetime) -> Finding:
    """It says the same, but has a new pack."""
    return finding._replace(revision=finding.revision + 1, updated_at=now)


async def save_revisions(tx: Transaction, revised: Sequence[Finding], now: datetime) -> None:
    columns, recorded = Finding._fields, attrgetter(*REVISED_FIELDS)
    await upsert_rows(tx, findings, columns, revised, overwrite=columns[1:])
    rows = ((one.id, RULES[one.type].version, *recorded(one)) for one in revised)
    names = ("finding_id", "rule_version", *REVISED_FIELDS)
    await insert_rows(tx, finding_revisions, names, rows, evaluated_at=now)
    waiting = ((one.entity_id, one.id) for one in revised)
    await insert_rows(tx, pending_packs, ("entity_id", "finding_id"), waiting, evaluated_at=now)
