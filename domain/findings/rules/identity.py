"""Doubts about what a subject authenticates as, and with what."""

from datetime import datetime

from domain.authority.wording import describe, enumerate_some
from domain.findings.facts import Facts
from domain.findings.rule import Draft, Rule, Terms
from domain.findings.rules.causes import in_place
from domain.severity import Severity


def unknown_identity_binding(facts: Facts, terms: Terms) -> Draft | None:
    names = enumerate_some(sorted(map(describe, facts.identities)))
    if not facts.identities:
        problem = "runs as no identity that any source names"
        advice = f"Import what holds the identity of {facts.target}. If it has none, dismiss this."
    elif len(facts.identities) > 1:
        problem = f"runs as several identities: {names}"
        advice = f"Let {facts.target} run as one identity, so that what it does can be traced."
    elif (only := facts.identities[0]).placeholder and not only.fields.get("platform_managed"):
        problem = f"runs as {names}, which no source lists"
        advice = f"Import {names}. If it does not exist, whoever creates it acts for this workload."
    else:
        return None
    return Draft(
        Severity.HIGH if facts.outside_hosts else Severity.MEDIUM,
        f"{facts.subject} {problem}.",
        [advice],
        in_place(facts.entity, "Workloads have no single known identity"),
    )


def unresolved_cross_system_auth(facts: Facts, terms: Terms) -> Draft | None:
    if not facts.unresolved:
        return None
    first = facts.unresolved[0]
    stated = f" ({first.claim})" if first.claim else ""
    return Draft(
        Severity.HIGH
        if facts.used_since(terms.now - terms.days("recent_days"))
        else Severity.MEDIUM,
        f"{facts.subject} authenticates to an identity that no connector knows{stated}.",
        [
            "Import the system that holds that identity, to see what it grants. If it is gone, "
            f"remove the reference from {describe(first.source)} in {first.source.source_system}."
        ],
        in_place(facts.entity, "Identities of other systems are unknown"),
        evidence=[one.target_id for one in facts.unresolved],
    )


def stale_credential(facts: Facts, terms: Terms) -> Draft | None:
    fields = facts.entity.fields
    expires, renewed = (
        fields.get("expires_at"),
        fields.get("rotated_at") or fields.get("created_at"),
    )
    if not facts.entity.is_active and fields.get("status") != "expired":
        return None
    if expires and datetime.fromisoformat(expires) <= terms.now:
        problem, advice = f"expired on {expires[:10]}", f"Delete or replace {facts.target}."
    elif renewed and datetime.fromisoformat(renewed) <= terms.now - terms.days("rotation_days"):
        problem, advice = f"has not been rotated since {renewed[:10]}", f"Rotate {facts.target}."
    else:
        return None
    whose = (
        f" of {enumerate_some(list(map(describe, facts.identities)))}" if facts.identities else ""
    )
    return Draft(
        Severity.MEDIUM,
        f"{facts.subject}{whose} {problem}.",
        [f"{advice} Its id is {facts.entity.source_id}."],
        in_place(facts.entity, "Credentials are stale"),
    )


UNKNOWN_IDENTITY_BINDING = Rule(
    "unknown_identity_binding",
    "Has no single known identity",
    1,
    unknown_identity_binding,
    "A workload has no single identity that a source lists.",
    on_paths=True,
    subject_types=("workload",),
)
UNRESOLVED_CROSS_SYSTEM_AUTH = Rule(
    "unresolved_cross_system_auth",
    "Signs in as an unknown identity",
    1,
    unresolved_cross_system_auth,
    "It authenticates to an identity that no connector knows.",
    thresholds={"recent_days": 30},
)
STALE_CREDENTIAL = Rule(
    "stale_credential",
    "Is expired or overdue for rotation",
    1,
    stale_credential,
    "A credential has expired, or has not been rotated for a long time.",
    thresholds={"rotation_days": 365},
    subject_types=("credential",),
)
