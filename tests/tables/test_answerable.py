"""Which tables `/v1/liveness/outliers` can answer, and from what."""

import pytest

from tonearm_liveness.api import SERVICE

ESTIMATES = "danceability,energy,valence,acousticness,instrumentalness,speechiness"


@pytest.fixture(scope="module")
async def post(serving):
    async with serving(SERVICE) as client:
        yield lambda text, **params: client.post("/v1/liveness/outliers", content=text, params=params)


async def test_a_table_with_too_few_known_features_is_refused_with_those_that_were_not(post):
    reply = await post("Track Name,Taneczność,Żywotność,Tempo\nA,0.4,0.9,117\n")
    assert reply.status_code == 422
    assert "only tempo" in reply.json()["detail"] and '"Żywotność"' in reply.json()["detail"]


async def test_a_row_with_too_few_features_gets_no_probability(post):
    [track] = (await post("name,liveness,tempo\nA,,117\n")).json()["tracks"]
    assert (track["live_probability"], track["reason"]) == (None, "no_metadata")


async def test_an_analysis_is_judged_by_its_sound_and_never_by_estimates_alone(post):
    header, values = f"path,title,key,live,live_probability,live_outlier,{ESTIMATES}", "0.8,0.6,0.7,0.2,0,0.05"
    rows = f"a.mp3,Encore,F# minor,true,0.93,true,{values}\nb.mp3,Hit (Live),,,,,{values}\nbroken.mp3\n"
    heard, estimated, failed = (await post(f"{header}\n{rows}")).json()["tracks"]
    assert (heard["id"], heard["live_probability"], heard["outlier"], heard["basis"]) == ("a.mp3", 0.93, True, "sound")
    assert (estimated["outlier"], estimated["reason"], estimated["basis"]) == (None, "uncertain", "features")
    assert heard["quartile_outlier"] is None and failed["reason"] == "no_metadata"


async def test_other_columns_come_back_under_names_of_their_own(post):
    [track] = (await post("name,liveness,outlier,note,note\nA,0.50,x,y,z\n", keep_columns=True)).json()["tracks"]
    assert track["other_columns"] == {"liveness": "0.50", "input_outlier": "x", "note": "y", "note_2": "z"}
