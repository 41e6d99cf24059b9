import pytest

from tonearm_hits.api import SERVICE


@pytest.fixture(scope="module")
def own_models(tmp_path_factory):
    return tmp_path_factory.mktemp("models")


@pytest.fixture(scope="module")
async def hits(serving, own_models):
    async with serving(SERVICE, model_dir=own_models) as client:
        yield client


@pytest.fixture
def rank(hits):
    """`await rank(row, row, model=...)` gives the ranked tracks. A row is a dictionary, or just an artist."""

    async def post(*rows, **params):
        tracks = [{"title": "Paper Moons", **({"artist_name": row} if isinstance(row, str) else row)} for row in rows]
        reply = await hits.post("/v1/hits/rank", json={"tracks": tracks}, params=params)
        return reply.raise_for_status().json()["tracks"]

    return post
