"""Records that could not be kept."""

from datetime import datetime
from typing import Annotated

import strawberry
from strawberry.scalars import JSON

from domain.pipeline import quarantine
from domain.pipeline.corrections import discard_record, replay_record
from domain.pipeline.quarantine import QuarantineStatus
from domain.tenancy.roles import Ability
from resolvers.connections import After, Connection, First
from resolvers.context import Info
from resolvers.fields import FILTER, Id, Node, about, expose, given, option, resolver, stored
from resolvers.mutations import Payload, attempt
from resolvers.permissions import guarded
from resolvers.syncs.payload import SyncPayload, sync_payload
from resolvers.syncs.sync import Sync, get_sync

expose(
    QuarantineStatus,
    "Whether a quarantined record still needs anyone.",
    OPEN="It does.",
    RESOLVED="A later version of it was kept, or its sync was rolled back.",
    REPLAYED="A person sent it through again.",
    DISCARDED="A person let it go. It stays so if the same record arrives again.",
)


@strawberry.type(description="A record that was held back. Its entity keeps its last good version.")
class QuarantinedRecord(Node):
    record: strawberry.Private[quarantine.Quarantined]

    status: QuarantineStatus = stored("Whether it still needs anyone.")
    type: str = stored("The entity type that it was read as.")
    source_system: str = stored("The system that it came from.")
    source_id: str | None = stored("Its id there, if it has one.")
    origin: str | None = stored("The file that it was in.", name="file")
    line: int | None = stored("Its line in that file.")
    stage: str = stored("The record stage that stopped it: `filter`, `validate` or `sanity`.")
    reason: str = stored("A code, such as `schema_field_missing_required`.")
    message: str = stored("The reason, in words.")
    advice: str = stored("What a person can do about it.")
    values: JSON = stored("Its values as they arrived, by column or property.")
    trace_id: str = stored("On the log lines of its sync.")
    quarantined_at: datetime = stored("When it was last held back.")

    @resolver("The latest sync that held it back.")
    async def sync(self, info: Info) -> Sync:
        return await get_sync(info, self.record.sync_id)


async def find_quarantined(info: Info, id: str) -> QuarantinedRecord | None:
    record = await info.context.load(quarantine.load_quarantined, id)
    return QuarantinedRecord(record=record) if record else None


@strawberry.input(description="Narrows a list of quarantined records.")
class QuarantineFilter:
    sync_id: strawberry.ID | None = option("Last held back by this sync.")
    connector_id: str | None = option("From this connector.")
    reasons: list[str] | None = option("For any of these reasons.")
    status: QuarantineStatus | None = option("Null for any status.", QuarantineStatus.OPEN)


@strawberry.type
class QuarantineQueries:
    @resolver("Records that were held back: by default the open ones.")
    async def quarantine(
        self,
        info: Info,
        filter: Annotated[QuarantineFilter | None, FILTER] = None,
        first: First = 50,
        after: After = None,
    ) -> Connection[QuarantinedRecord]:
        wanted = quarantine.QuarantineFilter(**vars(filter or QuarantineFilter()))
        listing = quarantine.list_quarantined(info.context.visibility, wanted)
        return await Connection.of(
            info, listing, lambda one: QuarantinedRecord(record=one), first, after
        )


@strawberry.type(description="The outcome of discarding a record.")
class QuarantinedRecordPayload(Payload):
    record: QuarantinedRecord | None = given("The record, as discarded.")


@strawberry.type
class QuarantineMutations:
    @guarded(
        "Send a record through the pipeline again. If it still fails, it is held again.",
        Ability.IMPORT,
    )
    async def replay_quarantined_record(
        self,
        info: Info,
        id: Id,
        values: Annotated[JSON | None, about("Corrections, by column or property.")] = None,
    ) -> SyncPayload:
        return sync_payload(*await attempt(info, replay_record, id, values))

    @guarded("Let a record go.", Ability.IMPORT)
    async def discard_quarantined_record(self, info: Info, id: Id) -> QuarantinedRecordPayload:
        held, errors = await attempt(info, discard_record, id)
        record = QuarantinedRecord(record=held) if held else None
        return QuarantinedRecordPayload(record=record, user_errors=errors)
