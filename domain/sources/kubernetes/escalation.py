"""Verbs that lead to other accounts' rights, on resources that are harmless to read."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from domain.sources.kubernetes.targets import ResourcePattern


class Escalation(NamedTuple):
    name: str
    reason: str
    types: tuple[tuple[str, str], ...]  # API group and resource
    verbs: frozenset[str]


_ESCALATIONS = (
    Escalation(
        "running code",
        "whoever creates or changes a workload can use its namespace's accounts and Secrets",
        (
            *(("", kind) for kind in ("pods", "replicationcontrollers")),
            *(("apps", k) for k in ("daemonsets", "deployments", "replicasets", "statefulsets")),
            *(("batch", kind) for kind in ("cronjobs", "jobs")),
        ),
        frozenset({"create", "update", "patch", "*"}),
    ),
    Escalation(
        "impersonation",
        "whoever impersonates a service account has all of its rights",
        (("", "serviceaccounts"),),
        frozenset({"impersonate", "*"}),
    ),
)


def split_verbs(
    pattern: ResourcePattern, verbs: Sequence[str]
) -> Iterator[tuple[Escalation | None, list[str]]]:
    """The verbs of each escalation, and then the remaining verbs with None."""
    others = set(verbs)
    for escalation in _ESCALATIONS:
        escalating = others & escalation.verbs
        if pattern.name:  # a create is authorized before it has a name
            escalating.discard("create")
        if escalating and any(pattern.covers_type(*kind) for kind in escalation.types):
            yield escalation, sorted(escalating)
            others -= escalating
    if others:
        yield None, sorted(others)
