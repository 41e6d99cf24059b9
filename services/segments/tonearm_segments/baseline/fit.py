"""The published method's CNN (after Ullrich, Schlüter and Grill, 2014), which sees the log-mel spectrogram alone."""

import json
from dataclasses import replace
from pathlib import Path
from typing import Any

import keras
import numpy as np

from tonearm_segments.baseline.published import CONTEXT_BEATS, TIME_POOL, published, published_input, published_scores
from tonearm_segments.model import DECODING
from tonearm_segments.spectra.beatwise import MEL_BANDS
from tonearm_segments.training import fit
from tonearm_segments.training.dataset import Example
from tonearm_segments.training.fit import Recipe
from tonearm_segments.training.fit_boundaries import balanced
from tonearm_segments.training.metrics import boundary_f
from tonearm_segments.training.targets import boundary_targets
from tonearm_shared.models.graph import Graph
from tonearm_shared.training.folds import grouped_folds

RECIPE = Recipe(width=64, dropout=0.25, learning_rate=1e-3, epochs=10, batch=4)
CROP_BEATS = 192
CROP_HOP = 64  # one more than a multiple of the pool, so that each beat is at a window's centre once
POOL = (TIME_POOL, 6)
THRESHOLDS = np.arange(0.04, 0.6, 0.02).round(2)


def build(seed: int) -> Any:
    """The dense layer is written as a convolution over the whole 65-beat context, so that windows share their work."""
    keras.utils.set_random_seed(seed)
    return keras.Sequential(
        [
            keras.Input((None, MEL_BANDS)),
            keras.layers.Reshape((-1, MEL_BANDS, 1)),
            keras.layers.Conv2D(16, (6, 8), activation="relu"),
            keras.layers.MaxPooling2D(POOL),
            keras.layers.Conv2D(32, (6, 3), activation="relu"),
            keras.layers.Dropout(RECIPE.dropout),
            keras.layers.Conv2D(RECIPE.width, (15, 10), activation="relu"),
            keras.layers.Dropout(RECIPE.dropout),
            keras.layers.Conv2D(1, 1, bias_initializer=keras.initializers.Constant(-3)),
            keras.layers.Reshape((-1, 1)),
        ]
    )


def to_onnx(model: Any) -> bytes:
    graph = Graph()
    hidden = graph("Unsqueeze", "input", np.array([1]))
    for layer in model.layers:
        if isinstance(layer, keras.layers.Conv2D):
            kernel, bias = layer.get_weights()
            hidden = graph("Conv", hidden, kernel.transpose(3, 2, 0, 1), bias)
            hidden = graph("Relu", hidden) if layer.activation is keras.activations.relu else hidden
        elif isinstance(layer, keras.layers.MaxPooling2D):
            hidden = graph("MaxPool", hidden, kernel_shape=POOL, strides=POOL)
    scores = graph("Squeeze", hidden, np.array([1]))
    return graph.serialise({"input": ["batch", "steps", MEL_BANDS]}, {"output": (scores, ["batch", "windows", 1])})


def fit_published(examples: list[Example], folder: Path, steps: int | None, seed: int) -> None:
    """One fold is kept back to choose the threshold."""
    fold = grouped_folds([example.song.group for example in examples], seed=seed)[0]
    train, valid = ([examples[index] for index in rows] for rows in fold)
    inputs, targets = [], []
    for example in train:
        # Boundaries are smeared over their neighbours, as in the paper.
        mel, marks = published_input(example.piece), np.convolve(boundary_targets(example), [0.5, 1, 0.5], "same")
        for start in range(0, len(marks), CROP_HOP):
            inputs.append(mel[start : start + CROP_BEATS + 2 * CONTEXT_BEATS])
            targets.append(marks[start : start + CROP_BEATS : TIME_POOL, None].clip(0, 1))
    size, count = CROP_BEATS + 2 * CONTEXT_BEATS, CROP_BEATS // TIME_POOL
    stacks = fit.padded(inputs, 0, size), fit.padded(targets, -1, count)
    model = fit.optimise(build(seed), *stacks, fit.step_loss, replace(RECIPE, seed=seed, steps=steps))

    network, scores = fit.keep(model, folder / "boundaries", to_onnx), []
    for example in valid:
        own, truth = published_scores(example.piece, network), example.annotation.edges[1:-1]
        scores.append([boundary_f(truth, published(example.piece, own, t).edges[1:-1], 3) for t in THRESHOLDS])
    threshold = THRESHOLDS[(balanced(valid) @ np.array(scores)).argmax()]
    (folder / DECODING).write_text(json.dumps({"threshold": threshold}) + "\n")
