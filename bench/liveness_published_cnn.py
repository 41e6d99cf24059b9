"""The published audio method, three convolutions and two dense layers, on the real clips in five folds by artist.

usage: python bench/liveness_published_cnn.py DATA
"""

from pathlib import Path

import numpy as np
import torch
import typer
from torch import Tensor, nn

from tonearm_liveness.evaluate import show
from tonearm_liveness.features import BANDS, RATE, spectrogram
from tonearm_liveness.training.calibration import artist_folds, clip_figures
from tonearm_liveness.training.sounds import real_clips
from tonearm_shared.audio.decode import load_samples

WINDOW_FRAMES = 128  # about 4 s, at half the usual frame rate
BATCH, BATCHES = 24, 200


def published_cnn() -> nn.Sequential:
    layers = []
    for inputs, outputs in ((1, 8), (8, 16), (16, 32)):
        layers += [nn.Conv2d(inputs, outputs, 3, padding=1), nn.MaxPool2d(2), nn.BatchNorm2d(outputs), nn.ReLU()]
    flat = 32 * (WINDOW_FRAMES // 8) * (BANDS // 8)
    dense = [nn.Flatten(), nn.Dropout(0.5), nn.Linear(flat, 64), nn.ReLU(), nn.Linear(64, 1)]
    return nn.Sequential(*layers, *dense).to(memory_format=torch.channels_last)


def windows_of(path: Path) -> Tensor:
    """A clip's overlapping log-mel windows, as (windows, 1, frames, bands)."""
    samples = load_samples(path, RATE)
    levels = torch.from_numpy(spectrogram(samples / samples.std())[0, ::2])
    return levels.unfold(0, WINDOW_FRAMES, WINDOW_FRAMES // 4).transpose(1, 2)[:, None]


def fit(windows: list[Tensor], live: Tensor, rng: np.random.Generator) -> nn.Sequential:
    network = published_cnn()
    optimiser = torch.optim.AdamW(network.parameters(), 1e-3)
    for _ in range(BATCHES):
        chosen = rng.integers(len(windows), size=BATCH)
        batch = torch.stack([windows[clip][rng.integers(len(windows[clip]))] for clip in chosen])
        optimiser.zero_grad()
        nn.functional.binary_cross_entropy_with_logits(network(batch)[:, 0], live[chosen]).backward()
        optimiser.step()
    return network.eval()


def main(data: Path, seed: int = 0) -> None:
    torch.manual_seed(seed)
    clips, rng = real_clips(data), np.random.default_rng(seed)
    windows, live = [windows_of(path) for path in clips.path], torch.tensor(clips.live.tolist(), dtype=torch.float32)
    scores = np.zeros(len(clips))
    for fitted, scored in artist_folds(clips, seed):
        network = fit([windows[clip] for clip in fitted], live[fitted], rng)
        with torch.no_grad():
            scores[scored] = [float(network(windows[clip]).mean()) for clip in scored]
    show("The published CNN, five folds by artist", clip_figures(clips, scores, seed))


if __name__ == "__main__":
    typer.run(main)
