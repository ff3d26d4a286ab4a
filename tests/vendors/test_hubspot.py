import time

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from starlette.responses import JSONResponse, Response

from domain.vendors.hubspot_text import as_html, as_text
from tests.harness.live import (
    act,
    connect,
    connect_by_oauth,
    connector,
    names,
    states_after_sync,
    sync,
)
from tests.harness.stack import until
from tests.vendors import fake_hubspot
from tests.vendors.checks import SECRET, ago, fields_by_id, listen
from tests.vendors.fake import WEBHOOK_SECRET
from tests.vendors.fake_hubspot import is_creation, signed
from tests.vendors.fakes import PUBLIC_URL

pytestmark = pytest.mark.slow


@pytest.fixture
def portal(vendors):
    return vendors["hubspot"].new_account()


def companies(portal, titles):
    return [portal.put("companies", name=title, at=ago(days=2)) for title in titles]


def at(path):
    return lambda request: request.url.path.endswith(path)


def some(fields, wanted):
    return [fields.get(name) for name in wanted.split()]


@settings(max_examples=30)
@given(st.lists(st.text("ab <>&;\"'/#p", min_size=1).map(str.strip).filter(bool)).map("\n".join))
def test_text_stays_text_in_a_body(text):
    assert as_text(as_html(text)) == text
    assert as_text(f"<style>p {{}}</style><p>{as_html(text)}<p>End") == f"{text}\nEnd".strip()


async def test_records_read_as_their_export_files_do(acme, portal):
    await acme.import_csv("account", "Record ID,Company name", "96,Old name", source="hubspot")
    portal.page_size = 2
    oldest, alder, other = companies(portal, "ABC")
    left = portal.hire("Lee", "Left", "lee@larkspur.example", archived=True)
    *_, sam = (portal.hire(name, "Rep", f"{name}@larkspur.example") for name in ("A", "B", "Sam"))
    about = {"industry": "PAPER_FOREST_PRODUCTS", "yearly_value": "1200.500"}
    portal.put("companies", alder, hubspot_owner_id=left, **about)
    pat = portal.put("contacts", firstname="Pat", lastname="Quill")
    won = {"pipeline": "77", "dealstage": "772", "deal_currency_code": "JPY"}
    deal = portal.put("deals", dealname="Renewal", amount="5000.00", hubspot_owner_id=sam, **won)
    ticket = portal.put("tickets", subject="Help", hs_pipeline_stage="4", hs_ticket_priority="LOW")
    task = portal.put("tasks", hs_task_subject="Call", hs_task_status="NOT_STARTED")
    note = portal.put("notes", hs_note_body="<div><p>Likes <b>R&amp;D</b></p><p>a lot</p></div>")
    for company in (oldest, other, alder):
        portal.link("contacts", pat, "companies", company, is_primary=company == alder)
    for object_, id_ in (("deals", deal), ("tickets", ticket), ("tasks", task)):
        portal.link(object_, id_, "companies", alder)
        portal.link(object_, id_, "contacts", pat)
    portal.link("notes", note, "deals", deal)
    await connect_by_oauth(acme, portal)

    assert await names(acme, "account") == list("ABC")
    seen = await acme.overview(
        (await acme.entity(alder))["id"], "entity { fields } relatedCounts { type count }"
    )
    assert some(seen["entity"]["fields"], "industry arr owner") == [
        "Paper & Forest Products",
        {"amount": "1200.5", "currency": "EUR"},
        "Lee Left",
    ]
    assert {one["type"]: one["count"] for one in seen["relatedCounts"]} == dict.fromkeys(
        ("contact", "opportunity", "ticket", "activity"), 1
    )
    fields = (await acme.entity(deal, "fields"))["fields"]
    assert some(fields, "pipeline stage is_closed amount owner contact_id") == [
        "Renewals",
        "Closed Won",
        True,
        {"amount": "5000", "currency": "JPY"},
        "Sam Rep",
        pat,
    ]
    fields = (await acme.entity(ticket, "fields"))["fields"]
    assert some(fields, "status is_closed priority") == ["All good", True, "Low"]
    activities = await fields_by_id(acme, "activity")
    assert some(activities[task], "activity_type name status") == ["task", "Call", "Not started"]
    assert some(activities[note], "activity_type name description opportunity_id") == [
        "note",
        "Likes R&D",
        "Likes R&D\na lot",
        deal,
    ]


async def test_a_delta_brings_changes_deletions_and_merges_through_any_fault(acme, portal):
    first, kept, twin, one, two, *rest = companies(portal, "ABCDEFGHIJKLMNOPQRST")
    pat = portal.put("contacts", firstname="Pat", at=ago(days=2))
    portal.link("contacts", pat, "companies", first)
    await connect_by_oauth(acme, portal, types=["account", "contact"])
    old_ids = [(await acme.entity(id_))["id"] for id_ in (twin, one, two)]

    portal.put("companies", first, name="Renamed")
    portal.put("companies", name="Shown late", at=ago(minutes=50))
    portal.put("contacts", pat, lastname="Quill")
    portal.merge("companies", kept, twin, into=kept)
    new_id = portal.merge("companies", one, two)
    for id_ in rest[:3]:
        portal.archive("companies", id_)
    portal.page_size, portal.calls_left, searches, bins = 2, 3, [], []
    portal.hooks += [
        lambda request: at("companies/search")(request) and searches.append(time.monotonic()),
        lambda request: at("objects/companies")(request) and bins.append(time.monotonic()),
    ]
    portal.answer(
        Response(status_code=429, headers={"Retry-After": "0.2"}),
        JSONResponse({"policyName": "SECONDLY"}, 429),
        Response(status_code=500),
        when=at("search"),
    )
    in_part = {"status": "COMPLETE", "results": [], "errors": [{"category": "INTERNAL_ERROR"}]}
    for path in ("objects/companies/batch/read", "contacts/companies/batch/read"):
        portal.answer(JSONResponse(in_part, 207), when=at(path))
    portal.expire_tokens()
    done = await sync(acme, "hubspot")

    assert (done["metrics"]["recordsReceived"], portal.refreshes) == (5, 1)
    assert min(searches[1] - searches[0], bins[1] - bins[0]) >= 0.2
    assert await names(acme, "account") == [*"BDIJKLMNOPQR", "Renamed", "S", "Shown late", "T"]
    survivors = [await acme.overview(id_, "entity { sourceId }") for id_ in old_ids]
    assert [one["entity"]["sourceId"] for one in survivors] == [kept, new_id, new_id]
    fields = (await acme.entity(pat, "fields"))["fields"]
    assert some(fields, "name account_id") == ["Pat Quill", first]

    portal.answer(JSONResponse({"policyName": "DAILY"}, 429))
    await acme.mutate("syncConnector", id='"hubspot"')

    async def complaint():
        return (await connector(acme, "hubspot", "lastError"))["lastError"]

    assert "daily API calls" in await until(complaint)
    await acme.mutate("disconnect", id='"hubspot"')


@pytest.mark.long
async def test_over_ten_thousand_changes_in_one_window(acme, portal):
    await connect(acme, portal, types=["account"])
    moment = ago(minutes=1)
    ids = [
        portal.put("companies", at=moment, domain=f"{n}.example")
        for n in range(fake_hubspot.MOST_RESULTS + 250)
    ]
    gone, untouched = [], iter(reversed(ids))

    def shift_the_results(request):
        """A record that has been read goes, and one that has not changes again."""
        if at("search")(request) and sum(map(at("search"), portal.calls)) > 1:
            gone.append(ids[len(gone)])
            portal.archive("companies", gone[-1])
            portal.put("companies", next(untouched), city="Leeds")

    portal.hooks.append(shift_the_results)
    done = await sync(acme, "hubspot")
    load = await acme.query(
        f'{{ sync(id: "{done["id"]}") {{ load {{ kind types {{ records }} }} }} }}'
    )
    assert load["load"] == {"kind": "DELTA", "types": [{"records": len(ids)}]}
    assert len(gone) > 50
    assert await acme.count("entities", '{types: "account"}') == len(ids) - len(gone)


async def test_a_fresh_signed_event_shows_what_no_search_does(acme, portal, prompt_loads):
    alder, birch = companies(portal, "AB")
    pat, erased, *_ = (portal.put("contacts", firstname=name, at=ago(days=2)) for name in "PQRS")
    url = (await connect(acme, portal, types=["contact"]))["connector"]["webhookUrl"]
    send = await listen(acme, "hubspot")

    def event(subscription, **more):
        return {"portalId": int(portal.id), "subscriptionType": subscription, **more}

    portal.link("contacts", pat, "companies", alder)
    del portal.rows["contacts"][erased]
    events = [
        event("contact.associationChange", fromObjectId=int(pat), toObjectId=int(alder)),
        event("contact.privacyDeletion", objectId=int(erased)),
        event("conversation.creation", objectId=1),
    ]
    body, headers = signed(events, SECRET, url)
    for refused in (
        signed(events, "another secret", url),
        signed(events, SECRET, f"{url}2"),
        signed(events, SECRET, url, age=301),
        (body, headers | {"X-HubSpot-Request-Timestamp": str(int(time.time() * 1000) + 1000)}),
        (body + b" ", headers),
        (body, {}),
    ):
        assert await send(*refused) == 401
    assert await send(*signed({"no": "list"}, SECRET, url)) == 422
    assert await names(acme, "contact") == list("PQRS")
    assert [await send(body, headers) for _ in range(2)] == [202, 409]
    assert await names(acme, "contact") == list("PRS")
    assert (await fields_by_id(acme, "contact"))[pat]["account_id"] == alder

    # The operator's app sends every account's events to one address, in their generic form.
    portal.link("contacts", pat, "companies", birch, is_primary=True)
    generic = event("object.associationChange", fromObjectTypeId="0-1", fromObjectId=int(pat))
    shared = f"{PUBLIC_URL}/webhooks/hubspot"
    assert await send(*signed([generic], WEBHOOK_SECRET, shared), to=shared) == 202
    assert (await fields_by_id(acme, "contact"))[pat]["account_id"] == birch


async def test_a_task_and_a_note_are_made_once_though_answers_are_lost(acme, portal):
    [alder], ticket = companies(portal, "A"), portal.put("tickets", subject="Help")
    for title in "XYZ":
        portal.link("tasks", portal.put("tasks", hs_task_subject=title), "companies", alder)
    sam = portal.hire("Sam", "Rep", "sam@larkspur.example")
    await acme.colleague("sam@larkspur.example", role="viewer")
    await connect(acme, portal, types=["account", "ticket"])

    def lose_the_answer(request):
        if is_creation(request):
            fake_hubspot.create(portal, request)
            return Response(status_code=504)
        return None

    portal.page_size = 2
    portal.answer(Response(status_code=429), Response(status_code=502), when=is_creation)
    portal.hooks.append(lose_the_answer)
    alder_id, ticket_id = [(await acme.entity(one))["id"] for one in (alder, ticket)]
    given = {"title": "Call", "due_date": "2027-01-05", "assignee": "sam@larkspur.example"}
    done = [
        await act(acme, "create_task", alder_id, **given),
        await act(acme, "add_note", ticket_id, body="<b>Calm</b>\nnow"),
    ]
    assert await states_after_sync(acme, "hubspot", done) == ["CONFIRMED"] * 2
    [task], [note] = portal.present("tasks")[3:], portal.present("notes")
    assert task["values"]["hubspot_owner_id"] == sam
    assert note["values"]["hs_note_body"].startswith("&lt;b&gt;Calm&lt;/b&gt;<br>now<br>")
    assert list(portal.links["tickets", ticket, "notes"]) == [note["id"]]
    shown = await fields_by_id(acme, "activity")
    assert some(shown[task["id"]], "name occurred_at account_id") == [
        "Call",
        "2027-01-05T12:00:00+00:00",
        alder,
    ]


async def test_fields_and_owners_are_changed_in_hubspots_own_terms(acme, portal):
    deal = portal.put("deals", dealname="Renewal", pipeline="77", dealstage="771", description="A")
    sam, _ = (portal.hire("Sam", "Rep", f"{one}@larkspur.example") for one in ("sam", "sam2"))
    await connect(acme, portal, types=["opportunity"])
    deal_id, values = (await acme.entity(deal))["id"], portal.rows["deals"][deal]["values"]

    async def update(field, value):
        return await act(acme, "update_field", deal_id, field=field, value=value)

    done = [
        await update("stage", "closed won"),
        await update("amount", "1,250.50 EUR"),
        await update("description", None),
        await act(acme, "assign_owner", deal_id, owner="Sam@larkspur.example"),
    ]
    assert await states_after_sync(acme, "hubspot", done) == ["CONFIRMED"] * 4
    assert some(values, "dealstage amount description hubspot_owner_id") == [
        "772",
        "1250.5",
        "",
        sam,
    ]

    for field, value, words in (
        ("amount", "5 USD", "in EUR, not USD"),
        ("stage", "Appointment Scheduled", "which are Due, Closed Won"),
        ("owner", "Sam Rep", "give sam@larkspur.example or sam2@"),
        ("probability", 40, "no property for probability"),
    ):
        refused = await update(field, value)
        assert (refused["state"], words in refused["run"]["error"]) == ("FAILED", True), refused

    def lose_the_answer_and_rename(request):
        if request.method == "PATCH":
            fake_hubspot.update(portal, request)
            portal.put("deals", deal, dealname="A colleague's, since")
            return Response(status_code=504)
        return None

    portal.hooks.append(lose_the_answer_and_rename)
    assert (await update("name", "Ours"))["state"] == "EXECUTED"
    assert values["dealname"] == "A colleague's, since"
