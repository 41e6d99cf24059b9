import json

import numpy as np
import pytest

from tests.segments.songs import house, song, wav
from tonearm_segments.model import SHIPPED, open_store
from tonearm_segments.training.annotations import Annotation, function_of, read_lab, read_salami
from tonearm_segments.training.billboard import rebuild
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


def test_an_artist_never_falls_on_both_sides_and_marked_rows_keep_their_split(tmp_path):
    rows = [(f"{number}.wav", "valid" if number == 0 else "", f"artist {number % 20}") for number in range(60)]
    (tmp_path / "tracks.csv").write_text("file,split,group\n" + "\n".join(map(",".join, rows)))
    for name, *_ in rows:
        (tmp_path / name).touch()
        (tmp_path / name).with_suffix(".lab").write_text("0 1 A")
    splits = {int(song.path.stem): song.split for song in read_songs(tmp_path)}
    assert [number for number, split in splits.items() if split == "valid"] == [0]
    assert {"train", "test"} <= set(splits.values())
    assert all(splits[number] == splits[number + 20] for number in range(1, 40))


def test_an_annotation_follows_its_music_when_silences_are_cut_out():
    annotation = Annotation(np.array([0, 2, 12, 20, 30, 45.0]), ["Silence", "A", "B", "Silence", "A"])
    joined = annotation.within(np.array([[2, 20], [30, 40.0]]))
    assert (joined.edges.tolist(), joined.labels) == ([0, 10, 18, 28], ["A", "B", "A"])


@pytest.mark.parametrize(
    ("name", "function"),
    [("Verse 2", "verse"), ("verse_(solo)", "instrumental"), ("refrain", "chorus"), ("pre-chorus/C", "verse"),
     ("bridge/D", "bridge"), ("bridge A", "instrumental"), ("A", None)],
)  # fmt: skip
def test_annotators_words_name_functions(name, function):
    assert function_of(name) == function


def test_a_song_without_audio_is_rebuilt_on_its_annotations_timeline(tmp_path):
    notes = np.eye(12)[np.random.default_rng(0).integers(12, size=120)]  # one for each half second
    frames = np.roll(notes, 3, axis=1)[((np.arange(1280) * 2048 / 44100 + 0.03) * 2).astype(int)]
    starts = np.arange(120) / 2 + 1.5  # the other copy has more silence before it
    levels = {"loudness_start": -20, "loudness_max": -10, "loudness_max_time": 0.1, "timbre": [0] * 12}
    analysis = {
        "segments": [
            {"start": start, "pitches": list(note), **levels} for start, note in zip(starts, notes, strict=True)
        ],
        "beats": [{"start": start} for start in starts[1:]],
        "bars": [{"start": start} for start in starts[2::4]],
        "track": {"time_signature": 4},
    }
    for name in "chroma", "spotify":
        (tmp_path / name).mkdir()
    np.savetxt(tmp_path / "chroma/1.csv", np.hstack([frames[:, :2], frames, frames]), "%g", ",")
    (tmp_path / "spotify/1.json").write_text(json.dumps({"analysis": analysis}))
    piece = rebuild(tmp_path / "chroma/1.csv", np.array([16.0, 32.0]))
    np.testing.assert_allclose(piece.grid.times[piece.bars.is_downbeat][-3:], [54, 56, 58], atol=0.05)
    assert piece.spectra.pitch[:, 0, :12].argmax(axis=1).tolist() == notes.argmax(axis=1)[1:][: len(piece)].tolist()


def test_training_on_own_songs_and_a_corpus_gives_models_that_evaluate_uses(tmp_path, cache, capsys):
    from tonearm_segments.training.train import train

    (data := tmp_path / "data").mkdir()
    (data / "tracks.csv").write_text("file,split,group\n0.wav,train,a\n1.wav,valid,b\n2.wav,test,c\n")
    for number in range(3):
        (data / f"{number}.wav").write_bytes(wav(song("verse chorus verse", tonic=60 + number)))
        (data / f"{number}.lab").write_text("0 16 verse\n16 32 chorus\n32 48 verse\n")
    (tmp_path / "house.wav").write_bytes(wav(house("full")))
    files = ["house.wav", "house.wav", "data/0.wav", "data/1.wav"]
    (tmp_path / "files.csv").write_text(
        "file,collection,group,split,seconds\n"
        + "".join(f"{'./' * n}{file},games,{n},train,48\n" for n, file in enumerate(files))
    )
    (tmp_path / "genres.csv").write_text(
        "file,genres,subgenre\nhouse.wav,electronic,house\n./house.wav,electronic,house\n"
        "././data/0.wav,pop,\n./././data/1.wav,pop,\n"
    )
    (tmp_path / "sections.csv").write_text("file,start,end,label\n././data/0.wav,16,32,chorus\n")
    train(data, corpus=tmp_path, out=tmp_path / "models", cache=cache, steps=30, local_share=0.5)
    train(data, published=True, out=tmp_path / "models", cache=cache, steps=2)
    model = open_store(tmp_path / "models").get("sections")
    assert set(model.networks) == {"boundaries", "likeness", "functions", "dance", "local"}
    assert model.card.figures["test"]["recordings"]["F 3 s"] > 0.6
    capsys.readouterr()
    evaluate(data, models=tmp_path / "models", cache=cache)
    assert "recordings, published CNN" in capsys.readouterr().out


def test_evaluate_scores_a_song_beside_foote_and_draws_it(tmp_path, capsys):
    (data := tmp_path / "data").mkdir()
    (data / "song.wav").write_bytes(wav(song("verse chorus verse")))
    (data / "song.lab").write_text("0 16 verse\n16 32 chorus\n32 48 verse\n")
    evaluate(data, split="all", drawings=tmp_path, models=SHIPPED, cache=tmp_path / "cache")
    lines = capsys.readouterr().out.splitlines()
    assert any("Foote" in line for line in lines)
    ours = next(line for line in lines if "Tonearm" in line).split("|")
    np.testing.assert_allclose(np.array(ours[2:6], float), 1, atol=0.04)
    assert (tmp_path / "song.png").read_bytes().startswith(b"\x89PNG")
