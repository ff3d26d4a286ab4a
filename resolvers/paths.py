"""Authority paths."""

import asyncio
from datetime import datetime
from typing import Annotated, Any

import strawberry

from domain.authority import paths
from domain.findings.blast_radius import last_use_by_path
from domain.findings.findings import Tally, tally_by_path
from domain.severity import Severity
from resolvers.connections import After, Connection, First
from resolvers.context import Info
from resolvers.entities.interface import Entity
from resolvers.entities.objects import find_entity, get_entity
from resolvers.fields import FILTER, Node, given, option, resolver, stored


@strawberry.type(description="One way in which a path's identity comes by its access.")
class PathGrant:
    ids: strawberry.Private[dict[str, Any]]
    as_of: strawberry.Private[datetime | None]
    actions: list[str] = given("What this grant allows.")
    conditional: bool = given("Whether it holds only under a condition.")

    @resolver("The groups and assumed identities on the way to the role.")
    async def via(self, info: Info) -> list[Entity]:
        return await asyncio.gather(*(get_entity(info, hop, self.as_of) for hop in self.ids["via"]))

    @resolver("The role, or on Kubernetes the binding, that is responsible.")
    async def role(self, info: Info) -> Entity:
        return await get_entity(info, self.ids["role"], self.as_of)

    @resolver("The role's permission that applies to the resource.")
    async def permission(self, info: Info) -> Entity:
        return await get_entity(info, self.ids["permission"], self.as_of)


@strawberry.type(
    description="A workload can reach a resource, through an identity that it runs as."
)
class AuthorityPath(Node):
    record: strawberry.Private[paths.Path]
    as_of: strawberry.Private[datetime | None] = None

    actions: list[str] = stored("What it may do there, in the platform's own words.")
    conditional: bool = stored("Whether every grant depends on a condition.")
    lineage_id: strawberry.ID = stored("The same for this workload and resource, by any identity.")
    composition_hash: str = stored("Changes when its roles or actions do.")
    builder_version: int = stored("Of the code that built it.")
    effective_from: datetime = stored("When Spine first saw it.")
    removed_at: datetime | None = stored("When it ceased, if it has.")

    @resolver("The code that runs.")
    async def workload(self, info: Info) -> Entity:
        return await get_entity(info, self.record.workload_id, self.as_of)

    @resolver("What the workload runs as.")
    async def identity(self, info: Info) -> Entity | None:
        return await find_entity(info, self.record.identity_id, self.as_of)

    @resolver("What it reaches. A wildcard stays one pattern.")
    async def resource(self, info: Info) -> Entity:
        return await get_entity(info, self.record.resource_id, self.as_of)

    @resolver("Each way in which the identity comes by this access.")
    def grants(self) -> list[PathGrant]:
        return [
            PathGrant(
                ids=grant,
                as_of=self.as_of,
                actions=grant["actions"],
                conditional=grant["conditional"],
            )
            for grant in self.record.grants
        ]

    @resolver("When logs last show it used. Null also when no logs cover it.")
    async def last_used_at(self, info: Info) -> datetime | None:
        return await info.context.load(last_use_by_path, self.record.id, self.as_of)

    @resolver("How many findings are active on it now.")
    async def active_finding_count(self, info: Info) -> int:
        return (await info.context.load(tally_by_path, self.record.id) or Tally()).active

    @resolver("The severity of the worst of them.")
    async def max_finding_severity(self, info: Info) -> Severity | None:
        return (await info.context.load(tally_by_path, self.record.id) or Tally()).worst


async def find_path(info: Info, id: str | None) -> AuthorityPath | None:
    record = await info.context.load(paths.load_paths, id)
    return AuthorityPath(record=record) if record else None


@strawberry.input(description="Narrows a list of paths.")
class AuthorityPathFilter:
    workload_id: strawberry.ID | None = option("From this workload.")
    identity_id: strawberry.ID | None = option("Through this identity.")
    resource_id: strawberry.ID | None = option("To this resource.")
    as_of: datetime | None = option("As Spine knew them at this time, and not now.")


@strawberry.type
class PathQueries:
    @resolver("Which workloads can reach what, each workload's paths together.")
    async def authority_paths(
        self,
        info: Info,
        filter: Annotated[AuthorityPathFilter | None, FILTER] = None,
        first: First = 50,
        after: After = None,
    ) -> Connection[AuthorityPath]:
        wanted = paths.PathFilter(**vars(filter or AuthorityPathFilter()))
        listing = paths.list_paths(info.context.visibility, wanted)
        return await Connection.of(
            info, listing, lambda path: AuthorityPath(record=path, as_of=wanted.as_of), first, after
        )
