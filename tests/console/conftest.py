import pytest
from playwright.async_api import expect

from tests.harness.browser import chromium, visiting

expect.set_options(timeout=30_000)  # it only ends a hang


@pytest.fixture(scope="session")
async def browser():
    async with chromium() as running:
        yield running


@pytest.fixture
async def visitor(browser, stack):
    """Any error in its console, any dialog or any request to another origin fails the test."""
    async with visiting(browser, stack.url) as one:
        yield one
    assert one.faults == []
