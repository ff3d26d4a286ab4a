"""Every metric. docs/monitoring.md lists them too."""

from bisect import bisect_left
from dataclasses import dataclass
from math import inf

# By series. Keys are stored, so their spelling never changes.
Counts = dict[str, float]

_REQUEST_SECONDS = (0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 10, 30, inf)
# 300 and 900 are objectives, which only a bucket's own bound measures exactly.
_WORK_SECONDS = (0.01, 0.05, 0.25, 1, 2.5, 5, 15, 30, 60, 120, 300, 900, 3600, inf)


@dataclass(frozen=True)
class Metric:
    name: str
    description: str
    label: str | None = None

    def series(self, label: str = "", part: str | float = "") -> str:
        return f"{self.name}|{label}|{part}"


class Counter(Metric):
    def of(self, amount: int = 1, label: str = "") -> Counts:
        return {self.series(label): amount} if amount else {}


@dataclass(frozen=True)
class Histogram(Metric):
    bounds: tuple[float, ...] = _WORK_SECONDS

    def of(self, seconds: float, label: str = "") -> Counts:
        bound = self.bounds[bisect_left(self.bounds, seconds)]
        return {self.series(label, bound): 1, self.series(label, "sum"): max(seconds, 0)}


@dataclass(frozen=True)
class Gauge(Metric):
    """Worked out at each scrape, by the database's `measure_gauges`."""

    otherwise: float = 0  # when there is nothing to measure


SYNCS_STARTED = Counter("sync_started_total", "Syncs accepted, or started again after failing.")
SYNCS_COMPLETED = Counter("sync_completed_total", "Syncs that ended in any way but FAILED.")
SYNCS_FAILED = Counter("sync_failed_total", "Syncs that ended FAILED.")
SYNC_DURATION = Histogram("sync_duration_seconds", "From a sync's arrival to its completion.")
EVIDENCE_DELAY = Histogram("evidence_delay_seconds", "From a sync's evaluation to its last pack.")
JOB_DURATION = Histogram("job_duration_seconds", "The attempt that ended a job.", "job_type")
STAGE_DURATION = Histogram("stage_duration_seconds", "The stages of completed syncs.", "stage")
STAGE_RETRIES = Counter("stage_retry_total", "Retries, by the stage that had stopped.", "stage")
PATHS_CREATED = Counter("authority_paths_created_total", "Authority paths created or restored.")
PATHS_REMOVED = Counter("authority_paths_removed_total", "Authority paths removed.")
FINDINGS_OPENED = Counter("findings_opened_total", "Findings opened.")
FINDINGS_RESOLVED = Counter("findings_resolved_total", "Findings resolved.")
BREAKER_TRIPS = Counter("circuit_breaker_trips_total", "Scans whose removals were held.")
RECORDS_RECEIVED = Counter("records_received_total", "Records in the scans that were applied.")
RECORDS_QUARANTINED = Counter("records_quarantined_total", "Those of them that were quarantined.")
INVARIANT_FAILURES = Counter("invariant_failures_total", "Checks of a sync's result that failed.")
GRAPHQL_DURATION = Histogram(
    "graphql_duration_seconds", "Queries and mutations over HTTP.", "operation", _REQUEST_SECONDS
)

METRICS: tuple[Counter | Histogram | Gauge, ...] = (
    SYNCS_STARTED,
    SYNCS_COMPLETED,
    SYNCS_FAILED,
    SYNC_DURATION,
    EVIDENCE_DELAY,
    JOB_DURATION,
    STAGE_DURATION,
    STAGE_RETRIES,
    PATHS_CREATED,
    PATHS_REMOVED,
    FINDINGS_OPENED,
    FINDINGS_RESOLVED,
    BREAKER_TRIPS,
    RECORDS_RECEIVED,
    RECORDS_QUARANTINED,
    INVARIANT_FAILURES,
    GRAPHQL_DURATION,
    Gauge("queue_depth", "Jobs that are due, and not running.", "queue"),
    Gauge("queue_wait_seconds", "How long the oldest of them has been due.", "queue"),
    Gauge("dead_letters", "Jobs that have used up their retries.", "queue"),
    Gauge("checkpoint_age_seconds", "The longest that a running job has been quiet.", "queue"),
    Gauge("heartbeat_age_seconds", "Since a worker last reported for a duty.", "duty", inf),
    Gauge("connectors_scheduled", "Connectors that have an interval."),
    Gauge("connectors_late", "Those of them with no good sync for twice their interval."),
    Gauge("sync_age_seconds", "The age of the oldest of their last good syncs."),
)
