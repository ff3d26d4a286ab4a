import json

import pytest
from sqlalchemy import func, update

from domain.findings import posture
from domain.tenancy.roles import MemberRole
from models.findings import finding_decisions
from tests.harness.graphs import ago, automation, automations, graph, logs, node, owned, use

SENSITIVE = 'types: ["reachable_sensitive_domain"], onPaths: false'
OWNED = owned("payroll", "lead")
PROPOSAL = "item { id revision title }"


def scan(sensitivity="confidential", actions=("read",)):
    return graph([*automation(sensitivity=sensitivity, actions=actions), *OWNED])


@pytest.fixture
async def group(acme):
    await acme.ingest(scan())
    [found] = await acme.all("findingGroups", "id")
    return json.dumps(found["id"])


async def triage(workspace):
    await workspace.settled()
    [finding] = await workspace.findings(SENSITIVE, "status triage")
    assert finding["status"] == "ACTIVE"
    return finding["triage"], await workspace.count("findingGroups")


@pytest.mark.parametrize(("to", "groups"), [("ACKNOWLEDGED", 1), ("FALSE_POSITIVE", 0)])
async def test_a_decision_survives_scans_until_the_severity_rises(acme, group, to, groups):
    await acme.mutate("triageFindings", ids=group, to=to, comment='"Seen | twice"')
    await acme.ingest(scan())
    assert await triage(acme) == (to, groups)
    [finding] = await acme.findings(SENSITIVE, "evidencePack { sequence markdown }")
    assert finding["evidencePack"]["sequence"] == 2
    assert f"| {to} | operator |  |  | Seen \\| twice |" in finding["evidencePack"]["markdown"]

    await acme.ingest(scan("restricted"))
    assert await triage(acme) == ("OPEN", 1)


async def test_a_risk_is_accepted_by_a_second_person_until_it_expires(acme, group):
    terms = {"ids": group, "until": f'"{ago(-30)}"', "reason": '"Until the migration"'}
    item = (await acme.mutate("proposeRiskAcceptance", PROPOSAL, **terms))["item"]
    about = "2 findings (medium at worst) about workload payroll"
    assert item["title"] == f"Accept the risk of {about} until {ago(-30)[:10]}"
    assert (await acme.decide(item))["userErrors"][0]["code"] == "FORBIDDEN"
    assert await triage(acme) == ("OPEN", 1)

    await (await acme.colleague("second")).decide(item)
    assert await triage(acme) == ("ACCEPTED_RISK", 0)
    [finding] = await acme.findings(SENSITIVE, "decisions { decidedBy proposedBy }")
    assert finding["decisions"] == [{"decidedBy": "second", "proposedBy": "operator"}]

    ours = update(finding_decisions).filter_by(tenant_id=acme.tenant_id)
    await acme.sql(ours.values(expires_at=func.now()))
    await acme.run_daily_review()
    assert await triage(acme) == ("OPEN", 1)
    assert await acme.refusal("triageFindings", ids=group, to="ACCEPTED_RISK") == "INVALID"
    assert (
        await acme.refusal("proposeRiskAcceptance", **terms | {"until": f'"{ago(1)}"'}) == "INVALID"
    )


async def test_approval_accepts_only_the_severity_that_was_proposed(acme, group):
    terms = {"ids": group, "until": f'"{ago(-30)}"', "reason": '"Only confidential"'}
    item = (await acme.mutate("proposeRiskAcceptance", PROPOSAL, **terms))["item"]
    await acme.ingest(scan("restricted"))

    await (await acme.colleague("second")).decide(item)

    assert await triage(acme) == ("OPEN", 1)


@pytest.mark.parametrize(("later", "left"), [([], []), (["delete"], ["gained delete on"])])
async def test_an_approved_baseline_takes_in_only_the_drift_that_was_proposed(acme, later, left):
    await acme.ingest(scan("internal"))
    await acme.ingest(scan("internal", ["read", "write"]))
    entity_id = json.dumps((await acme.entity("payroll"))["id"])
    item = (await acme.mutate("proposeBaseline", PROPOSAL, entityId=entity_id, reason='"Meant"'))[
        "item"
    ]
    await acme.ingest(scan("internal", ["read", "write", *later]))

    await (await acme.colleague("second")).decide(item)

    drift = [finding["explanation"] for finding in await acme.findings()]
    assert len(drift) == len(left)
    assert all(words in explanation for words, explanation in zip(left, drift, strict=True))


async def test_an_assigned_owner_and_sensitivity_survive_scans_and_can_be_cleared(acme):
    await acme.ingest(graph(automation()))
    workload, resource = [
        json.dumps((await acme.entity(key))["id"]) for key in ("payroll", "payroll-data")
    ]

    await acme.start("assignOwner", input=f'{{entityId: {workload}, name: "Platform lead"}}')
    await acme.start("assignSensitivity", resourceId=resource, sensitivity='"restricted"')
    await acme.ingest(graph(automation(sensitivity="public")))

    [finding] = await acme.findings()
    assert "Why restricted: assigned by operator" in finding["explanation"]
    [pack] = await acme.findings(SENSITIVE, "evidencePack { markdown }")
    assert "as restricted was assigned by operator" in pack["evidencePack"]["markdown"]

    await acme.start("assignSensitivity", resourceId=resource, sensitivity="null")
    assert await acme.findings() == []
    await acme.start("assignOwner", input=f"{{entityId: {workload}}}")
    assert [one["type"] for one in await acme.findings()] == ["orphaned_ownership"]


async def test_an_override_does_not_keep_a_removed_resource_alive(acme):
    await acme.ingest(graph(automations(4)))
    resource = json.dumps((await acme.entity("job3-data"))["id"])
    await acme.start("assignSensitivity", resourceId=resource, sensitivity='"restricted"')

    await acme.ingest(graph(automations(3)))
    assert (await acme.entity("job3-data", "removedAt"))["removedAt"]

    await acme.ingest(graph(automations(4)))
    assert (await acme.entity("job3-data", "fields"))["fields"]["sensitivity"] == "restricted"


async def test_intervals_and_posture_follow_a_finding_through_its_life(acme):
    for sensitivity in ("restricted", "internal", "confidential"):
        await acme.ingest(scan(sensitivity))
    await acme.start("evaluateFindings")

    [finding] = await acme.findings(SENSITIVE, "intervals { closedAt resolution }")
    snapshots = await acme.all("posture", "counts { severity onPaths count }")
    trend = await acme.all("posture", "bySeverity { severity count }", "daily: true")

    assert [(bool(one["closedAt"]), one["resolution"]) for one in finding["intervals"]] == [
        (True, "CONDITION_CLEARED"),
        (False, None),
    ]
    worst = [{count["severity"] for count in snapshot["counts"]} for snapshot in snapshots]
    assert worst == [{"MEDIUM"}, {"MEDIUM"}, set(), {"HIGH"}]
    assert {one["severity"]: one["count"] for one in trend[0]["bySeverity"]}["MEDIUM"] == 1


async def test_a_snapshot_that_fails_does_not_fail_the_sync(acme, monkeypatch):
    monkeypatch.setattr(posture, "DISMISSED", ["\0"])

    await acme.ingest(scan())

    assert (await acme.all("posture", "takenAt"), len(await acme.findings())) == ([], 1)


async def test_a_dismissal_covers_an_entitys_paths_but_not_wider_access(acme):
    await acme.ingest(scan("restricted", ["create"]))
    [finding] = await acme.findings(SENSITIVE)
    member = await acme.colleague("analyst", role=MemberRole.MEMBER)
    dismissal = {"ids": json.dumps(finding["id"]), "to": "FALSE_POSITIVE"}
    assert await member.refusal("triageFindings", **dismissal) == "FORBIDDEN"

    await acme.mutate("triageFindings", **dismissal)
    assert await triage(acme) == ("FALSE_POSITIVE", 0)

    everything = node("payroll-data", "resource", sensitivity="restricted", breadth=4)
    await acme.ingest(graph([*automation(actions=["create"]), *OWNED, everything]))
    assert await triage(acme) == ("OPEN", 1)


async def test_a_finding_that_cannot_be_evaluated_can_still_be_triaged(acme):
    await acme.ingest(graph([*automation(), *OWNED], **logs(use(150), until=20)))
    await acme.ingest(graph([*automation(), *OWNED], **logs(since=5)))
    [dormant] = await acme.findings()

    await acme.mutate("triageFindings", ids=json.dumps(dormant["id"]), to="ACKNOWLEDGED")
    await acme.settled()

    assert await acme.findings(selection="triage") == [{"triage": "ACKNOWLEDGED"}]
