import numpy as np
import pandas as pd
import pytest

from tests.segments.songs import song, wav
from tonearm_segments.model import RHYTHM, open_store
from tonearm_segments.spectra.spectrogram import RATE
from tonearm_segments.training.evaluate import evaluate
from tonearm_segments.training.rhythm.clips import read_clips
from tonearm_segments.training.rhythm.dataset import in_three
from tonearm_segments.training.train import train

SPLITS = {"a": "train", "b": "train", "d": "train", "test": "test"}  # the group `d` is held out


@pytest.fixture(scope="module")
def data(tmp_path_factory):
    """Laid out both as GTZAN's clips and as a corpus."""
    folder = tmp_path_factory.mktemp("rhythm")
    rows = pd.DataFrame({"name": list(SPLITS), "split": SPLITS.values(), "tempo": 120, "key": "C major", "steady": 1})
    rows = rows.assign(file=rows.name + ".wav", group=rows.name, collection="made", bpm=120, subgenre="house")
    for number, file in enumerate(rows.file):
        (folder / file).write_bytes(wav(song("verse") / (1 + number)))
    tables = {"clips": ["name", "split", "tempo", "key"], "files": ["collection", "group", "split"]}
    for name, columns in (tables | {"grids": ["bpm", "steady"], "genres": ["subgenre"]}).items():
        rows[["file", *columns]].to_csv(folder / f"{name}.csv", index=False)
    beats = pd.DataFrame({"time": np.arange(32) / 2, "position": np.arange(32) % 4 + 1})
    rows[["name", "file"]].merge(beats, "cross").to_csv(folder / "beats.csv.gz", index=False)
    return folder


@pytest.mark.parametrize("with_corpus", [False, True])
def test_training_writes_a_model_that_loads(data, cache, tmp_path, with_corpus):
    train(clips=data, corpus=data if with_corpus else None, out=tmp_path, cache=cache, steps=2)
    model = open_store(tmp_path).get(RHYTHM)
    assert set(model.networks) == {"tempo", "bars", "key", *["beats"] * with_corpus}
    assert set(model.decoding) == {"tempo", "beats_per_bar", "key"}
    assert model.card.figures["test"]["count"]["clips"] == 1


def test_evaluation_finds_the_annotated_grid(data, cache, tmp_path, capsys):
    evaluate(clips=data, corpus=data, models=tmp_path, cache=cache)
    rows = {
        cells[1].strip(): cells[3].strip()
        for line in capsys.readouterr().out.splitlines()[2:-1]
        if (cells := line.split("|"))
    }
    assert rows["one grid"] == rows["tempo"] == "1.000"


def test_cutting_the_fourth_beat_makes_bars_of_three(data, cache, analyze):
    waltz = in_three(read_clips(data)[0], cache)
    samples = waltz.samples(cache)
    assert len(samples) == pytest.approx(6 * 1.5 * RATE, abs=6)
    np.testing.assert_allclose(analyze(samples).downbeats, waltz.downbeats, atol=0.04)
