"""Creating, changing and removing records."""

import asyncio
from contextlib import suppress
from typing import Annotated

import strawberry
from strawberry.scalars import JSON

from domain.pipeline import edits, syncs
from domain.pipeline.edits import Edited
from domain.tenancy.roles import Ability
from resolvers.context import Context, Info
from resolvers.entities.interface import Entity
from resolvers.entities.objects import find_entity
from resolvers.fields import Id, about, given, option, resolver
from resolvers.mutations import Payload, UserError, attempt
from resolvers.permissions import guarded
from resolvers.syncs.sync import Sync

PATIENCE_SECONDS = 10


@strawberry.input(description="A record that is made in Spine.")
class CreateRecordInput:
    type: str = given("Any business type, or one of the tenant's own.")
    fields: JSON = given("By canonical name. A field such as `account_id` takes an entity's id.")


@strawberry.input(description="A change to some of a record's fields.")
class UpdateRecordInput:
    fields: JSON | None = option("By canonical name; null empties one. Later syncs keep them.")
    revert: list[str] | None = option("Fields that go back to what the sources say.")


@strawberry.type(description="The outcome of an edit.")
class RecordPayload(Payload):
    edited: strawberry.Private[Edited | None]

    @resolver("The sync that does the work.")
    def sync(self) -> Sync | None:
        return Sync(record=self.edited.sync) if self.edited else None

    @resolver("The entity's id, which is known at once.")
    def entity_id(self) -> strawberry.ID | None:
        return strawberry.ID(self.edited.entity_id) if self.edited else None

    @resolver(
        f"The entity, as edited. This waits up to {PATIENCE_SECONDS} seconds for a worker, and is"
        " null if none came or the request has an idempotency key: then follow `sync`."
    )
    async def entity(self, info: Info) -> Entity | None:
        if self.edited and await _is_applied(info.context, self.edited.sync.id):
            return await find_entity(info, self.edited.entity_id)
        return None


async def _is_applied(context: Context, sync_id: str) -> bool:
    if context.is_in_one_transaction:  # so no worker can see the sync yet
        return False
    topic = syncs.sync_topic(context.member.tenant_id, sync_id)
    with context.services.wakeups.alarm(topic) as alarm, suppress(TimeoutError):
        async with asyncio.timeout(PATIENCE_SECONDS):
            while True:
                sync = await context.require(syncs.load_syncs, sync_id)
                if sync.applied_at or sync.finished_at:
                    return sync.applied_at is not None
                await alarm.wait()
    return False


def _payload(edited: Edited | None, errors: list[UserError]) -> RecordPayload:
    return RecordPayload(edited=edited, user_errors=errors)


@strawberry.type
class RecordMutations:
    @guarded("Make a record. It takes the same checks as a row of a file.", Ability.EDIT)
    async def create_record(
        self, info: Info, input: Annotated[CreateRecordInput, about("The record.")]
    ) -> RecordPayload:
        return _payload(*await attempt(info, edits.create_record, input.type, input.fields))

    @guarded(
        "Change a record. A member's value outranks a source's until it is reverted.", Ability.EDIT
    )
    async def update_record(
        self, info: Info, id: Id, input: Annotated[UpdateRecordInput, about("The change.")]
    ) -> RecordPayload:
        change = (id, input.fields, input.revert or ())
        return _payload(*await attempt(info, edits.update_record, *change))

    @guarded("Remove a record that was made in Spine. Its past is kept.", Ability.EDIT)
    async def remove_record(self, info: Info, id: Id) -> RecordPayload:
        return _payload(*await attempt(info, edits.remove_record, id))
