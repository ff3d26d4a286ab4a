"""A subject can do more than it could at its baseline."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from domain.authority.actions import any_elevated, describe_actions
from domain.authority.patterns import any_matches, covers_action
from domain.authority.reach import Grant, Reach
from domain.authority.wording import describe, describe_role, enumerate_some
from domain.findings.facts import Facts
from domain.findings.rule import Draft, Rule, Terms
from domain.findings.rules.causes import grants_of, in_place, of_role, revocations
from domain.severity import Severity

_IF_MEANT = "If the change is meant, propose a new baseline."


def scope_drift(facts: Facts, terms: Terms) -> Draft | None:
    if facts.baseline is None:
        return None
    before = facts.baseline.facts.reaches
    if facts.path_id:
        before = facts.baseline.facts.by_resource.get(facts.reaches[0].resource.id, [])
        if not before:  # a new path is the other rule's
            return None
    gains = sorted(_gains(facts.reaches, before), key=_gravest_first)
    if not gains:
        return None
    reach, grant = gains[0]
    severity = Severity.MEDIUM
    if any_elevated(grant.actions):
        is_live = reach.is_sensitive and facts.last_used_at is not None
        severity = Severity.CRITICAL if is_live else Severity.HIGH
    more = f" It has {len(gains) - 1} more new grants." if len(gains) > 1 else ""
    return Draft(
        severity,
        f"Since its baseline of {facts.baseline.at:%Y-%m-%d}, {describe(facts.entity)} has gained "
        f"{describe_actions(grant.actions)} on {reach.resource.name}, through "
        f"{describe_role(grant.role)}.{more}",
        [*revocations(gains), _IF_MEANT],
        of_role(grant, "grants more than it did"),
    )


def reachability_drift(facts: Facts, terms: Terms) -> Draft | None:
    if facts.baseline is None:
        return None
    then = facts.baseline.facts
    gains = sorted(
        grants_of(reach for reach in facts.reaches if _is_new(reach, then)),
        key=_gravest_first,
    )
    called = {host.id for host in then.hosts}
    hosts = [] if facts.path_id else [host for host in facts.hosts if host.id not in called]
    if not gains and not hosts:
        return None
    names = [
        *dict.fromkeys(reach.resource.name for reach, _ in gains),
        *(one.name for one in hosts),
    ]
    is_grave = any(reach.is_sensitive for reach, _ in gains) or any(
        host in facts.outside_hosts for host in hosts
    )
    return Draft(
        Severity.HIGH if is_grave else Severity.MEDIUM,
        f"{describe(facts.entity)} now reaches {enumerate_some(names)}, which it did not at its "
        f"baseline of {facts.baseline.at:%Y-%m-%d}.",
        [
            *revocations(gains),
            *(f"Stop {facts.target} from calling {host.name}." for host in hosts),
            _IF_MEANT,
        ],
        of_role(gains[0][1], "reaches further than it did")
        if gains
        else in_place(facts.entity, "New hosts are called"),
        evidence=names,
    )


def _is_new(reach: Reach, then: Facts) -> bool:
    """A narrower pattern, with no more actions than a wider one had, reaches nothing new."""
    if reach.resource.id in then.by_resource:
        return False
    patterns, system = reach.resource.fields.get("patterns"), reach.resource.source_system
    return not patterns or not any(
        all(any_matches(old.resource.fields.get("patterns", ()), one) for one in patterns)
        and all(covers_action(old.actions, one) for one in reach.actions)
        for old in then.reaches
        if old.resource.source_system == system and old.resource.fields.get("breadth")
    )


def _gains(reaches: Sequence[Reach], before: Sequence[Reach]) -> Iterator[tuple[Reach, Grant]]:
    """Whole grants of new roles, and the new actions of old ones."""
    roles = {role_id for reach in before for role_id in reach.role_ids}
    allowed: defaultdict[str, set[str]] = defaultdict(set)
    for reach in before:
        allowed[reach.resource.id].update(reach.actions)
    anywhere = set().union(*allowed.values())
    for reach, grant in grants_of(reaches):
        had = allowed.get(reach.resource.id, anywhere)
        if grant.role.id not in roles:
            yield reach, grant
        elif actions := frozenset(
            one for one in grant.actions - had if not covers_action(had, one)
        ):
            yield reach, grant._replace(actions=actions)


def _gravest_first(gain: tuple[Reach, Grant]) -> tuple[bool, bool, str]:
    reach, grant = gain
    return not any_elevated(grant.actions), not reach.is_sensitive, reach.resource.name


SCOPE_DRIFT = Rule(
    "scope_drift",
    "Has gained rights",
    1,
    scope_drift,
    "It has gained roles or actions since its baseline.",
    on_paths=True,
)
REACHABILITY_DRIFT = Rule(
    "reachability_drift",
    "Reaches something new",
    1,
    reachability_drift,
    "It reaches a resource or a host that it did not at its baseline.",
    on_paths=True,
)
