"""A subject sends requests outside the organisation."""

from collections.abc import Sequence

from domain.authority.patterns import any_matches
from domain.authority.wording import enumerate_some
from domain.findings.facts import Facts
from domain.findings.rule import Cause, Draft, Rule, Terms
from domain.severity import Severity
from domain.store.entity import Entity


def llm_egress(facts: Facts, terms: Terms) -> Draft | None:
    hosts = [host for host in facts.hosts if host.fields.get("egress") == "llm"]
    advice = "Confirm that this use of a model is approved, and what it may send."
    return _draft(facts, hosts, Severity.HIGH, "a language-model service", advice)


def external_egress(facts: Facts, terms: Terms) -> Draft | None:
    hosts = [
        host
        for host in facts.hosts
        if host.fields.get("egress") == "external"
        and not any_matches(terms.allowed_hosts, _name(host))
    ]
    advice = "If the host is trusted, add it to the tenant's allowed hosts."
    return _draft(facts, hosts, Severity.MEDIUM, "an outside host", advice)


def _draft(
    facts: Facts, hosts: Sequence[Entity], severity: Severity, kind: str, advice: str
) -> Draft | None:
    if not hosts:
        return None
    first = min(hosts, key=_name)
    names = sorted(set(map(_name, hosts)))
    exposure = " It can also reach sensitive resources." if facts.is_sensitive else ""
    return Draft(
        Severity(severity + facts.is_sensitive),
        f"{facts.subject} calls {kind}: {enumerate_some(names)}.{exposure}",
        [advice, f"Otherwise stop {facts.target} from calling {enumerate_some(names)}."],
        Cause((first.id,), f"Calls go out to {_name(first)}", first.id),
        evidence=names,
    )


def _name(host: Entity) -> str:
    return str(host.fields.get("host") or host.name).lower()


LLM_EGRESS = Rule(
    "llm_egress",
    "Calls a language model",
    1,
    llm_egress,
    "It calls a language-model service.",
    on_paths=True,
)
EXTERNAL_EGRESS = Rule(
    "external_egress",
    "Calls an outside host",
    1,
    external_egress,
    "It calls another outside host that is not among the tenant's allowed hosts.",
    on_paths=True,
)
