from datetime import datetime

from domain.registry.titles import spoken
from domain.severity import Severity
from domain.signals.facts import ConflictFacts
from domain.signals.trigger import Draft, Limits, Trigger
from domain.signals.wording import spelt

_SURE_FROM = 0.5


def memory_conflict(facts: ConflictFacts, limits: Limits, now: datetime) -> Draft:
    """It never quotes the memory, whose author may yet take it back or forget it."""
    entity, field = facts.entity, facts.field
    truth, name = entity.fields[field], spoken(field)
    return Draft(
        Severity.MEDIUM if facts.confidence >= _SURE_FROM else Severity.LOW,
        f"A shared memory disagrees with the {name} of {entity.name}",
        f"The memory has {spelt(facts.remembered)}, and the record has {spelt(truth)}.",
        {
            "memory_id": facts.memory_id,
            "field": field,
            "remembered": facts.remembered,
            "truth": truth,
        },
        reveals=facts.reveals,
    )


MEMORY_CONFLICT = Trigger(
    "memory_conflict", "A shared memory contradicts a record.", memory_conflict
)
