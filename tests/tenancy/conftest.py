import asyncio

import pytest

from domain.workspace import presence
from tests.harness.midnight import keep_clear_of_midnight
from tests.harness.survey import ROOMY
from tests.tenancy.twins import Twin


@pytest.fixture(scope="session")
async def roomy(stack):
    async with stack.variant(**ROOMY) as variant:
        yield variant


@pytest.fixture(scope="session")
async def twins(roomy):
    await keep_clear_of_midnight()
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(presence, "LIFETIME_SECONDS", 3600)  # or one twin's could end mid-survey
        yield await asyncio.gather(Twin.grow(roomy, 0), Twin.grow(roomy, 1))
