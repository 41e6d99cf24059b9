import pytest

from tonearm_genre.api import SERVICE
from tonearm_shared.contract.genre import FeaturesResult, GenreResult
from tonearm_shared.samples import SAMPLES

GENRES = {"blues", "classical", "country", "disco", "hiphop", "jazz", "metal", "pop", "reggae", "rock"}
GENRES |= {"ambient", "electronic", "folk", "latin", "rnb"}
WALTZ = {"audio": SAMPLES["blue-danube"].path.read_bytes()}


@pytest.fixture(scope="module")
async def client(serving):
    async with serving(SERVICE) as client:
        yield client


async def test_a_waltz_for_orchestra_is_classical(client):
    answer = GenreResult.model_validate((await client.post("/v1/genre", files=WALTZ)).json())
    assert (answer.genre, answer.reason, answer.model.name) == ("classical", None, "default")
    assert set(answer.probabilities) == GENRES
    assert sum(answer.probabilities.values()) == pytest.approx(1, abs=1e-3)
    assert "instrumental" in answer.tags
    assert "jazz" not in answer.tags


async def test_a_waltz_for_orchestra_is_acoustic_and_instrumental(client):
    answer = FeaturesResult.model_validate((await client.post("/v1/features", files=WALTZ)).json())
    assert min(answer.acousticness, answer.instrumentalness) > 0.5 > answer.energy


@pytest.mark.parametrize("name", ["svm", "features", "parts/features"])
async def test_an_unknown_model_is_refused_with_the_names_of_the_known(client, name):
    reply = await client.post("/v1/genre", params={"model": name}, files=WALTZ)
    assert reply.status_code == 404
    assert "default" in reply.json()["detail"]


async def test_cards_cover_the_model_and_its_parts(client):
    cards = (await client.get("/v1/models")).json()["models"]["genre"]
    assert [card["name"] for card in cards] == ["default", "features", "instruments", "musicnn", "voice"]
