import base64
import hashlib
import json
from pathlib import Path

import pytest
from playwright.async_api import expect

from tests.harness.browser import MARKUP, flaws_of

pytestmark = pytest.mark.browser

ROOT = Path(__file__).parents[2]


async def test_graphiql_runs_a_query_and_follows_a_subscription_until_stopped(visitor, acme):
    columns = "id,name,health score"
    await acme.import_csv("account", columns, f"1,{MARKUP},90")
    page = await visitor.context.new_page()
    await page.goto(f"{visitor.url}/graphql#token={acme.token}")
    run = page.get_by_role("button", name="Execute query")
    result = page.get_by_role("region", name="Result Window")

    async def choose(example):
        await page.get_by_role("textbox", name="Query Editor").wait_for(state="attached")
        await page.get_by_role("button", name=example).click()
        await expect(page.get_by_role("region", name="Query Editor")).to_contain_text(example)

    await choose("OneCustomer")
    await run.click()
    await expect(result).to_contain_text(MARKUP)
    assert page.url == f"{visitor.url}/graphql"
    assert await flaws_of(page) == []

    await choose("LiveSignals")
    async with page.expect_websocket() as opening:
        await run.click()
    await acme.import_csv("account", columns, f"1,{MARKUP},30")
    await expect(result).to_contain_text("from 90 to 30")
    async with (await opening.value).expect_event("close"):
        await page.get_by_role("button", name="Stop query").click()

    await page.get_by_role("button", name="Open settings").click()  # which adds a style
    await expect(page.get_by_role("dialog")).to_be_visible()


def test_the_page_without_a_bundle_asks_for_the_same_graphiql():
    page = (ROOT / "app/web/graphiql.html").read_text(encoding="utf-8")
    package = ROOT / "console/node_modules/graphiql"
    version = json.loads((package / "package.json").read_bytes())["version"]

    for name in ("dist/index.umd.js", "dist/style.css"):
        digest = base64.b64encode(hashlib.sha384((package / name).read_bytes()).digest()).decode()
        assert f"graphiql@{version}/{name}" in page
        assert f"sha384-{digest}" in page
