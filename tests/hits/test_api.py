import csv
import io
import subprocess
import sys

import pytest

from tonearm_shared.audio import pcm_message
from tonearm_shared.audio.decode import load
from tonearm_shared.contract.hits import Ranking
from tonearm_shared.samples import SAMPLES

ROUTE = "/v1/hits/rank"
CSV = {"content-type": "text/csv"}
STAR, OBSCURE, NEWCOMER = "Mỹ Tâm", "Hoàng Minh Thắng", "Zyxwv Qorbal"


def answer(track):
    return {
        name: value for name, value in track.items() if name not in ("id", "title", "artist_name", "matched_artists")
    }


def width(track):
    return track["high"] - track["low"]


async def test_a_star_ranks_far_above_an_obscure_singer_and_the_reason_is_the_artist(rank):
    star, obscure = await rank(STAR, OBSCURE)
    assert 1 <= star["low"] <= star["rank"] < 4 < 7 < obscure["rank"] <= obscure["high"] <= 10
    assert star["reasons"][0]["feature"] == obscure["reasons"][0]["feature"] == "artist history"
    assert star["reasons"][0]["effect"] < -1 < 1 < obscure["reasons"][0]["effect"]


@pytest.mark.parametrize(
    ("row", "chart", "known_artist", "reason"),
    [
        ({"artist_name": STAR}, "zalo", True, None),
        ({"artist_name": "Taylor Swift", "release_time": "2018-03-02"}, "hot100", True, None),
        ({"artist_name": "Swift, Taylor"}, "hot100", True, None),
        ({"artist_name": "Tyler the Creator"}, "hot100", True, None),
        ({"artist_name": "Shay & Dan"}, "hot100", True, None),
        ({"artist_name": "Shay"}, None, False, "out_of_market"),
        ({"artist_name": NEWCOMER, "composers_name": "Lam Phương"}, "zalo", False, None),
        ({"artist_name": NEWCOMER, "release_time": "2017-02-01"}, "zalo", False, None),
        ({"artist_name": NEWCOMER, "release_time": "2019-01-01"}, None, False, "out_of_market"),
        ({"artist_name": NEWCOMER}, None, False, "out_of_market"),
        ({"artist_name": "Various Artists"}, None, False, "out_of_market"),
        ({"artist_name": "Unknown Artist"}, None, False, "no_metadata"),
        ({"artist_name": " ", "composers_name": "Lam Phương"}, None, False, "no_metadata"),
    ],
)
async def test_a_row_goes_to_the_chart_that_knows_it(rank, row, chart, known_artist, reason):
    [track] = await rank(row)
    assert (track["chart"], track["known_artist"], track["reason"]) == (chart, known_artist, reason)
    assert (track["rank"] is None) == (track["reasons"] == []) == bool(reason)


async def test_a_picked_chart_answers_for_anyone(rank, hits):
    [track] = await rank(NEWCOMER, model="hot100")
    assert (track["chart"], track["known_artist"]) == ("hot100", False) and width(track) > 6
    assert await rank(NEWCOMER, chart="hot100") == [track]
    refusal = await hits.post(ROUTE, params={"model": "../zalo"}, json={"tracks": []})
    assert refusal.status_code == 404 and "hot100, zalo" in refusal.json()["detail"]


@pytest.mark.parametrize(
    "credits",
    [
        ("Quang Lê, Hương Thủy", "HUONG THUY & quang le", "Hương Thuỷ; Quang Lê"),
        ("Beyoncé feat. JAY-Z & Drake", "beyonce Featuring Drake, Jay Z"),
        ("The Beatles", "Beatles, The"),
    ],
)
async def test_case_accents_and_order_of_names_change_nothing(rank, credits):
    first, *others = map(answer, await rank(*credits))
    assert first["known_artist"] and all(other == first for other in others)


@pytest.mark.parametrize(
    ("credit", "matched"),
    [
        ("Sam and the Unknowns", []),  # both Sam & Dave and The Unknowns have charted
        ("Queen & the Unknowns", []),
        ("Adele and Her Admirers", []),
        ("Heart & Soulless", []),
        ("Peter & Mary", []),
        (f"{NEWCOMER} feat. Sam", []),
        (f"Drake & {NEWCOMER}", ["Drake"]),
        (f"{NEWCOMER} (feat. Drake)", ["Drake"]),
        ("Drake & Adele", ["Drake", "Adele"]),
        ("Taylor Swift and the Unknowns", ["Taylor Swift"]),
        ("Sam & Dave", ["Sam & Dave"]),
        ("Prince and the Revolution", ["Prince and the Revolution"]),
        ("Drake,Earth, Wind & Fire", ["Drake", "Earth, Wind & Fire"]),
        ("Mantovani & His Orchestra", ["Mantovani"]),
        ("Swift, Taylor", ["Swift, Taylor"]),
    ],
)
async def test_a_part_of_a_credit_counts_only_where_it_is_surely_that_artist(rank, credit, matched):
    [track] = await rank(credit, model="hot100")
    assert (track["matched_artists"], track["known_artist"]) == (matched, bool(matched))


async def test_a_band_with_a_stars_name_in_it_ranks_as_any_new_band(rank):
    namesake, other = await rank("Queen and the Qorbals", "Zyxwv and the Qorbals", model="hot100")
    assert answer(namesake) == answer(other)


async def test_a_long_table_streams_the_answers_of_a_short_one(rank, monkeypatch):
    artists = [STAR, "Drake", NEWCOMER, "Queen & the Unknowns", OBSCURE]
    whole = await rank(*artists)
    monkeypatch.setattr("tonearm_hits.routing.BLOCK_ROWS", 2)
    assert await rank(*artists) == whole


async def test_ids_are_echoed_and_never_used(rank):
    tracks = await rank(*({"id": id, "artist_name": STAR, "artist_id": id} for id in (1073748245, "007", None)))
    assert [track["id"] for track in tracks] == [1073748245, "007", None]
    assert answer(tracks[0]) == answer(tracks[1]) == answer(tracks[2])


async def test_what_the_chart_has_not_seen_gets_a_wider_interval(rank):
    async def mean_width(time, *artists):
        tracks = await rank(*({"artist_name": artist, "release_time": time} for artist in artists))
        return sum(map(width, tracks)) / len(tracks)

    known = (STAR, OBSCURE, "Tuấn Tú", "Kim Linh", "Diễm Thùy", "Quang Lê", "Thu Phương", "Karik")
    inside, soon, far = [await mean_width(f"{month}-20 21:00", *known) for month in ("2018-05", "2019-02", "2031-05")]
    assert inside < soon < far and await mean_width("2018-05-20 21:00", NEWCOMER) > 6 > inside


async def test_an_undated_hot_100_release_is_the_artists_next_one(rank):
    undated, planned = await rank("Taylor Swift", {"artist_name": "Taylor Swift", "release_time": "2027-03-05"})
    assert undated == planned and undated["rank"] < 4.5


async def test_a_past_hot_100_release_is_ranked_as_the_next_one_but_covers_whatever_the_rank(rank):
    times = (None, "1950-01-01", "2014-08-18", "2026-08-01")
    undated, *past = await rank(*({"artist_name": "Taylor Swift", "release_time": time} for time in times))
    for track in past:
        assert track["rank"] == undated["rank"] and width(track) > width(undated)
        assert sum(track["low"] <= rank <= track["high"] for rank in range(1, 11)) >= 8


async def test_far_past_the_training_years_an_interval_covers_whatever_the_rank(rank):
    for track in await rank(*({"artist_name": artist, "release_time": "2031-05-20"} for artist in (STAR, OBSCURE))):
        assert sum(track["low"] <= rank <= track["high"] for rank in range(1, 11)) >= 8


async def test_rows_inform_each_other_only_through_an_album(rank):
    row = {"artist_name": "Drake", "release_time": "2026-09-04"}
    strangers = [{**row, "artist_name": "Future"}, {**row, "title": "Later", "release_time": "2026-10-02"}, STAR, row]
    [alone] = await rank(row)
    assert (await rank(row, *strangers))[0] == alone
    assert (await rank(row, *({**row, "title": f"Track {n}"} for n in range(14))))[0]["rank"] != alone["rank"]


async def test_leaving_out_the_reasons_changes_no_figure(rank):
    tracks = await rank(STAR, "Drake")
    assert await rank(STAR, "Drake", reasons=False) == [{**track, "reasons": []} for track in tracks]


async def test_a_spreadsheet_gets_a_spreadsheet_with_formulas_as_text(hits, rank):
    body = f"Schedule\nID;Song;Artist\n=1+1;Paper Moons;{STAR}\nb;@home;{NEWCOMER}\n"
    reply = await hits.post(ROUTE, content=body, headers={**CSV, "accept": "text/csv"})
    star, newcomer = csv.DictReader(io.StringIO(reply.text))
    [expected] = await rank(STAR)
    assert (star["id"], float(star["rank"])) == ("'=1+1", expected["rank"])
    assert star["reasons"].startswith("artist history -")
    assert (newcomer["title"], newcomer["rank"], newcomer["reason"]) == ("'@home", "", "out_of_market")


async def test_a_date_that_could_be_swapped_gets_a_message(hits):
    body = f"title,artist_name,release_time\nA,{STAR},03/04/2018\n"
    refusal = await hits.post(ROUTE, content=body, headers=CSV)
    assert refusal.status_code == 422 and 'Row 2, release_time: "03/04/2018"' in refusal.json()["detail"]
    assert (await hits.post(ROUTE, content=body, headers=CSV, params={"date_order": "dmy"})).status_code == 200


async def test_extreme_rows_get_finite_answers(rank):
    times = ("0001-01-01", "9999-12-31 23:59:59", "1969-12-31 23:59")
    rows = [{"artist_name": ", ".join(f"n{n}" for n in range(99)), "title": "", "release_time": t} for t in times]
    for model in ("zalo", "hot100"):
        assert all(1 <= t["low"] <= t["rank"] <= t["high"] <= 10 for t in await rank(*rows, "!!!", model=model))
    assert await rank() == []


async def test_an_audio_file_fills_a_row_whether_sent_whole_or_decoded(hits, rank):
    path = SAMPLES["ode-to-joy"].path
    reply = await hits.post(ROUTE, files={"audio": path.read_bytes()}, data={"title": "Paper Moons", "artist": STAR})
    with load(path, 0) as recording:
        tags = recording.info.tags
        tags.title, tags.artist = "Paper Moons", STAR
        row = {"artist_name": STAR, "album": tags.album, "genre": tags.genre, "duration": recording.duration}
        assert reply.json()["tracks"] == await rank(row | {"composers_name": tags.composer, "release_time": tags.date})

        assert (await hits.post("/pcm?wanted=hits", content=pcm_message.pack(recording))).json()["hits"] == reply.json()
        tags.artist = None
        untagged = await hits.post("/pcm?wanted=hits", content=pcm_message.pack(recording))
        assert untagged.json()["hits"]["tracks"][0]["reason"] == "no_metadata"


async def test_the_documented_example_is_answered_by_both_charts(hits):
    content = (await hits.get("/openapi.json")).json()["paths"][ROUTE]["post"]["requestBody"]["content"]
    ranking = Ranking.model_validate((await hits.post(ROUTE, json=content["application/json"]["example"])).json())
    assert [track.chart for track in ranking.tracks] == ranking.model.name.split("+") == ["zalo", "hot100"]


def test_serving_imports_no_training_library(tmp_path):
    code = (
        "import pathlib, sys, tonearm_hits.api, tonearm_hits.charts as charts;"
        f"[*charts.Charts(pathlib.Path({str(tmp_path)!r})).ranker().rank({{'artist_name': ['Drake']}})];"
        "print(*{'pandas', 'sklearn', 'tonearm_hits.baseline'} & set(sys.modules))"
    )
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, check=True).stdout.strip() == b""


async def test_a_table_sent_as_a_form_is_told_how_to_come(hits):
    for field in ("audio", "file"):
        reply = await hits.post(ROUTE, files={field: b"title,artist_name\nOne,Drake\n"})
        assert "--data-binary" in reply.json()["detail"]
