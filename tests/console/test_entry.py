"""The ways in, and a session's life in a browser."""

from datetime import timedelta

import pytest
from playwright.async_api import expect
from pydantic import SecretStr

from app.settings import ProviderSettings
from domain.identity import sessions
from tests.harness.browser import MARKUP, PHONE, flaws_of, visiting
from tests.identity.people import PASSWORD, invite, new_address
from tests.identity.provider import CLIENT_ID, CLIENT_SECRET, running_provider

pytestmark = pytest.mark.browser


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


async def sign_out(page):
    await button(page, "Account").click()
    await page.get_by_role("menuitem", name="Sign out").click()


async def test_a_founder_is_onboarded_and_two_tabs_share_the_session(visitor, monkeypatch):
    # So short that every request renews it, and a refresh token used twice would end the session.
    monkeypatch.setattr(sessions, "ACCESS_LIFETIME", timedelta(seconds=25))
    page, email = await visitor.open(), new_address()
    await button(page, "Create a workspace").click()
    for label, value in (("Your name", MARKUP), ("Organisation", MARKUP), ("Email", email)):
        await page.get_by_label(label).fill(value)
    await page.get_by_role("textbox", name="Password").fill("short")
    await button(page, "Create the workspace").click()
    await expect(page.get_by_role("alert")).to_contain_text("10")
    assert await flaws_of(page) == []
    await page.get_by_role("textbox", name="Password").fill(PASSWORD)
    await button(page, "Create the workspace").click()

    await expect(page.get_by_role("banner")).to_contain_text(MARKUP)
    other = await visitor.open("/records/accounts")
    for question in ("What will you use", "Your industry", "Your size", "Which team"):
        await page.get_by_role("radiogroup", name=question).get_by_role("radio").first.click()
        if question != "Your industry":
            await button(page, "Continue").click()
    await page.get_by_label("What do you want to achieve?").fill("Keep every customer")
    await page.get_by_label("The workspace's name").fill("Larkspur")
    await button(page, "Continue").click()
    await expect(page.get_by_role("banner")).to_contain_text("Larkspur")
    await page.get_by_role("checkbox").first.click()
    await page.set_viewport_size(PHONE)
    assert await flaws_of(page) == []
    await button(page, "Continue").click()
    await expect(page.get_by_role("link", name="Add a source")).to_be_visible()

    await button(other, "Account").click()
    await other.get_by_role("menuitem", name="Set up the workspace").click()
    await expect(other.get_by_role("heading", name="Set up your workspace")).to_be_visible()

    await sign_out(other)
    await page.get_by_label("Email").fill(email)
    await page.get_by_role("textbox", name="Password").fill(PASSWORD)
    await button(page, "Sign in").click()
    await expect(other.get_by_role("banner")).to_contain_text("Larkspur")


async def test_the_demo_a_provider_and_an_invitation_each_let_one_in(browser, stack, acme):
    invitation = (await invite(acme, grant='{role: VIEWER, hidden: ["workload"]}'))["token"]
    async with running_provider() as provider:
        client = {"client_id": CLIENT_ID, "client_secret": CLIENT_SECRET, "label": "Staff"}
        staff = {"okta": ProviderSettings(url=f"{provider.url}/okta", **client)}
        demo = SecretStr(acme.token)
        async with (
            stack.variant(is_public=True, providers=staff, demo_token=demo) as public,
            visiting(browser, public.url) as visitor,
        ):
            page = await visitor.open()
            menu = page.get_by_role("navigation")
            await button(page, "Continue with Staff").click()
            await expect(page.get_by_role("alert")).to_be_visible()  # they declined there
            await button(page, "Explore the demo").click()
            await expect(menu).to_contain_text("FindingsInboxSources")

            await page.goto(f"{public.url}/#/?invitation={invitation}")
            await expect(page.get_by_role("main")).to_contain_text("Role: Viewer")
            provider.person = {"sub": acme.slug, "name": "Kit"}
            await button(page, "Continue with Staff").click()
            await expect(menu).to_contain_text("HomeRecords")

            await page.goto(f"{public.url}/#token={acme.token}")
            await expect(page.get_by_role("alert")).to_have_text("Sign out to use that link.")
            await expect(menu).to_contain_text("HomeRecords")

    assert [one for one in visitor.faults if provider.url not in one] == []
