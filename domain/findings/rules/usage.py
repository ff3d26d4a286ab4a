"""Authority that logs show is not needed. No logs is not "unused": it is not evaluable."""

from collections.abc import Iterable
from dataclasses import replace
from datetime import datetime, timedelta

from domain.authority.actions import any_elevated, describe_actions, is_elevated
from domain.authority.reach import Grant, Reach
from domain.authority.wording import describe_role
from domain.findings.facts import Facts
from domain.findings.rule import Answer, Draft, NotEvaluable, Rule, Terms
from domain.findings.rules.causes import grants_of, in_place, of_role, revocations
from domain.severity import Severity
from domain.store.entity import Entity
from domain.store.usage import SUCCESS, Period


def dormant_authority(facts: Facts, terms: Terms) -> Answer:
    window, logged = terms.days("unused_days"), facts.logged
    end = logged.ends_at if logged else terms.now
    if not facts.reaches or facts.used_since(end - window):
        return None
    if (born := _born(facts)) and born > end - window:
        return None
    if not _spans(logged, window):
        return NotEvaluable.NO_LOGS
    last = facts.last_used_at
    # The logs' end moves with each scan, so it is in the pack and not in the explanation.
    when = f"since {last:%Y-%m-%d}" if last else "in all the time that the logs cover"
    is_grave = facts.is_sensitive or any(reach.is_elevated for reach in facts.reaches)
    return Draft(
        Severity.HIGH if is_grave else Severity.MEDIUM,
        f"{facts.subject} has not used its access {when}.",
        revocations(grants_of(sorted(facts.reaches, key=lambda reach: not reach.is_sensitive))),
        in_place(facts.entity, "Access goes unused"),
    )


def unproven_execution(facts: Facts, terms: Terms) -> Answer:
    age, logged = terms.days("age_days"), facts.logged
    if facts.path_id is None:  # that a role which it could assume is idle says nothing of it
        logged = facts.logs.common(facts.identities or [facts.entity], facts.entity.source_system)
    if not facts.entity.is_active or any(use.outcome == SUCCESS for use in facts.uses):
        return None
    if not (logged and _spans(logged, age)):
        return NotEvaluable.NO_LOGS
    if not _is_older(_born(facts), facts.entity, age, logged, terms):
        return None
    return Draft(
        Severity.MEDIUM,
        f"{facts.subject} is enabled, but no log shows that it ever ran.",
        [f"Find out whether {facts.target} is needed. If it is not, disable it."],
        in_place(facts.entity, "Nothing shows that it ever ran"),
    )


def privilege_justification_gap(facts: Facts, terms: Terms) -> Answer:
    age = terms.days("grant_age_days")
    idle = [
        (reach, grant)
        for reach, grant in grants_of(reach for reach in facts.reaches if reach.is_elevated)
        if any_elevated(grant.actions) and not _was_exercised(facts, reach, grant)
    ]
    if not idle:
        return None
    if facts.last_used_at is None:  # which is the other rules' business, if there are logs
        return None if facts.logged else NotEvaluable.NO_LOGS
    watched = [
        (*one, logged)
        for one in idle
        if (logged := facts.logged_on(one[0])) and _spans(logged, age)
    ]
    if not watched:
        return NotEvaluable.NO_LOGS
    gaps = [
        (reach, grant._replace(actions=frozenset(filter(is_elevated, grant.actions))))
        for reach, grant, logged in sorted(watched, key=lambda one: not one[0].is_sensitive)
        if _is_older(_latest_birth((grant.role, grant.permission)), grant.role, age, logged, terms)
    ]
    if not gaps:
        return None
    reach, grant = gaps[0]
    return Draft(
        Severity.HIGH if reach.is_sensitive else Severity.MEDIUM,
        f"{facts.subject} is in use, but has never used {describe_actions(grant.actions)} on "
        f"{reach.resource.name}, which {describe_role(grant.role)} gives it.",
        revocations(gaps),
        of_role(grant, "grants more than is used"),
    )


def _was_exercised(facts: Facts, reach: Reach, grant: Grant) -> bool:
    one_way = replace(reach, grants=[grant])
    return any(
        use.used_authority and is_elevated(use.action) and one_way.shows(use) for use in facts.uses
    )


def _spans(logged: Period | None, length: timedelta) -> bool:
    return logged is not None and logged.ends_at - logged.starts_at >= length


def _is_older(
    born: datetime | None, entity: Entity, age: timedelta, logged: Period, terms: Terms
) -> bool:
    """At the logs' end by the source's own date, or failing that since Spine first saw it."""
    return born < logged.ends_at - age if born else entity.created_at < terms.now - age


def _born(facts: Facts) -> datetime | None:
    return _latest_birth([facts.entity]) or _latest_birth(facts.identities)


def _latest_birth(entities: Iterable[Entity]) -> datetime | None:
    stated = filter(None, (entity.fields.get("created_at") for entity in entities))
    return max(map(datetime.fromisoformat, stated), default=None)


DORMANT_AUTHORITY = Rule(
    "dormant_authority",
    "Has unused access",
    1,
    dormant_authority,
    "It holds access that the logs show it has not used for a long time.",
    on_paths=True,
    thresholds={"unused_days": 90},
)
UNPROVEN_EXECUTION = Rule(
    "unproven_execution",
    "Shows no sign of running",
    1,
    unproven_execution,
    "It is enabled and not new, but no log shows that it ever ran.",
    on_paths=True,
    thresholds={"age_days": 7},
)
PRIVILEGE_JUSTIFICATION_GAP = Rule(
    "privilege_justification_gap",
    "Has rights that it never used",
    1,
    privilege_justification_gap,
    "It is in use, but has never used a long-standing right to write, delete or administer.",
    thresholds={"grant_age_days": 30},
)
