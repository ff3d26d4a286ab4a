from datetime import datetime

from domain.registry.titles import spoken
from domain.severity import Severity
from domain.signals.facts import ClusterFacts
from domain.signals.trigger import Draft, Limits, Threshold, Trigger
from domain.signals.triggers.of_entities import ENTITY_TRIGGERS

# Of every trigger, not just those counted: a cluster's absence would hint at a hidden signal.
_REVEALS = [name for one in ENTITY_TRIGGERS for name in one.reveals]


def signal_cluster(facts: ClusterFacts, limits: Limits, now: datetime) -> Draft | None:
    """An account's records count once for each kind: five late invoices are one trouble."""
    own = [one.kind for one in facts.signals if one.is_own]
    kinds = sorted((*own, *{one.kind for one in facts.signals if not one.is_own}))
    if len(kinds) < limits["signals"]:
        return None
    named = ", ".join(map(spoken, kinds))
    return Draft(
        Severity.CRITICAL,
        f"{facts.name} has {len(kinds)} serious signals at once",
        f"These are high or critical: {named}. The threshold is {limits['signals']}.",
        {"kinds": kinds},
    )


SIGNAL_CLUSTER = Trigger(
    "signal_cluster",
    "One entity has several high or critical signals.",
    signal_cluster,
    _REVEALS,
    thresholds=(Threshold("signals", "How many.", 3, 2, 20),),
)
