"""Fictional automations that handle customers' data, and what says whose data is where."""

from datetime import datetime
from functools import partial
from itertools import pairwise

from app.demo.graphs import edge, graph, node

_SYSTEM = "demo-support"
_node = partial(node, _SYSTEM)
TAG = "customer"

# Each with its owner's status, if it ever had one, whether it calls a model, and what it reads.
_AUTOMATIONS = (
    ("Ticket summariser", None, True, ("ticket archive", "Alder Freight attachments")),
    ("Call note taker", "disabled", True, ("call recordings", "Alder Freight attachments")),
    ("Renewal forecaster", "active", True, ("warehouse",)),
    ("Archive cleaner", None, False, ("ticket archive", "Hazel Hotels attachments")),
)
_TAGGED = {"Alder Freight attachments": "alder-freight", "Hazel Hotels attachments": "108"}
_RECORDED = ("103", "106")  # the CRM's ids


def support_graph(now: datetime) -> dict[str, str]:
    nodes = {"model": _node("model", "connection", host="models.example", egress="llm")}
    edges = [
        {
            "sourceNodeId": "call recordings",
            "edgeType": "HOLDS_DATA_OF",
            "targetRef": {"sourceSystem": "demo-crm", "sourceId": account},
        }
        for account in _RECORDED
    ]
    for name, owner, calls_model, stores in _AUTOMATIONS:
        chain = [
            _node(name, "workload"),
            _node(f"{name} account", "identity"),
            _node(f"{name} role", "role"),
            _node(f"{name} reads", "permission", actions=["read"]),
        ]
        keys = [one["nodeId"] for one in chain]
        nodes |= dict(zip(keys, chain, strict=True))
        for (source, target), type_ in zip(
            pairwise(keys), ("RUNS_AS", "HAS_ROLE", "GRANTS"), strict=True
        ):
            edges.append(edge(source, type_, target))
        for store in stores:
            tags = {TAG: _TAGGED[store]} if store in _TAGGED else None
            nodes[store] = _node(store, "resource", sensitivity="internal", tags=tags)
            edges.append(edge(keys[-1], "APPLIES_TO", store))
        if owner:
            lead = f"{name} lead"
            nodes[lead] = _node(lead, "owner", kind="person", status=owner)
            edges.append(edge(name, "OWNED_BY", lead))
        if calls_model:
            edges.append(edge(name, "CALLS", "model"))
    return {"support.json": graph(_SYSTEM, now, nodes=list(nodes.values()), edges=edges)}


def data_map() -> str:
    """The security team's spreadsheet. `billing` is a namespace of the cluster."""
    return (
        "Resource,Customer\n"
        "ticket archive,Alder Freight\n"
        "ticket archive,birch-clinics.example\n"
        "ticket archive,Cedar Credit\n"
        "billing,Elm Outfitters\n"
        "warehouse,All customers\n"
    )
