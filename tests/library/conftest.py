import pytest

from tests.sql import execute
from tonearm_library.api import SERVICE


@pytest.fixture(scope="session")
async def library_service(serving, new_database):
    url = await new_database()
    async with serving(SERVICE, database_url=url) as client:
        (await client.get("/readyz")).raise_for_status()
        yield client, url


@pytest.fixture
async def library(library_service):
    """A client of the library service alone, which holds nothing."""
    client, url = library_service
    await execute(url, "DELETE FROM tracks")
    return client
