import pytest

from tonearm_liveness.api import SERVICE


@pytest.fixture(scope="session")
async def client(serving):
    async with serving(SERVICE) as running:
        yield running
