import pytest
from playwright.async_api import expect
from starlette.responses import JSONResponse

from tests.harness.browser import MARKUP, PHONE, flaws_of, visiting

pytestmark = pytest.mark.browser


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


async def drop(page, files):
    """As from a folder, whose files come with their paths."""
    await page.get_by_label("Files to import").evaluate(
        """(input, files) => {
          const value = Object.entries(files).map(([path, text]) =>
            Object.assign(new File([text], path.split("/").at(-1)), { path }));
          Object.defineProperty(input, "files", { value, configurable: true });
          input.dispatchEvent(new Event("change", { bubbles: true }));
        }""",
        files,
    )


async def manage(page, choice):
    await button(page, "Manage zendesk").click()
    await page.get_by_role("menuitem", name=choice).click()


async def test_a_file_is_mapped_imported_mended_and_rolled_back(visitor, acme):
    accounts = f"id,Firma,Renewal date,ARR\n1,{MARKUP},03/04/2026,5\n2,Birch,,\n2,Cedar,,\n1,C,,"
    await acme.mutate("configureTenant", input="{products: [ENGINEERING]}")  # no accounts there
    page = await visitor.open("/sources", acme.token)
    heading = page.get_by_role("heading", level=1)
    await drop(page, {"/q1/accounts.csv": accounts, "/q1/terms.html": "<p>Ninety days</p>"})
    await button(page, "Add 1 document").click()
    await page.get_by_label("Date order of Renewal date").select_option("dmy")
    await page.get_by_label("Field for Firma").select_option(label="Name")
    await page.get_by_role("textbox", name="Source").fill("crm")
    await page.keyboard.press("Enter")
    preview = page.get_by_role("region", name="Preview of crm")
    for foretold in ("2 created", "2 quarantined", MARKUP, "03/04/2026 → 2026-04-03"):
        await expect(preview).to_contain_text(foretold)
    assert await flaws_of(page) == []
    assert (await acme.count("syncs"), await acme.count("documents", None)) == (0, 1)

    async with acme.worker_held_up():
        await button(page, "Import 1 file").click()
        await expect(heading).to_have_text("Import of crm")
        await expect(page.get_by_role("list", name="Stages")).to_contain_text("Writewaiting")
    await expect(page.get_by_role("list", name="Stages")).to_contain_text("Writedone")
    await expect(page.get_by_role("link", name="Accounts", exact=True)).to_be_visible()  # not empty
    await page.get_by_role("link", name=MARKUP).click()
    await expect(heading).to_have_text(MARKUP)
    await page.go_back()

    async with page.expect_download() as saving:
        await button(page, "Download as CSV").click()
    assert "Cedar" in (await (await saving.value).path()).read_text()
    await page.set_viewport_size(PHONE)
    assert await flaws_of(page) == []
    await button(page, "Discard accounts.csv, line 5").click()
    await button(page, "Fix accounts.csv, line 4").click()
    await page.get_by_role("textbox", name="id").fill("3")
    await button(page, "Replay").click()
    await expect(page.get_by_role("region", name="Quarantined rows")).to_be_hidden()

    await button(page, "Roll back").click()
    await button(page.get_by_role("dialog"), "Roll back").click()
    await expect(heading).to_have_text("Rollback of crm")
    await expect(page.get_by_role("region", name="What it changed")).to_contain_text("RemovedBirch")
    assert await acme.all("entities", "name") == [{"name": "Cedar"}]


async def test_a_provider_is_connected_by_consent_and_by_token(browser, stack, acme, vendors):
    zendesk = vendors["zendesk"]
    desk = zendesk.new_account()
    desk.put("organizations", name=MARKUP)
    async with stack.variant(is_public=True) as public, visiting(browser, public.url) as visitor:
        await visitor.context.set_extra_http_headers({"x-account": desk.token})
        page = await visitor.open("/sources", acme.token)
        await button(page, "Connect a provider").click()
        await page.get_by_role("menuitem", name="Zendesk").click()
        await page.get_by_label("Subdomain").fill("larkspur")
        assert await flaws_of(page) == []
        await button(page, "Continue to Zendesk").click()
        await expect(page.get_by_role("region", name="What it changed")).to_contain_text(MARKUP)
        await acme.settled()

        sources = page.get_by_role("navigation").get_by_role("link", name="Sources")
        outcome = page.get_by_role("main").get_by_role("status")  # not the list of earlier syncs
        await sources.click()
        desk.answer(JSONResponse({"error": "Not today"}, 400))
        await button(page, "Sync now").click()
        await button(page, "Try again").click()
        await expect(outcome).to_have_text(["Completed"])

        desk.expire_tokens()
        zendesk.refresh_tokens.popitem()  # the one just granted
        await sources.click()
        await button(page, "Sync now").click()
        await expect(outcome).to_have_text(["Failed"])
        await sources.click()
        await button(page, "Connect again").click()
        await page.get_by_role("textbox", name="Token").fill("mistyped")
        await button(page, "Connect").click()
        await expect(page.get_by_role("dialog").get_by_role("alert")).to_be_visible()
        await page.get_by_role("textbox", name="Token").fill(desk.issue())
        await button(page, "Connect").click()
        await expect(outcome).to_have_text(["Completed"])

        await sources.click()
        providers = page.get_by_role("region", name="Providers")
        for choice, status in (("Pause", "Paused"), ("Resume", "Active")):
            await manage(page, choice)
            await expect(providers).to_contain_text(status)
        await manage(page, "Disconnect")
        await button(page, "Disconnect").click()
        await expect(providers).to_contain_text("None is connected")

    assert [one for one in visitor.faults if zendesk.url not in one] == []
