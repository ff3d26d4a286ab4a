"""From the ranked groups to one finding, a decision about it, and its evidence."""

import asyncio
import json
import re

import pytest
from playwright.async_api import expect

from tests.harness.browser import MARKUP, PHONE, flaws_of
from tests.harness.commands import spine
from tests.harness.graphs import automation, edge, graph, node

pytestmark = pytest.mark.browser


async def expose_a_customer(acme):
    await acme.import_csv("account", "id,name,arr,currency", f"a,{MARKUP},1200,USD")
    named = (
        node("payroll", "workload"),
        node("payroll-role", "role"),
        node("payroll-data", "resource", sensitivity="restricted"),
    )
    items = [*automation(), *(one | {"displayName": MARKUP} for one in named)]
    await acme.ingest(graph([*items, edge("payroll-data", "HOLDS_DATA_OF", ("crm", "a"))]))


async def saved(page, button, folder):
    async with page.expect_download() as started:
        await page.get_by_role("button", name=button).click()
    download = await started.value
    await download.save_as(folder / download.suggested_filename)
    return folder / download.suggested_filename


async def test_a_group_leads_to_a_finding_whose_evidence_verifies(visitor, acme, tmp_path):
    page = await visitor.open("/findings", acme.token)
    await expect(page.get_by_text("Spine has no access data yet")).to_be_visible()
    await expose_a_customer(acme)
    await page.reload()
    causes = page.get_by_role("region", name="Root causes")
    await expect(causes.get_by_role("link")).to_have_count(2)
    await page.get_by_label("Severity", exact=True).select_option("Critical")
    await expect(causes).to_contain_text("No findings match these filters")
    await page.get_by_label("Severity", exact=True).select_option("High or worse")
    await expect(causes.get_by_role("link")).to_have_count(1)
    await expect(causes).to_contain_text("1 customer · US$1.2k ARR", ignore_case=True)
    assert await flaws_of(page) == []

    await causes.get_by_role("link", name=f"Role {MARKUP} grants sensitive access").click()
    await page.get_by_role("link", name=f"{MARKUP} can reach sensitive data").click()
    steps = page.get_by_role("application").get_by_role("link", name=MARKUP)
    await expect(steps).to_contain_text(["workload", "runs as", "Root cause", "Restricted"])
    workload = await acme.entity("payroll")
    await expect(steps.first).to_have_attribute("href", f"#/entities/{workload['id']}")
    customers = page.get_by_role("region", name="Customers exposed")
    await expect(customers.get_by_role("row").last).to_contain_text(f"{MARKUP}US$1,200")

    await page.get_by_role("button", name="Triage").click()
    await page.get_by_role("menuitem", name="Acknowledge").click()
    await expect(page.get_by_role("region", name="History")).to_contain_text("Acknowledged by")
    pack = page.get_by_role("region", name="Evidence pack")
    await expect(pack).to_contain_text("Revision 2")
    await pack.get_by_role("button", name="Blast radius").click()
    await expect(pack.get_by_role("cell", name=MARKUP)).to_be_visible()
    await page.set_viewport_size(PHONE)
    await expect(steps.last).to_be_visible()
    assert await flaws_of(page) == []

    bundle = await saved(page, "Download evidence", tmp_path)
    key = await saved(page, "Download the public key", tmp_path)
    await expect(pack).to_contain_text(f"spine evidence verify {bundle.name} --key {key.name}")
    await expect(pack).to_contain_text(json.loads(bundle.read_text())["packs"][-1]["integrityHash"])
    verified = await asyncio.to_thread(spine, "evidence", "verify", bundle, "--key", key)
    assert (verified.returncode, verified.stdout[:16]) == (0, "Verified 2 packs")


async def test_an_accepted_risk_leaves_its_group_once_a_second_person_approves(visitor, acme):
    await expose_a_customer(acme)
    member = await acme.colleague("robin", role="member", hidden=["account"])
    [finding] = await acme.findings('types: "ownership_unknown", onPaths: false', "id group { id }")
    page = await visitor.open(f"/findings/{finding['id']}", member.token)
    await page.get_by_role("button", name="Triage").click()
    await expect(page.get_by_role("menuitem")).to_have_text(["Acknowledge", re.compile("Propose")])
    await page.get_by_role("menuitem", name="Propose accepting").click()
    await page.get_by_role("button", name="Cancel").click()
    await expect(page.get_by_role("button", name="Triage")).to_be_focused()
    await page.get_by_role("button", name="Triage").click()
    await page.get_by_role("menuitem", name="Propose accepting").click()
    await page.get_by_label("Reason").fill(MARKUP)
    day = await page.get_by_label("Until").input_value()
    await page.get_by_label("Until").fill("2001-01-01")
    await page.get_by_role("button", name="Propose", exact=True).click()
    await expect(page.get_by_role("dialog").get_by_role("alert")).to_contain_text("in the future")
    await page.get_by_label("Until").fill(day)
    await page.get_by_role("button", name="Propose", exact=True).click()
    await expect(page.get_by_role("link", name="waits for approval")).to_be_visible()
    await expect(page.get_by_role("main")).not_to_contain_text(re.compile("customer", re.I))

    [proposal] = await acme.all("hitlQueue", "id revision")
    await acme.decide(proposal)
    await page.goto(f"{visitor.url}/#/findings?group={finding['group']['id']}")
    await expect(page.get_by_text("Nothing in it is active.")).to_be_visible()
    await page.get_by_label("Status").select_option("Risk accepted")
    await expect(page.get_by_role("button", name="Triage all")).to_be_visible()  # to reopen them
    await page.get_by_role("link", name=f"{MARKUP} has no recorded owner").click()
    history = page.get_by_role("region", name="History")
    await expect(history).to_contain_text(f"as robin proposed{MARKUP}")
