"""Somebody must answer for each subject. At most one of these rules fires on it."""

from collections.abc import Iterable
from functools import partial

from domain.authority.owners import Ownership
from domain.authority.wording import enumerate_some
from domain.findings.facts import Facts
from domain.findings.rule import Cause, Draft, Rule, Terms
from domain.findings.rules.causes import in_place
from domain.severity import Severity


def orphaned_ownership(facts: Facts, terms: Terms) -> Draft | None:
    if not facts.ownerships or _active(facts):
        return None
    is_used = facts.used_since(terms.now - terms.days("recent_days"))
    owners = _names(facts.ownerships)
    return Draft(
        Severity.CRITICAL if facts.is_sensitive or is_used else Severity.HIGH,
        f"{facts.subject} has no active owner. It was owned by {owners}.",
        [f"Give {facts.target} an active owner, or retire it and remove its access."],
        _owner_cause(facts.ownerships, f"Nobody took over from {owners}"),
        _evidence(facts),
    )


def ownership_unknown(facts: Facts, terms: Terms) -> Draft | None:
    # Nothing is known of a placeholder, its owner included.
    if facts.ownerships or facts.entity.placeholder:
        return None
    namespace = facts.entity.fields.get("namespace")
    shortcut = f" One on {namespace} itself covers all that is in it." if namespace else ""
    return Draft(
        Severity.MEDIUM,
        f"{facts.subject} has never had a recorded owner.",
        [f"Give {facts.target} an owner label or tag, or assign it an owner in Spine.{shortcut}"],
        in_place(facts.entity, "No owner is recorded"),
        weight=int(facts.is_sensitive),
    )


def _degraded(facts: Facts) -> Draft | None:
    standing = [one for one in facts.ownerships if one.primary and one.until is None]
    if not standing or any(one.is_active for one in standing):
        return None
    gone, remaining = _names(standing), _names(_active(facts))
    return Draft(
        Severity.MEDIUM,
        f"{facts.subject} has an inactive primary owner, {gone}. Still active: {remaining}.",
        [f"Replace {gone} as the primary owner of {facts.target}, perhaps with {remaining}."],
        _owner_cause(standing, f"The primary owner {gone} is inactive"),
        _evidence(facts),
    )


def _drift(facts: Facts) -> Draft | None:
    if facts.baseline is None:
        return None
    # A subject that had no owner at its baseline is measured from the first that it was given.
    first_seen = min(one.since for one in facts.ownerships)
    baseline = _active(facts.baseline.facts) or [
        one for one in facts.ownerships if one.since == first_seen > facts.baseline.at
    ]
    active = {one.owner.id for one in _active(facts)}
    left = [one for one in baseline if one.owner.id not in active]
    if not left:
        return None
    current = _names(_active(facts))
    return Draft(
        Severity.MEDIUM if len(left) == len(baseline) else Severity.LOW,
        f"{facts.subject} is no longer owned by {_names(left)}. It is owned by {current}.",
        [f"Confirm with {current} that they own {facts.target}; then propose a new baseline."],
        _owner_cause(left, f"Ownership has moved away from {_names(left)}"),
        _evidence(facts),
    )


def _ambiguous(facts: Facts) -> Draft | None:
    active = _active(facts)
    people = [one for one in active if not one.is_group]
    if not people:
        problem = f"is owned only by a group: {_names(active)}"
    elif len({one.owner.id for one in people}) > 1 and not any(one.primary for one in people):
        problem = f"has several owners and no primary one: {_names(people)}"
    else:
        return None
    return Draft(
        Severity.MEDIUM if facts.is_sensitive else Severity.LOW,
        f"{facts.subject} {problem}.",
        [f"Name one person as the primary owner of {facts.target}."],
        _owner_cause(active, f"No one person answers for what {_names(active)} owns"),
        _evidence(facts),
    )


_WITH_AN_ACTIVE_OWNER = (_degraded, _drift, _ambiguous)


def _first_that_applies(wanted: object, facts: Facts, terms: Terms) -> Draft | None:
    for check in _WITH_AN_ACTIVE_OWNER if _active(facts) else ():
        if draft := check(facts):
            return draft if check is wanted else None
    return None


def _active(facts: Facts) -> list[Ownership]:
    return [one for one in facts.ownerships if one.is_active]


def _names(ownerships: Iterable[Ownership]) -> str:
    return enumerate_some(sorted({one.owner.name for one in ownerships}))


def _owner_cause(ownerships: Iterable[Ownership], title: str) -> Cause:
    owner_ids = sorted({one.owner.id for one in ownerships})
    return Cause(owner_ids, title, owner_ids[0] if len(owner_ids) == 1 else None)


def _evidence(facts: Facts) -> list[tuple[str, bool, bool]]:
    return sorted({(one.owner.id, one.primary, one.is_active) for one in facts.ownerships})


ORPHANED = Rule(
    "orphaned_ownership",
    "Has no active owner",
    1,
    orphaned_ownership,
    "It has had owners, and none is active.",
    thresholds={"recent_days": 30},
)
DEGRADED = Rule(
    "ownership_degraded",
    "Has an inactive primary owner",
    1,
    partial(_first_that_applies, _degraded),
    "Its primary owner is inactive, and another is active.",
)
DRIFT = Rule(
    "ownership_drift",
    "Has lost an owner",
    1,
    partial(_first_that_applies, _drift),
    "An owner at its baseline has left, and another is active.",
    on_paths=True,
)
AMBIGUOUS = Rule(
    "ownership_ambiguous",
    "Has no clear owner",
    1,
    partial(_first_that_applies, _ambiguous),
    "Only groups own it, or several people with no primary.",
    on_paths=True,
)
UNKNOWN = Rule(
    "ownership_unknown",
    "Has no recorded owner",
    1,
    ownership_unknown,
    "No owner was ever recorded.",
    on_paths=True,
)
