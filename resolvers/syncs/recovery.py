"""Undoing and redoing syncs, and the jobs that ran out of retries."""

from datetime import datetime
from enum import StrEnum
from typing import Annotated

import strawberry

from domain.ids import Prefix, with_prefix
from domain.pipeline import recovery
from domain.pipeline.rollback import request_rollback
from domain.tenancy.roles import Ability
from resolvers.connections import After, Connection, First
from resolvers.context import Info
from resolvers.fields import Id, Node, about, expose, given, resolver, stored
from resolvers.mutations import Payload, UserError, attempt
from resolvers.permissions import guarded
from resolvers.syncs.payload import SyncPayload, sync_payload
from resolvers.syncs.sync import Sync, find_sync


class ReplayStart(StrEnum):
    FAILED_JOB = "failed_job"
    PAYLOAD = "payload"


expose(
    ReplayStart,
    "Where a replay starts.",
    FAILED_JOB="The same sync goes on from the job that failed.",
    PAYLOAD="A new sync reads the stored payload, with the same scan time.",
)


@strawberry.type(description="A job that failed each time that it was tried.")
class DeadLetter(Node):
    record: strawberry.Private[recovery.DeadLetter]

    kind: str = stored("Such as `sync_ingestion`.")
    subject: strawberry.ID | None = stored("The sync or item that it was for.", name="subjectId")
    attempts: int = stored("How many times it was tried.")
    last_error: str = stored("Why it last failed.")
    queued_at: datetime = stored("When its work was asked for.")

    @resolver("Its sync, which says where it failed.")
    async def sync(self, info: Info) -> Sync | None:
        return await find_sync(info, with_prefix(self.record.subject, Prefix.SYNC))


@strawberry.type(description="The outcome of dealing with a dead letter.")
class DeadLetterPayload(Payload):
    dead_letter: DeadLetter | None = given("As it was. It is no longer listed.")


def _letter_payload(
    letter: recovery.DeadLetter | None, errors: list[UserError]
) -> DeadLetterPayload:
    dead_letter = DeadLetter(record=letter) if letter else None
    return DeadLetterPayload(dead_letter=dead_letter, user_errors=errors)


async def find_dead_letter(info: Info, id: str) -> DeadLetter | None:
    record = await info.context.load(recovery.load_dead_letters, id)
    return DeadLetter(record=record) if record else None


@strawberry.type
class RecoveryQueries:
    @resolver("Jobs that ran out of retries, the oldest first.")
    async def dead_letters(
        self, info: Info, first: First = 50, after: After = None
    ) -> Connection[DeadLetter]:
        listing = recovery.list_dead_letters()
        return await Connection.of(info, listing, lambda one: DeadLetter(record=one), first, after)


@strawberry.type
class RecoveryMutations:
    @guarded(
        "Undo a sync with a new one. What has changed since is skipped, and listed.",
        Ability.OPERATE,
    )
    async def rollback_sync(self, info: Info, id: Id) -> SyncPayload:
        return sync_payload(*await attempt(info, request_rollback, id))

    @guarded("Run a sync again.", Ability.OPERATE)
    async def replay_sync(
        self,
        info: Info,
        id: Id,
        start: Annotated[ReplayStart, about("Where to start.")] = ReplayStart.FAILED_JOB,
    ) -> SyncPayload:
        replay = recovery.replay_payload if start is ReplayStart.PAYLOAD else recovery.resume_sync
        return sync_payload(*await attempt(info, replay, id))

    @guarded("Queue a dead job again, with its retries restored.", Ability.OPERATE)
    async def redrive_dead_letter(self, info: Info, id: Id) -> DeadLetterPayload:
        return _letter_payload(*await attempt(info, recovery.redrive, id))

    @guarded(
        "Forget a dead job. Its sync stays failed, and can still be replayed.", Ability.OPERATE
    )
    async def discard_dead_letter(self, info: Info, id: Id) -> DeadLetterPayload:
        return _letter_payload(*await attempt(info, recovery.discard_dead_letter, id))
