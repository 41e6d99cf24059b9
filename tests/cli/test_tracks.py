import csv
import io
import json

import pyarrow.parquet
import pytest

from tonearm_shared.samples import SAMPLES

RELEASES = "id,Title,Artist,Release date\na1,=Mùa Hè,Mỹ Tâm,01/02/2018\n7,Paper Moons,Drake,03/04/2018\n"
FEATURES = (
    "Track URI,Track Name,Liveness,Energy,Danceability\n"
    "a,Opener - Live,0.05,0.5,0.85\nb,Second,0.05,0.5,0.85\nc,,0.05,0.5,0.85\n"
)


def test_releases_are_ranked_in_their_order(tonearm, tmp_path):
    (table := tmp_path / "releases.csv").write_text(RELEASES)
    arguments = ("hits", table, "--date-order", "dmy")
    rows = list(csv.DictReader(io.StringIO(tonearm(*arguments).out)))
    assert [(row["id"], row["chart"]) for row in rows] == [("a1", "zalo"), ("7", "hot100")]
    assert rows[0]["title"] == "'=Mùa Hè"
    assert all(1 <= float(row["low"]) <= float(row["rank"]) <= float(row["high"]) <= 10 for row in rows)
    tracks = json.loads(tonearm(*arguments, "--json", "--model", "zalo").out)["tracks"]
    assert [track["chart"] for track in tracks] == ["zalo", "zalo"]


def test_other_columns_are_kept_and_the_best_rank_can_come_first(tonearm, tmp_path):
    text = "Song;Artist;rank;Gain;Заметка\nA;Zyxwv Qorbal;1;-5.5;=да\nB;Gino & Gina;2;;\nC;Taylor Swift;3;0;нет\n"
    (table := tmp_path / "releases.csv").write_text(text, "cp1251")
    assert "--encoding" in tonearm("hits", table).err
    result = tonearm("hits", table, "--sort", "--encoding", "cp1251")
    rows = [list(row.items())[-4:] for row in csv.DictReader(io.StringIO(result.out))]
    assert [name for name, _ in rows[0]] == ["matched_artists", "input_rank", "Gain", "Заметка"]
    assert [[cell for _, cell in row] for row in rows] == [
        ["Taylor Swift", "3", "0", "нет"],
        ["Gino & Gina", "2", "", ""],
        ["", "1", "-5.5", "'=да"],
    ]
    assert "1 row (out_of_market)" in result.err and "--model" in result.err


def test_a_server_and_the_command_alone_give_the_same_rows(tonearm, command, tmp_path):
    (table := tmp_path / "releases.csv").write_text(RELEASES)
    arguments = ("hits", table, "--date-order", "dmy", "--json")
    served = tonearm(*arguments).out
    assert command(*arguments).out == served and "01/02/2018" in served


def test_outliers_reads_what_analyze_writes(tonearm, tmp_path):
    tonearm("analyze", SAMPLES["canon"].path, "--include", "liveness", "-o", table := tmp_path / "library.csv")
    [analysed], [judged] = (
        csv.DictReader(io.StringIO(text)) for text in (table.read_text(), tonearm("outliers", table).out)
    )
    assert (judged["id"], judged["basis"]) == (analysed["path"], "sound")
    assert float(judged["live_probability"]) == float(analysed["live_probability"])


def test_json_with_mixed_ids_goes_into_parquet(tonearm, tmp_path):
    tracks = [{"id": key, "title": "Paper Moons", "artist_name": "Drake"} for key in (7, "b", None)]
    (table := tmp_path / "releases.json").write_text(json.dumps({"tracks": tracks}))
    tonearm("hits", table, "-o", tmp_path / "ranks.parquet")
    assert pyarrow.parquet.read_table(tmp_path / "ranks.parquet")["id"].to_pylist() == ["7", "b", None]


def test_a_studio_sound_under_a_live_title_is_an_outlier(tonearm, tmp_path):
    (table := tmp_path / "playlist.csv").write_text(FEATURES)
    result = tonearm("outliers", table)
    assert [row["outlier"] for row in csv.DictReader(io.StringIO(result.out))] == ["true", "false", ""]
    assert result.err.startswith("1 outlier in 3 tracks. 1 could not be judged")


@pytest.mark.parametrize(("name", "text", "cause"), [("hits", "title\nA\n", "artist"), ("outliers", "", "empty")])
def test_a_table_that_cannot_be_read_is_one_line(tonearm, tmp_path, name, text, cause):
    (table := tmp_path / "table.csv").write_text(text)
    result = tonearm(name, table)
    assert (result.status, result.err.count("\n")) == (1, 1)
    assert cause in result.err


def test_a_terminal_gets_a_table_that_titles_cannot_style(tonearm, tmp_path, monkeypatch):
    (table := tmp_path / "releases.csv").write_text("title,artist_name\n[red]A[/b] :smile: \x9b2J,Drake\n")
    monkeypatch.setattr("sys.stdout.isatty", lambda: True)
    monkeypatch.setenv("COLUMNS", "200")
    table_text, json_text = tonearm("hits", table).out, tonearm("hits", table, "--json").out
    assert "artist name" in table_text
    assert "[red]A[/b] :smile:" in table_text
    assert "\x9b" not in table_text + json_text
