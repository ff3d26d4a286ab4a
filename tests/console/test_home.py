import asyncio

import pytest
from playwright.async_api import expect

from tests.harness.browser import MARKUP, PHONE, flaws_of
from tests.signals.crm import day
from tests.vendors.fake_model import STALL, chunk, says

pytestmark = pytest.mark.browser

ACCOUNTS = "id,name,arr,currency,health_score,renewal_date"


async def test_a_signal_arrives_without_a_reload_even_after_a_break(visitor, acme):
    sockets = []

    def keep(socket):
        sockets.append(socket)
        socket.connect_to_server()

    await visitor.context.route_web_socket("**/graphql", keep)
    await acme.import_csv("account", ACCOUNTS, f"b,Birch,5000,USD,90,{day(300)}")
    page = await visitor.open("/", acme.token)
    signals = page.get_by_role("region", name="Signals")
    await expect(signals).to_contain_text("No open signals")

    await acme.import_csv("account", ACCOUNTS, f"a,{MARKUP},90000,USD,70,{day(20)}")
    await expect(signals).to_contain_text(f"{MARKUP} renews")
    await expect(page.get_by_role("region", name="Briefing")).to_contain_text(MARKUP)
    await expect(page.get_by_role("region", name="Renewals")).to_contain_text("US$90k in the next")
    assert await flaws_of(page) == []

    await sockets[-1].close(code=4499)
    await acme.import_csv("account", ACCOUNTS, f"c,Cedar,1000,USD,70,{day(10)}")
    await signals.get_by_role("button", name="Triage: Cedar renews").click()
    await page.get_by_role("menuitem", name="Dismiss").click()
    await expect(signals).not_to_contain_text("Cedar")
    assert await acme.count("signals", "{status: DISMISSED}") == 1


async def test_twin_answers_in_plain_text_cites_and_can_be_stopped(visitor, acme, model):
    await acme.import_csv("account", "id,name", "a,Alder")
    await acme.mutate("setModelUses", uses="ASSISTANT")
    model.script.extend([[chunk(content="Well, now "), STALL], says(f"{MARKUP} is well [1].")])
    page = await visitor.open("/", acme.token)
    await page.set_viewport_size(PHONE)
    await page.get_by_role("button", name="Twin").click()
    message, said = page.get_by_role("textbox", name="Message"), page.get_by_role("log")

    await message.fill("Take your time")
    await message.press("Enter")
    await expect(said).to_contain_text("Well,")
    await page.get_by_role("button", name="Stop").click()
    await asyncio.wait_for(model.hung_up.wait(), 20)

    await message.fill("How is Alder?")
    await message.press("Enter")
    await expect(said).to_contain_text(f"{MARKUP} is well [1].")
    assert await flaws_of(page) == []
    await said.get_by_role("link", name="Alder").click()
    await expect(page.get_by_role("heading", level=1)).to_have_text("Alder")
    await expect(said).to_be_hidden()
