"""The two PyTorch networks of Carrino and Brunetta's comparison."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import torch
from numpy.typing import NDArray
from torch import nn

from tonearm_genre.baseline.spectrogram import FRAMES_PER_SECOND
from tonearm_genre.patches import PATCH_SECONDS
from tonearm_shared.dsp.arrays import Floats
from tonearm_shared.training.export import to_onnx

DENSE_WIDTHS = (512, 256, 128, 64)
CONVOLUTION_WIDTHS = (16, 32, 64, 128, 256)
DROPOUT, LAST_DROPOUT = 0.2, 0.5
WEIGHT_DECAY = 1e-5
PEAK_LEARNING_RATE = 2e-3
BATCH = {"dnn": 64, "cnn": 16}
STEPS = {"dnn": 2000, "cnn": 1500}  # fixed beforehand, so that no held-out clip decides when to stop
CROP_FRAMES = round(PATCH_SECONDS * FRAMES_PER_SECOND)


class Standardise(nn.Module):
    def __init__(self, rows: Floats) -> None:
        super().__init__()
        axes = tuple(range(rows.ndim - 1))
        self.mean = torch.tensor(rows.mean(axes, dtype=float), dtype=torch.float32)
        self.spread = torch.tensor(np.maximum(rows.std(axes, dtype=float), 1e-12), dtype=torch.float32)

    def forward(self, rows: torch.Tensor) -> torch.Tensor:
        return (rows - self.mean) / self.spread


class AsImage(nn.Module):
    def forward(self, rows: torch.Tensor) -> torch.Tensor:
        return rows.unsqueeze(1)


def _dense(features: int, classes: int) -> list[nn.Module]:
    layers = []
    for before, after in pairwise((features, *DENSE_WIDTHS)):
        layers += [nn.Linear(before, after), nn.ReLU(), nn.Dropout(DROPOUT)]
    return [*layers[:-1], nn.Dropout(LAST_DROPOUT), nn.Linear(DENSE_WIDTHS[-1], classes)]


def _convolutional(classes: int) -> list[nn.Module]:
    layers = [AsImage()]
    for before, after in pairwise((1, *CONVOLUTION_WIDTHS)):
        convolution = nn.Conv2d(before, after, 3, padding=1, padding_mode="reflect")
        nn.init.kaiming_normal_(convolution.weight)  # with no batch normalisation, the default is slow to start
        # Pooling before the ReLU gives the same result for a quarter of the work.
        layers += [convolution, nn.MaxPool2d(2), nn.ReLU(), nn.Dropout(DROPOUT)]
    return [*layers, nn.AdaptiveAvgPool2d(1), nn.Flatten(), nn.Linear(CONVOLUTION_WIDTHS[-1], classes)]


@dataclass(frozen=True)
class Network:
    module: nn.Module  # ends in a softmax
    example: Floats

    def predict_proba(self, rows: Floats) -> Floats:
        with torch.no_grad():
            probabilities: Floats = torch.cat(
                [self.module(batch) for batch in torch.from_numpy(rows).split(BATCH["cnn"])]
            ).numpy()
            return probabilities

    def export(self) -> bytes:
        return to_onnx(self.module, {"features": self.example}, ["probabilities"])


def _crops(spectrograms: Floats, rng: np.random.Generator) -> Floats:
    """3 s of each. The network averages over time, so it can learn on crops and then judge whole clips."""
    starts = rng.integers(spectrograms.shape[1] - CROP_FRAMES + 1, size=len(spectrograms))
    return np.stack([each[start : start + CROP_FRAMES] for each, start in zip(spectrograms, starts, strict=True)])


def fit_network(method: str, rows: Floats, labels: NDArray[np.intp], seed: int, steps: int | None) -> Network:
    torch.manual_seed(seed)
    rng = np.random.default_rng(seed)
    classes, steps = labels.max() + 1, steps or STEPS[method]
    layers = _dense(rows.shape[1], classes) if method == "dnn" else _convolutional(classes)
    module = nn.Sequential(Standardise(rows), *layers).to(memory_format=torch.channels_last)
    optimiser = torch.optim.AdamW(module.parameters(), weight_decay=WEIGHT_DECAY, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, PEAK_LEARNING_RATE, total_steps=steps)
    for batch in rng.integers(len(rows), size=(steps, BATCH[method])):
        inputs = rows[batch] if method == "dnn" else _crops(rows[batch], rng)
        optimiser.zero_grad()
        nn.functional.cross_entropy(module(torch.from_numpy(inputs)), torch.from_numpy(labels[batch])).backward()
        optimiser.step()
        schedule.step()
    return Network(nn.Sequential(module, nn.Softmax(dim=1)).eval(), rows[:1])
