"""A tenant with something of every kind, and a way to read all of it."""

from datetime import UTC, datetime, timedelta
from unittest.mock import patch

from graphql import get_named_type, is_leaf_type, is_required_argument
from sqlalchemy import insert

from domain.workspace import presence
from models.outbox import outbox
from resolvers.schema import schema
from tests.harness.graphs import automation, graph, node
from tests.harness.live import act, propose

ROOTS = schema._schema.query_type.fields
WITH_IDS = {
    name
    for name, type_ in schema._schema.type_map.items()
    if "id" in getattr(type_, "fields", ()) and str(type_.fields["id"].type) == "ID!"
} - {"Tenant", "Connector"}  # a connector's id is a name that its tenant chose


async def fill(workspace):
    items = [*automation(sensitivity="restricted"), node("unfit", "permission")]
    await workspace.ingest(graph(items))
    renewal = datetime.now(UTC).date() + timedelta(50)
    for score in (82, 55):
        header = "id,name,arr,health score,renewal date"
        await workspace.import_csv(
            "account", header, f"a,Alder,777,{score},{renewal}", "b,with,surplus,cells,x,y,z"
        )
    twice = ("c,Pat Quill,pat@a.example,Alder,40,Leeds", "d,Pat Quill,pat@a.example,Alder,40,")
    header, mapping = "id,name,email,Firma,Shoe size,city", '{"Firma": "account_name"}'
    await workspace.import_csv("contact", header, *twice, mapping=mapping)
    await workspace.mutate("setSyncExpectation", connectorId='"crm"', intervalMinutes=1440)
    await workspace.ingest(graph([node("unfit", "permission")]))
    await workspace.decide((await workspace.holds())[0], "REQUEST_CHANGES")
    await workspace.ingest(graph([*items[:1], node("unfit", "permission")]))
    await workspace.mutate("inviteMember", email='"guest@larkspur.example"')
    await workspace.mutate("createApiKey", input='{name: "Nightly", scopes: READ}')
    view = '{name: "Largest", shared: true, filter: {types: "account"}, columns: ["name", "arr"]}'
    await workspace.mutate("createSavedView", input=view)
    with patch.object(presence, "LIFETIME_SECONDS", 3600):
        await workspace.mutate("sendHeartbeat")
    await workspace.mutate("openSupportRequest", subject='"A question"', message='"How?"')
    await workspace.mutate("connect", input='{vendor: "webhook", id: "billing"}')
    alder = (await workspace.entity("a", type="account"))["id"]
    terms = f'{{title: "Terms", text: "Net 30 days.", entityIds: ["{alder}"]}}'
    await workspace.mutate("createDocument", input=terms)
    await workspace.settled()  # or its evaluation could take in the next sync's changes
    await workspace.start("linkData", resource='"payroll-data"', account='"Alder"')
    await act(workspace, "assign_owner", alder, owner="Robin")
    await propose(workspace, "create_task", alder, title="Call")
    fact = f'kind: FACT, text: "It is doing well", entityId: "{alder}"'
    memory = f'{{{fact}, claim: {{field: "health_score", value: 70}}}}'
    kept = await workspace.mutate("createMemory", "memory { id }", input=memory)
    await workspace.mutate("shareMemory", id=f'"{kept["memory"]["id"]}"')
    await _work_with_twin(workspace)
    dead = {"kind": "daily_review", "lock": "spine", "state": "dead", "last_error": "a fault"}
    await workspace.sql(insert(outbox).values(dead))


async def _work_with_twin(workspace):
    chat = 'subscription { twin(input: {message: "Xyzzy"}) { __typename } }'
    async with workspace.subscribe(chat) as results:
        assert all(["errors" not in result async for result in results])
    insights = (await workspace.query("{ briefing { insights { key kind } } }"))["insights"]
    [key] = (one["key"] for one in insights if one["kind"] == "ACCOUNT")
    await workspace.mutate("saveInsight", key=f'"{key}"')
    await workspace.mutate("saveDraft", input='{title: "Greeting", text: "Hello"}')


def selection_of(type_, depth=3, but=()):
    """Every field that needs no argument, a few levels down."""
    parts = ["__typename"]
    for name, field in getattr(type_, "fields", {}).items():
        inner = get_named_type(field.type)
        if any(map(is_required_argument, field.args.values())) or name in (
            "edges",
            "overview",
            *but,
        ):
            continue
        if is_leaf_type(inner):
            parts.append(name)
        elif depth:
            parts.append(f"{name} {{ {selection_of(inner, depth - 1, but)} }}")
    return " ".join(parts)


async def read_lists(workspace):
    """Every root field that needs no argument."""
    return {
        name: await workspace.query(
            f"{{ {name} {{ {selection_of(get_named_type(field.type))} }} }}"
        )
        for name, field in ROOTS.items()
        if not any(map(is_required_argument, field.args.values()))
    }


def ids_in(value, types=WITH_IDS):
    if isinstance(value, dict):
        own = {value["id"]} if value.get("__typename") in types else set()
        return own | ids_in(list(value.values()), types)
    is_list = isinstance(value, list)
    return set().union(*(ids_in(one, types) for one in value)) if is_list else set()
