import pytest

from tests.assistant.asking import Company


@pytest.fixture(scope="session")
async def grown(stack):
    return await Company.grow(stack)


@pytest.fixture
async def company(grown):
    """It has not opted in to the model."""
    await grown.allow("[]")
    return grown


@pytest.fixture
async def opted_in(grown, model):
    await grown.allow("ASSISTANT")
    return grown
