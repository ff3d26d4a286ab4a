"""A subject can reach something confidential or restricted."""

from domain.authority.actions import describe_actions, describe_exceptions
from domain.authority.reach import Grant, Reach
from domain.authority.wording import describe, describe_role, enumerate_some
from domain.findings.facts import Facts
from domain.findings.rule import SEVERITY_STEP, Draft, Rule, Terms
from domain.findings.rules.causes import grants_of, of_role, revocations
from domain.severity import Severity

_ALL_OF_A_KIND = 2  # a breadth
_SWEEPING = SEVERITY_STEP + 500


def reachable_sensitive_domain(facts: Facts, terms: Terms) -> Draft | None:
    sensitive = sorted((one for one in facts.reaches if one.is_sensitive), key=worst_first)
    if not sensitive:
        return None
    granted = grants_of(sensitive)
    worst, grant = granted[0]
    severity = max(map(_severity, sensitive))
    explanation = f"{describe(facts.entity)} can reach {_describe(worst, grant)}."
    if left_out := describe_exceptions(grant.permission.fields):
        explanation += f" That grant leaves out {left_out}."
    elif reason := worst.resource.fields.get("sensitivity_reason"):
        explanation += f" Why {worst.sensitivity}: {reason}."
    if worst.is_conditional:
        explanation += " This depends on a condition that the export cannot settle."
    gravest = next(one for one in granted if _severity(one[0]) == severity)
    if gravest[0] is not worst:
        explanation += f" It is {severity.name.lower()} for {_describe(*gravest)}."
    if others := [one.resource.name for one in sensitive[1:] if one is not gravest[0]]:
        explanation += f" It also reaches {enumerate_some(others)}."
    return Draft(
        severity=severity,
        explanation=explanation,
        advice=revocations(granted),
        cause=of_role(grant, "grants sensitive access"),
        evidence=[
            (one.identity.id, one.resource.id, one.role_ids, one.actions) for one in sensitive
        ],
        weight=_rank(worst) - severity * SEVERITY_STEP,
    )


def _describe(reach: Reach, grant: Grant) -> str:
    acting = (
        ""
        if grant.principal.id == reach.identity.id
        else f" by acting as {describe(grant.principal)},"
    )
    return (
        f"{reach.resource.name} ({reach.sensitivity}) with {describe_actions(reach.actions)},"
        f"{acting} through {describe_role(grant.role)}"
    )


def _severity(reach: Reach) -> Severity:
    if reach.sensitivity != "restricted":
        return Severity.MEDIUM
    return Severity.CRITICAL if reach.is_elevated else Severity.HIGH


def _rank(reach: Reach) -> int:
    """Reading every secret there is outranks writing those of one namespace."""
    breadth = min(max(int(reach.resource.fields.get("breadth", 0)), 0), 4)
    is_everywhere = breadth >= _ALL_OF_A_KIND and "namespace" not in reach.resource.fields
    is_sweeping = is_everywhere and reach.sensitivity == "restricted"
    actions = 99 if "*" in reach.actions else min(len(reach.actions), 98)
    return _severity(reach) * SEVERITY_STEP + is_sweeping * _SWEEPING + 100 * breadth + actions


def worst_first(reach: Reach) -> tuple[int, bool, str, str]:
    name = reach.resource.name
    return -_rank(reach), "secret" not in name.lower(), name, reach.identity.id


REACHABLE_SENSITIVE_DOMAIN = Rule(
    "reachable_sensitive_domain",
    "Can reach sensitive data",
    1,
    reachable_sensitive_domain,
    "It can reach a confidential or restricted resource.",
    on_paths=True,
)
