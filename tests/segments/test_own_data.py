import numpy as np
import pytest

from tests.segments.songs import song, wav
from tonearm_segments.model import SHIPPED
from tonearm_segments.training.annotations import read_lab, read_salami
from tonearm_segments.training.evaluate import evaluate
from tonearm_segments.training.songs import read_songs
from tonearm_shared.problems import InvalidInput

RAW_SALAMI = "0.0\tSilence\n0.4\tA, a, Intro, (guitar\n8.1\tb\n16.0\tB, c, Verse\n30.5\tA', a, guitar)\n44.0\tEnd\n"
PARSED_SALAMI = "0.0\tSilence\n0.4\tA\n16.0\tB\n30.5\tA'\n44.0\tEnd"


@pytest.mark.parametrize(
    "text",
    [
        "0\t8.5\tverse A\n8.5\t20\tchorus\n",
        "\ufeff0.0 8.5 verse A\r\n\r\n8.5  20.0 chorus \r\n",
        "0.000000\t8.500000\tverse A\n8.500000\t8.500000\tmark\n8.500000\t20.000000\tchorus",
    ],
    ids=["plain", "saved on Windows", "with a point label"],
)
def test_a_lab_file_reads_the_same_however_it_was_saved(tmp_path, text):
    (path := tmp_path / "song.lab").write_bytes(text.encode())
    annotation = read_lab(path)
    assert (annotation.edges.tolist(), annotation.labels) == ([0, 8.5, 20], ["verse A", "chorus"])


@pytest.mark.parametrize(
    ("text", "cause"),
    [("0 8 A\n0:08 0:20 B\n", "Line 2 of"), ("8 20 B\n0 8 A\n", "in order of time"), ("", "at least one")],
)
def test_a_bad_lab_file_is_refused_with_its_cause(tmp_path, text, cause):
    (path := tmp_path / "song.lab").write_text(text)
    with pytest.raises(InvalidInput, match=cause):
        read_lab(path)


@pytest.mark.parametrize("text", [RAW_SALAMI, PARSED_SALAMI], ids=["raw", "parsed"])
def test_salami_gives_its_large_scale_sections(tmp_path, text):
    (path := tmp_path / "textfile1.txt").write_text(text)
    annotation = read_salami(path)
    assert (annotation.edges.tolist(), annotation.labels) == ([0, 0.4, 16, 30.5, 44], ["Silence", "A", "B", "A"])


def test_salami_audio_is_matched_to_its_annotation_by_number(tmp_path):
    (parsed := tmp_path / "annotations/956/parsed").mkdir(parents=True)
    (parsed / "textfile1_uppercase.txt").write_text(PARSED_SALAMI)
    for name in ("956.mp3", "957.mp3"):
        (tmp_path / name).touch()
    assert [(song.path.name, len(song.annotation.labels)) for song in read_songs(tmp_path)] == [("956.mp3", 4)]


def test_an_artist_never_falls_on_both_sides_and_test_rows_stay_test(tmp_path):
    rows = [(f"{number}.wav", "test" if number == 0 else "train", f"artist {number % 20}") for number in range(60)]
    (tmp_path / "tracks.csv").write_text("file,split,group\n" + "\n".join(map(",".join, rows)))
    for name, *_ in rows:
        (tmp_path / name).touch()
        (tmp_path / name).with_suffix(".lab").write_text("0 1 A")
    splits = {int(song.path.stem): song.split for song in read_songs(tmp_path)}
    assert [number for number, split in splits.items() if split == "test"] == [0]
    assert {"train", "valid"} <= set(splits.values())
    assert all(splits[number] == splits[number + 20] for number in range(1, 40))


def test_evaluate_scores_a_song_beside_foote_and_draws_it(tmp_path, capsys):
    (data := tmp_path / "data").mkdir()
    (data / "song.wav").write_bytes(wav(song("verse chorus verse")))
    (data / "song.lab").write_text("0 16 verse\n16 32 chorus\n32 48 verse\n")
    evaluate(data, split="all", drawings=tmp_path, models=SHIPPED, cache=tmp_path / "cache")
    lines = capsys.readouterr().out.splitlines()
    assert any("Foote" in line for line in lines)
    ours = next(line for line in lines if "Tonearm" in line).split()
    np.testing.assert_allclose(np.array(ours[2:6], float), 1, atol=0.04)
    assert (tmp_path / "song.png").read_bytes().startswith(b"\x89PNG")
