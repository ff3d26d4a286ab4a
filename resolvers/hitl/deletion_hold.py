"""Deletion holds."""

import strawberry

from domain.hitl.items import UNDECIDED
from domain.pipeline.disclosure import seen_breakers
from domain.pipeline.safety.breakers import Breaker
from domain.pipeline.safety.holds import list_held_entities
from resolvers.connections import After, Connection, First
from resolvers.context import Info
from resolvers.entities.interface import Entity, TypeCount
from resolvers.entities.objects import entity_object
from resolvers.exposure.customers import HIDDEN, Exposure, exposure_of_hold
from resolvers.fields import given, resolver
from resolvers.hitl.item import HitlItem
from resolvers.syncs.details import BreakerReading
from resolvers.syncs.sync import Sync, get_sync


@strawberry.type(description="What approving a hold would do. It is kept up to date.")
class RemovalPreview:
    entities_removed: int = given("Entities that would be removed.")
    by_type: list[TypeCount] = given("The same, by type.")
    entities_updated: int = given("Those that would stay, as another's or as placeholders.")
    edges_removed: int = given("Edges that the connector would take back. Another's stay.")
    authority_paths_removed: int = given("Paths that would cease.")


@strawberry.type(description="Removals that tripped a breaker, and wait for a person.")
class DeletionHold(HitlItem):
    @resolver("The sync that lost them. Approved removals are recorded as its work.")
    async def sync(self, info: Info) -> Sync:
        return await get_sync(info, self.record.preview["sync_id"])

    @resolver("The breakers that tripped.")
    def breakers(self, info: Info) -> list[BreakerReading]:
        seen = seen_breakers(info.context.visibility, self.record.preview["breakers"])
        return [BreakerReading(record=Breaker(**one)) for one in seen]

    @resolver("What approval would do.")
    def preview(self) -> RemovalPreview:
        shown = self.record.preview
        return RemovalPreview(
            entities_removed=shown["entities_removed"],
            by_type=[TypeCount(type=name, count=n) for name, n in sorted(shown["by_type"].items())],
            entities_updated=shown["entities_updated"],
            edges_removed=shown["edges_removed"],
            authority_paths_removed=shown["authority_paths_removed"],
        )

    @resolver(
        "The customers that would go, or lose a record, a data link or a path to their data."
        f" Null once it is closed. {HIDDEN}"
    )
    def exposure(self, info: Info) -> Exposure | None:
        return exposure_of_hold(info, self.record.id) if self.record.status in UNDECIDED else None

    @resolver("The entities that approval would remove.")
    async def held_entities(
        self, info: Info, first: First = 50, after: After = None
    ) -> Connection[Entity]:
        listing = list_held_entities(info.context.visibility, self.record.id)
        return await Connection.of(info, listing, entity_object, first, after)
