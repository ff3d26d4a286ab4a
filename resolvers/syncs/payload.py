"""What a mutation returns when a sync does its work."""

import strawberry

from domain.pipeline import syncs
from resolvers.fields import given
from resolvers.mutations import Payload, UserError
from resolvers.syncs.sync import Sync


@strawberry.type(description="The outcome of asking for a sync.")
class SyncPayload(Payload):
    sync: Sync | None = given("The sync that will do the work. Follow it with `syncProgress`.")


def sync_payload(sync: syncs.Sync | None, errors: list[UserError]) -> SyncPayload:
    return SyncPayload(sync=Sync(record=sync) if sync else None, user_errors=errors)
