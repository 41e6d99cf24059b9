"""The screening network, which is cheap enough to hear all of a track."""

from itertools import pairwise

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from tonearm_liveness.features import BANDS, HOP, STEP, WINDOW_STEPS
from tonearm_shared.dsp.arrays import Floats
from tonearm_shared.training.export import to_onnx

FRAMES_PER_STEP = STEP // HOP
CHANNELS = (9, 24, 32, 48)  # the summary's, then each convolution's
WIDTH = 64
BATCH = 48
LEARNING_RATE = 5e-3
STAGE_WEIGHT = 0.3  # of the loss
COLOUR_SPREAD = 0.12  # of the random equaliser, in the spectrogram's units


def summarise(spectrograms: Tensor) -> Tensor:
    """From (scenes, 4, frames, bands) to (scenes, 9, steps, bands). It has no weights, so training can keep it."""
    frames = spectrograms.unflatten(2, (-1, FRAMES_PER_STEP))
    means, level = frames.mean(dim=3), frames[:, :1]
    change = level[:, :, :, 1:] - level[:, :, :, :-1]
    # A crowd lifts the floor between the notes, and evens out how it moves from frame to frame and band to band.
    floor, ceiling = means[:, :1] - level.amin(dim=3), level.amax(dim=3) - means[:, :1]
    together = change * functional.pad(change, (2, 0))[..., :BANDS]
    spread = [2 * floor, 2 * ceiling, 4 * change.abs().mean(dim=3), (16 * together.mean(dim=3)).tanh()]
    return torch.cat([means, *spread, frames[:, 1:2].amin(dim=3)], dim=1)


def _convolution(inputs: int, outputs: int) -> nn.Module:
    return nn.Sequential(nn.Conv2d(inputs, outputs, 3, (1, 2), 1, bias=False), nn.BatchNorm2d(outputs), nn.ReLU())


def _along_time(inputs: int, size: int, dilation: int) -> nn.Module:
    layer = nn.Conv1d(inputs, WIDTH, size, padding=dilation * (size // 2), dilation=dilation, bias=False)
    return nn.Sequential(layer, nn.BatchNorm1d(WIDTH), nn.ReLU())


class Screen(nn.Module):
    """Three convolutions find texture; dilated ones over time then weigh 3 s to either side."""

    def __init__(self) -> None:
        super().__init__()
        self.texture = nn.Sequential(*(_convolution(*sizes) for sizes in pairwise(CHANNELS)))
        self.across_bands = nn.Sequential(nn.Dropout(0.1), _along_time(CHANNELS[-1] * BANDS // 8, 1, 1))
        self.context = nn.ModuleList(_along_time(WIDTH, 3, dilation) for dilation in (1, 4))
        self.answer = nn.Conv1d(WIDTH, 2, 1)

    def score(self, summaries: Tensor) -> tuple[Tensor, Tensor]:
        """Logits of crowd and of stage, and textures, each as (scenes, _, steps)."""
        texture = self.texture(summaries.contiguous(memory_format=torch.channels_last))
        hidden = self.across_bands(texture.transpose(2, 3).flatten(1, 2))
        for layer in self.context:
            hidden = hidden + layer(hidden)
        return self.answer(hidden), texture.mean(dim=3)

    def forward(self, spectrograms: Tensor) -> tuple[Tensor, Tensor]:
        return self.score(summarise(spectrograms))


def fit_screen(summaries: Floats, crowd: Floats, staged: Floats, steps: int, seed: int) -> bytes:
    """Trained on pairs of scenes, which lie side by side in the arrays, and exported."""
    torch.manual_seed(seed)
    rng, network = np.random.default_rng(seed), Screen()
    optimiser = torch.optim.AdamW(network.parameters(), LEARNING_RATE, weight_decay=0.1, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, LEARNING_RATE, total_steps=steps + 1, pct_start=0.15)
    for pairs in rng.integers(len(crowd) // 2, size=(steps, BATCH // 2)):
        rows = np.r_[2 * pairs, 2 * pairs + 1]
        inputs = torch.from_numpy(summaries[rows]).float()
        knots = torch.randn(BATCH, 1, 6) * COLOUR_SPREAD
        inputs[:, 0] += functional.interpolate(knots, BANDS, mode="linear", align_corners=True)
        targets = torch.from_numpy(np.stack(np.broadcast_arrays(crowd[rows], staged[rows, None]), axis=1)).float()
        losses = functional.binary_cross_entropy_with_logits(network.score(inputs)[0], targets, reduction="none")
        optimiser.zero_grad()
        (losses[:, 0].mean() + STAGE_WEIGHT * losses[:, 1].mean()).backward()
        optimiser.step()
        schedule.step()
    example = rng.random((1, 4, WINDOW_STEPS * FRAMES_PER_STEP, BANDS), np.float32)
    return to_onnx(network, {"spectrogram": example}, ["logits", "textures"], free_axes=[2])
