import pytest

from tests.sql import execute
from tonearm_identify.api import SERVICE


@pytest.fixture(scope="session")
async def identify_service(serving, new_database):
    url = await new_database()
    async with serving(SERVICE, database_url=url) as client:
        (await client.get("/readyz")).raise_for_status()
        yield client, url


@pytest.fixture
async def catalog(identify_service):
    """A client of the identify service, whose catalog holds nothing, not even the starter list."""
    client, url = identify_service
    await execute(
        url, "DELETE FROM songs; DELETE FROM movies; UPDATE catalog_state SET recordings_revision = gen_random_uuid()"
    )
    return client
