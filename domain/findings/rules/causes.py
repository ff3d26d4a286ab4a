"""Root causes and advice that several rules share."""

from collections import defaultdict
from collections.abc import Iterable

from domain.authority.actions import any_elevated, describe_actions
from domain.authority.reach import Grant, Reach
from domain.authority.wording import as_sentence, describe
from domain.findings.rule import Cause
from domain.store.entity import Entity

_MOST_STEPS = 20
_MOST_RIGHTS = 10


def in_place(entity: Entity, problem: str) -> Cause:
    """All that shares a namespace, or failing that an account."""
    system, namespace = entity.source_system, entity.fields.get("namespace")
    place = f"{namespace} ({system})" if namespace else system
    return Cause((system, namespace or ""), f"{problem} in {place}")


def of_role(grant: Grant, problem: str) -> Cause:
    """Assignments of one role at one scope, which have one name, are one cause."""
    role = grant.role
    key = (role.source_system, describe(role)) if "assigns" in role.fields else (role.id,)
    return Cause(key, as_sentence(f"{describe(role)} {problem}"), role.id)


def widest_first(grant: Grant) -> tuple[bool, bool, int, str]:
    actions = grant.actions
    return "*" not in actions, not any_elevated(actions), -len(actions), describe(grant.role)


def grants_of(reaches: Iterable[Reach]) -> list[tuple[Reach, Grant]]:
    return [(reach, grant) for reach in reaches for grant in sorted(reach.grants, key=widest_first)]


def revocations(granted: Iterable[tuple[Reach, Grant]]) -> list[str]:
    """One step for each role that is responsible, in the order given."""
    by_role: defaultdict[tuple[str, str], list[tuple[Reach, Grant]]] = defaultdict(list)
    for reach, grant in granted:
        by_role[reach.identity.id, grant.role.id].append((reach, grant))
    steps = list(map(_revocation, list(by_role.values())[:_MOST_STEPS]))
    if len(by_role) > _MOST_STEPS:
        steps.append(f"Then do the same for {len(by_role) - _MOST_STEPS} more roles.")
    return steps


def _revocation(granted: list[tuple[Reach, Grant]]) -> str:
    reach, grant = granted[0]
    role, holder = grant.role, (reach.identity, *grant.via)[-1]
    rights = [
        f"{describe_actions(one.actions)} on {on.resource.name}"
        for on, one in granted[:_MOST_RIGHTS]
    ]
    if len(granted) > _MOST_RIGHTS:
        rights.append(f"and {len(granted) - _MOST_RIGHTS} more")
    if grant.principal.id != reach.identity.id:  # whose own rights others may need
        return (
            f"In {grant.principal.source_system}, stop {describe(reach.identity)} from acting as "
            f"{describe(grant.principal)}, by its trust or by the right to assume it. That one "
            f"has, through {describe(role)}: {'; '.join(rights)}."
        )
    if assigned := role.fields.get("assigns"):
        named = describe(role) + ("" if role.name in role.source_id else f" ({role.source_id})")
        change = (
            f"remove {describe(holder)} from {named}, or give it a narrower role than {assigned}"
        )
    else:
        change = f"take {describe(role)} away from {describe(holder)}, or narrow it"
    return f"In {role.source_system}, {change}, without: {'; '.join(rights)}."
