"""Saying whose data is where."""

from typing import Annotated

import strawberry

from domain.exposure.claims import Claim
from domain.pipeline import claiming, syncs
from domain.tenancy.roles import Ability
from resolvers.context import Info
from resolvers.exposure.links import DataClaim
from resolvers.fields import about, given
from resolvers.mutations import Payload, UserError, attempt
from resolvers.permissions import guarded
from resolvers.syncs.payload import SyncPayload, sync_payload
from resolvers.syncs.sync import Sync

SourceSystem = Annotated[str | None, about("Look only among this source's resources.")]


@strawberry.type(description="The outcome of saying whose data is where.")
class DataClaimPayload(Payload):
    claim: DataClaim | None = given("What was said. Its `problems` tell what it is waiting for.")
    sync: Sync | None = given("The sync that makes its links. Follow it with `syncProgress`.")


def _payload(
    made: tuple[Claim, syncs.Sync | None] | None, errors: list[UserError]
) -> DataClaimPayload:
    claim, sync = made or (None, None)
    return DataClaimPayload(
        claim=DataClaim(record=claim) if claim else None,
        sync=Sync(record=sync) if sync else None,
        user_errors=errors,
    )


@strawberry.type
class DataClaimMutations:
    @guarded("Say that a resource holds an account's data. Scans keep it.", Ability.TRIAGE)
    async def link_data(
        self,
        info: Info,
        resource: Annotated[str, about("Its id, source id, name or ARN.")],
        account: Annotated[str, about("Its id, source id, domain or name; `*` for every account.")],
        source_system: SourceSystem = None,
    ) -> DataClaimPayload:
        return _payload(*await attempt(info, claiming.link_data, resource, account, source_system))

    @guarded("Link each resource to the account that one of its tags names.", Ability.TRIAGE)
    async def add_data_tag_rule(
        self,
        info: Info,
        tag: Annotated[str, about("The key of the tag or label, such as `customer`.")],
        source_system: SourceSystem = None,
    ) -> DataClaimPayload:
        return _payload(*await attempt(info, claiming.add_tag_rule, tag, source_system))

    @guarded("Take back some claims, or a whole list, and their links.", Ability.TRIAGE)
    async def remove_data_claims(
        self,
        info: Info,
        ids: Annotated[list[strawberry.ID] | None, about("The claims.")] = None,
        source: Annotated[str | None, about("Or the name of an imported list.")] = None,
    ) -> SyncPayload:
        return sync_payload(*await attempt(info, claiming.remove_claims, ids, source))
