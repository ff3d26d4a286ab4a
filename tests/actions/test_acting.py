"""What actions do, where, and when they count as confirmed."""

from datetime import timedelta

import pytest
from starlette.responses import JSONResponse, Response

from domain.connectors import polling
from tests.harness.graphs import automation, graph
from tests.harness.live import act, connect, propose, reread, sync
from tests.vendors import fake_salesforce
from tests.vendors.checks import is_write


@pytest.fixture
async def org(acme, vendors):
    org = vendors["salesforce"].new_account()
    org.alder = org.put("Account", Name="Alder", Industry="Timber")
    await connect(acme, org, types=["account"])
    org.alder_id = (await acme.entity(org.alder))["id"]
    return org


async def test_without_a_live_source_they_are_done_in_the_workspace(acme):
    await acme.import_csv("account", "id,name,arr", "a,Alder,100 EUR")
    await acme.ingest(graph(automation()))
    alder, job = (
        (await acme.entity("a"))["id"],
        (await acme.all("entities", "id", 'filter: {types: "workload"}'))[0]["id"],
    )
    viewer = await acme.colleague("viewer", role="viewer")
    done = [
        await act(acme, "update_field", alder, field="arr", value="250"),
        await act(acme, "assign_owner", alder, owner="Pat Quill"),
        await act(acme, "add_note", alder, body="Renewal agreed\nin principle"),
        await act(
            acme, "create_task", alder, title="Send it", due_date="2027-01-05", assignee="viewer"
        ),
        await act(acme, "assign_owner", job, owner="Pat Quill"),
    ]
    assert {(one["state"], one["connectorId"]) for one in done} == {("CONFIRMED", None)}
    assert (done[0]["before"], done[0]["parameters"]["value"]) == (
        {"amount": "100", "currency": "EUR"},
        {"amount": "250", "currency": "EUR"},
    )
    seen = await viewer.overview(alder, "entity { fields } context { nodes { name } }")
    assert (seen["entity"]["fields"]["arr"]["amount"], seen["entity"]["fields"]["owner"]) == (
        "250",
        "Pat Quill",
    )
    assert {one["name"] for one in seen["context"]["nodes"]} == {"Renewal agreed", "Send it"}

    for action, entity_id, parameters, words in (
        ("fax", alder, {}, "create_task"),
        ("create_task", alder, {"title": " "}, "title"),
        ("create_task", alder, {"title": "A", "assignee": "nobody"}, "no such member"),
        ("add_note", alder, {"body": "\N{ZERO WIDTH SPACE}"}, "blank"),
        ("add_note", None, {"body": "A"}, "needs an entity"),
        ("update_field", alder, {"field": "arr", "value": "lots"}, "arr: the value is"),
        ("update_field", job, {"field": "name", "value": "A"}, "comes from scans"),
        ("github_issue", alder, {"title": "A"}, "there is none"),
    ):
        code, message = await propose(acme, action, entity_id, **parameters)
        assert (code, words in message) == ("INVALID", True), message

    restricted = await acme.colleague("restricted", role="manager", hidden=["account.arr"])
    assert await reread(restricted, done[0]) is None
    assert (await propose(restricted, "update_field", alder, field="arr", value="1"))[
        0
    ] == "INVALID"


async def test_a_change_at_the_source_is_confirmed_only_by_a_sync_that_shows_it(acme, org):
    org.answer(Response(status_code=204), when=is_write)  # says yes, and does nothing
    ignored = await act(acme, "update_field", org.alder_id, field="industry", value="Paper")
    done = await act(acme, "update_field", org.alder_id, field="name", value="Alder Ltd")
    assert (done["connectorId"], done["state"]) == ("salesforce", "EXECUTED")
    shown = await sync(acme, "salesforce")
    assert (await reread(acme, done))["run"]["confirmedBySyncId"] == shown["id"]
    assert (await reread(acme, ignored))["state"] == "EXECUTED"

    org.answer(
        JSONResponse([{"errorCode": "FIELD_CUSTOM_VALIDATION_EXCEPTION"}], 400), when=is_write
    )
    refused = await act(acme, "update_field", org.alder_id, field="industry", value="Pulp")
    assert refused["state"] == "FAILED"
    assert refused["run"]["error"].endswith('VALIDATION_EXCEPTION"}]')


async def test_a_lost_answer_leaves_one_task_which_the_next_load_confirms(acme, org, monkeypatch):
    monkeypatch.setattr(polling, "SETTLING", timedelta(0))

    async def lose_the_answer(request):
        if is_write(request):
            await fake_salesforce.create(org, request)
            return Response(status_code=502)
        return None

    org.answer(Response(status_code=429), when=is_write)
    org.hooks.append(lose_the_answer)
    done = await act(acme, "create_task", org.alder_id, title="Call back")
    assert [task["Subject"] for task in org.rows["Task"].values()] == ["Call back"]
    assert done["state"] == "CONFIRMED"
    seen = await acme.overview(org.alder_id, "context { nodes { type name } }")
    assert seen["context"]["nodes"] == [{"type": "activity", "name": "Call back"}]


@pytest.mark.slow
async def test_a_held_load_confirms_nothing_that_it_shows(acme, org):
    others = [org.put("Account", Name=name) for name in ("Birch", "Cedar", "Elm")]
    await sync(acme, "salesforce", full=True)
    done = await act(acme, "update_field", org.alder_id, field="industry", value="Paper")
    lost = {key: org.rows["Account"].pop(key) for key in others}
    await sync(acme, "salesforce", full=True)
    assert (len(await acme.holds()), (await reread(acme, done))["state"]) == (1, "EXECUTED")
    org.rows["Account"] |= lost
    healthy = await sync(acme, "salesforce", full=True)
    assert (await reread(acme, done))["run"]["confirmedBySyncId"] == healthy["id"]
