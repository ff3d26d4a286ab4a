import gc
import os
import sys
from pathlib import Path

import pytest
import structlog
from hypothesis import settings

from domain.feeds import hub, wakeups
from jobs import dispatcher
from tests.harness.midnight import keep_clear_of_midnight
from tests.harness.stack import running_stack
from tests.harness.workspace import Workspace
from tests.vendors.fakes import running_vendors

gc.set_threshold(100_000, 20, 100)  # as the `spine` command does
gc.freeze()  # what was imported stays, so no collection need look at it again
# By default it would draw each logged fault with its source and variables, which takes seconds.
*steps, _ = structlog.get_config()["processors"]
plainly = structlog.dev.ConsoleRenderer(exception_formatter=structlog.dev.plain_traceback)
warnings = structlog.make_filtering_bound_logger("warning")
# Commands that run in this process replace `sys.stdout`, and no log line may land in their output.
aside = structlog.PrintLoggerFactory(sys.__stderr__)
structlog.configure(processors=[*steps, plainly], wrapper_class=warnings, logger_factory=aside)
settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")

SHARED = Path(__file__).parents[2] / "shared"


@pytest.fixture(scope="session")
def shared_data():
    """Public sample files that may not be redistributed, so they live beside the checkout."""
    if not (SHARED / "data").is_dir():
        stop = pytest.fail if os.environ.get("CI") else pytest.skip
        stop("the public sample files are not in ../shared/data")
    return SHARED / "data"


@pytest.fixture(scope="session")
async def outside():
    async with running_vendors() as (fakes, settings):
        yield fakes, settings


@pytest.fixture(scope="session")
def vendors(outside):
    """The mock vendors, by name."""
    return outside[0]


@pytest.fixture
def model(vendors):
    """The stack's language model, with nothing scripted. No tenant uses it until it opts in."""
    vendors["model"].reset()
    return vendors["model"]


@pytest.fixture(scope="session")
async def stack(tmp_path_factory, outside):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(dispatcher, "SCHEDULE_SECONDS", 0.2)
        async with running_stack(tmp_path_factory.mktemp("home"), **outside[1]) as running:
            yield running


@pytest.fixture(scope="module")
async def one_day():
    """The date does not change during the module's tests."""
    await keep_clear_of_midnight()


@pytest.fixture
def alert_streams(monkeypatch):
    """Quiet streams check their credentials at once."""
    monkeypatch.setattr(hub, "IDLE_SECONDS", 0.05)
    monkeypatch.setattr(wakeups, "POLL_SECONDS", 0.05)


@pytest.fixture
async def acme(stack):
    """The owner of a new, empty tenant."""
    return await Workspace.create(stack)


@pytest.fixture
async def globex(stack):
    """The owner of another."""
    return await Workspace.create(stack)
