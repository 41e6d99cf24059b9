import re
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from tests.genre.sounds import house, sample, write_wav
from tonearm_genre.api import SERVICE
from tonearm_genre.features import UNITS, Embeddings
from tonearm_genre.tags import TAGS
from tonearm_genre.training.calibration import calibration_error, fit_calibration
from tonearm_genre.training.clips import Clip, artist_key, read_clips, training_clips
from tonearm_genre.training.dataset import Example
from tonearm_genre.training.evaluate import evaluate
from tonearm_genre.training.fit_distribution import fit_distribution
from tonearm_genre.training.folds import folds, split_by_song, usable
from tonearm_genre.training.linear import fit_linear
from tonearm_genre.training.scatter import means
from tonearm_genre.training.train import train
from tonearm_shared.problems import InvalidInput

WITHOUT_TORCH = """
import sys, typer
from tonearm_genre.training.train import train
command = typer.Typer()
command.command()(train)
command(standalone_mode=False)
assert "torch" not in sys.modules
"""


@pytest.fixture(scope="module")
def library(tmp_path_factory):
    folder = tmp_path_factory.mktemp("library")
    waltz = sample("blue-danube")
    for index in range(5):
        write_wav(folder / f"Wiener Walzer/{index}.wav", np.array_split(waltz[: 15 * 16000], 5)[index])
        write_wav(folder / f"house/DJ {index}/track.wav", house(3, 120 + 2 * index))
    (folder / "house/cover.jpg").write_bytes(b"\xff\xd8")
    (folder / "house/._track.wav").write_bytes(b"\0\5")
    (folder / "house/broken.mp3").write_text("404")
    return folder


@pytest.fixture(scope="module")
def unseen(tmp_path_factory):
    folder = tmp_path_factory.mktemp("unseen")
    write_wav(folder / "house/a.wav", house(6, 125))
    write_wav(folder / "Wiener Walzer/b.wav", sample("blue-danube", 40, 46))
    return folder


def example(label, artist, digest, patches=((0,),)):
    patches = np.array(patches, np.float32)
    patches = np.pad(patches, ((0, 0), (0, UNITS - patches.shape[1])))
    embeddings = Embeddings(patches, np.zeros((len(patches), len(TAGS))))
    return Example(Clip(Path(digest), tuple(label.split(";"))), artist, digest, patches, embeddings, patches[[0, -1]])


async def test_a_folder_for_each_genre_becomes_a_served_model_without_pytorch(
    library, unseen, serving, tmp_path, monkeypatch, capsys
):
    monkeypatch.setenv("TONEARM_HOME", str(tmp_path))
    async with serving(SERVICE, home=tmp_path) as client:
        command = [sys.executable, "-c", WITHOUT_TORCH, "--data", library, "--name", "mine"]
        done = subprocess.run(command, capture_output=True, text=True, check=True)
        for path in unseen.glob("*/*.wav"):
            answer = (await client.post("/v1/genre?model=mine", files={"audio": path.read_bytes()})).json()
            assert (answer["genre"], answer["model"]["name"]) == (path.parent.name, "mine")
            assert answer["probabilities"][answer["genre"]] < 0.99  # ten clips prove little
    assert "5 Wiener Walzer, 5 house" in done.stdout
    assert done.stderr.count("Skipped") == 1
    assert "broken.mp3" in done.stderr

    evaluate(unseen, model="mine")
    report = re.sub(" +", " ", capsys.readouterr().out)
    assert "| own | 2 | 1.000 |" in report
    assert "| MP3 at 64 kbit/s | 2 | 1.000 |" in report


async def test_a_published_method_is_served_by_its_name(library, unseen, serving, tmp_path):
    train(library, "knn", out=tmp_path / "genre")
    async with serving(SERVICE, model_dir=tmp_path) as client:
        reply = await client.post("/v1/genre?model=knn", files={"audio": (unseen / "house/a.wav").read_bytes()})
    assert reply.json()["genre"] == "house"


def test_a_folder_with_no_genres_is_refused(tmp_path):
    write_wav(tmp_path / "loose.wav", house(2))
    with pytest.raises(InvalidInput, match="a folder for each genre"):
        read_clips(tmp_path)


def test_copies_of_one_file_count_once():
    examples = [example("ska", "", "same")] * 5 + [example("dub", "", str(index)) for index in range(5)]
    with pytest.raises(InvalidInput, match="ska has 1"):
        usable(examples)


def test_no_artist_is_on_both_sides_of_a_fold():
    names = ["The Who", "who", "Blur", "Can", "Yes", "Low", "Air"] * 4
    examples = [example("ab"[index % 2], artist_key(name), str(index)) for index, name in enumerate(names)]
    for fit, held in folds(examples):
        assert not {examples[index].artist for index in fit} & {examples[index].artist for index in held}
    assert artist_key("The Who") == artist_key("who")
    assert split_by_song([replace(each, artist="one") for each in examples]) == ["a", "b"]


def test_rounding_in_a_dead_unit_cannot_stand_in_for_the_class():
    live = np.random.default_rng(0).normal(size=40)
    examples = [example("ab"[at % 2], "", str(at), [[live[at], 0.7]] * (3 + 4 * (at % 2))) for at in range(40)]
    assert examples[0].embeddings.mean[1] != examples[1].embeddings.mean[1]
    assert not fit_linear(examples).layer[1].any()


def test_a_set_of_labels_teaches_the_one_that_fits():
    sure = [
        example(label, "", "", [[place + step / 9, 0]]) for label, place in (("a", 0), ("b", 3)) for step in range(9)
    ]
    either = [example("b;c", "", "", [[3 + step / 9, 0]]) for step in range(9)]
    other = [example("c;a", "", "", [[6 + step / 9, 3]]) for step in range(9)] + [example("c", "", "", [[6, 3]])]
    rows = np.array([group[0].embeddings.mean for group in (sure, either, other)])
    assert list(fit_linear(sure + either + other).predict_proba(rows).argmax(axis=1)) == [0, 1, 2]


def test_a_collection_with_one_label_to_a_clip_outweighs_one_with_broad_labels():
    def clips(label, place, collection, count):
        made = [example(label, "", "", [[place + step / 99]]) for step in range(count)]
        return [replace(each, clip=replace(each.clip, collection=collection)) for each in made]

    exact = clips("blues", 0, "exact", 8) + clips("rock", 3, "exact", 8) + clips("pop", 6, "exact", 8)
    broad = clips("rock", 0, "broad", 14) + clips("pop;rock", 4, "broad", 2)
    blues, _, rock = fit_linear(exact + broad).predict_proba(means(exact))[0]
    assert blues > rock


def test_an_artist_that_either_source_tests_on_is_not_trained_on(tmp_path):
    (tmp_path / "files.csv").write_text("file,collection,group,split\na,x,can,train\nb,x,who,test\nc,x,low,train\n")
    (tmp_path / "genres.csv").write_text("file,genres\na,rock\nc,pop;rock\n")
    (tmp_path / "own").mkdir()
    (tmp_path / "own/clips.csv").write_text(
        "file,genre,artist,split\nd,rock,Can,test\ne,rock,The Who,train\nf,pop,Air,valid\n"
    )
    assert [(clip.path.name, clip.labels) for clip in training_clips(tmp_path, tmp_path)] == [
        ("f", ("pop",)),
        ("c", ("pop", "rock")),
    ]


def test_confidence_falls_for_a_sound_far_from_all_the_training_clips():
    rng = np.random.default_rng(0)
    sounds = rng.normal(size=(80, 1, 100)) + rng.normal(size=(80, 8, 100)) + np.arange(80)[:, None, None] % 2
    examples = [example("ab"[at % 2], "", str(at), patches) for at, patches in enumerate(sounds)]
    distribution, _ = fit_distribution(examples[:60], ["a", "b"])
    sure = np.array([0.95, 0.05])
    assert np.mean([distribution.discount(sure, each.embeddings)[0] > 0.94 for each in examples[60:]]) >= 0.8
    assert 0.5 < distribution.discount(sure, example("a", "", "far", 4 * sounds[60]).embeddings)[0] < 0.6


def test_calibration_tames_a_model_that_is_always_sure_and_right_three_times_in_four():
    labels = (np.arange(400) % 4 == 0).astype(int)
    log_probabilities = [np.log([[0.999, 0.001]])] * 400
    assert fit_calibration(log_probabilities, np.eye(2, dtype=bool)[labels], np.ones(400)).probabilities(
        log_probabilities[0]
    )[0] == pytest.approx(0.75, abs=0.01)
    assert calibration_error(np.full(400, 0.999), labels == 0) == pytest.approx(0.249)
