"""Charts made up here, whose rules are known beforehand."""

import gzip
import json
import shutil
from datetime import date, timedelta
from pathlib import Path

import numpy as np
import pytest

from tonearm_hits.training.evaluate import evaluate
from tonearm_hits.training.train import train
from tonearm_shared.models.cards import read_card
from tonearm_shared.problems import InvalidInput
from tonearm_shared.tables import csv_lines

ARTISTS = 20


def save(path, rows):
    path.write_text("".join(csv_lines(list(rows[0]), rows)), encoding="utf-8", newline="")
    return path


def ranked_rows(count=400):
    """Positions from 1 to 100: three for each step of the artist's number, and 25 more without a budget."""
    rng = np.random.default_rng(0)
    rows = []
    for number in range(count):
        artist, budget = int(rng.integers(ARTISTS)), rng.random()
        position = round(float(np.clip(35 + 3 * artist - 25 * budget + rng.normal(0, 3), 1, 100)))
        day = date(2023, 1, 1) + timedelta(days=number)
        row = {"Song": f"Song {number}", "Artist": f"Singer {artist}", "Date": day, "Budget": budget}
        rows.append(row | {"Label ID": position, "Notes": "none", "Position": position})
    return rows


def flagged_rows(count=400):
    """A hit is whatever is danceable, and every artist has only hits or only misses."""
    rows = []
    for number, danceability in enumerate(np.random.default_rng(0).random(count).tolist()):
        hit, split = danceability > 0.5, "test" if number % 5 == 0 else "train"
        artist = f"Singer {number % 40} {'up' if hit else 'down'}"
        rows.append({"artist": artist, "danceability": danceability, "hit": "yes" if hit else "no", "split": split})
    return rows


@pytest.fixture(scope="module")
def radio(own_models, tmp_path_factory):
    train(save(tmp_path_factory.mktemp("radio") / "radio.csv", ranked_rows()), "position", out=own_models / "hits")
    return own_models / "hits" / "radio"


@pytest.fixture(scope="module")
def dance(own_models, tmp_path_factory):
    train(save(tmp_path_factory.mktemp("dance") / "dance.csv", flagged_rows()), "hit", out=own_models / "hits")
    return own_models / "hits" / "dance"


def test_the_forward_score_stands_beside_naive_baselines(radio):
    forward = read_card(radio).figures["forward"]
    assert forward["rows"] == 80 and 0.7 <= forward["coverage"] <= 0.95
    assert forward["rmse"] < 6 < forward["rmse_artist_mean"] < 15 < forward["rmse_mean"]


async def test_an_own_chart_is_served_on_its_own_scale_with_its_columns_as_reasons(radio, rank):
    rows = [{"artist_name": f"singer {n}", "budget": b, "date": "2024-02-20"} for n, b in ((2, 0.9), (17, 0.1))]
    funded, unfunded = await rank(*rows, model="radio")
    assert funded["chart"] == "radio" and funded["low"] < 35 + 6 - 22.5 < funded["high"] < 30
    assert 70 < unfunded["low"] < 35 + 51 - 2.5 < unfunded["high"]
    effects = {reason["feature"]: reason["effect"] for reason in funded["reasons"]}
    assert effects["Budget"] == pytest.approx(-10, abs=4) and effects["artist history"] < -12


async def test_a_features_column_is_required_but_an_empty_cell_is_not_read_as_zero(radio, rank, hits):
    refusal = await hits.post("/v1/hits/rank?model=radio", json=[{"title": "A", "artist": "Singer 9"}])
    assert refusal.status_code == 422 and "no column named Budget." in refusal.json()["detail"]
    median = json.loads((radio / "chart.json").read_text())["fills"]["Budget: value"]
    assert median == pytest.approx(0.5, abs=0.05)
    empty, middling, zero = await rank(*({"artist": "Singer 9", "Budget": b} for b in (None, median, 0)), model="radio")
    assert empty["rank"] == middling["rank"] and empty["rank"] < zero["rank"] - 5


def test_a_saved_chart_holds_no_titles_names_or_ids(radio):
    arrays = b"".join(array.tobytes() for array in np.load(radio / "history.npz").values())
    saved = (arrays + b"".join(file.read_bytes() for file in radio.iterdir())).lower()
    assert b"budget" in saved and not any(text in saved for text in (b"singer", b"song 1", b"label id"))


async def test_a_flag_gives_probabilities_without_the_names_that_give_it_away(dance, rank):
    card = read_card(dance)
    assert "names are not used" in card.limits and card.figures["test"]["auc"] > 0.98
    rows = [{"artist_name": "Singer 1 down", "danceability": value} for value in (0.9, 0.1, None)]
    lively, still, unmeasured = await rank(*rows, model="dance")
    assert lively["probability"] > 0.9 > 0.1 > still["probability"] and lively["rank"] is None
    assert lively["reasons"][0]["feature"] == "danceability" and unmeasured["reason"] == "no_metadata"


def test_rows_marked_test_or_excluded_teach_nothing(dance, tmp_path):
    rows = [row | {"hit": "no"} if row["split"] == "test" else row for row in flagged_rows()]
    rows += [row | {"hit": "yes", "split": "excluded"} for row in rows]
    train(save(tmp_path / "again.csv", rows), "hit", out=tmp_path)
    assert read_card(tmp_path / "again").version == read_card(dance).version


def test_a_file_named_like_a_shipped_chart_does_not_replace_it(tmp_path):
    train(save(tmp_path / "zalo.csv", ranked_rows(60)), "Position", ignore=["budget", "release_time"], out=tmp_path)
    card = read_card(tmp_path / "my-zalo")
    assert "Budget" not in card.method and "order of its rows" in card.limits


def test_years_alone_teach_nothing_about_weekdays(tmp_path):
    rows = [row | {"Date": 2010 + number // 20} for number, row in enumerate(ranked_rows(100))]
    train(save(tmp_path / "yearly.csv", rows), "Position", out=tmp_path)
    method = read_card(tmp_path / "yearly").method
    assert "release date" in method and "time of release" not in method


def test_an_analysis_teaches_its_measurements_but_not_tonearms_own_forecast(tmp_path):
    rows = [
        {"path": f"{n}.mp3", "title": f"Song {n}", "duration": 200.5, "key": "F# minor", "energy": row["Budget"]}
        | {"key_confidence": row["Budget"], "rank": 2 + n % 7, "rank_low": 1 + n % 7, "rank_high": 3 + n % 7}
        | {"sha256": f"{n}e1f", "plays": row["Position"]}
        for n, row in enumerate(ranked_rows(60))
    ]
    train(table := save(tmp_path / "library.csv", rows), "plays", out=tmp_path, steps=5)
    assert json.loads((tmp_path / "library/chart.json").read_text())["number_columns"] == ["energy"]
    with pytest.raises(InvalidInput, match="own forecast"):
        train(table, out=tmp_path)


def test_the_shipped_charts_are_rebuilt_from_a_folder(tmp_path):
    rows = [
        {"title": row["Song"], "artist": row["Artist"], "date": date(2000, 1, 1) + timedelta(weeks=2 * n)}
        | {"rank": 1 + row["Position"] // 10}
        for n, row in enumerate(ranked_rows(120))
    ]
    (tmp_path / "hot100.csv.gz").write_bytes(gzip.compress(save(tmp_path / "zalo.csv", rows).read_bytes()))
    train(tmp_path, out=tmp_path / "models", steps=3)
    assert [read_card(tmp_path / "models" / name).figures["forward"]["rows"] for name in ("zalo", "hot100")] == [24, 24]


def test_a_chart_with_nothing_to_learn_says_so(tmp_path, capsys):
    rows = [{"tempo": n % 2, "hit": int(n % 2 == (n < 80))} for n in range(100)]
    evaluate(save(tmp_path / "fickle.csv", rows), "hit")
    assert "no better than the mean" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("rows", "target", "cause"),
    [
        (ranked_rows(30), "Position", "at least 50"),
        (ranked_rows(60), "Place", "no column named Place"),
        (ranked_rows(60), "Song", "is not a number"),
        ([row | {"Position": 1} for row in ranked_rows(60)], "Position", "two different values"),
        ([*ranked_rows(60), ranked_rows(1)[0] | {"Budget": "lots"}], "Position", 'Row 62, Budget: "lots"'),
    ],
)
def test_an_unusable_table_is_refused_with_its_cause(tmp_path, rows, target, cause):
    with pytest.raises(InvalidInput, match=cause):
        train(save(tmp_path / "chart.csv", rows), target, out=tmp_path)


async def test_a_chart_saved_in_the_first_format_still_gives_its_answer(own_models, rank):
    shutil.copytree(Path(__file__).parent / "format1", own_models / "hits" / "first")
    [track] = await rank({"artist_name": "Singer 2", "Budget": 0.9, "date": "2023-02-01"}, model="first")
    assert (track["rank"], track["low"], track["high"]) == (43.38, 33.53, 53.24)
