"""The counts of a sync. Each job adds its own."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Metrics:
    records_fetched: int = 0
    pages_fetched: int = 0
    records_received: int = 0
    records_quarantined: int = 0
    model_checks_made: int = 0
    model_checks_skipped: int = 0
    model_checks_failed: int = 0
    entities_created: int = 0
    entities_updated: int = 0
    entities_unchanged: int = 0
    entities_restored: int = 0
    entities_removed: int = 0
    edges_written: int = 0
    edges_removed: int = 0
    executions_received: int = 0
    authority_paths_created: int = 0
    authority_paths_restored: int = 0
    authority_paths_updated: int = 0
    authority_paths_removed: int = 0
    circuit_breaker_triggered: bool = False
    deletions_blocked: int = 0
    edge_removals_blocked: int = 0
    authority_paths_removal_blocked: int = 0
    breakers: Sequence[Mapping[str, Any]] = ()
    rows_skipped: int = 0
    findings_opened: int = 0
    findings_updated: int = 0
    findings_resolved: int = 0
    signals_opened: int = 0
    evidence_packs_sealed: int = 0

    @property
    def findings_changed(self) -> int:
        return self.findings_opened + self.findings_updated + self.findings_resolved
