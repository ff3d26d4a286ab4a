"""One entity, with all that surrounds it."""

import asyncio
from collections.abc import Callable
from datetime import datetime
from functools import partial
from typing import Annotated, Any, TypeVar

import strawberry

from domain.authority.paths import list_paths_through
from domain.errors import Invalid
from domain.feeds.log import Feed
from domain.findings.baselines import load_standings
from domain.findings.findings import list_concerning
from domain.knowledge.links import list_documents_about
from domain.memories.memories import list_memories_about
from domain.paging import MAX_PAGE_SIZE
from domain.pipeline.duplicates.candidates import load_candidates_of
from domain.pipeline.timeline import TimelineKind, list_timeline
from domain.signals.signals import list_open_signals
from domain.signals.situations import list_situations_of
from domain.store.history import list_versions
from domain.store.lists import EntityOrder
from domain.store.provenance import load_testimonies
from domain.store.surroundings import count_related, list_context, list_related
from domain.store.usage import list_executions
from resolvers.blast_radius import BlastRadius, blast_radius_of
from resolvers.chains import Execution
from resolvers.connections import After, Connection, First, ListingPlan, feed_cursor
from resolvers.context import Info
from resolvers.entities import provenance
from resolvers.entities.business import Goal
from resolvers.entities.interface import Entity, TypeCount
from resolvers.entities.objects import entity_object, find_entity
from resolvers.entities.provenance import Completeness, FieldTruth, Freshness
from resolvers.exposure.automations import AutomationExposure, ExposureFilter, reaching
from resolvers.fields import FILTER, ORDER, AsOf, Id, about, given, resolver
from resolvers.findings import Finding
from resolvers.history import EntityVersion, TimelineEntry, entity_version
from resolvers.hitl.merge_candidate import MergeCandidate
from resolvers.knowledge.documents import Document
from resolvers.memories.memory import Memory
from resolvers.memories.suggestions import SuggestedChange, suggested_changes
from resolvers.merges import Merge
from resolvers.paths import AuthorityPath
from resolvers.signals import Signal, SignalConnection
from resolvers.situations import Situation

T = TypeVar("T")


@strawberry.type(description="One entity, with all that surrounds it.")
class Entity360:
    entity: Entity = given("The entity itself.")

    @resolver("Each field that has a value, with its source, its time and its rivals.")
    async def truth(self, info: Info) -> list[FieldTruth]:
        return await provenance.truth_of(info, self.entity)

    @resolver("Null for a type of which no field is expected.")
    def completeness(self, info: Info) -> Completeness | None:
        return provenance.completeness_of(info, self.entity)

    @resolver("Null once no source reports it.")
    async def freshness(self, info: Info) -> Freshness | None:
        return await provenance.freshness_of(info, self.entity)

    @resolver(
        "Notes, tasks, events, activities and engagements, the latest first."
        " Those of its contacts, deals and tickets are among them."
    )
    async def context(
        self, info: Info, first: First = 20, after: After = None
    ) -> Connection[Entity]:
        wrap = partial(entity_object, as_of=self.entity.as_of)
        return await self._page(info, (list_context,), wrap, first, after)

    @resolver("What the caller and the team remember of it, the newest first.")
    async def memories(
        self, info: Info, first: First = 20, after: After = None
    ) -> Connection[Memory]:
        plan, as_of = (list_memories_about,), self.entity.as_of
        return await self._page(
            info, plan, lambda one: Memory(record=one, as_of=as_of), first, after
        )

    @resolver("Its documents, and those of its contacts, deals and tickets, the newest first.")
    async def documents(
        self, info: Info, first: First = 20, after: After = None
    ) -> Connection[Document]:
        plan = (list_documents_about,)
        return await self._page(info, plan, lambda one: Document(record=one), first, after)

    @resolver(
        "Values that its context and memories state, and that are newer than the truth and differ"
        " from it. Plain rules find them, and miss many. Empty with `asOf`."
    )
    async def suggested_changes(self, info: Info) -> list[SuggestedChange]:
        return [] if self.entity.as_of else await suggested_changes(info, self.entity.record.id)

    @resolver("Its goals, by name.")
    async def goals(self, info: Info, first: First = 20, after: After = None) -> Connection[Goal]:
        plan, as_of = (list_related, ("goal",), EntityOrder.NAME), self.entity.as_of
        return await self._page(info, plan, lambda one: Goal(record=one, as_of=as_of), first, after)

    @resolver("What it refers to, what refers to it, and its graph neighbours.")
    async def related(
        self,
        info: Info,
        types: Annotated[list[str] | None, about("Only those of these types.")] = None,
        order_by: Annotated[EntityOrder, ORDER] = EntityOrder.NAME,
        first: First = 20,
        after: After = None,
    ) -> Connection[Entity]:
        plan = (list_related, None if types is None else tuple(types), order_by)
        wrap = partial(entity_object, as_of=self.entity.as_of)
        return await self._page(info, plan, wrap, first, after)

    @resolver("How many of each type `related` has.")
    async def related_counts(self, info: Info) -> list[TypeCount]:
        counts = await info.context.load(count_related, self.entity.record.id, self.entity.as_of)
        return [TypeCount(type=name, count=n) for name, n in sorted((counts or {}).items())]

    @resolver("The merges that it is made of, the oldest first.")
    async def merges(self, info: Info) -> list[Merge]:
        said = await info.context.require(
            load_testimonies, self.entity.record.id, self.entity.as_of
        )
        return [Merge(record=one) for one in said.merges]

    @resolver("Its likely duplicates, if it has any now.")
    async def merge_candidate(self, info: Info) -> MergeCandidate | None:
        item = await info.context.load(load_candidates_of, self.entity.record.id)
        return MergeCandidate(record=item) if item else None

    @resolver("Its open signals, and those of its deals, invoices and goals, the newest first.")
    async def signals(self, info: Info, first: First = 20, after: After = None) -> SignalConnection:
        cursor = await feed_cursor(info, Feed.SIGNALS)
        entity_id, plan = self.entity.record.id, (list_open_signals, self.entity.as_of)
        return await SignalConnection.of_parent(
            info, entity_id, plan, lambda one: Signal(record=one), first, after, feed_cursor=cursor
        )

    @resolver("For an account: the situations that its signals add up to.")
    async def situations(
        self, info: Info, first: First = 20, after: After = None
    ) -> Connection[Situation]:
        plan, as_of = (list_situations_of,), self.entity.as_of
        return await self._page(
            info, plan, lambda one: Situation(record=one, as_of=as_of), first, after
        )

    @resolver("Active findings on it, or on paths that pass through it, the worst first.")
    async def findings(
        self, info: Info, first: First = 20, after: After = None
    ) -> Connection[Finding]:
        plan = (list_concerning,)
        return await self._page(info, plan, lambda one: Finding(record=one), first, after)

    @resolver("The paths of which it is the workload, the identity or the resource.")
    async def authority_paths(
        self, info: Info, first: First = 20, after: After = None
    ) -> Connection[AuthorityPath]:
        plan, as_of = (list_paths_through,), self.entity.as_of
        return await self._page(
            info, plan, lambda one: AuthorityPath(record=one, as_of=as_of), first, after
        )

    @resolver("For a workload or an identity: all that it could reach, and what of that it did.")
    async def blast_radius(self, info: Info) -> BlastRadius | None:
        is_actor = self.entity.record.type in ("workload", "identity")
        return await blast_radius_of(info, self.entity) if is_actor else None

    @resolver("For an account: the automations that can reach its data. Null with `asOf`.")
    async def reached_by(
        self,
        info: Info,
        filter: Annotated[ExposureFilter | None, FILTER] = None,
        first: First = 20,
        after: After = None,
    ) -> Connection[AutomationExposure] | None:
        if self.entity.record.type != "account" or self.entity.as_of:
            return None
        return await reaching(info, self.entity.record.id, filter, first, after)

    @resolver("Log entries by it or its identity, or that name it, the newest first.")
    async def executions(
        self, info: Info, first: First = 20, after: After = None
    ) -> Connection[Execution]:
        plan = (list_executions, self.entity.record.type == "resource")
        return await self._page(info, plan, lambda one: Execution(record=one), first, after)

    @resolver("The rules that cannot judge it now, for want of usage logs.")
    async def not_evaluable_rules(self, info: Info) -> list[str]:
        standing = await info.context.load(load_standings, self.entity.record.id)
        return standing.not_evaluable if standing else []

    @resolver("The moment that its drift is now measured from.")
    async def baseline_at(self, info: Info) -> datetime | None:
        standing = await info.context.load(load_standings, self.entity.record.id)
        return standing.baseline_at if standing else None

    @resolver("Its versions, the newest first, each with what changed.")
    async def versions(
        self, info: Info, first: First = 20, after: After = None
    ) -> Connection[EntityVersion]:
        return await self._page(info, (list_versions,), entity_version, first, after)

    @resolver("Its versions, relations, signals and findings as they happened, the newest first.")
    async def timeline(
        self,
        info: Info,
        kinds: Annotated[list[TimelineKind] | None, about("Only entries of these kinds.")] = None,
        first: First = 20,
        after: After = None,
    ) -> Connection[TimelineEntry]:
        plan = (list_timeline, tuple(TimelineKind if kinds is None else kinds))
        return await self._page(info, plan, lambda one: TimelineEntry(record=one), first, after)

    async def _page(
        self, info: Info, plan: ListingPlan, wrap: Callable[[Any], T], first: int, after: str | None
    ) -> Connection[T]:
        """Each of these lists takes the time as its last argument."""
        timed = (*plan, self.entity.as_of)
        return await Connection.of_parent(info, self.entity.record.id, timed, wrap, first, after)


async def _overview(info: Info, id: str, as_of: datetime | None) -> Entity360 | None:
    entity = await find_entity(info, id, as_of)
    return Entity360(entity=entity) if entity else None


@strawberry.type
class Entity360Queries:
    @resolver("One entity, with its relations, signals, findings and history.")
    async def entity360(self, info: Info, id: Id, as_of: AsOf = None) -> Entity360 | None:
        return await _overview(info, id, as_of)

    @resolver("Several at once, in the order of their ids. An unknown id gives null.")
    async def entity360s(
        self,
        info: Info,
        ids: Annotated[list[strawberry.ID], about(f"Up to {MAX_PAGE_SIZE}.")],
        as_of: AsOf = None,
    ) -> list[Entity360 | None]:
        if len(ids) > MAX_PAGE_SIZE:
            raise Invalid(f"ask for at most {MAX_PAGE_SIZE} at once", field="ids")
        return await asyncio.gather(*(_overview(info, one, as_of) for one in ids))
