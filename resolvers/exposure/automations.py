"""Which automations can reach which customers' data."""

from typing import Annotated

import strawberry

from domain.exposure import automations
from domain.exposure.claims import sees_exposure
from resolvers.connections import After, Connection, First
from resolvers.context import Info
from resolvers.entities.access import Resource
from resolvers.entities.interface import Entity
from resolvers.entities.objects import get_entity
from resolvers.exposure.customers import Exposure, exposure_of
from resolvers.fields import FILTER, option, resolver, stored


@strawberry.type(description="An automation that can reach some customers' data.")
class AutomationExposure:
    record: strawberry.Private[automations.Automation]
    account_id: strawberry.Private[str | None] = None

    ownerless: bool = stored("Whether neither it nor its identity has an active owner.")
    calls_model: bool = stored("Whether it, or anything that it calls, calls a language model.")
    calls_outside: bool = stored("The same of any outside host, allowed or not, models included.")

    @resolver("The workload, or the identity that has none.")
    async def automation(self, info: Info) -> Entity:
        return await get_entity(info, self.record.id)

    @resolver("The linked resources that it reaches, by name. In `reachedBy`, that account's only.")
    async def resources(
        self, info: Info, first: First = 20, after: After = None
    ) -> Connection[Resource]:
        parent = " ".join(filter(None, (self.record.set_id, self.account_id)))
        plan = (automations.list_holders, self.account_id is not None)
        return await Connection.of_parent(
            info, parent, plan, lambda one: Resource(record=one, as_of=None), first, after
        )

    @resolver("All the customers whose data it can reach.")
    def exposure(self) -> Exposure:
        return exposure_of(self.record.audience)


@strawberry.input(description="Narrows a list of automations that reach customers' data.")
class ExposureFilter:
    ownerless: bool | None = option("Whether it lacks an active owner.")
    calls_model: bool | None = option("Whether it calls a language model.")
    calls_outside: bool | None = option("Whether it calls any outside host.")
    automation_id: strawberry.ID | None = option("Just this workload or identity.")
    include_platform_managed: bool = option("Also what the platform itself looks after.", False)


@strawberry.type(description="One page of automations, and the customers behind all of them.")
class ExposureConnection(Connection[AutomationExposure]):
    wanted: strawberry.Private[automations.AutomationFilter]

    @resolver("Of the whole list. Null unless the caller sees accounts and the access graph.")
    async def total(self, info: Info) -> Exposure | None:
        if not sees_exposure(visibility := info.context.visibility):
            return None
        async with info.context.transaction() as tx:
            return exposure_of(await automations.audience_of_all(tx, visibility, self.wanted))


async def reaching(
    info: Info, account_id: str, given: ExposureFilter | None, first: int, after: str | None
) -> Connection[AutomationExposure]:
    def wrap(record: automations.Automation) -> AutomationExposure:
        return AutomationExposure(record=record, account_id=account_id)

    plan = (automations.list_reaching, _wanted(given))
    return await Connection.of_parent(info, account_id, plan, wrap, first, after)


def _wanted(given: ExposureFilter | None) -> automations.AutomationFilter:
    return automations.AutomationFilter(**vars(given or ExposureFilter()))


@strawberry.type
class ExposureQueries:
    @resolver("The automations that can reach customers' data, the most exposed first.")
    async def exposures(
        self,
        info: Info,
        filter: Annotated[ExposureFilter | None, FILTER] = None,
        first: First = 50,
        after: After = None,
    ) -> ExposureConnection:
        wanted = _wanted(filter)
        listing = automations.list_automations(info.context.visibility, wanted)
        return await ExposureConnection.of(
            info, listing, lambda one: AutomationExposure(record=one), first, after, wanted=wanted
        )
