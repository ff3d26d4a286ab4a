from dataclasses import replace

from domain.findings.rules import RULES
from tests.harness.graphs import automation, edge, graph, node, owned

SENSITIVE = 'types: ["reachable_sensitive_domain"], onPaths: false'


async def test_a_finding_opens_changes_resolves_and_reopens_under_one_id(acme):
    seen = []
    for sensitivity in ("confidential", "confidential", "restricted", "internal", "restricted"):
        await acme.ingest(graph(automation(sensitivity=sensitivity)))
        seen += await acme.findings(SENSITIVE)

    assert len({finding["id"] for finding in seen}) == 1
    assert [
        (one["revision"], one["status"], one["severity"], one["resolution"]) for one in seen
    ] == [
        (1, "ACTIVE", "MEDIUM", None),
        (1, "ACTIVE", "MEDIUM", None),
        (2, "ACTIVE", "HIGH", None),
        (3, "REMEDIATED", "HIGH", "CONDITION_CLEARED"),
        (4, "ACTIVE", "HIGH", None),
    ]


async def test_a_path_counts_its_own_findings(acme):
    items = [*automation(actions=["write"], sensitivity="restricted"), *owned("payroll", "lead")]
    await acme.ingest(graph(items))

    assert await acme.all("authorityPaths", "activeFindingCount maxFindingSeverity") == [
        {"activeFindingCount": 1, "maxFindingSeverity": "CRITICAL"}
    ]


async def test_findings_with_one_cause_form_one_group_and_one_signal(acme):
    others = [
        item
        for name in ("second", "third")
        for item in (node(name, "workload"), edge(name, "RUNS_AS", "payroll-identity"))
    ]
    await acme.ingest(graph([*automation(sensitivity="restricted"), *others]))

    groups = await acme.all("findingGroups", "type severity entityCount cause { name }")
    assert groups == [
        {
            "type": "reachable_sensitive_domain",
            "severity": "HIGH",
            "entityCount": 3,
            "cause": {"name": "payroll-role"},
        },
        {"type": "ownership_unknown", "severity": "MEDIUM", "entityCount": 3, "cause": None},
    ]
    assert await acme.open_signals("kind findingGroup { entityCount }") == [
        {"kind": "finding_opened", "findingGroup": {"entityCount": 3}}
    ]

    await acme.ingest(graph([*automation(), *others]))
    assert await acme.open_signals() == []
    assert await acme.count("findingGroups") == 1


async def test_what_the_platform_manages_stays_out_of_the_default_view(acme):
    workload = node("payroll", "workload", platformManaged=True)
    identity = node("payroll-identity", "identity", platformManaged=True)
    await acme.ingest(graph([*automation(sensitivity="restricted"), workload, identity]))

    assert await acme.count("findingGroups") == len(await acme.open_signals()) == 0
    assert await acme.count("findingGroups", "{includePlatformManaged: true}") == 2

    await acme.ingest(graph([*automation(sensitivity="restricted"), workload]))
    assert await acme.count("findingGroups") == 2  # somebody has given its identity more


async def test_an_identity_is_judged_itself_until_a_workload_runs_as_it(acme):
    items = automation(sensitivity="restricted")
    await acme.ingest(graph([*items[1:5], *items[6:]]))
    await acme.ingest(graph(items))

    found = [(one["entity"]["name"], one["resolution"]) for one in await acme.findings(SENSITIVE)]
    assert found == [("payroll", None), ("payroll-identity", "JUDGED_ELSEWHERE")]


async def test_a_rule_that_throws_resolves_nothing_and_stops_no_other(acme, monkeypatch):
    await acme.ingest(graph(automation(sensitivity="restricted")))
    rule = RULES["reachable_sensitive_domain"]
    monkeypatch.setitem(RULES, rule.type, replace(rule, check=lambda *_: 1 / 0))

    await acme.ingest(graph([*automation(), *owned("payroll", "lead", status="disabled")]))

    active = {finding["type"] for finding in await acme.findings()}
    assert active == {"reachable_sensitive_domain", "orphaned_ownership"}


async def test_argo_cds_controller_reaches_secrets_through_the_cluster_binding(acme, shared_data):
    export = (shared_data / "access/kubernetes/cluster.json").read_bytes()
    await acme.import_files({"cluster.json": export})

    controller = await acme.entity("StatefulSet/argocd/argocd-application-controller")
    [finding] = await acme.findings(
        f'{SENSITIVE}, entityId: "{controller["id"]}"',
        "severity explanation evidencePack {markdown}",
    )
    assert finding["severity"] == "CRITICAL"
    assert "cluster-wide" in finding["explanation"]
    assert "Secrets" in finding["explanation"]
    assert "through ClusterRoleBinding argocd-application-controller " in finding["explanation"]
    first_step = finding["evidencePack"]["markdown"].split("## Remediation\n\n")[1].split("\n")[0]
    assert "from ClusterRoleBinding argocd-application-controller," in first_step
    assert await acme.count("findingGroups") <= 40


async def test_advice_cuts_the_hop_to_an_assumed_identity_and_names_what_is_denied(acme):
    denied = [{"actions": ["iam:*", "kms:*"]}]
    items = [
        *automation("admin", sensitivity="restricted"),
        node("admin-permission", "permission", actions=["*"], exceptions=denied),
        node("ci", "identity"),
        edge("ci", "CAN_ASSUME", "admin-identity"),
    ]
    await acme.ingest(graph(items))

    selection = "entity { name } explanation advice evidencePack { markdown }"
    [found] = [
        one for one in await acme.findings(SENSITIVE, selection) if one["entity"]["name"] == "ci"
    ]

    assert "by acting as identity admin-identity" in found["explanation"]
    assert "That grant leaves out iam:* and kms:*." in found["explanation"]
    assert found["advice"][0].startswith("In hr, stop identity ci from acting as identity admin-")
    assert "| iam:\\* and kms:\\* | no |" in found["evidencePack"]["markdown"]


async def test_a_stale_credentials_pack_shows_what_it_unlocks(acme):
    key = node("key", "credential", expiresAt="2024-01-01")
    await acme.ingest(graph([*automation(), key, edge("payroll-identity", "USES", "key")]))

    [found] = await acme.findings(
        'types: ["stale_credential"]', "explanation evidencePack { markdown }"
    )

    assert (
        found["explanation"] == "Credential key of identity payroll-identity expired on 2024-01-01."
    )
    assert "| payroll-data | read | internal |" in found["evidencePack"]["markdown"]
