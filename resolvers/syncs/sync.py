"""Syncs, listed and live."""

import asyncio
import time
from collections.abc import AsyncGenerator
from datetime import datetime
from typing import Annotated

import strawberry

from domain.authority.paths import list_path_changes
from domain.connectors.loads import load_loads
from domain.errors import NotFound
from domain.hitl.items import load_items
from domain.pipeline import syncs
from domain.pipeline.checkpoints import Checkpoint, Stage, load_checkpoints
from domain.pipeline.metrics import Metrics
from domain.pipeline.report import Reading
from domain.pipeline.rollback import obstacle_to_rollback
from domain.pipeline.safety.holds import load_hold_ids
from domain.pipeline.syncs import SyncStatus
from domain.sources.scan import ScanMode
from domain.store.entity import Change
from domain.store.history import list_changes
from domain.tenancy.roles import Ability
from resolvers.connections import After, Connection, First
from resolvers.connectors.loads import Load
from resolvers.context import Info
from resolvers.entities.interface import Entity
from resolvers.entities.objects import find_entity
from resolvers.fields import FILTER, Id, Node, about, expose, option, resolver, stored
from resolvers.history import EntityVersion, PathChange, entity_version
from resolvers.permissions import guarded, guarded_subscription
from resolvers.syncs.details import SyncCheckpoint, SyncMetrics, SyncReading

_FRAME_SECONDS = 0.05

expose(
    SyncStatus,
    "How far a sync has come.",
    PENDING="Stored, and waiting for its turn.",
    RUNNING="In one of its stages.",
    COMPLETED="All that it brought can be queried.",
    COMPLETED_WITH_ERRORS="Applied, but a check of the result failed: see `lastError`.",
    FAILED="Stopped: see `failedStage` and `lastError`.",
    SUPERSEDED="A newer scan of the same scope came first, so only its usage logs were kept.",
)
expose(
    ScanMode,
    "What it means when something is absent from a scan.",
    FULL="It is gone.",
    INCREMENTAL="Nothing.",
    TARGETED="It is gone, if it is of a type that the scan names.",
)


@strawberry.type(description="One delivery of data from one connector.")
class Sync(Node):
    record: strawberry.Private[syncs.Sync]
    stages: strawberry.Private[list[Checkpoint] | None] = None  # if they were read with it

    connector_id: str = stored("Who delivered it. For a file, that is its source.")
    external_id: str = stored("The `syncId` that its sender gave, or else a random one.")
    importer: str = stored("What read it, such as `aws`, or what it is, such as `rollback`.")
    mode: ScanMode = stored("What absence from it means.")
    status: SyncStatus = stored("How far it has come.")
    scanned_at: datetime = stored("When its source was read.")
    submitted_at: datetime = stored("When Spine received it.")
    submitted_by: str = stored("The member who sent it.")
    applied_at: datetime | None = stored("When its changes to entities and paths took effect.")
    finished_at: datetime | None = stored(
        "When it ended. As an `asOf`, it shows all that the sync did."
    )
    failed_stage: Stage | None = stored("Where it failed, if it did.")
    last_error: str | None = stored("Why it failed, or is being tried again.")
    error_code: str | None = stored("If it failed by being refused: such as `QUOTA_EXCEEDED`.")
    trace_id: str = stored("On its log lines and spans. A replay may change it.")
    origin_id: strawberry.ID | None = stored("The sync that it rolls back or replays.")
    superseded_by: strawberry.ID | None = stored("The newer scan.", name="supersededById")
    rolled_back_by: strawberry.ID | None = stored("The sync that undid it.", name="rolledBackById")

    @resolver(
        "What it counted. Zero until its stage has ended, and where it would tell what is hidden."
    )
    def metrics(self) -> SyncMetrics:
        return SyncMetrics(record=Metrics(**self.record.metrics))

    @resolver("Whether `rollbackSync` would undo it, for a member who may ask that.")
    def can_be_rolled_back(self) -> bool:
        return obstacle_to_rollback(self.record) is None

    @resolver(
        "The `DeletionHold` of its removals, open or not. Null if a later scan has taken that"
        " over, or the caller may not see it."
    )
    async def hold_id(self, info: Info) -> strawberry.ID | None:
        hold_id = await info.context.load(load_hold_ids, self.record.id)
        hold = await info.context.load(load_items, hold_id)
        return strawberry.ID(hold.id) if hold else None

    @resolver("Its fetching, if it is a live connector's.")
    async def load(self, info: Info) -> Load | None:
        record = await info.context.load(load_loads, self.record.id)
        return Load(record=record) if record else None

    @resolver("How it read each file, or each type of node.")
    def readings(self) -> list[SyncReading]:
        return [
            SyncReading(record=Reading(**one)) for one in self.record.report.get("readings", ())
        ]

    @resolver("What it assumed or left out.")
    def warnings(self) -> list[str]:
        return list(self.record.report.get("warnings", ()))

    @resolver("Signs that the scan is incomplete, such as a truncated page.")
    def scan_errors(self) -> list[str]:
        return list(self.record.report.get("errors", ()))

    @resolver("The stages that it has started, in order.")
    async def checkpoints(self, info: Info) -> list[SyncCheckpoint]:
        found = self.stages
        if found is None:
            found = await info.context.load(load_checkpoints, self.record.id)
        return [SyncCheckpoint(record=checkpoint) for checkpoint in found or ()]

    @resolver("What it did to entities.")
    async def changes(
        self,
        info: Info,
        change: Annotated[Change | None, about("Only changes of this kind.")] = None,
        first: First = 50,
        after: After = None,
    ) -> Connection[EntityVersion]:
        listing = list_changes(info.context.visibility, self.record.id, change)
        return await Connection.of(info, listing, entity_version, first, after)

    @resolver("What it did to authority paths.")
    async def path_changes(
        self, info: Info, first: First = 50, after: After = None
    ) -> Connection[PathChange]:
        listing = list_path_changes(info.context.visibility, self.record.id)
        return await Connection.of(info, listing, lambda one: PathChange(record=one), first, after)

    @resolver(
        "For a rollback: up to 200 entities that it left, or left edges of, as changed since."
    )
    async def skipped_entities(self, info: Info) -> list[Entity]:
        skipped = self.record.report.get("skipped", ())
        found = await asyncio.gather(*(find_entity(info, entity_id) for entity_id in skipped))
        return list(filter(None, found))


async def find_sync(info: Info, id: str | None) -> Sync | None:
    record = await info.context.load(syncs.load_syncs, id)
    return Sync(record=record) if record else None


async def get_sync(info: Info, id: str) -> Sync:
    return Sync(record=await info.context.require(syncs.load_syncs, id))


@strawberry.input(description="Narrows a list of syncs.")
class SyncFilter:
    connector_id: str | None = option("From this connector.")
    statuses: list[SyncStatus] | None = option("With any of these statuses.")


@strawberry.type
class SyncQueries:
    @guarded("One sync.", Ability.READ, Ability.IMPORT)
    async def sync(self, info: Info, id: Id) -> Sync | None:
        return await find_sync(info, id)

    @resolver("Syncs, the newest first.")
    async def syncs(
        self,
        info: Info,
        filter: Annotated[SyncFilter | None, FILTER] = None,
        first: First = 50,
        after: After = None,
    ) -> Connection[Sync]:
        wanted = syncs.SyncFilter(**vars(filter or SyncFilter()))
        listing = syncs.list_syncs(info.context.visibility, wanted)
        return await Connection.of(info, listing, lambda one: Sync(record=one), first, after)


@strawberry.type
class SyncSubscriptions:
    @guarded_subscription(
        "A sync as it is now, and as it moves on, until it ends.", Ability.READ, Ability.IMPORT
    )
    async def sync_progress(self, info: Info, id: Id) -> AsyncGenerator[Sync, None]:
        context, last, checked_at = info.context, None, time.monotonic()
        topic = syncs.sync_topic(context.member.tenant_id, id)
        with context.services.wakeups.alarm(topic) as alarm:
            while True:
                async with context.transaction() as tx:
                    sync = (await syncs.load_syncs(tx, context.visibility, [id])).get(id)
                    stages = (await load_checkpoints(tx, context.visibility, [id])).get(id, [])
                if sync is None:
                    raise NotFound("there is no sync with this id")
                if (sync, stages) != last:
                    yield Sync(record=sync, stages=stages)
                if SyncStatus(sync.status).is_final:
                    return
                last = sync, stages
                # A small sync passes its stages faster than anybody could watch them.
                await asyncio.gather(alarm.wait(), asyncio.sleep(_FRAME_SECONDS))
                if time.monotonic() - checked_at > 1:
                    await context.sign_in()
                    checked_at = time.monotonic()
