"""Distil `MTT_vgg`'s tags for voice and instruments into one layer on the units that serving has anyway.

Needs TensorFlow, to read the checkpoint.
"""

import zipfile
from pathlib import Path
from typing import Annotated

import numpy as np
import typer
from scipy.special import expit, logit

from tonearm_genre.classifier import Inputs
from tonearm_genre.features import INSTRUMENTS_FILE, MEL_BANDS, PARTS, PATCH_FRAMES, UNITS, FeatureExtractor
from tonearm_genre.heads import affine
from tonearm_genre.tags import INSTRUMENTS
from tonearm_genre.training.clips import training_clips
from tonearm_genre.training.convert import LICENCE, Wheel, restore
from tonearm_genre.training.dataset import read_examples, read_windows
from tonearm_genre.training.fit_heads import ridge
from tonearm_genre.training.pruning import mtt_network
from tonearm_genre.training.scatter import Scaler
from tonearm_shared.dsp.arrays import Floats
from tonearm_shared.models.cards import Card, write_model
from tonearm_shared.models.onnx import open_session
from tonearm_shared.training import options
from tonearm_shared.training.export import check_export
from tonearm_shared.training.folds import grouped_folds
from tonearm_shared.training.metrics import print_table, rounded

# The teacher's outputs for each of our tags. Its players spread their votes over synonyms.
SYNONYMS = {
    **{"voice": (13, 19, 20, 36), "male voice": (18, 27, 33, 39), "female voice": (15, 26, 40, 48), "choir": (35, 49)},
    **{"opera": (17,), "classical": (1, 34), "strings": (4,), "violin": (12,), "cello": (43,), "flute": (25,)},
    **{"piano": (9,), "harpsichord": (22,), "guitar": (0,), "drums": (5,), "synth": (14,)},
}
LEAST_PROBABILITY = 0.01
PENALTY = 300


def _fit(units: list[Floats], targets: list[Floats]) -> Floats:
    scaler = Scaler.fit(rows := np.concatenate(units))
    logits = logit(np.clip(np.concatenate(targets), LEAST_PROBABILITY, 1 - LEAST_PROBABILITY))
    return scaler.layer(*ridge(scaler(rows), logits, PENALTY * np.eye(UNITS, dtype=np.float32)))


def distil(
    wheel: Wheel, corpus: options.Corpus, out: Annotated[Path, typer.Option()] = PARTS, cache: options.Cache = None
) -> None:
    patch = np.random.default_rng(0).random((1, PATCH_FRAMES, MEL_BANDS), np.float32)
    with zipfile.ZipFile(wheel) as archive:
        weights, expected = restore(archive, "MTT_vgg", patch)
    check_export(graph := mtt_network(weights), {"patch": patch}, [expected])
    teacher, extractor = open_session(graph), FeatureExtractor()

    def teach(path: Path) -> Floats:
        patches = (extractor.spectrogram(patch)[None] for window in read_windows(path)[0] for patch in window.patches)
        absent = 1 - np.concatenate([teacher.run(None, {"patch": patch})[0] for patch in patches])
        return np.column_stack([1 - absent.take(SYNONYMS[tag], axis=1).prod(axis=1) for tag in INSTRUMENTS])

    examples = read_examples(training_clips(None, corpus)[::2], Inputs(), cache)
    units, targets = [example.embeddings.units for example in examples], [teach(each.clip.path) for each in examples]
    fit, held = grouped_folds([example.artist for example in examples])[0]
    trial = _fit([units[index] for index in fit], [targets[index] for index in fit])
    found = np.array([expit(affine(units[index], trial)).mean(axis=0) for index in held])
    taught = np.array([targets[index].mean(axis=0) for index in held])
    agreement = {
        tag: {"correlation": np.corrcoef(found[:, at], taught[:, at])[0, 1]} for at, tag in enumerate(INSTRUMENTS)
    }
    card = Card(
        name="instruments",
        method="A ridge regression from the musicnn embedding to the tags of MTT_vgg by Jordi Pons and Xavier Serra.",
        data=f"The teacher's tags for {len(examples)} recordings. Its authors trained it on MagnaTagATune.",
        licence=f"Research use, for those recordings. The teacher: {LICENCE}",
        figures={"With the teacher, on held-out artists": rounded(agreement)},
        limits="A part of every genre model, not one to ask for. Rare instruments get weak tags.",
        command="python -m tonearm_genre.training.instruments musicnn-0.1.0-py3-none-any.whl --corpus CORPUS",
    )
    with write_model(out, card) as folder:
        np.save(folder / INSTRUMENTS_FILE, _fit(units, targets))
    print_table("tag", agreement)


if __name__ == "__main__":
    typer.run(distil)
