"""The briefing, and the insights that a member keeps from it."""

from datetime import datetime
from typing import Annotated

import strawberry

from domain.assistant import insights, saved_insights
from domain.assistant.briefing import MOST_INSIGHTS, brief
from domain.assistant.events import Basis
from domain.assistant.insights import InsightKind
from domain.severity import Severity
from domain.tenancy.roles import Ability
from resolvers.actions.suggestions import SuggestedAction
from resolvers.assistant.answers import Citation, citations_of
from resolvers.connections import After, Connection, First
from resolvers.context import Info
from resolvers.entities.interface import Entity
from resolvers.entities.objects import find_entity
from resolvers.fields import Id, Node, about, expose, given, resolver, stored
from resolvers.mutations import DeletionPayload, Payload, attempt
from resolvers.permissions import guarded

Mine = Annotated[bool, about("Only the accounts that the caller owns, and the review queue.")]

expose(
    InsightKind,
    "What an insight is about.",
    ACCOUNT="The signals of one account.",
    FINDINGS="A group of findings.",
    SIGNALS="The signals of a source, or of a record that has no account.",
    QUEUE="Items that wait for a decision.",
)


@strawberry.type(description="One thing that needs attention.")
class Insight:
    record: strawberry.Private[insights.Insight]

    key: str = stored("For `saveInsight`. It stays the same while its subject does.")
    kind: InsightKind = stored("What it is about.")
    severity: Severity = stored("That of its worst signal or finding.")
    title: str = stored("In a line.")
    what_happened: str = stored("The facts.")
    why: str = stored("Why it matters.")
    what_to_do: str = stored("The next steps.")

    @resolver("The entity that it is about.")
    async def entity(self, info: Info) -> Entity | None:
        return await find_entity(info, self.record.entity_id)

    @resolver("Its signals, findings or items.")
    async def citations(self, info: Info) -> list[Citation]:
        return await citations_of(info, self.record.citations)

    @resolver("Nothing is proposed until the person sends one. A saved insight has none.")
    def suggested_actions(self) -> list[SuggestedAction]:
        return [SuggestedAction(record=one) for one in self.record.suggestions]


@strawberry.type(description="What most needs the caller's attention now.")
class Briefing:
    basis: Basis = given("Rules choose and word these. `twinBriefing` has a model retell them.")
    insights: list[Insight] = given("The most urgent first.")


@strawberry.type(description="An insight as it read when the caller saved it.")
class SavedInsight(Node):
    record: strawberry.Private[saved_insights.SavedInsight]

    saved_at: datetime = stored("When.")

    @resolver("Its words then.")
    def insight(self) -> Insight:
        return Insight(record=self.record.insight)


async def find_saved_insight(info: Info, id: str) -> SavedInsight | None:
    record = await info.context.load(saved_insights.load_saved_insights, id)
    return SavedInsight(record=record) if record else None


@strawberry.type
class BriefingQueries:
    @resolver("Ranked insights, from signals, findings and the review queue.")
    async def briefing(
        self,
        info: Info,
        first: Annotated[int, about(f"How many insights, up to {MOST_INSIGHTS}.")] = 10,
        mine: Mine = False,
    ) -> Briefing:
        async with info.context.transaction() as tx:
            found = await brief(tx, info.context.member, first, mine)
        return Briefing(basis=Basis.RULES, insights=[Insight(record=one) for one in found])

    @resolver("The caller's own, the latest first.")
    async def saved_insights(
        self, info: Info, first: First = 50, after: After = None
    ) -> Connection[SavedInsight]:
        listing = saved_insights.list_saved_insights(info.context.visibility)
        return await Connection.of(
            info, listing, lambda one: SavedInsight(record=one), first, after
        )


@strawberry.type(description="The outcome of saving an insight.")
class SavedInsightPayload(Payload):
    saved_insight: SavedInsight | None = given("As it was saved.")


@strawberry.type
class BriefingMutations:
    @guarded("Keep an insight of the caller's briefing, as it reads now.", Ability.SELF_SERVE)
    async def save_insight(
        self, info: Info, key: Annotated[str, about("The insight's.")]
    ) -> SavedInsightPayload:
        record, errors = await attempt(info, saved_insights.save_insight, key)
        saved = SavedInsight(record=record) if record else None
        return SavedInsightPayload(saved_insight=saved, user_errors=errors)

    @guarded("Delete one of the caller's own.", Ability.SELF_SERVE)
    async def delete_saved_insight(self, info: Info, id: Id) -> DeletionPayload:
        return DeletionPayload.of(*await attempt(info, saved_insights.delete_saved_insight, id))
