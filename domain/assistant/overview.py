"""An Entity360 as evidence, a layer at a time."""

from collections.abc import Iterator, Mapping
from typing import Any

from domain.assistant.events import Step
from domain.assistant.inquiry import Inquiry
from domain.assistant.tools import Exposures, Overview
from domain.errors import NotFound

# Each has room of its own, so that long notes cannot crowd out the signals.
_LAYERS = {
    "Read the record": ("entity", "completeness", "freshness"),
    "Read its signals": ("situations", "signals"),
    "Read its findings": ("findings",),
    "Read what can reach its data": ("reachedBy",),
    "Read whose data it can reach": ("reaches",),
    "Read its memories": ("memories",),
    "Read its notes, activities and documents": ("context", "documents"),
    "Compared those with the record": ("suggestedChanges",),
    "Read its goals and relations": ("goals", "relatedCounts", "related"),
}


async def look_at(inquiry: Inquiry, entity_id: str) -> Mapping[str, Any]:
    overview: Mapping[str, Any] | None = await inquiry.run(Overview(id=entity_id))
    if overview is None:
        raise NotFound("there is no entity with this id", field="entityId")
    entity, reaches = overview["entity"], []
    if entity["type"] in ("workload", "identity"):
        reaches = (await inquiry.run(Exposures(automation_id=entity["id"])))["nodes"]
    return {**overview, "reaches": reaches}


def read_layers(inquiry: Inquiry, overview: Mapping[str, Any]) -> Iterator[Step]:
    """A step for each layer that is not empty."""
    for title, names in _LAYERS.items():
        if filled := {name: overview[name] for name in names if nodes_of(overview, name)}:
            yield inquiry.note(title, filled)


def nodes_of(overview: Mapping[str, Any], layer: str) -> Any:
    value = overview[layer]
    return value.get("nodes", value) if isinstance(value, dict) else value
