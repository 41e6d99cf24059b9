"""Build, fit and export the service's Keras networks. All are stacks of 1-D convolutions over (steps, features)."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import keras
import numpy as np

from tonearm_segments.network import Network, probe
from tonearm_shared.dsp.arrays import Floats
from tonearm_shared.models.graph import Graph

SEED = 0


@dataclass(frozen=True)
class Recipe:
    width: int  # hidden channels; 0 makes the model linear
    dilations: tuple[int, ...] = ()  # a residual convolution of three taps for each
    outputs: int = 1
    dropout: float = 0.0
    weight_decay: float = 0.01
    learning_rate: float = 3e-3
    epochs: int = 30
    batch: int = 32
    seed: int = SEED
    steps: int | None = None  # of the optimiser, in place of `epochs`


def build(features: int, recipe: Recipe) -> Any:
    keras.backend.clear_session()
    keras.utils.set_random_seed(recipe.seed)
    inputs = keras.Input((None, features))
    hidden = keras.layers.SpatialDropout1D(recipe.dropout)(inputs)
    if recipe.width:
        hidden = keras.layers.Dense(recipe.width, activation="relu")(hidden)
    for dilation in recipe.dilations:
        dropped = keras.layers.SpatialDropout1D(recipe.dropout)(hidden)
        hidden += keras.layers.Conv1D(recipe.width, 3, dilation_rate=dilation, padding="same", activation="relu")(
            dropped
        )
    return keras.Model(inputs, keras.layers.Dense(recipe.outputs, kernel_initializer="zeros")(hidden))


def step_loss(targets: Any, logits: Any) -> Any:
    """Cross-entropy of a yes or no at each step. A negative target marks a step that does not count."""
    losses = keras.ops.binary_crossentropy(keras.ops.relu(targets), logits, from_logits=True)
    return keras.ops.sum(keras.ops.where(targets >= 0, losses, 0.0), axis=-1)


def choice_loss(targets: Any, logits: Any) -> Any:
    """Cross-entropy of a choice among the steps, which are candidates."""
    return keras.ops.categorical_crossentropy(targets[..., 0], logits[..., 0], from_logits=True)


def optimise(model: Any, inputs: Floats, targets: Floats, loss: Any, recipe: Recipe) -> Any:
    steps = recipe.steps or recipe.epochs * -(-len(inputs) // recipe.batch)
    rate = keras.optimizers.schedules.CosineDecay(recipe.learning_rate, steps)
    model.compile(keras.optimizers.AdamW(rate, weight_decay=recipe.weight_decay), loss, steps_per_execution=16)
    random = np.random.default_rng(recipe.seed)
    order = np.concatenate([random.permutation(len(inputs)) for _ in range(recipe.epochs)])
    batches = np.resize(order, (steps, recipe.batch))
    # One long Keras epoch: starting each costs more than these small networks take to run it.
    model.fit(((inputs[rows], targets[rows]) for rows in batches), steps_per_epoch=steps, shuffle=False, verbose=0)
    return model


def fit(inputs: Floats, targets: Floats, loss: Any, recipe: Recipe) -> Any:
    return optimise(build(inputs.shape[-1], recipe), inputs, targets.astype(np.float32), loss, recipe)


def to_onnx(model: Any) -> bytes:
    """(batch, steps, features) to (batch, steps, outputs)."""
    graph = Graph()
    hidden = graph("Transpose", "input", perm=[0, 2, 1])
    for layer in (layer for layer in model.layers if layer.weights):
        kernel, bias = layer.get_weights()
        if isinstance(layer, keras.layers.Dense):
            hidden = graph("Conv", hidden, kernel.T[..., None], bias)
            hidden = hidden if layer is model.layers[-1] else graph("Relu", hidden)
        else:
            (dilation,) = layer.dilation_rate
            update = graph("Conv", hidden, kernel.T, bias, dilations=[dilation], pads=[dilation, dilation])
            hidden = graph("Add", hidden, graph("Relu", update))
    output = graph("Transpose", hidden, perm=[0, 2, 1]), ["batch", "steps", model.output_shape[-1]]
    return graph.serialise({"input": ["batch", "steps", model.input_shape[-1]]}, {"output": output})


def keep(model: Any, path: Path, export: Callable[[Any], bytes] = to_onnx) -> Network:
    """Write the graph, and beside it what Keras makes of a fixed input, so that tests can compare without Keras."""
    path.with_suffix(".onnx").write_bytes(export(model))
    np.save(path.with_suffix(".golden.npy"), np.asarray(model(probe(model.input_shape[-1])[None]))[0])
    return Network(path.with_suffix(".onnx"))


def padded(sequences: list[Floats], fill: float, steps: int = 0) -> Floats:
    """Stack (steps, features) arrays of different lengths, filling each out to the longest or to `steps`."""
    stack = np.full((len(sequences), max(steps, *map(len, sequences)), sequences[0].shape[1]), fill, np.float32)
    for row, sequence in zip(stack, sequences, strict=True):
        row[: len(sequence)] = sequence
    return stack
