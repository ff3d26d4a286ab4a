"""Reasons to doubt that a connector's data is current."""

from datetime import datetime

from domain.severity import Severity
from domain.signals.facts import ConnectorFacts
from domain.signals.trigger import Draft, Limits, Threshold, Trigger
from domain.signals.wording import duration


def stale_from(connector: ConnectorFacts, limits: Limits) -> datetime | None:
    if connector.scanned_at is None or connector.expected_every is None:
        return None
    return connector.scanned_at + connector.expected_every * (1 + limits["grace_percent"] / 100)


def stale_data(connector: ConnectorFacts, limits: Limits, now: datetime) -> Draft | None:
    since = stale_from(connector, limits)
    last, every = connector.scanned_at, connector.expected_every
    if since is None or last is None or every is None or now < since:
        return None
    return Draft(
        Severity.MEDIUM,
        f"{connector.id} has not synced since {last:%Y-%m-%d %H:%M} UTC",
        f"It is expected every {duration(every)}, and is late by more than"
        f" {limits['grace_percent']}% of that.",
        {
            "connector_id": connector.id,
            "last_scanned_at": last.isoformat(),
            "interval_minutes": int(every.total_seconds()) // 60,
        },
    )


def sync_failed(connector: ConnectorFacts, limits: Limits, now: datetime) -> Draft | None:
    if connector.failure is None:
        return None
    return Draft(
        Severity.HIGH,
        f"The latest sync of {connector.id} failed",
        f"No sync of it has worked since one failed: {connector.failure.cause}",
        {"connector_id": connector.id, "sync_id": connector.failure.sync_id},
    )


def deletion_held(connector: ConnectorFacts, limits: Limits, now: datetime) -> Draft | None:
    held = connector.held
    if held is None:
        return None
    counts = ("entities_removed", "edges_removed", "authority_paths_removed")
    return Draft(
        Severity.HIGH,
        f"Removals from {connector.id} are held for review",
        "A scan no longer reported so much that a breaker kept it. Nothing is removed until"
        " somebody approves the hold.",
        {"connector_id": connector.id, "hitl_item_id": held.item_id}
        | {name: held.preview[name] for name in counts},
        reveals=held.reveals,
    )


STALE_DATA = Trigger(
    "stale_data",
    "A connector with an expected interval is late.",
    stale_data,
    thresholds=(Threshold("grace_percent", "How late, as a share of the interval.", 25, 0, 1_000),),
)
SYNC_FAILED = Trigger("sync_failed", "A connector's latest import failed.", sync_failed)
DELETION_HELD = Trigger(
    "deletion_held", "A connector's removals are held, and nobody has decided.", deletion_held
)
