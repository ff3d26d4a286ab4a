"""All that a rule may know about its subject."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from functools import cached_property
from typing import NamedTuple
from uuid import UUID

from domain.authority.chains import Step
from domain.authority.owners import Ownership
from domain.authority.paths import path_id
from domain.authority.reach import Reach
from domain.authority.wording import describe
from domain.store.entity import Entity
from domain.store.usage import Logs, Period, Use


class Unresolved(NamedTuple):
    """An edge to an identity that no connector lists."""

    source: Entity
    target_id: str
    claim: str | None


@dataclass(frozen=True)
class Facts:
    """About a workload, an identity, a credential, or one path of a workload."""

    entity: Entity
    identities: Sequence[Entity] = ()  # a workload's, or the identity itself
    reaches: Sequence[Reach] = ()
    ownerships: Sequence[Ownership] = ()  # a workload's own, and its identities'
    chain: Sequence[Step] = ()
    unresolved: Sequence[Unresolved] = ()
    uses: Sequence[Use] = ()
    logs: Logs = field(default_factory=Logs)
    baseline: "Baseline | None" = None  # None while it is the same as the present
    path_id: str | None = None

    @property
    def subject_id(self) -> str:
        return self.path_id or self.entity.id

    @property
    def subject(self) -> str:
        """How a sentence about it starts."""
        if self.path_id is None:
            return describe(self.entity)
        return f"{describe(self.entity)}, which reaches {self.reaches[0].resource.name},"

    @property
    def target(self) -> str:
        """How advice names it."""
        return f"{describe(self.entity)} in {self.entity.source_system}"

    @property
    def is_platform_managed(self) -> bool:
        return all(one.fields.get("platform_managed") for one in (self.entity, *self.identities))

    @cached_property
    def is_sensitive(self) -> bool:
        return any(reach.is_sensitive for reach in self.reaches)

    @cached_property
    def by_resource(self) -> dict[str, list[Reach]]:
        found = defaultdict(list)
        for reach in self.reaches:
            found[reach.resource.id].append(reach)
        return dict(found)

    @cached_property
    def hosts(self) -> list[Entity]:
        return [step.target for step in self.chain if step.target.type == "connection"]

    @cached_property
    def outside_hosts(self) -> list[Entity]:
        return [host for host in self.hosts if host.fields.get("egress") in ("external", "llm")]

    @cached_property
    def last_used_at(self) -> datetime | None:
        return max((use.last_at for use in self.uses if use.used_authority), default=None)

    def used_since(self, moment: datetime) -> bool:
        return self.last_used_at is not None and self.last_used_at >= moment

    @cached_property
    def logged(self) -> Period | None:
        """The latest unbroken period in which any use of it would have been logged."""
        if self.path_id is not None:
            return self.logged_on(self.reaches[0])
        actors = {one.id: one for reach in self.reaches for one in reach.principals}
        systems = {reach.resource.source_system for reach in self.reaches}
        principals = list(actors.values()) or self.identities or [self.entity]
        return self.logs.common(principals, systems.pop() if len(systems) == 1 else None)

    def logged_on(self, reach: Reach) -> Period | None:
        """Likewise, for logs that say which resource was used."""
        if reach.resource.fields.get("unlogged"):
            return None
        return self.logs.common(reach.principals, reach.resource.source_system, detailed=True)

    def paths(self, tenant_id: UUID) -> Iterator["Facts"]:
        by_resource = defaultdict(list)  # under None, those that must be matched to patterns
        for use in self.uses:
            if use.target or use.resource_id:
                by_resource[None if use.target else use.resource_id].append(use)
        for reach in self.reaches if self.entity.type == "workload" else ():
            yield replace(
                self,
                reaches=[reach],
                uses=[*by_resource[reach.resource.id], *filter(reach.shows, by_resource[None])],
                path_id=path_id(tenant_id, self.entity.id, reach.identity.id, reach.resource.id),
            )


class Baseline(NamedTuple):
    at: datetime
    facts: Facts
