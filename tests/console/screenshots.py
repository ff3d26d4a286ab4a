"""`make screenshots`: the pictures in the docs, from a demo of their own."""

import asyncio
from pathlib import Path
from tempfile import TemporaryDirectory

from tests.harness.browser import chromium, flaws_of, visiting
from tests.harness.commands import served

IMAGES = Path(__file__).parents[2] / "docs/images"


async def take(url):
    async with chromium() as browser, visiting(browser, url, {"width": 1280, "height": 900}) as one:
        page = await one.open()

        async def save(name):
            await page.mouse.move(0, 0)
            if flaws := await flaws_of(page) + one.faults:
                raise SystemExit("\n".join(flaws))
            await page.screenshot(path=IMAGES / f"{name}.png", animations="disabled")

        await page.get_by_role("button", name="Explore the demo").click()
        await page.get_by_role("region", name="Access posture").wait_for()
        await save("home")

        await page.get_by_role("link", name="Findings", exact=True).first.click()
        await page.get_by_label("Rank by").select_option("EXPOSURE")
        await page.get_by_role("link", name="Nobody took over from Call note taker lead").click()
        await page.get_by_role("link", name="Call note taker").last.click()
        await page.get_by_role("region", name="Customers exposed").wait_for()
        await save("finding")


if __name__ == "__main__":
    with TemporaryDirectory() as folder, served(Path(folder, "home"), "--demo") as (_, address):
        asyncio.run(take(address))
