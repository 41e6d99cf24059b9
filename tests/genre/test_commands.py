"""Every training command, for a few steps on made-up data."""

import re
import shutil
import zipfile

import numpy as np
import pandas as pd
import pytest
import torch
from safetensors.numpy import save_file
from sklearn.cluster import KMeans
from torch.nn import functional

from tests.genre.sounds import house, sample, write_wav
from tonearm_genre.baseline.descriptors import COLUMNS
from tonearm_genre.engine import GenreEngine
from tonearm_genre.features import FeatureExtractor
from tonearm_genre.heads import voice_summary
from tonearm_genre.patches import RATE, cut
from tonearm_genre.training import instruments, voice
from tonearm_genre.training.evaluate import evaluate
from tonearm_genre.training.pruning import MTT_POOLS, NORM_EPSILON
from tonearm_genre.training.train import train
from tonearm_shared.contract.genre import FEATURES
from tonearm_shared.settings import Settings

SPLITS = ["train"] * 12 + ["test"] * 4


@pytest.fixture(scope="module")
def corpus(tmp_path_factory):
    """Loops and pieces of a waltz in turn, from two collections."""
    folder, waltz, rows = tmp_path_factory.mktemp("corpus"), sample("blue-danube"), []
    for index, split in enumerate(SPLITS):
        loop = index % 2
        write_wav(folder / f"{index}.wav", house(3, 116 + index) if loop else waltz[index * RATE :][: 3 * RATE])
        rows.append(
            {"file": f"{index}.wav", "collection": "ab"[index // 2 % 2], "group": f"artist {index}", "split": split}
            | {"genres": "electronic" if loop else "classical;ambient", "subgenre": "house" if loop else None}
            | {"positive": loop, "aroused": loop, **dict.fromkeys(FEATURES, 0.9 if loop else 0.1)}
        )
    tables = {"files": ["collection", "group", "split"], "genres": ["genres", "subgenre"]}
    for name, columns in (tables | {"moods": ["positive", "aroused"], "features": FEATURES}).items():
        pd.DataFrame(rows)[["file", *columns]].to_csv(folder / f"{name}.csv", index=False)
    return folder


def printed(capsys):
    return re.sub(" +", " ", capsys.readouterr().out)


def test_features_trained_on_a_corpus_are_served_and_scored(corpus, ask, tmp_path, monkeypatch, capsys):
    monkeypatch.setenv("TONEARM_HOME", str(tmp_path))
    train(corpus=corpus, part="features", cache=corpus / "cache")
    features = ask(house(3, 127), engine=GenreEngine.loaded()).features
    assert (features.acousticness, features.mood) == (pytest.approx(0.9, abs=0.1), "happy")
    capsys.readouterr()
    evaluate(corpus=corpus)
    assert re.search(r"\| acousticness \| 4 \| (0\.9|1\.0)", printed(capsys))


def test_a_genre_is_tried_on_the_collection_that_it_was_not_learnt_from(corpus, capsys):
    evaluate(corpus=corpus, only="sources", cache=corpus / "cache")
    assert "| only a; b | 3 | 1.000 |" in printed(capsys)


def test_the_published_cnn_is_trained_and_served(corpus, ask, tmp_path):
    train(corpus=corpus, method="cnn", name="default", steps=3, out=tmp_path / "genre")
    answer = ask(house(3), engine=GenreEngine.loaded(Settings(model_dir=tmp_path))).genre
    assert set(answer.probabilities) == {"ambient", "classical", "electronic"}


def test_the_published_comparison_runs_every_method(corpus, tmp_path, monkeypatch, capsys):
    monkeypatch.setattr("tonearm_genre.baseline.comparison.WINDOW_SECONDS", 15)
    (gtzan := tmp_path / "gtzan").mkdir()
    names, genres = [str(index) for index in range(len(SPLITS))], np.arange(len(SPLITS)) % 2
    index = {"name": [f"clip.{name}" for name in names], "file": [corpus / f"{name}.wav" for name in names]}
    pd.DataFrame(index | {"genre": genres, "split": SPLITS}).to_csv(gtzan / "clips.csv")
    table = pd.DataFrame(
        np.random.default_rng(0).normal(3 * genres[:, None], 1, (len(names), len(COLUMNS))), None, COLUMNS
    )
    table.assign(filename=[f"{name}.wav" for name in index["name"]]).to_csv(gtzan / "features_30_sec.csv")
    evaluate(tmp_path, "published", plot=tmp_path / "confusion.png", steps=3)
    assert "| 1-NN | 1.000 | 1.000 | 1.000 | 1.000 |" in printed(capsys)
    assert (tmp_path / "confusion.png").read_bytes().startswith(b"\x89PNG")


def made_up_checkpoint(_wheel, _name, patch):
    """A narrow VGG with dead filters, and its tags by plain PyTorch, against which the pruned graph is checked."""
    rng, weights = np.random.default_rng(0), {}

    def normalise(x, name):
        gamma, beta, mean, variance = rng.uniform(0.5, 1, (4, x.shape[1])).astype(np.float32)
        stored = {"gamma": gamma, "beta": beta, "moving_mean": mean, "moving_variance": variance}
        weights.update({f"{name}/{key}": value for key, value in stored.items()})
        return functional.batch_norm(x, *map(torch.from_numpy, (mean, variance, gamma, beta)), eps=NORM_EPSILON)

    x = normalise(torch.from_numpy(patch[:, None]), "batch_normalization")
    for index, (window, strides) in enumerate([*MTT_POOLS, ([4, 4], [4, 4])], start=1):
        kernel = (rng.normal(0, 0.1, (3, 3, x.shape[1], 16)) * (np.arange(16) < 5)).astype(np.float32)
        weights |= {f"{index}CNN/kernel": kernel, f"{index}CNN/bias": (bias := rng.random(16, np.float32))}
        x = functional.conv2d(x, torch.from_numpy(kernel).permute(3, 2, 0, 1), torch.from_numpy(bias), padding=1)
        x = functional.max_pool2d(normalise(x.relu(), f"batch_normalization_{index}"), window, strides)
    hidden = x.permute(0, 2, 3, 1).flatten(1)
    weights |= {
        "dense/kernel": rng.normal(0, 0.2, (hidden.shape[1], 50)).astype(np.float32),
        "dense/bias": np.zeros(50, np.float32),
    }
    return weights, (hidden @ torch.from_numpy(weights["dense/kernel"])).sigmoid().numpy()


def test_instruments_are_distilled_from_a_pruned_teacher(corpus, tmp_path, monkeypatch):
    monkeypatch.setattr(instruments, "restore", made_up_checkpoint)
    zipfile.ZipFile(wheel := tmp_path / "empty.whl", "w").close()
    instruments.distil(wheel, corpus, tmp_path, corpus / "cache")
    assert np.load(tmp_path / "instruments/instruments.npy").shape == (979, 15)


def made_up_whisper(path):
    """An encoder of one narrow layer, with random weights."""
    rng, square = np.random.default_rng(0), (64, 64)
    shapes = {"conv1": (64, 80, 3), "conv2": (*square, 3), "embed_positions": (150, 64)}
    shapes |= {
        f"layers.0.{name}": square for name in ("fc1", "fc2", *(f"self_attn.{x}_proj" for x in ("q", "k", "v", "out")))
    }
    shapes |= {f"layers.0.{name}_layer_norm": (64,) for name in ("self_attn", "final")}
    weights = {f"{name}.weight": rng.normal(0, 0.1, shape) for name, shape in shapes.items()}
    weights |= {f"{name}.bias": np.zeros(64) for name in shapes}
    save_file({f"model.encoder.{name}": value for name, value in weights.items()}, path)
    return path


def test_the_voice_layer_learns_what_its_teacher_tells_apart(corpus, tmp_path, monkeypatch):
    unrated = shutil.copytree(corpus, tmp_path / "corpus")
    pd.read_csv(corpus / "features.csv")[:2].to_csv(unrated / "features.csv", index=False)
    monkeypatch.setattr(voice, "self_trained", lambda rows, _: KMeans(2, random_state=0).fit_predict(rows) == 1)
    voice.distil(made_up_whisper(tmp_path / "model.safetensors"), unrated, out=tmp_path, cache=corpus / "cache")
    layer, extractor = np.load(tmp_path / "voice/voice.npy"), FeatureExtractor()
    sounds = house(3, 135), sample("blue-danube", 20, 23)
    low, high = sorted(voice_summary(extractor.extract(cut(sound, 1)).units, layer)[0] for sound in sounds)
    assert low < 0.4 < 0.6 < high
    assert "10 patches of 10 recordings" in (tmp_path / "voice/card.json").read_text()


def test_self_training_mends_seeds_of_which_a_quarter_are_wrong():
    rng, sung = np.random.default_rng(0), np.arange(2000) % 3 > 0
    embeddings = rng.normal(2 * sung[:, None], 1, (len(sung), 20)).astype(np.float32)
    assert (voice.self_trained(embeddings, sung ^ (rng.random(len(sung)) < 0.25)) == sung).mean() > 0.99
