"""What a sync counted, read and went through."""

from datetime import datetime

import strawberry
from strawberry.scalars import JSON

from domain.pipeline.checkpoints import Checkpoint, Stage
from domain.pipeline.metrics import Metrics
from domain.pipeline.references import ReferenceCount
from domain.pipeline.report import Reading
from domain.pipeline.safety.breakers import Breaker
from resolvers.fields import expose, resolver, stored
from resolvers.syncs.references import ReferenceReading

expose(
    Stage,
    "The stages of a sync, in order.",
    name="SyncStage",
    FETCH="Reads from the vendor, for a live connector.",
    IMPORT="Reads the stored payload.",
    RESOLVE="Checks each record and maps it to the schema.",
    RECONCILE="Works out what would change.",
    PROJECT="Writes the Spine, in one commit.",
    EVALUATE="Updates findings and signals.",
    PUBLISH="Seals evidence packs.",
)


@strawberry.type(description="How one breaker judged a scan.")
class BreakerReading:
    record: strawberry.Private[Breaker]

    name: str = stored("Such as `entities`, `entities.identity`, `paths` or `slow_leak`.")
    removals: int = stored("What would go. For `slow_leak`, how far below the peak that ends.")
    total: int = stored("What there was in scope. For `slow_leak`, the peak.")
    ratio: float = stored("The one over the other.")
    threshold: float = stored("The highest ratio that passes.")
    tripped: bool = stored("Whether the ratio is above it.")


@strawberry.type(description="Received = created + updated + unchanged + quarantined.")
class SyncMetrics:
    record: strawberry.Private[Metrics]

    records_fetched: int = stored("For a live connector: how many have come so far.")
    pages_fetched: int = stored("And in how many pages.")
    records_received: int = stored("Rows and nodes in the payload.")
    records_quarantined: int = stored("Those that could not be kept.")
    model_checks_made: int = stored("High-value records that the language model checked.")
    model_checks_skipped: int = stored("Those that it was not asked about, because of a limit.")
    model_checks_failed: int = stored("Those left unchecked because it failed. They lose nothing.")
    entities_created: int = stored("Those that Spine had never seen.")
    entities_updated: int = stored("Those that changed an entity, or brought one back.")
    entities_unchanged: int = stored("Those that changed nothing.")
    entities_restored: int = stored("Of those updated, the ones that were brought back.")
    entities_removed: int = stored("Entities that it removed, at once or after approval.")
    edges_written: int = stored("Edges that it added or changed.")
    edges_removed: int = stored("Edges that it took back. Another connector's stay.")
    executions_received: int = stored("Entries of usage logs, new or not.")
    authority_paths_created: int = stored("Paths that Spine had never seen.")
    authority_paths_restored: int = stored("Paths that came back.")
    authority_paths_updated: int = stored("Paths whose grants changed.")
    authority_paths_removed: int = stored("Paths that ceased.")
    circuit_breaker_triggered: bool = stored("Whether a breaker kept it from removing anything.")
    deletions_blocked: int = stored("The entities that it would otherwise have let go of.")
    edge_removals_blocked: int = stored("The edges that it would otherwise have removed.")
    authority_paths_removal_blocked: int = stored("The paths that would otherwise have ceased.")
    rows_skipped: int = stored("For a rollback: entities and edges that had changed since.")
    findings_opened: int = stored("Findings that opened or reopened.")
    findings_updated: int = stored("Active findings that changed.")
    findings_resolved: int = stored("Findings that ceased to be active.")
    signals_opened: int = stored("New signals.")
    evidence_packs_sealed: int = stored("One for each change to a finding.")

    @resolver("Each breaker that had removals to judge, whether it tripped or not.")
    def breakers(self) -> list[BreakerReading]:
        return [BreakerReading(record=Breaker(**one)) for one in self.record.breakers]


@strawberry.type(description="The latest run of one stage.")
class SyncCheckpoint:
    record: strawberry.Private[Checkpoint]

    stage: Stage = stored("Which stage.")
    attempts: int = stored("How many times it has started.")
    started_at: datetime = stored("When it last started.")
    finished_at: datetime | None = stored("When that run ended, if it has.")


@strawberry.type(description="How a sync read one file, or all the nodes of one type.")
class SyncReading:
    record: strawberry.Private[Reading]

    file: str | None = stored("The file's name. Null for nodes.")
    type: str = stored("The entity type that it was read as.")
    received: int = stored("Its records.")
    quarantined: int = stored("Those that could not be kept.")
    mapped: JSON = stored("The field that each column or property went to.", name="mapping")
    ignored: list[str] = stored("The columns and properties that the schema has no field for.")
    unreadable: JSON = stored("For each field, how many changed records had a bad value in it.")

    @resolver("How each reference that the file has a column for fared.")
    def references(self) -> list[ReferenceReading]:
        return [ReferenceReading(record=ReferenceCount(**one)) for one in self.record.references]
