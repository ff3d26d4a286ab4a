"""Changes to a tenant's settings. Each one is on the record."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

from domain.audit import log as audit
from domain.errors import Invalid, NotFound
from domain.findings.rules import RULES
from domain.pipeline.requests import request_evaluation
from domain.pipeline.safety.breakers import check_thresholds
from domain.pipeline.syncs import Sync
from domain.registry.currencies import is_iso_code
from domain.tenancy.members import Member, count_members
from domain.tenancy.roles import Ability
from domain.tenancy.tenants import Tenant, TenantSettings, change_settings
from models.database import Transaction

MOST_DAYS = 3_650
MOST_HOSTS = 1_000
_HOST_PATTERN = re.compile(r"[\w*.-]{1,253}")


async def set_breaker_threshold(
    tx: Transaction, member: Member, name: str, threshold: float | None
) -> Tenant:
    member.require(Ability.OPERATE)
    check_thresholds({name: threshold})

    def change(settings: TenantSettings) -> Mapping[str, Any]:
        chosen = {**settings.breakers, name: threshold}
        return {"breakers": {key: value for key, value in chosen.items() if value is not None}}

    audit.record(tx, member.user_id, "settings.breaker", None, {name: threshold})
    return await change_settings(tx, change)


async def set_self_approval(tx: Transaction, member: Member, allowed: bool) -> Tenant:
    member.require(Ability.OPERATE)
    if allowed and await count_members(tx) > 1:
        raise Invalid("only a tenant with one member may do without a second", field="allowed")
    audit.record(tx, member.user_id, "settings.self_approval", None, {"allowed": allowed})
    return await change_settings(tx, lambda _: {"self_approval": allowed})


async def configure_rule(
    tx: Transaction,
    member: Member,
    rule_type: str,
    enabled: bool | None,
    thresholds: Mapping[str, int | None],
) -> Sync | None:
    member.require(Ability.OPERATE)
    if rule_type not in RULES:
        raise NotFound(f"{rule_type!r} is not one of {', '.join(RULES)}", field="type")
    for name, days in thresholds.items():
        if name not in RULES[rule_type].thresholds:
            raise Invalid(f"{rule_type} has no threshold {name!r}", field="thresholds")
        if days is not None and not 1 <= days <= MOST_DAYS:
            raise Invalid(f"a threshold is from 1 to {MOST_DAYS:,} days", field="thresholds")

    def change(settings: TenantSettings) -> Mapping[str, Any]:
        before = settings.rule(rule_type)
        chosen = {name: days for name, days in {**before.thresholds, **thresholds}.items() if days}
        rule = {"enabled": before.enabled if enabled is None else enabled, "thresholds": chosen}
        return {"rules": settings.model_dump()["rules"] | {rule_type: rule}}

    details = {"type": rule_type, "enabled": enabled, "thresholds": dict(thresholds)}
    audit.record(tx, member.user_id, "settings.rule", None, details)
    await change_settings(tx, change)
    return await request_evaluation(tx, member)


async def set_allowed_hosts(tx: Transaction, member: Member, hosts: Sequence[str]) -> Sync | None:
    member.require(Ability.OPERATE)
    allowed = sorted({host.strip().lower() for host in hosts})
    if len(allowed) > MOST_HOSTS or not all(map(_HOST_PATTERN.fullmatch, allowed)):
        message = f"give up to {MOST_HOSTS:,} host names, in which * stands for anything"
        raise Invalid(message, field="hosts")
    audit.record(tx, member.user_id, "settings.allowed_hosts", None, {"hosts": allowed})
    await change_settings(tx, lambda _: {"allowed_hosts": allowed})
    return await request_evaluation(tx, member)


async def set_default_currency(tx: Transaction, member: Member, currency: str) -> Sync | None:
    """No stored amount changes. The evaluation is for exposure, which stores what it ranks by."""
    member.require(Ability.OPERATE)
    code = currency.strip().upper()
    if not is_iso_code(code):
        raise Invalid("give a currency's ISO 4217 code, such as EUR", field="currency")
    audit.record(tx, member.user_id, "settings.default_currency", None, {"currency": code})
    await change_settings(tx, lambda _: {"currency": code})
    return await request_evaluation(tx, member)
