"""Execution chains, and the log entries that show execution."""

from datetime import datetime
from typing import Annotated

import strawberry

from domain.authority import chains
from domain.authority.chains import ChainRole
from domain.pipeline.requests import request_assembly
from domain.store import usage
from domain.tenancy.roles import Ability
from resolvers.connections import After, Connection, First
from resolvers.context import Info
from resolvers.entities.interface import Entity
from resolvers.entities.objects import find_entity, get_entity
from resolvers.fields import AsOf, Node, about, expose, given, resolver, stored
from resolvers.mutations import attempt
from resolvers.permissions import guarded
from resolvers.syncs.payload import SyncPayload, sync_payload

expose(
    ChainRole,
    "The part that an entity plays in a chain.",
    ENTRY_POINT="The workload that starts it.",
    CODE="A workload that is called.",
    IDENTITY="What something runs or authenticates as.",
    CREDENTIAL="What it authenticates with.",
    OUTBOUND="A host that is called.",
)


@strawberry.type(description="One member of a chain.")
class ChainMember:
    as_of: strawberry.Private[datetime | None]
    entity_id: strawberry.Private[str]

    role: ChainRole = given("The part that it plays.")
    depth: int = given("Its steps from the entry point.")
    parent_id: strawberry.ID | None = given("The entity that leads to it.")

    @resolver("The entity.")
    async def entity(self, info: Info) -> Entity:
        return await get_entity(info, self.entity_id, self.as_of)


@strawberry.type(description="All that a workload that no other calls sets in motion, to depth 10.")
class ExecutionChain(Node):
    record: strawberry.Private[chains.Chain]
    as_of: strawberry.Private[datetime | None] = None

    fingerprint: str = stored("Changes when its members do.")
    builder_version: int = stored("Of the code that built it.")

    @resolver("The workload that starts it.")
    async def entry_point(self, info: Info) -> Entity:
        return await get_entity(info, self.record.workload_id, self.as_of)

    @resolver("Its members, breadth first.")
    def members(self) -> list[ChainMember]:
        return [
            ChainMember(as_of=self.as_of, entity_id=key, role=role, depth=depth, parent_id=parent)
            for key, role, depth, parent in self.record.members
        ]


@strawberry.type(description="One entry of a usage log.")
class Execution:
    record: strawberry.Private[usage.Execution]

    source_system: str = stored("The system that logged it.")
    source_id: str = stored("The entry's id there.")
    action: str = stored("What was done.")
    target: str | None = stored("What it was done to, as the platform names it.")
    outcome: str = stored("Such as `success` or `denied`. Only a success counts as use.")
    occurred_at: datetime = stored("When.")

    @resolver("Who did it, if any source lists them.")
    async def actor(self, info: Info) -> Entity | None:
        return await find_entity(info, self.record.actor_id)

    @resolver("The resource, if the log names it as an entity.")
    async def resource(self, info: Info) -> Entity | None:
        return await find_entity(info, self.record.resource_id)


async def find_chain(info: Info, id: str) -> ExecutionChain | None:
    record = await info.context.load(chains.load_chains, id)
    return ExecutionChain(record=record) if record else None


@strawberry.type
class ChainQueries:
    @resolver("Execution chains.")
    async def execution_chains(
        self,
        info: Info,
        workload_id: Annotated[strawberry.ID | None, about("Only the one that it starts.")] = None,
        as_of: AsOf = None,
        first: First = 50,
        after: After = None,
    ) -> Connection[ExecutionChain]:
        listing = chains.list_chains(info.context.visibility, workload_id, as_of)
        return await Connection.of(
            info, listing, lambda one: ExecutionChain(record=one, as_of=as_of), first, after
        )


@strawberry.type
class ChainMutations:
    @guarded(
        "Rebuild every path and chain from the stored graph, evaluating nothing.", Ability.OPERATE
    )
    async def assemble_chains(self, info: Info) -> SyncPayload:
        return sync_payload(*await attempt(info, request_assembly))
