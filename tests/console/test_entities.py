import csv
import json

import pytest
from playwright.async_api import expect

from tests.harness.browser import MARKUP, PHONE, flaws_of
from tests.knowledge.shelving import paste

pytestmark = pytest.mark.browser


async def test_a_tenants_own_type_is_listed_narrowed_sorted_and_exported(visitor, acme):
    await acme.mutate("defineType", input='{name: "site_visit", domain: SERVICE}')
    for field in ('name: "cost", kind: MONEY', 'name: "customer", refersTo: "account"'):
        await acme.mutate("defineField", input=f'{{type: "site_visit", {field}}}')
    await acme.import_csv("account", "id,name", f"a,{MARKUP}")
    visits = (f"{n},{'Survey' if n % 2 else 'Repair'} {n:02},{n}00 EUR,a" for n in range(1, 31))
    await acme.import_csv("site_visit", "id,name,cost,customer", *visits)

    page = await visitor.open("/records/custom_site_visit", acme.token)
    rows = page.get_by_role("row")
    await expect(rows.nth(1).get_by_role("cell")).to_have_text(["Repair 02", MARKUP, "€200"])
    await page.get_by_role("button", name="Next").click()
    await expect(page.get_by_text("26\N{EN DASH}30 of 30 site visits")).to_be_visible()

    await page.get_by_label("Filter site visits").fill("survey")
    await expect(page.get_by_text("15 site visits")).to_be_visible()
    await page.get_by_role("button", name="Add filter").click()
    await page.get_by_label("Field").select_option("Cost")
    await page.get_by_label("Value").fill("2700")
    await page.get_by_role("button", name="Apply").click()
    await page.get_by_role("button", name="Cost", exact=True).click()
    await page.reload()

    await expect(rows.get_by_role("link", name="Survey")).to_have_text(["Survey 29", "Survey 27"])
    async with page.expect_download() as saving:
        await page.get_by_role("button", name="Export CSV").click()
    saved = (await (await saving.value).path()).read_text(encoding="utf-8-sig")
    assert [row["cost"] for row in csv.DictReader(saved.splitlines())] == ["2900", "2700"]
    assert await flaws_of(page) == []


async def test_an_account_is_found_and_shows_who_said_what_and_when(visitor, acme):
    await acme.import_csv("account", "id,name,health score,city", f"a,Alder {MARKUP},82,Leeds")
    await acme.import_csv("account", "id,name,city", f"b,Other,{MARKUP}", source="billing")
    alder, other = [(await acme.entity(one))["id"] for one in "ab"]
    merging = f'{{entityIds: {json.dumps([alder, other])}, survivorId: "{alder}"}}'
    await acme.start("mergeEntities", input=merging)
    await acme.import_csv("account", "id,name,health score,city", f"a,Alder {MARKUP},55,Leeds")
    await acme.edit("update", id=alder, fields={"city": "York"})
    await paste(acme, f"Terms {MARKUP}", "Alder may cancel early.", entityIds=[alder])

    page = await visitor.open("/search?text=alder", acme.token)
    await expect(page.get_by_text("Search is by words alone")).to_be_visible()
    await expect(page.get_by_text("2 results")).to_be_visible()
    await page.get_by_label("Type").select_option("Documents")
    await expect(page.get_by_text("1 result,")).to_be_visible()
    async with page.expect_download() as saving:
        await page.get_by_role("button", name=f"Download Terms {MARKUP}").click()
    assert (await (await saving.value).path()).read_text() == "Alder may cancel early."
    assert await flaws_of(page) == []

    await page.set_viewport_size(PHONE)
    await page.goto(f"{visitor.url}/#/entities/{other}")
    await expect(page.get_by_role("heading", level=1)).to_have_text(f"Alder {MARKUP}")
    await expect(page.get_by_text("was merged into this one")).to_be_visible()
    details, timeline = (page.get_by_role("region", name=one) for one in ("Details", "Timeline"))
    for said in ("York", "An edit in Spine", "crm says Leeds", f"billing says {MARKUP}"):
        await expect(details).to_contain_text(said)
    await expect(page.get_by_role("region", name="Signals")).to_contain_text("fell from 82 to 55")
    await expect(timeline).to_contain_text("Health score: 82 → 55")
    await expect(page.get_by_role("region", name="Findings")).to_have_count(0)
    assert await flaws_of(page) == []

    await page.goto(f"{visitor.url}/#/entities/{alder}")
    await timeline.get_by_label("Show").select_option("Its own changes")
    await expect(timeline).not_to_contain_text("fell from")
    await timeline.get_by_role("button", name="View as it was then").last.click()
    await expect(page.get_by_role("alert")).to_contain_text("You are looking at the past")
    await expect(details.get_by_text("82", exact=True)).to_be_visible()
    await expect(details).not_to_contain_text("York")
    await page.get_by_label("As of").fill("2020-01-01")
    await expect(page.get_by_text("Spine did not know of it yet")).to_be_visible()
    await page.get_by_role("button", name="Back to the present").click()
    await expect(details).to_contain_text("York")
