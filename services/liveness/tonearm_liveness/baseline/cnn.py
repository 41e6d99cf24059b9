"""The published audio method: three convolutions and two dense layers, trained on the real clips."""

from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn

from tonearm_liveness.features import BANDS, MARGIN, RATE, STEP, spectrogram
from tonearm_liveness.training.dataset import labelled_clips
from tonearm_liveness.training.metrics import Row, clip_metrics
from tonearm_shared.audio.decode import load_samples
from tonearm_shared.training.augment import normalise
from tonearm_shared.training.folds import grouped_folds

WINDOW_FRAMES = 128  # about 4 s
BATCH, STEPS = 24, 200


def published_cnn() -> nn.Sequential:
    layers: list[nn.Module] = []
    for inputs, outputs in ((1, 8), (8, 16), (16, 32)):
        layers += [nn.Conv2d(inputs, outputs, 3, padding=1), nn.MaxPool2d(2), nn.BatchNorm2d(outputs), nn.ReLU()]
    flat = 32 * (WINDOW_FRAMES // 8) * (BANDS // 8)
    dense = [nn.Flatten(), nn.Dropout(0.5), nn.Linear(flat, 64), nn.ReLU(), nn.Linear(64, 1)]
    return nn.Sequential(*layers, *dense)


def windows_of(path: Path) -> Tensor:
    """A clip's overlapping log-mel windows, as (windows, 1, frames, bands)."""
    samples = normalise(load_samples(path, RATE))
    levels = torch.from_numpy(spectrogram(np.pad(samples[: len(samples) // STEP * STEP], MARGIN))[0])
    return levels.unfold(0, WINDOW_FRAMES, WINDOW_FRAMES // 4).transpose(1, 2)[:, None]


def fit(windows: list[Tensor], live: Tensor, steps: int, rng: np.random.Generator) -> nn.Sequential:
    network = published_cnn().to(memory_format=torch.channels_last)
    optimiser = torch.optim.AdamW(network.parameters(), 1e-3)
    for _ in range(steps):
        chosen = rng.integers(len(windows), size=BATCH)
        batch = torch.stack([windows[clip][rng.integers(len(windows[clip]))] for clip in chosen])
        optimiser.zero_grad()
        nn.functional.binary_cross_entropy_with_logits(network(batch)[:, 0], live[chosen]).backward()
        optimiser.step()
    return network.eval()


def score_published_cnn(data: Path, steps: int | None, seed: int) -> dict[str, Row]:
    """Trains one network for each fold of sources."""
    torch.manual_seed(seed)
    clips, rng = labelled_clips(data), np.random.default_rng(seed)
    windows, live = [windows_of(path) for path in clips.path], torch.tensor(clips.live.tolist(), dtype=torch.float32)
    scores = np.zeros(len(clips))
    for fitted, scored in grouped_folds(clips.source, clips.live, seed):
        network = fit([windows[clip] for clip in fitted], live[fitted], steps or STEPS, rng)
        with torch.no_grad():
            scores[scored] = [float(network(windows[clip]).mean()) for clip in scored]
    return clip_metrics(clips, scores, seed)
