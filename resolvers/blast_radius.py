"""Who can reach what, and whether they did."""

from collections.abc import Mapping
from datetime import datetime
from typing import Annotated

import strawberry

from domain.authority.actions import any_elevated
from domain.errors import Invalid
from domain.findings import blast_radius
from domain.pipeline.questions import check_target
from domain.store.entities import load_entities
from domain.store.surroundings import list_named
from resolvers.connections import After, Connection, First
from resolvers.context import Info
from resolvers.entities.interface import Entity
from resolvers.entities.objects import entity_object
from resolvers.fields import about, given, option, resolver, stored


@strawberry.type(description="What one subject could do to something, and whether it did.")
class Access:
    record: strawberry.Private[blast_radius.Access]
    as_of: strawberry.Private[datetime | None]

    last_used_at: datetime | None = stored("When logs last show it using this. See `loggedSince`.")

    @resolver("The workload, or the identity that has none.")
    def subject(self) -> Entity:
        return entity_object(self.record.subject, self.as_of)

    @resolver("The resources or patterns that its grants are on.")
    def resources(self) -> list[Entity]:
        found = {reach.resource.id: reach.resource for reach in self.record.reaches}
        return [entity_object(resource, self.as_of) for resource in found.values()]

    @resolver("The roles or bindings that are responsible.")
    def roles(self) -> list[Entity]:
        found = {one.role.id: one.role for reach in self.record.reaches for one in reach.grants}
        return [entity_object(role, self.as_of) for role in found.values()]

    @resolver("What it could do.")
    def actions(self) -> list[str]:
        return sorted({action for reach in self.record.reaches for action in reach.actions})

    @resolver("Whether any of that writes, deletes or administers.")
    def elevated(self) -> bool:
        return any_elevated(self.actions())

    @resolver("Whether every grant depends on a condition.")
    def conditional(self) -> bool:
        return all(reach.is_conditional for reach in self.record.reaches)

    @resolver("Since when logs would have shown its use. If null, a lack of use proves nothing.")
    def logged_since(self) -> datetime | None:
        return self.record.logged.starts_at if self.record.logged else None


async def _connection(
    info: Info,
    found: Mapping[str, blast_radius.Access],
    as_of: datetime | None,
    first: int,
    after: str | None,
) -> Connection[Access]:
    ids, plan = " ".join(found), (list_named, as_of)
    return await Connection.of_parent(
        info, ids, plan, lambda one: Access(record=found[one.id], as_of=as_of), first, after
    )


@strawberry.type(description="All that a workload or an identity could reach.")
class BlastRadius:
    found: strawberry.Private[Mapping[str, blast_radius.Access]]
    as_of: strawberry.Private[datetime | None]

    resource_count: int = given("Resources that it could reach. A pattern counts once.")
    sensitive_count: int = given("Those that are confidential or restricted.")
    elevated_count: int = given("Those that it could write, delete or administer.")
    used_count: int = given("Those that logs show it did use.")

    @resolver("Each of them, by name.")
    async def access(
        self, info: Info, first: First = 50, after: After = None
    ) -> Connection[Access]:
        return await _connection(info, self.found, self.as_of, first, after)


async def blast_radius_of(info: Info, subject: Entity) -> BlastRadius:
    found = await info.context.load(blast_radius.reached_by, subject.record.id, subject.as_of) or {}
    each = found.values()
    return BlastRadius(
        found=found,
        as_of=subject.as_of,
        resource_count=len(found),
        sensitive_count=sum(one.reaches[0].is_sensitive for one in each),
        elevated_count=sum(any(reach.is_elevated for reach in one.reaches) for one in each),
        used_count=sum(one.last_used_at is not None for one in each),
    )


@strawberry.input(description="A resource: by its id, or as a target within a source system.")
class WhoCanReachInput:
    resource_id: strawberry.ID | None = option("A resource entity.")
    source_system: str | None = option("With `target`: the source that it is in.")
    target: str | None = option("An ARN, an Azure scope, or such as `k8s:shop/core/secrets/db`.")
    action: str | None = option("Only those who could do this.")


@strawberry.type
class BlastRadiusQueries:
    @resolver("The workloads, and identities without one, that could reach it, wildcards included.")
    async def who_can_reach(
        self,
        info: Info,
        input: Annotated[WhoCanReachInput, about("What to ask about.")],
        first: First = 50,
        after: After = None,
    ) -> Connection[Access]:
        if bool(input.resource_id) == bool(input.target and input.source_system):
            raise Invalid("give a resourceId, or else a sourceSystem and a target")
        system, targets = input.source_system or "", []
        if resource := await info.context.load(load_entities, input.resource_id, None):
            system, targets = resource.source_system, resource.fields.get("patterns", [])
        async with info.context.transaction() as tx:
            if input.target and not input.resource_id:
                targets = [await check_target(tx, system, input.target)]
            found = await blast_radius.who_reaches(
                tx, info.context.visibility, system, targets, input.action, input.resource_id
            )
        return await _connection(info, found, None, first, after)
