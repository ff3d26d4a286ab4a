"""Real Chromium, which notes whatever a page should never do."""

import os
import shutil
from contextlib import asynccontextmanager
from pathlib import Path
from urllib.parse import urlsplit

from playwright.async_api import async_playwright

LAPTOP = {"width": 1280, "height": 800}
PHONE = {"width": 390, "height": 844}
MARKUP = "<img src=x onerror=alert(1)>"
_AXE = Path(__file__).parents[2] / "console/node_modules/axe-core/axe.min.js"
_NAMES = ("chromium", "chromium-browser", "google-chrome")


@asynccontextmanager
async def chromium():
    program = os.environ.get("CHROMIUM") or next(filter(None, map(shutil.which, _NAMES)), None)
    if not program:
        raise LookupError("install Chromium, or set CHROMIUM to its path")
    async with (
        async_playwright() as playwright,
        await playwright.chromium.launch(executable_path=program) as browser,
    ):
        yield browser


class Visitor:
    """One person's browser. Its tabs share their sign-in."""

    def __init__(self, context, url):
        self.context, self.url = context, url
        self.faults = []
        context.on("console", self._on_message)
        context.on("weberror", lambda thrown: self.faults.append(f"thrown: {thrown.error}"))
        context.on("dialog", self._on_dialog)
        context.on("request", lambda request: self._on_address(request.url))
        context.on("page", lambda page: page.on("websocket", lambda s: self._on_address(s.url)))

    async def open(self, path="", token=None):
        """A new tab, at a page of the console such as `/inbox`. It signs in if given a token."""
        page = await self.context.new_page()
        if token:
            await page.goto(f"{self.url}/#token={token}")
            await page.get_by_role("button", name="Account").wait_for()
        await page.goto(f"{self.url}/#{path}")
        return page

    def _on_message(self, message):
        if message.type == "error":
            self.faults.append(f"logged: {message.text}")

    async def _on_dialog(self, dialog):
        self.faults.append(f"dialog: {dialog.message}")
        await dialog.dismiss()

    def _on_address(self, address):
        parts = urlsplit(address)
        if parts.netloc and parts.netloc != urlsplit(self.url).netloc:
            self.faults.append(f"another origin: {address}")


@asynccontextmanager
async def visiting(browser, url, viewport=LAPTOP):
    async with await browser.new_context(
        viewport=viewport, locale="en-GB", timezone_id="UTC", reduced_motion="reduce"
    ) as context:
        yield Visitor(context, url)


async def flaws_of(page):
    """Serious axe violations, markup that has become an element, and sideways scrolling."""
    await page.get_by_role("status", name="Loading").first.wait_for(state="detached")
    if not await page.evaluate("'axe' in window"):
        await page.evaluate(_AXE.read_text(encoding="utf-8"))
    report = await page.evaluate("axe.run({ resultTypes: ['violations'] })")
    flaws = [
        f"{violation['id']}: {node['html'][:200]} {node['failureSummary']}"
        for violation in report["violations"]
        if violation["impact"] in ("serious", "critical")
        for node in violation["nodes"]
    ]
    if await page.locator("img[src=x]").count():
        flaws.append("a name became an element")
    if await page.evaluate("document.documentElement.scrollWidth > innerWidth"):
        flaws.append("the page is wider than the screen")
    return flaws
