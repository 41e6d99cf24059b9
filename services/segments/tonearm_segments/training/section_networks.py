"""The small networks on whole sections and grooves, and the export of all the sections model's networks."""

from collections.abc import Callable
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn

from tonearm_segments.network import Network, probe
from tonearm_shared.dsp.arrays import Floats
from tonearm_shared.training.export import to_onnx

WIDTH = 16
STEPS = 600
BATCH = 256


class Perceptron(nn.Module):
    """With `corrects`, its outputs are added to the last of its inputs."""

    def __init__(self, features: int, outputs: int, *, corrects: bool) -> None:
        super().__init__()
        self.layers = nn.Sequential(nn.Dropout(0.1), nn.Linear(features, WIDTH), nn.ReLU(), nn.Linear(WIDTH, outputs))
        self.outputs, self.corrects = outputs, corrects

    def forward(self, inputs: Tensor) -> Tensor:
        return self.layers(inputs) + inputs[..., -self.outputs :] if self.corrects else self.layers(inputs)


def yes_or_no(logits: Tensor, targets: Tensor) -> Tensor:
    return nn.functional.binary_cross_entropy_with_logits(logits, targets)


def any_allowed(logits: Tensor, allowed: Tensor) -> Tensor:
    """Cross-entropy where an annotation may allow several classes."""
    return -((logits.softmax(dim=-1) * allowed).sum(dim=-1) + 1e-6).log().mean()


def fit_perceptron(
    inputs: Floats, targets: Floats, weights: Floats, loss: Callable[[Tensor, Tensor], Tensor], seed: int
) -> Perceptron:
    torch.manual_seed(seed)
    model = Perceptron(inputs.shape[1], targets.shape[1], corrects=loss is any_allowed)
    optimiser = torch.optim.AdamW(model.parameters(), weight_decay=0.1, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 1e-2, total_steps=STEPS)
    features, wanted = torch.from_numpy(inputs).float(), torch.from_numpy(targets).float()
    for rows in np.random.default_rng(seed).choice(len(inputs), (STEPS, BATCH), p=weights / weights.sum()):
        optimiser.zero_grad()
        loss(model(features[rows]), wanted[rows]).backward()
        optimiser.step()
        schedule.step()
    model.eval()
    return model


def predict(model: nn.Module, inputs: Floats) -> Floats:
    with torch.no_grad():
        return np.asarray(model(torch.from_numpy(inputs).float()[None])[0].numpy())


def keep(model: nn.Module, example: Floats, path: Path) -> Network:
    """Write the graph, checked on a (steps, features) example, and what PyTorch makes of the tests' fixed input."""
    graph = to_onnx(model, {"input": example[None].astype(np.float32)}, ["output"], free_axes=(0, 1))
    path.with_suffix(".onnx").write_bytes(graph)
    np.save(path.with_suffix(".golden.npy"), predict(model, probe(example.shape[1])))
    return Network(graph)
