"""The parts of the graph format that the demo's graphs share."""

import json
from datetime import datetime
from typing import Any


def graph(system: str, now: datetime, **parts: Any) -> str:
    heading = {"syncId": now.isoformat(), "connectorId": system, "scannedAt": now.isoformat()}
    return json.dumps({"schemaVersion": 1, **heading, **parts})


def node(
    system: str, key: str, node_type: str, name: str | None = None, **properties: Any
) -> dict[str, Any]:
    return {
        "nodeId": key,
        "nodeType": node_type,
        "sourceSystem": system,
        "sourceId": key,
        "displayName": name or key,
        "properties": {field: value for field, value in properties.items() if value},
    }


def edge(source: str, edge_type: str, target: str) -> dict[str, Any]:
    return {"sourceNodeId": source, "edgeType": edge_type, "targetNodeId": target}
