from datetime import datetime

from domain.findings.groups import Group
from domain.severity import Severity
from domain.signals.trigger import Draft, Limits, Trigger
from domain.tenancy.visibility import GRAPH


def finding_opened(group: Group, limits: Limits, now: datetime) -> Draft | None:
    """One signal for a serious group of findings, however many it holds."""
    if not group.finding_count or group.severity < Severity.HIGH or group.platform_managed:
        return None
    severity = Severity(group.severity)
    return Draft(
        severity,
        group.title,
        f"The worst of the active findings with this cause is {severity.name.lower()}.",
        {"finding_group_id": group.id, "finding_type": group.type},
    )


FINDING_OPENED = Trigger(
    "finding_opened", "A group of findings is high or critical.", finding_opened, (GRAPH,)
)
