import pytest
from playwright.async_api import expect

from tests.harness.browser import MARKUP, PHONE, flaws_of
from tests.harness.graphs import automation, graph
from tests.harness.live import names, propose

pytestmark = pytest.mark.browser


async def press(page, *keys):
    for key in keys:
        await page.keyboard.press(key)


async def confirm_with(page, comment):
    await expect(page.get_by_label("Comment")).to_be_focused()
    await page.keyboard.type(comment)
    await press(page, "Enter")


async def test_a_merge_is_approved_by_keyboard_and_a_second_tab_follows(visitor, acme):
    await acme.import_csv(
        "contact",
        "id,name,email,job title",
        f"1,{MARKUP},mara@alder.example,Buyer",
        f"2,{MARKUP},mara@alder.example,Head of buying",
    )
    await acme.settled()
    await propose(acme, "create_task", title="Call back")
    page = await visitor.open("/inbox", acme.token)
    other = await visitor.open("/inbox")
    await expect(other.get_by_text("2 waiting")).to_be_visible()
    await expect(other.get_by_role("radio", name="Head of buying")).to_be_visible()

    merge = page.get_by_role("heading", name=f"Merge 2 contact records into {MARKUP}")
    task = page.get_by_role("heading", name="Call back")
    await expect(merge).to_be_visible()
    await page.get_by_role("searchbox").press_sequentially("jad")
    await page.get_by_role("button", name="Twin").click()
    await page.get_by_role("dialog").get_by_role("button", name="Close").focus()
    await press(page, "j", "a", "Escape")
    await expect(page.get_by_role("dialog")).to_have_count(0)
    await expect(merge).to_be_visible()

    await press(page, "j")
    await expect(task).to_be_focused()
    await expect(page.get_by_text("other than its proposer must approve")).to_be_visible()
    await expect(page.get_by_role("button", name="Approve")).to_be_disabled()
    await press(page, "k")
    titles = page.get_by_role("row", name="Job title")
    loser = titles.get_by_role("radio", checked=False)
    chosen = await loser.evaluate("radio => radio.labels[0].textContent")
    assert await flaws_of(page) == []
    await loser.press("Space")
    await press(page, "a")
    await confirm_with(page, "Just a duplicate")

    await expect(task).to_be_focused()
    await expect(other.get_by_text("1 waiting")).to_be_visible()
    await expect(other.get_by_role("alert")).to_have_text("Approved by you.Just a duplicate")
    await expect(other.get_by_role("button", name="Keep apart")).to_have_count(0)
    await acme.settled()
    [merged] = await acme.all("entities", "fields", 'filter: {types: "contact"}')
    assert merged["fields"]["job_title"] == chosen


async def test_a_hold_is_released_on_a_phone(visitor, acme):
    await acme.ingest(graph(automation(MARKUP)))
    await acme.ingest(graph([]))
    page = await visitor.open("/inbox?show=decided", acme.token)
    await page.set_viewport_size(PHONE)
    await expect(page.get_by_text("Nothing has been decided")).to_be_visible()
    await page.get_by_role("radiogroup").get_by_text("Waiting").click()
    await page.get_by_role("link", name="Remove 5 entities").click()

    await expect(page.get_by_text("5 of 5 lost").first).to_be_visible()
    await expect(page.get_by_role("link", name=MARKUP, exact=True)).to_be_visible()
    assert await flaws_of(page) == []
    await page.get_by_role("button", name="Release and remove").click()
    assert await acme.count("entities") == 5
    await page.get_by_role("dialog").get_by_role("button", name="Release and remove").click()

    await expect(page.get_by_role("article").get_by_role("alert")).to_have_text("Approved by you.")
    assert await acme.count("entities") == 0


async def test_an_action_revised_while_open_is_approved_only_as_seen_and_then_run(visitor, acme):
    author = await acme.colleague("author", role="member")
    proposal = await propose(author, "create_task", title="Call back")
    page = await visitor.open(f"/inbox/{proposal['id']}", acme.token)
    await page.get_by_role("button", name="Approve").click()

    await author.mutate(
        "reviseAction", id=f'"{proposal["id"]}"', parameters=f'{{title: "{MARKUP}"}}'
    )
    await expect(page.get_by_role("alert")).to_contain_text("This changed while you had it open")
    await expect(page.get_by_role("button", name="Approve")).to_have_count(0)
    await expect(page.get_by_text(MARKUP, exact=True)).to_be_visible()
    await press(page, "l", "a")
    await confirm_with(page, "Fine")

    await expect(page.get_by_text("Nothing happens until it is run")).to_be_visible()
    await expect(page.get_by_role("heading", name=MARKUP)).to_be_focused()
    await press(page, "x")
    await expect(page.get_by_role("dialog").get_by_role("button", name="Run")).to_be_focused()
    await press(page, "Enter")
    await expect(page.get_by_role("link", name="A sync showed its effect")).to_be_visible()
    assert await flaws_of(page) == []
    assert await names(author, "task") == [MARKUP]
