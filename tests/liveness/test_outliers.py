import csv
import io

import numpy as np
import pytest
import xgboost

from tonearm_liveness.outliers import probabilities
from tonearm_liveness.training.table_model import trees_to_onnx
from tonearm_shared.models.onnx import open_session

ROUTE = "/v1/liveness/outliers"
CONCERT = {
    "danceability": 0.35, "energy": 0.93, "key": 2, "loudness": -8.5, "mode": 1, "speechiness": 0.09,
    "acousticness": 0.2, "instrumentalness": 0.01, "liveness": 0.97, "valence": 0.4, "tempo": 131.4,
    "duration_ms": 372000,
}  # fmt: skip
STUDIO = {**CONCERT, "danceability": 0.8, "energy": 0.6, "liveness": 0.06, "valence": 0.7, "duration_ms": 198000}


async def judge(client, *tracks):
    reply = await client.post(ROUTE, json={"tracks": list(tracks)})
    assert reply.status_code == 200, reply.text
    return reply.json()["tracks"]


@pytest.mark.parametrize(
    ("features", "name", "outlier"),
    [
        (CONCERT, "Encore", True),
        (CONCERT, "Encore - Live", False),
        (STUDIO, "Hit", False),
        (STUDIO, "Hit (Live)", True),
    ],
)
async def test_a_title_that_contradicts_the_features_is_an_outlier(client, features, name, outlier):
    (track,) = await judge(client, {**features, "name": name})
    assert track["outlier"] is outlier
    assert track["quartile_outlier"] is outlier


async def test_the_title_never_moves_the_probability(client):
    plain, marked, untitled = await judge(client, {**CONCERT, "name": "A"}, {**CONCERT, "name": "A - Live"}, CONCERT)
    assert plain["live_probability"] == marked["live_probability"] == untitled["live_probability"] > 0.7
    assert untitled["title_live"] is untitled["outlier"] is untitled["quartile_outlier"] is None


async def test_the_quartile_rule_flags_tracks_that_the_model_does_not(client):
    high, low = await judge(client, {**STUDIO, "name": "A", "liveness": 0.35}, {**STUDIO, "name": "B"})
    assert (high["quartile_outlier"], high["outlier"]) == (True, False)
    assert high["quartile_outlier_probability"] > 0.9 > 0.1 > low["quartile_outlier_probability"]


async def test_a_table_of_many_blocks_gets_the_answers_of_its_rows_alone(client, monkeypatch):
    monkeypatch.setattr("tonearm_liveness.outliers.BLOCK_ROWS", 3)
    rows = [{**CONCERT, "id": at, "liveness": at * 7 % 10 / 10, "energy": 1 - at / 10} for at in range(10)]
    together = await judge(client, *rows)
    assert together == [(await judge(client, row))[0] for row in rows]
    assert len({track["live_probability"] for track in together}) == len(rows)


async def test_a_rows_answer_does_not_depend_on_the_others(client):
    row = {**STUDIO, "id": 7, "name": "A", "liveness": 0.3, "tempo": None}
    others = [{**CONCERT, "id": f"c{number}"} for number in range(200)]
    together = await judge(client, *others, row)
    assert together[-1:] == await judge(client, row)
    assert [track["id"] for track in together] == [*(other["id"] for other in others), 7]


async def test_missing_values_give_what_answer_they_can(client):
    only, without, blank = await judge(
        client,
        {"name": "A", "liveness": 0.97},
        {**STUDIO, "name": "B", "liveness": None},
        {"name": "C (Live)", "duration_ms": 225000},
    )
    assert only["live_probability"] > 0.5
    assert without["live_probability"] < 0.05
    assert without["quartile_outlier"] is without["quartile_outlier_probability"] is None
    assert (blank["title_live"], blank["live_probability"], blank["outlier"]) == (True, None, None)
    assert blank["reason"] == "no_metadata"


async def test_an_exportify_file_gives_the_same_answer_as_csv(client):
    names = [name.title().replace("Duration_Ms", "Duration (ms)") for name in CONCERT]
    header = ",".join(["Track URI", "Track Name", "Album Name", "Artist Name(s)", *names])
    row = ",".join(["spotify:track:1", "=Encore", "Live at Leeds", '"A,B"', *map(str, CONCERT.values())])
    reply = await client.post(
        ROUTE, content=f"{header}\n{row}\n", headers={"content-type": "text/csv", "accept": "text/csv"}
    )
    (track,), (expected,) = csv.DictReader(io.StringIO(reply.text)), await judge(client, CONCERT)
    assert (track["id"], track["name"], track["title_live"]) == ("spotify:track:1", "'=Encore", "true")
    assert float(track["live_probability"]) == expected["live_probability"]


@pytest.mark.parametrize(("row", "cause"), [({"name": "A", "liveness": 97}, "liveness"), ({"name": "A"}, "none of")])
async def test_a_table_that_cannot_be_right_is_refused_with_its_cause(client, row, cause):
    reply = await client.post(ROUTE, json={"tracks": [row]})
    assert reply.status_code == 422
    assert cause in reply.json()["detail"]


async def test_an_empty_table_has_an_empty_answer(client):
    assert await judge(client) == []


def test_exported_trees_answer_as_xgboost_does():
    rng = np.random.default_rng(0)
    features = rng.integers(0, 12, (500, 4)).astype(np.float32)  # whole numbers land exactly on the splits
    labels = features[:, 0] + features[:, 1] + rng.normal(0, 2, 500) > 15
    features[rng.random(features.shape) < 0.2] = np.nan
    settings = {"objective": "binary:logistic", "gamma": 0.5, "nthread": 1}
    booster = xgboost.train(settings, xgboost.DMatrix(features, labels, nthread=1), 20)
    exported = probabilities(open_session(trees_to_onnx(booster)), features)
    np.testing.assert_allclose(exported, booster.inplace_predict(features), atol=1e-6)
