"""Finding duplicates, merging them, and taking a merge back."""

from datetime import datetime
from typing import Annotated

import strawberry

from domain.pipeline.duplicates import asking
from domain.pipeline.duplicates.candidates import list_candidates
from domain.store import merges
from domain.tenancy.roles import Ability
from resolvers.connections import After, Connection, First
from resolvers.context import Info
from resolvers.fields import about, resolver, stored
from resolvers.hitl.merge_candidate import MergeCandidate, MergeInput, MergePreview, preview_of
from resolvers.mutations import attempt
from resolvers.permissions import guarded
from resolvers.syncs.payload import SyncPayload, sync_payload

Choice = Annotated[MergeInput, about("Two or more business records of one type.")]


@strawberry.type(description="A person's word that some records are one.")
class Merge:
    record: strawberry.Private[merges.Merge]

    id: strawberry.ID = stored("For `undoMerge`. It is that of the sync that made it.")
    members: list[strawberry.ID] = stored("The entities, the survivor first.", name="entityIds")
    at: datetime = stored("When it took effect.", name="mergedAt")
    by: str = stored("Who approved it, or asked for it.", name="mergedBy")
    candidate_id: strawberry.ID | None = stored("Its item in the queue, if it had one.")


@strawberry.type
class MergeQueries:
    @resolver("The pending merge candidates, the likeliest first.")
    async def merge_candidates(
        self,
        info: Info,
        type: Annotated[str | None, about("Only those of this entity type.")] = None,
        min_score: Annotated[float | None, about("Only those at least this likely.")] = None,
        first: First = 50,
        after: After = None,
    ) -> Connection[MergeCandidate]:
        listing = list_candidates(info.context.visibility, type, min_score)
        return await Connection.of(
            info, listing, lambda one: MergeCandidate(record=one), first, after
        )

    @resolver("What `mergeEntities` would make.")
    async def merge_preview(self, info: Info, input: Choice) -> MergePreview:
        return await preview_of(info, input.choice())


@strawberry.type
class MergeMutations:
    @guarded(
        "Merge records that Spine has not proposed, or that were kept apart by mistake.",
        Ability.REVIEW,
    )
    async def merge_entities(self, info: Info, input: Choice) -> SyncPayload:
        return sync_payload(*await attempt(info, asking.request_merge, input.choice()))

    @guarded(
        "Part the records of one merge again, each with its children, and keep them apart.",
        Ability.REVIEW,
    )
    async def undo_merge(
        self, info: Info, id: Annotated[strawberry.ID, about("One of an Entity360's `merges`.")]
    ) -> SyncPayload:
        return sync_payload(*await attempt(info, asking.request_unmerge, id))

    @guarded(
        "Say whose values win in merged entities, those already merged included.", Ability.OPERATE
    )
    async def set_source_priority(
        self,
        info: Info,
        source_systems: Annotated[list[str], about("The most trusted first. Others come last.")],
    ) -> SyncPayload:
        return sync_payload(*await attempt(info, asking.set_source_priority, source_systems))
