"""What a client needs to list a finding and to draw it."""

from tests.harness.graphs import automation, edge, graph, node, owned

TREE = """title authority { asOf omittedCount
  steps { parent relation entity { name } detail warning isCause } }"""


def outline(tree):
    names = [step["entity"]["name"] for step in tree["steps"]]
    return [
        " ".join(filter(None, (names[it["parent"]], it["relation"], name, it["warning"])))
        + " (cause)" * it["isCause"]
        for name, it in zip(names[1:], tree["steps"][1:], strict=True)
    ]


async def test_a_tree_has_the_gravest_access_with_calls_and_owners_and_outlasts_a_fix(acme):
    others = [f"other{number}" for number in range(6)]
    items = [
        *automation(),
        *(node(name, "resource", sensitivity="confidential") for name in others),
        *(edge("payroll-permission", "APPLIES_TO", name) for name in others),
        *automation("admin", ("write",), "restricted")[1:5],
        *automation("admin")[6:],
        node("model", "connection", host="models.example", egress="llm"),
        edge("payroll", "CALLS", "model"),
        *owned("payroll", "Sam", status="departed"),
    ]
    await acme.ingest(graph([*items, edge("payroll-identity", "CAN_ASSUME", "admin-identity")]))
    payroll = await acme.entity("payroll")
    wanted = f'types: "reachable_sensitive_domain", entityId: "{payroll["id"]}"'

    [on_path] = await acme.findings(f"{wanted}, onPaths: true, minSeverity: HIGH", TREE)
    [whole] = await acme.findings(f"{wanted}, withoutRepeats: true", TREE)
    to_admin = [
        "payroll RUNS_AS payroll-identity",
        "payroll-identity CAN_ASSUME admin-identity",
        "admin-identity HAS_ROLE admin-role (cause)",
        "admin-role GRANTS admin-data Restricted",
    ]
    around = ["payroll CALLS model Language model", "payroll OWNED_BY Sam No longer active"]
    assert outline(on_path["authority"]) == to_admin + around
    assert outline(whole["authority"]) == [
        *to_admin,
        "payroll-identity HAS_ROLE payroll-role",
        *(f"payroll-role GRANTS {name} Confidential" for name in others[:4]),
        *around,
    ]
    assert (whole["authority"]["omittedCount"], whole["authority"]["asOf"]) == (3, None)
    assert whole["title"] == "payroll can reach sensitive data"

    await acme.ingest(graph(items))
    [fixed] = await acme.findings(f"{wanted}, status: REMEDIATED, withoutRepeats: true", TREE)
    assert fixed["authority"]["steps"] == on_path["authority"]["steps"]
    assert fixed["authority"]["asOf"] is not None


async def test_a_decision_shows_while_it_waits_and_a_path_repeats_only_what_is_listed(acme):
    await acme.ingest(graph(automation()))
    [whole] = await acme.findings(selection="id")
    [on_path] = await acme.findings("onPaths: true", "id")
    state = "triage pendingTriage"

    async with acme.worker_held_up():
        await acme.mutate("triageFindings", ids=f'"{on_path["id"]}"', to="ACKNOWLEDGED")
        waiting = await acme.findings("onPaths: true", state)
    assert waiting == [{"triage": "OPEN", "pendingTriage": "ACKNOWLEDGED"}]
    assert await acme.findings("withoutRepeats: true", "id") == [whole]
    assert await acme.findings("withoutRepeats: true, triage: ACKNOWLEDGED", state) == [
        {"triage": "ACKNOWLEDGED", "pendingTriage": None}
    ]
