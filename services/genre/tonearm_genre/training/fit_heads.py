"""The `features` model: ridge regressions on the mean embedding, made blind to what a codec does."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import scipy.linalg
from scipy.optimize import minimize_scalar
from scipy.special import log_softmax

from tonearm_genre.classifier import Inputs
from tonearm_genre.engine import FEATURES_MODEL
from tonearm_genre.features import PARTS, VOICE_FILE
from tonearm_genre.heads import GENRES, SUBGENRES, Heads, affine, to_logits, voice_summary
from tonearm_genre.training.clips import Clip, read_labels
from tonearm_genre.training.dataset import Example, read_examples
from tonearm_genre.training.labels import balance, even_shares
from tonearm_genre.training.metrics import head_metrics
from tonearm_genre.training.scatter import Scaler, means, moments
from tonearm_shared.contract.genre import EMBEDDING_SIZE, FEATURES, MOODS
from tonearm_shared.dsp.arrays import Floats, Ints
from tonearm_shared.models.cards import Card
from tonearm_shared.problems import InvalidInput
from tonearm_shared.training.folds import grouped_folds
from tonearm_shared.training.metrics import rounded

# On the squared weights, and on the mean squared change of an output through a codec.
VALUE_PENALTIES, CLASS_PENALTIES = (700, 3000), (700, 2000)
VOICE_WEIGHT = 13  # two inputs among a thousand would otherwise be penalised away
COMPONENTS = EMBEDDING_SIZE - len(SUBGENRES) - len(MOODS) - len(GENRES)
CLASS_LAYERS = {
    "mood_layer": ("mood", MOODS),
    "subgenre_layer": ("subgenre", SUBGENRES),
    "genre_layer": ("genres", GENRES),
}


def ridge(rows: Floats, targets: Floats, penalty: Floats, weights: Floats | None = None) -> tuple[Floats, Floats]:
    """Slopes and bias. `penalty` is a matrix."""
    weights = np.ones(len(rows), np.float32) if weights is None else weights
    centre, mean = np.average(rows, 0, weights), np.average(targets, 0, weights)
    weighted = (rows - centre).T * weights
    slopes = scipy.linalg.solve(
        weighted @ (rows - centre) + penalty, weighted @ (targets - mean).astype(np.float32), assume_a="pos"
    )
    return slopes, mean - centre @ slopes


def _shares(labels: "pd.Series[str]", classes: tuple[str, ...]) -> tuple[Ints, Floats]:
    """The rows that have one of the classes, and how each of those divides among them."""
    right = np.array([[name in str(label).split(";") for name in classes] for label in labels])
    if not right.any():
        raise InvalidInput(f"The corpus needs more training rows with a {labels.name}, one of {', '.join(classes)}.")
    return np.flatnonzero(right.any(axis=1)), even_shares(right[right.any(axis=1)])


def _voices(examples: list[Example], *, coded: bool = False) -> Floats:
    layer = np.load(PARTS / "voice" / VOICE_FILE)
    return np.array([voice_summary(each.embeddings.units + each.codec_shift * coded, layer) for each in examples])


def _fit_values(examples: list[Example], values: Floats) -> Floats:
    clean = np.hstack([means(examples), _voices(examples)])
    coded = np.hstack([[example.copies[0] for example in examples], _voices(examples, coded=True)])
    scaler, known = Scaler.fit(clean), ~np.isnan(values).any(axis=1)
    scaler.scale[-2:] *= VOICE_WEIGHT
    penalty = _penalty(scaler(coded) - scaler(clean), *VALUE_PENALTIES)
    return scaler.layer(*ridge(scaler(clean[known]), to_logits(values[known]), penalty))


def _penalty(codec_shifts: Floats, on_weights: float, on_shifts: float) -> Floats:
    return on_shifts * moments(codec_shifts) + on_weights * np.eye(codec_shifts.shape[1], dtype=np.float32)


def _fit(examples: list[Example], rows: pd.DataFrame) -> Heads:
    scaler = Scaler.fit(clean := means(examples))
    clips, width = scaler(clean), clean.shape[1]
    penalty = _penalty(scaler(np.array([example.copies[0] for example in examples])) - clips, *CLASS_PENALTIES)
    layers = {"value_layer": _fit_values(examples, rows[list(FEATURES)].to_numpy())}
    for name, (column, classes) in CLASS_LAYERS.items():
        at, shares = _shares(rows[column], classes)
        layers[name] = scaler.layer(*ridge(clips[at], shares, penalty, balance(shares, 0)))
    directions = scipy.linalg.eigh(moments(clips), subset_by_index=(width - COMPONENTS, width - 1))[1]
    return Heads(**layers, component_layer=scaler.layer(directions))


def _sharpness(scores: Floats, shares: Floats) -> np.float32:
    """Temperature scaling, which turns the held-out scores of a regression into probabilities."""
    found = minimize_scalar(lambda factor: -(shares * log_softmax(factor * scores, axis=1)).sum(), bounds=(1, 20))
    return np.float32(found.x)


def fit_heads(corpus: Path, licence: str, cache: Path | None, seed: int) -> tuple[Heads, Card]:
    rows = read_labels(corpus, "train")
    examples = read_examples([Clip(path, ()) for path in rows.path], Inputs(), cache)
    rows = rows[rows.path.isin([example.clip.path for example in examples])].reset_index(drop=True)
    clips, folds = means(examples), grouped_folds(rows.group, seed=seed)
    models = [(_fit([examples[index] for index in fit], rows.iloc[fit]), held) for fit, held in folds]
    order = np.argsort(np.concatenate([held for _, held in folds]))

    factors = {}
    for name, (column, classes) in CLASS_LAYERS.items():
        at, shares = _shares(rows[column], classes)
        scores = np.concatenate([affine(clips[held], getattr(heads, name)) for heads, held in models])[order]
        factors[name] = _sharpness(scores[at], shares)

    def calibrated(heads: Heads) -> Heads:
        return replace(heads, **{name: getattr(heads, name) * factor for name, factor in factors.items()})

    voices = _voices(examples)
    values = np.concatenate([heads.values(clips[held], voices[held]) for heads, held in models])[order]
    outputs = (
        np.concatenate([output(calibrated(heads), clips[held]) for heads, held in models])[order]
        for output in (Heads.moods, Heads.subgenres, Heads.vector)
    )
    card = Card(
        name=FEATURES_MODEL,
        method="Ridge regressions on the musicnn embedding and descriptors, with temperature scaling for the classes.",
        data=f"{len(rows)} recordings ({', '.join(sorted(set(rows.collection)))}): "
        f"{rows.energy.count()} with Spotify's features, {rows.mood.count()} with a mood "
        f"and {rows.subgenre.count()} with a subgenre.",
        licence=licence,
        figures={"Cross-validated by artist": rounded(head_metrics(rows, values, *outputs))},
        limits="Estimates, which lean to the middle of each scale. Instrumentalness is the roughest.",
        command=f"tonearm train genre --part features --corpus CORPUS --seed {seed}",
    )
    return calibrated(_fit(examples, rows)), card
