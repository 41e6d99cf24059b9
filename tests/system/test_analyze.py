import hashlib

import numpy as np
import pytest

from tests.media import RATE, encode, film, music
from tonearm_shared.contract.registry import ANALYSES, ANSWERS, SERVICES
from tonearm_shared.samples import SAMPLES, catalog_csv

ODE = SAMPLES["ode-to-joy"]


def analyze(server, data, query=""):
    return server.client.post(f"/v1/analyze{query}", files={"audio": ("song.mp3", data)})


@pytest.fixture(scope="module")
def song(server):
    server.client.post("/v1/catalog/import", content=catalog_csv(), headers={"content-type": "text/csv"})
    return server.upload("/v1/songs", ODE.path).raise_for_status().json()


def test_a_song_gets_every_answer_as_from_its_own_route(server, song):
    fields = {"title": "Skyfall", "artist": "Adele"}
    answer = server.upload("/v1/analyze", ODE.path, **fields).json()
    assert answer["errors"] == {}
    assert answer["audio"]["sha256"] == hashlib.sha256(ODE.path.read_bytes()).hexdigest()
    assert answer["audio"]["tags"]["artist"] == "Adele"
    assert answer["segments"]["tempo"] == pytest.approx(ODE.tempo, abs=0.5)
    assert answer["segments"]["key"] == ODE.key
    assert sum(answer["genre"]["probabilities"].values()) == pytest.approx(1, abs=0.01)
    assert answer["liveness"]["live"] is not True
    assert answer["identify"]["matches"][0]["song"]["id"] == song["id"]
    assert "Die Hard" in [movie["title"] for movie in answer["identify"]["matches"][0]["movies"]]
    assert answer["hits"]["tracks"][0]["chart"] == "hot100"
    (match,) = server.upload("/v1/identify", ODE.path).json()["matches"]
    assert answer["identify"]["matches"] == [match | {"confidence": pytest.approx(match["confidence"], abs=0.05)}]
    for name in set(ANALYSES) - {"identify"}:
        assert server.upload(ANSWERS[name].route, ODE.path, **fields).json() == answer[name]


def test_an_mp3s_beats_and_offset_are_within_15_ms_of_the_wavs(server, song):
    wav, mp3 = (analyze(server, encode(music(20), *kind)).json() for kind in (("wav",), ("mp3", "libmp3lame")))
    assert mp3["segments"]["beats"] == pytest.approx(wav["segments"]["beats"], abs=0.015)
    assert [got["identify"]["matches"][0]["offset"] for got in (wav, mp3)] == pytest.approx([33, 33], abs=0.015)


@pytest.mark.parametrize(
    ("samples", "reason"),
    [
        (np.zeros((1, 10 * RATE)), "silent"),
        (music()[:, :2000], "too_short"),
        (music()[:, :1], "too_short"),
        (np.random.default_rng(0).uniform(-0.3, 0.3, (1, 10 * RATE)), "not_music"),
    ],
)
def test_what_is_not_music_gets_reasons_and_no_errors(server, song, samples, reason):
    answer = analyze(server, encode(samples)).json()
    assert answer["errors"] == {}
    assert (answer["genre"]["genre"], answer["genre"]["reason"]) == (None, reason)
    assert answer["identify"]["matches"] == []
    assert answer["segments"]["tempo"] is None
    assert answer["liveness"]["live"] is not True
    assert answer["hits"]["tracks"][0]["reason"] == "no_metadata"


def test_include_picks_the_services(server):
    answer = analyze(server, encode(music()), "?include=genre,hits").json()
    assert [name for name in SERVICES if answer.get(name)] == ["genre", "hits"]
    assert "'tempo'" in analyze(server, encode(music()), "?include=tempo").json()["detail"]


@pytest.mark.parametrize("route", ["/v1/analyze", "/v1/genre", "/v1/jobs"])
def test_refusals_are_problems_that_name_the_cause(server, route):
    replies = [
        server.client.post(route, files={name: data})
        for name, data in (("audio", b"<html>"), ("audio", film()), ("file", b"x"))
    ]
    assert [(reply.status_code, reply.json()["code"]) for reply in replies] == [
        (415, "not_media"),
        (422, "no_audio"),
        (422, "invalid_input"),
    ]
    assert {reply.headers["content-type"] for reply in replies} == {"application/problem+json"}


def test_every_service_lists_model_cards(server):
    models = server.client.get("/v1/models").json()["models"]
    assert set(models) == set(SERVICES)
    assert all(cards and all(card["licence"] and card["version"] for card in cards) for cards in models.values())
