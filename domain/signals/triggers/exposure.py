from datetime import datetime

from domain.severity import Severity
from domain.signals.facts import ExposureFacts
from domain.signals.trigger import Draft, Limits, Threshold, Trigger


def data_exposed(facts: ExposureFacts, limits: Limits, now: datetime) -> Draft | None:
    """It is for the account's manager, so it names and counts nothing in the access graph."""
    if facts.worst < limits["severity"]:
        return None
    return Draft(
        facts.worst,
        f"{facts.account_name} has data within reach of an access risk",
        f"A {facts.worst.name.lower()} finding concerns something that could reach this customer's"
        " data. That does not show that any was read or lost. Whoever looks after access can say"
        " more.",
        {"worst_severity": facts.worst.name},
    )


DATA_EXPOSED = Trigger(
    "data_exposed",
    "A serious finding touches an account's data.",
    data_exposed,
    ("account",),
    (
        Threshold(
            "severity",
            "Of the finding: from 1 for low to 4 for critical.",
            Severity.HIGH.value,
            Severity.LOW.value,
            Severity.CRITICAL.value,
        ),
    ),
)
