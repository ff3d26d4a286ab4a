"""What people say about findings. Accepting a risk, or a new baseline, takes a second person."""

from collections.abc import Collection, Sequence
from datetime import UTC, datetime, timedelta

from sqlalchemy import func

from domain.audit import log as audit
from domain.authority.wording import describe
from domain.errors import Invalid, NotFound
from domain.findings.baselines import move_baselines
from domain.findings.findings import Finding, FindingStatus, find_findings, load_findings
from domain.findings.rules import DRIFT_RULES
from domain.findings.triage import Decision, Triage, record_decisions
from domain.hitl.decisions import check_comment, check_reason
from domain.hitl.items import UNDECIDED, HitlFilter, HitlKind, Item, list_items
from domain.hitl.lifecycle import PROPOSAL_LIFETIME, Content, open_item
from domain.outbox.queue import JobKind, enqueue
from domain.paging import EACH_PARENT, Listing
from domain.pipeline.writing import mark_outdated
from domain.severity import Severity
from domain.signals.wording import counted
from domain.store.entities import load_entities
from domain.store.versions import next_moment
from domain.tenancy.members import Member
from domain.tenancy.roles import Ability
from domain.tenancy.visibility import GRAPH, Visibility
from models.database import Transaction
from models.hitl import hitl_items

LONGEST_ACCEPTANCE = timedelta(days=366)


async def triage_findings(
    tx: Transaction, member: Member, ids: Sequence[str], triage: Triage, comment: str | None
) -> list[Finding]:
    if triage is Triage.ACCEPTED_RISK:
        raise Invalid("a risk is accepted through proposeRiskAcceptance", field="triage")
    if triage is Triage.FALSE_POSITIVE:
        member.require(Ability.REVIEW)
    check_comment(comment, "comment")
    chosen = await _active(tx, member, ids)
    now = await next_moment(tx)
    said = {
        one.id: Decision(now, triage, one.severity, one.rank, member.user_id, comment)
        for one in chosen
    }
    await record_decisions(tx, said)
    await mark_outdated(tx, {finding.entity_id for finding in chosen})
    await enqueue(tx, JobKind.EVALUATE, None, lane=None)
    details = {"triage": triage, "comment": comment, "findingIds": sorted(said)}
    audit.record(tx, member.user_id, "finding.triage", ids[0] if len(ids) == 1 else None, details)
    return chosen


async def propose_risk_acceptance(
    tx: Transaction, member: Member, ids: Sequence[str], until: datetime, reason: str
) -> Item:
    if not timedelta(0) < until - datetime.now(UTC) <= LONGEST_ACCEPTANCE:
        raise Invalid("an acceptance ends in the future, and within a year", field="until")
    chosen = await _active(tx, member, ids)
    title = f"Accept the risk of {await _summary(tx, member, chosen)} until {until:%Y-%m-%d}"
    return await _propose(tx, member, HitlKind.RISK_ACCEPTANCE, title, reason, chosen, until)


async def propose_baseline(tx: Transaction, member: Member, entity_id: str, reason: str) -> Item:
    member.require(Ability.TRIAGE)
    entity = (await load_entities(tx, member.visibility, [entity_id])).get(entity_id)
    if entity is None or not member.visibility.sees_graph:
        raise NotFound("there is no entity with this id", field="entityId")
    found = (await load_findings(tx, member.visibility, [entity_id], by="entity_id")).values()
    drift = [one for one in _only_active(found) if one.type in DRIFT_RULES]
    if not drift:
        raise Invalid("it has not drifted from its baseline", field="entityId")
    title = f"Take the present access and owners of {describe(entity)} as its baseline"
    # As of the evaluation that the proposer saw, so that approval blesses nothing newer.
    seen_at = max(finding.updated_at for finding in drift)
    return await _propose(tx, member, HitlKind.BASELINE_CHANGE, title, reason, drift, seen_at)


def list_pending_acceptances(visibility: Visibility) -> Listing[Item]:
    """Those that name `EACH_PARENT`, a finding."""
    named = func.jsonb_build_array(func.jsonb_build_object("id", EACH_PARENT))
    waiting = list_items(visibility, HitlFilter([HitlKind.RISK_ACCEPTANCE], UNDECIDED))
    return waiting.where(hitl_items.c.preview["findings"].contains(named))


async def accept_risk(tx: Transaction, item: Item) -> None:
    """For the severity that the approver saw, and no higher."""
    shown, now = item.preview, await next_moment(tx)
    terms = (
        str(item.decided_by),
        shown["reason"],
        item.proposed_by,
        datetime.fromisoformat(shown["at"]),
    )
    await record_decisions(
        tx,
        {
            one["id"]: Decision(now, Triage.ACCEPTED_RISK, one["severity"], one["rank"], *terms)
            for one in shown["findings"]
        },
    )
    await mark_outdated(tx, {one["entity_id"] for one in shown["findings"]})


async def accept_baseline(tx: Transaction, item: Item) -> None:
    entity_ids = {one["entity_id"] for one in item.preview["findings"]}
    await move_baselines(tx, entity_ids, datetime.fromisoformat(item.preview["at"]))
    await mark_outdated(tx, entity_ids)


async def _summary(tx: Transaction, member: Member, findings: Sequence[Finding]) -> str:
    """Short enough for a title."""
    first_id = findings[0].entity_id
    about = describe((await load_entities(tx, member.visibility, [first_id]))[first_id])
    if others := len({one.entity_id for one in findings}) - 1:
        about += f" and {counted(others, 'other')}"
    worst = Severity(max(one.severity for one in findings)).name.lower()
    return f"{counted(len(findings), 'finding')} ({worst} at worst) about {about}"


async def _propose(
    tx: Transaction,
    member: Member,
    kind: HitlKind,
    title: str,
    reason: str,
    findings: Sequence[Finding],
    at: datetime,
) -> Item:
    check_reason(reason)
    shown = [
        {
            name: getattr(one, name)
            for name in ("id", "entity_id", "severity", "rank", "explanation")
        }
        for one in findings
    ]
    content = Content(title, {"reason": reason, "at": at.isoformat(), "findings": shown}, [GRAPH])
    return await open_item(tx, kind, content, PROPOSAL_LIFETIME, proposed_by=member.user_id)


async def _active(tx: Transaction, member: Member, ids: Sequence[str]) -> list[Finding]:
    member.require(Ability.TRIAGE)
    named = {one.id: one for one in await find_findings(tx, member.visibility, ids)}
    # A word on an entity's finding is a word on that rule's findings on its paths too.
    whole = {
        (one.entity_id, one.type) for one in named.values() if one.id in ids and not one.path_id
    }
    related = await load_findings(tx, member.visibility, {key for key, _ in whole}, by="entity_id")
    named |= {key: one for key, one in related.items() if (one.entity_id, one.type) in whole}
    chosen = _only_active(named.values())
    if not chosen:
        raise Invalid("none of these findings is active", field="ids")
    return chosen


def _only_active(findings: Collection[Finding]) -> list[Finding]:
    active = (one for one in findings if one.status == FindingStatus.ACTIVE)
    return sorted(active, key=lambda one: (-one.rank, one.id))
