"""Tenants, and what each has chosen."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any
from uuid import UUID, uuid4

from pydantic import BaseModel, ConfigDict
from sqlalchemy import bindparam, func, select, update
from sqlalchemy.dialects.postgresql import insert

from domain.errors import Invalid, Suspended
from domain.outbox.queue import JobKind
from domain.registry.model import Domain
from domain.registry.modules import Product
from domain.registry.schema import Narrowing, OwnField, OwnType, Schema, build_schema
from domain.tenancy.roles import MemberRole
from models.base import AnyRow
from models.database import Database, Transaction
from models.outbox import schedules
from models.tenancy import tenants

_SLUG = re.compile(r"[a-z0-9][a-z0-9_-]{0,62}")
_ID = re.compile(r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}")
_DAY = timedelta(days=1)


class RuleSettings(BaseModel):
    model_config = ConfigDict(frozen=True)

    enabled: bool = True
    thresholds: dict[str, int] = {}  # those that differ from the rule's defaults


class ActionPolicy(BaseModel):
    model_config = ConfigDict(frozen=True)

    enabled: bool = True
    approver_roles: tuple[MemberRole, ...] = (
        MemberRole.OWNER,
        MemberRole.ADMIN,
        MemberRole.MANAGER,
    )
    approvals: int = 1
    needs_evidence: bool = False


class TenantSettings(BaseModel):
    model_config = ConfigDict(frozen=True)

    currency: str = "USD"  # of money that does not name one
    fictional: bool = False
    self_approval: bool = False  # honoured only while the tenant has one member
    breakers: dict[str, float] = {}  # the thresholds that differ from the defaults
    rules: dict[str, RuleSettings] = {}
    allowed_hosts: list[str] = []  # patterns
    own_types: tuple[OwnType, ...] = ()
    own_fields: tuple[OwnField, ...] = ()
    narrowings: dict[str, Narrowing] = {}  # by connector
    source_priority: tuple[str, ...] = ()  # whose values win in a merge, the most trusted first
    policies: dict[str, ActionPolicy] = {}  # by action
    model_consent: dict[str, tuple[str, ...]] = {}  # what it may do, by the language model's host

    def policy(self, action: str) -> ActionPolicy:
        return self.policies.get(action) or ActionPolicy()

    def rule(self, rule_type: str) -> RuleSettings:
        return self.rules.get(rule_type) or RuleSettings()


@dataclass(frozen=True)
class Tenant:
    id: UUID
    slug: str
    name: str
    domains: frozenset[Domain]
    products: tuple[Product, ...] | None  # those that it has chosen to use
    settings: TenantSettings
    suspended_at: datetime | None = None
    suspension_reason: str | None = None

    def require_active(self) -> None:
        if self.suspended_at:
            raise Suspended(self.suspension_reason)

    @property
    def schema(self) -> Schema:
        return build_schema(self.domains, self.settings.own_types, self.settings.own_fields)


def tenant_from(row: AnyRow, prefix: str = "") -> Tenant:
    own = {column.name: getattr(row, prefix + column.name) for column in tenants.c}
    return Tenant(
        id=own["id"],
        slug=own["slug"],
        name=own["name"],
        domains=frozenset(map(Domain, own["domains"])),
        products=None if own["products"] is None else tuple(map(Product, own["products"])),
        settings=TenantSettings(**own["settings"]),
        suspended_at=own["suspended_at"],
        suspension_reason=own["suspension_reason"],
    )


_TENANT = select(tenants).where(tenants.c.id == bindparam("id"))


async def load_tenant(tx: Transaction) -> Tenant:
    return tenant_from((await tx.execute(_TENANT, id=tx.tenant_id)).one())


async def lock_tenant(tx: Transaction) -> Tenant:
    locking = select(tenants).where(tenants.c.id == tx.tenant_id).with_for_update(key_share=True)
    return tenant_from((await tx.execute(locking)).one())


async def change_settings(
    tx: Transaction, change: Callable[[TenantSettings], Mapping[str, Any]]
) -> Tenant:
    """`change` gives new values from the old, under a lock."""
    settings = (await lock_tenant(tx)).settings
    changed = settings.model_dump(mode="json", exclude_defaults=True) | dict(change(settings))
    await tx.execute(update(tenants).where(tenants.c.id == tx.tenant_id).values(settings=changed))
    return await load_tenant(tx)


async def ensure_tenant(
    owner: Database, slug: str, *, name: str | None = None, settings: TenantSettings | None = None
) -> UUID:
    """The tenant with this slug, created with every domain if it is new."""
    slug = slug.lower()
    if not _SLUG.fullmatch(slug):
        raise Invalid("a tenant's name is up to 63 letters, digits, hyphens and underscores")
    if _ID.fullmatch(slug):  # or whatever takes a slug or an id could mean two tenants
        raise Invalid("that is a tenant's id: give its slug, which `spine tenants list` prints")
    async with owner.transaction(uuid4()) as tx:
        await create_tenant(tx, slug, name or slug, settings)
        return UUID(str(await tx.scalar(select(tenants.c.id).where(tenants.c.slug == slug))))


async def create_tenant(
    tx: Transaction, slug: str, name: str, settings: TenantSettings | None = None
) -> bool:
    """The transaction's tenant, with every domain. False if the slug is taken."""
    chosen = settings.model_dump(exclude_unset=True) if settings else {}
    creating = insert(tenants).values(
        id=tx.tenant_id, slug=slug, name=name, domains=list(Domain), settings=chosen
    )
    if not await tx.scalar(creating.on_conflict_do_nothing().returning(tenants.c.id)):
        return False
    daily = {"interval_seconds": _DAY.total_seconds(), "due_at": func.now() + _DAY}
    await tx.execute(insert(schedules).values(kind=JobKind.DAILY, **daily))
    return True
