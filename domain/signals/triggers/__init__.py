"""The trigger registry, by what each trigger looks at."""

from domain.signals.triggers import cluster, connectors, exposure, findings, memories
from domain.signals.triggers.of_entities import ACCOUNT_TRIGGERS as ACCOUNT_TRIGGERS
from domain.signals.triggers.of_entities import RECORD_TRIGGERS as RECORD_TRIGGERS

CONNECTOR_TRIGGERS = (connectors.STALE_DATA, connectors.SYNC_FAILED, connectors.DELETION_HELD)
GROUP_TRIGGERS = (findings.FINDING_OPENED,)
EXPOSURE_TRIGGERS = (exposure.DATA_EXPOSED,)
MEMORY_TRIGGERS = (memories.MEMORY_CONFLICT,)
CLUSTER_TRIGGERS = (cluster.SIGNAL_CLUSTER,)
