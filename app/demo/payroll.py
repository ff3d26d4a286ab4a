"""A fictional payroll job, in the graph format: no owner left, an old key, a call to a model."""

from datetime import datetime, timedelta
from functools import partial

from app.demo.graphs import edge, graph, node

_SYSTEM = "demo-automations"
_node = partial(node, _SYSTEM)


def payroll_graph(now: datetime) -> dict[str, str]:
    parts = {
        "nodes": [
            _node("job", "workload", "Payroll export"),
            _node("account", "identity", "payroll-sync"),
            _node("writer", "role", "HR writer"),
            _node("write", "permission", "Write", actions=["read", "write"]),
            _node("payroll", "resource", "Payroll database", sensitivity="restricted"),
            _node("lead", "owner", "Former HR systems lead", kind="person", status="disabled"),
            _node("key", "credential", "payroll-sync key", rotatedAt="2023-02-01"),
            _node("model", "connection", "Summariser", host="models.example", egress="llm"),
        ],
        "edges": [
            edge(source, edge_type, target)
            for source, edge_type, target in (
                ("job", "RUNS_AS", "account"),
                ("account", "HAS_ROLE", "writer"),
                ("writer", "GRANTS", "write"),
                ("write", "APPLIES_TO", "payroll"),
                ("job", "OWNED_BY", "lead"),
                ("job", "CALLS", "model"),
                ("account", "USES", "key"),
            )
        ],
        "evidence": [
            {
                "sourceSystem": _SYSTEM,
                "sourceId": "run-1",
                "actorNodeId": "account",
                "resourceNodeId": "payroll",
                "action": "write",
                "occurredAt": (now - timedelta(days=2)).isoformat(),
            }
        ],
        "coverage": [
            {
                "sourceSystem": _SYSTEM,
                "from": (now - timedelta(days=120)).isoformat(),
                "to": now.isoformat(),
            }
        ],
    }
    return {"automations.json": graph(_SYSTEM, now, **parts)}
