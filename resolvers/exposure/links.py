"""Whose data is where, and on whose word."""

from datetime import datetime
from typing import Annotated

import strawberry

from domain.exposure import claims, links, matching
from domain.exposure.claims import Origin
from domain.exposure.matching import Cause
from domain.exposure.names import EVERY_ACCOUNT
from domain.store.entities import load_entities
from resolvers.connections import After, Connection, First
from resolvers.context import Info
from resolvers.entities.access import Resource
from resolvers.entities.business import Account
from resolvers.fields import FILTER, Node, expose, option, resolver, stored

_MOST_PROBLEMS = 100

expose(
    Origin,
    "Where a data link came from.",
    name="DataLinkOrigin",
    GRAPH="A `HOLDS_DATA_OF` edge in a connector's graph.",
    TAG_RULE="A resource's tag, by a rule from `addDataTagRule`.",
    FILE="A row of an imported list.",
    MUTATION="`linkData`.",
)
expose(
    Cause,
    "Why a claim, or a tag that it covers, makes no link.",
    name="DataClaimCause",
    UNKNOWN_RESOURCE="No resource fits. It is linked when one does.",
    AMBIGUOUS_RESOURCE="Several resources fit.",
    UNKNOWN_ACCOUNT="No account fits. It is linked when one does.",
    AMBIGUOUS_ACCOUNT="Several accounts fit. It is linked if they are merged.",
)


@strawberry.type(description="Something that keeps a claim from making a link.")
class DataClaimProblem:
    record: strawberry.Private[matching.Problem]

    cause: Cause = stored("Its kind.")
    message: str = stored("For people.")


@strawberry.type(description="What somebody said of whose data is where: a pair, or a tag rule.")
class DataClaim(Node):
    record: strawberry.Private[claims.Claim]

    origin: Origin = stored("How it was said.")
    resource: str | None = stored("The resource, as it was named. Null for a tag rule.")
    account: str | None = stored("The account, likewise.")
    tag: str | None = stored("For a tag rule: the key whose value names an account.")
    source_system: str | None = stored("The only source whose resources it is about.")
    source: str | None = stored("For a row of a file: the list that it belongs to.")
    line: int | None = stored("And its line in the latest file that had it.")
    stated_by: str = stored("Who first said it.")
    stated_at: datetime = stored("When.")

    @resolver("How many links it made at the last evaluation.")
    async def link_count(self, info: Info) -> int:
        return await info.context.load(links.count_links, self.record.id) or 0

    @resolver(f"What fits nothing, or several things, now: up to {_MOST_PROBLEMS}.")
    async def problems(self, info: Info) -> list[DataClaimProblem]:
        found = await info.context.load(links.load_problems, self.record.id) or []
        return [DataClaimProblem(record=one) for one in found[:_MOST_PROBLEMS]]


@strawberry.type(description="A resource holds an account's data. Each source of that has a link.")
class DataLink:
    record: strawberry.Private[matching.Link]

    origin: Origin = stored("Where it came from.")

    @resolver("What holds the data.")
    async def resource(self, info: Info) -> Resource:
        record = await info.context.require(load_entities, self.record.resource_id, None)
        return Resource(record=record, as_of=None)

    @resolver("Whose data it is. Null for a store that holds every account's.")
    async def account(self, info: Info) -> Account | None:
        if self.record.account_id == EVERY_ACCOUNT:
            return None
        record = await info.context.require(load_entities, self.record.account_id, None)
        return Account(record=record, as_of=None)

    @resolver("For a link from a graph: the connector that sent it.")
    def connector_id(self) -> str | None:
        return self.record.basis if self.record.origin == Origin.GRAPH else None

    @resolver("For any other: the claim that made it. Remove that to remove the link.")
    async def claim(self, info: Info) -> DataClaim | None:
        is_claimed = self.record.origin != Origin.GRAPH
        return await find_claim(info, self.record.basis) if is_claimed else None


async def find_claim(info: Info, id: str) -> DataClaim | None:
    record = await info.context.load(claims.load_claims, id)
    return DataClaim(record=record) if record else None


@strawberry.input(description="Narrows a list of data links.")
class DataLinkFilter:
    account_id: strawberry.ID | None = option("To this account, or to every account.")
    resource_id: strawberry.ID | None = option("From this resource.")
    origin: Origin | None = option("That came from there.")


@strawberry.input(description="Narrows a list of claims.")
class DataClaimFilter:
    origin: Origin | None = option("Said in this way.")
    source: str | None = option("The rows of this list.")
    linked: bool | None = option("Whether it has made any link.")


@strawberry.type
class DataLinkQueries:
    @resolver("Which resources hold which accounts' data, a resource at a time.")
    async def data_links(
        self,
        info: Info,
        filter: Annotated[DataLinkFilter | None, FILTER] = None,
        first: First = 50,
        after: After = None,
    ) -> Connection[DataLink]:
        wanted = links.LinkFilter(**vars(filter or DataLinkFilter()))
        listing = links.list_links(info.context.visibility, wanted)
        return await Connection.of(info, listing, lambda one: DataLink(record=one), first, after)

    @resolver("Tag rules and single links, and then each list's rows, linked or still waiting.")
    async def data_claims(
        self,
        info: Info,
        filter: Annotated[DataClaimFilter | None, FILTER] = None,
        first: First = 50,
        after: After = None,
    ) -> Connection[DataClaim]:
        wanted = claims.ClaimFilter(**vars(filter or DataClaimFilter()))
        listing = claims.list_claims(info.context.visibility, wanted)
        return await Connection.of(info, listing, lambda one: DataClaim(record=one), first, after)
