"""Runs the rules, and opens, revises and resolves findings to match."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime

import structlog

from domain.findings.baselines import load_standings, save_standings, with_baselines
from domain.findings.facts import Facts
from domain.findings.findings import Finding, FindingStatus, Resolution, load_findings
from domain.findings.groups import Group, refresh_groups
from domain.findings.posture import take_snapshot
from domain.findings.revising import firing, resolved, save_revisions, standing
from domain.findings.rule import Answer, Cause, Draft, NotEvaluable, Rule, Terms
from domain.findings.rules import RULES
from domain.findings.subjects import Subjects, find_stand_ins, load_subjects
from domain.findings.triage import load_decisions
from domain.ids import Prefix, derive_id
from domain.tenancy.tenants import TenantSettings, load_tenant
from domain.tenancy.visibility import EVERYTHING
from models.bulk import batches
from models.database import Transaction

SUBJECTS_AT_ONCE = 2_000

log = structlog.get_logger()


@dataclass
class Outcome:
    opened: int = 0
    updated: int = 0
    resolved: int = 0
    groups: list[Group] = field(default_factory=list)  # those whose findings changed


async def evaluate_findings(
    tx: Transaction, entity_ids: Collection[str], now: datetime, held: Collection[str]
) -> Outcome:
    """The findings of `held` entities, whose data may be missing, neither resolve nor soften."""
    evaluation = _Evaluation(tx, (await load_tenant(tx)).settings, now, held)
    for batch in batches(sorted(entity_ids), SUBJECTS_AT_ONCE):
        await evaluation.judge(batch)
    evaluation.outcome.groups = await refresh_groups(tx, evaluation.group_ids, evaluation.causes)
    await take_snapshot(tx, now, has_changed=bool(evaluation.group_ids))
    return evaluation.outcome


class _Evaluation:
    def __init__(
        self, tx: Transaction, settings: TenantSettings, now: datetime, held: Collection[str]
    ) -> None:
        self._tx = tx
        self._now = now
        self._held = held
        self._terms = {
            rule.type: Terms(now, {**rule.thresholds, **chosen.thresholds}, settings.allowed_hosts)
            for rule in RULES.values()
            if (chosen := settings.rule(rule.type)).enabled
        }
        self._earlier: Subjects | None = None
        self.outcome = Outcome()
        self.group_ids: set[str] = set()
        self.causes: dict[str, Cause] = {}

    async def judge(self, entity_ids: Collection[str]) -> None:
        tx = self._tx
        subjects = self._earlier = await load_subjects(tx, entity_ids, self._now, self._earlier)
        stand_ins = await find_stand_ins(subjects.graph, subjects.facts)
        standings = await load_standings(tx, EVERYTHING, entity_ids)
        judged = {key: facts for key, facts in subjects.facts.items() if key not in stand_ins}
        stored = await load_findings(tx, EVERYTHING, entity_ids, by="entity_id")
        decisions = await load_decisions(tx, EVERYTHING, stored)

        revised: list[tuple[Finding | None, Finding]] = []
        answered, existing = set(), set()
        not_evaluable = defaultdict(list)
        for rule, facts, answer in self._answers(await with_baselines(tx, judged, standings)):
            existing.add(facts.subject_id)
            if answer is None:
                continue
            if answer is NotEvaluable.NO_LOGS and facts.path_id is None:
                not_evaluable[facts.entity.id].append(rule.type)
            finding_id = derive_id(Prefix.FINDING, rule.type, facts.subject_id)
            answered.add(finding_id)
            before, said = stored.get(finding_id), decisions.get(finding_id, ())
            if isinstance(answer, Draft):
                found = firing(
                    tx.tenant_id, finding_id, rule, facts, answer, before, said, self._now
                )
                self.causes[found.group_id] = answer.cause
                revised.append((before, found))
            elif before and before.status == FindingStatus.ACTIVE:
                revised.append((before, standing(before, said, self._now)))
        revised += (
            (one, resolved(one, self._resolution(one, stand_ins, existing), self._now))
            for key, one in stored.items()
            if key not in answered and one.status == FindingStatus.ACTIVE
        )
        await save_revisions(tx, self._count(revised), self._now)
        await save_standings(tx, standings, subjects.facts, not_evaluable, self._now)

    def _answers(self, subjects: Mapping[str, Facts]) -> Iterator[tuple[Rule, Facts, Answer]]:
        for whole in subjects.values():
            rules = [RULES[name] for name in self._terms]
            rules = [rule for rule in rules if whole.entity.type in rule.subject_types]
            yield from ((rule, whole, self._ask(rule, whole)) for rule in rules)
            for path in whole.paths(self._tx.tenant_id):
                yield from ((rule, path, self._ask(rule, path)) for rule in rules if rule.on_paths)

    def _ask(self, rule: Rule, facts: Facts) -> Answer:
        try:
            return rule.check(facts, self._terms[rule.type])
        except Exception:
            log.exception("rule failed", rule=rule.type, entity_id=facts.entity.id)
            return NotEvaluable.RULE_FAILED

    def _resolution(self, finding: Finding, stand_ins: set[str], existing: set[str]) -> Resolution:
        if finding.type not in self._terms:
            return Resolution.RULE_DISABLED
        if finding.entity_id in stand_ins:
            return Resolution.JUDGED_ELSEWHERE
        if (finding.path_id or finding.entity_id) in existing:
            return Resolution.CONDITION_CLEARED
        return Resolution.SUBJECT_REMOVED

    def _count(self, revised: Sequence[tuple[Finding | None, Finding]]) -> list[Finding]:
        """Those that really change, and may."""
        kept = []
        for before, after in revised:
            if before is None or before.status != FindingStatus.ACTIVE:
                self.outcome.opened += 1
            elif before.entity_id in self._held and _is_softer(before, after):
                continue
            elif after.status != FindingStatus.ACTIVE:
                self.outcome.resolved += 1
            elif after.digest != before.digest:
                self.outcome.updated += 1
            else:
                continue
            self.group_ids.update(one.group_id for one in (before, after) if one)
            kept.append(after)
        return kept


def _is_softer(before: Finding, after: Finding) -> bool:
    if after.resolution:
        return after.resolution != Resolution.RULE_DISABLED
    return after.severity < before.severity
