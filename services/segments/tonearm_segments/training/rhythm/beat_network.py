"""The beat network: dilated convolutions (after Davies and Böck, 2019), at a quarter of the activations' frame rate."""

from pathlib import Path

import numpy as np
import torch
from rich.progress import track
from torch import Tensor, nn

from tonearm_segments.network import probe
from tonearm_segments.rhythm.activations import SPECTRA_PER_STEP
from tonearm_segments.training.rhythm.crops import FRAMES_PER_SPECTRUM, Crops
from tonearm_shared.training.export import to_onnx

FRONT_WIDTH, TRUNK_WIDTH = 32, 48
DILATIONS = (1, 2, 4, 8, 16, 32, 3, 12)  # five taps each, which reach six seconds to either side
STYLE_COMPONENTS, STYLE_BATCHES = 8, 80
STEPS, BATCH = 10_000, 12
LEARNING_RATE, WEIGHT_DECAY = 6e-3, 0.05


def convolution(inputs: int, outputs: int, taps: int, dilation: int = 1, stride: int = 1) -> nn.Sequential:
    """Along time, as a 2-D convolution with the channels last, for which PyTorch has much faster kernels."""
    padding = (0, dilation * (taps - 1) // 2)
    layer = nn.Conv2d(inputs, outputs, (1, taps), (1, stride), padding, (1, dilation), bias=False)
    return nn.Sequential(layer, nn.BatchNorm2d(outputs), nn.ReLU(inplace=True))


class BeatNetwork(nn.Module):
    """(batch, spectra, features) to the beat and downbeat logits of each spectrum's frames, then the style."""

    def __init__(self, features: int) -> None:
        super().__init__()
        self.front = nn.Sequential(
            convolution(features, 2 * FRONT_WIDTH, 1), convolution(2 * FRONT_WIDTH, FRONT_WIDTH, 3)
        )
        self.down = convolution(FRONT_WIDTH, TRUNK_WIDTH, 2 * SPECTRA_PER_STEP, stride=SPECTRA_PER_STEP)
        self.trunk = nn.ModuleList(convolution(TRUNK_WIDTH, TRUNK_WIDTH, 5, dilation) for dilation in DILATIONS)
        self.up = nn.Linear(TRUNK_WIDTH, SPECTRA_PER_STEP * FRONT_WIDTH)
        self.near = nn.Linear(FRONT_WIDTH, FRONT_WIDTH, bias=False)
        self.head = nn.Linear(FRONT_WIDTH, 2 * FRAMES_PER_SPECTRUM)
        nn.init.constant_(self.head.bias, -3)
        self.style = nn.Linear(TRUNK_WIDTH, STYLE_COMPONENTS).requires_grad_(False)

    def logits_and_trunk(self, spectra: Tensor) -> tuple[Tensor, Tensor]:
        front = self.front(spectra[:, None].permute(0, 3, 1, 2))
        hidden = self.down(front)
        for layer in self.trunk:
            hidden = hidden + layer(hidden)
        trunk = hidden.permute(0, 2, 3, 1) / 2
        context = self.up(trunk).reshape(spectra.shape[0], -1, FRONT_WIDTH)
        logits: Tensor = self.head(torch.relu(context + self.near(front.permute(0, 2, 3, 1)).flatten(1, 2)))
        return logits, trunk

    def forward(self, spectra: Tensor) -> Tensor:
        logits, trunk = self.logits_and_trunk(spectra)
        style = torch.cat([self.style(trunk)] * SPECTRA_PER_STEP, dim=-1)
        return torch.cat([logits, style.reshape(spectra.shape[0], -1, STYLE_COMPONENTS)], dim=-1)


def fit_style(network: BeatNetwork, crops: Crops, batches: int) -> None:
    """The whitened principal components of the trunk's mean over a crop. A style has its usual metrical level."""
    trunks = (network.logits_and_trunk(torch.from_numpy(crops.batch(BATCH)[0]))[1] for _ in range(batches))
    means = torch.cat([trunk.mean(dim=(1, 2)) for trunk in trunks])
    centre, spread = means.mean(dim=0), means.std(dim=0) + 1e-3
    _, sizes, axes = torch.linalg.svd((means - centre) / spread / len(means) ** 0.5, full_matrices=False)
    network.style.weight[:] = (axes / (sizes[:, None] + 1e-3) / spread)[:STYLE_COMPONENTS]
    network.style.bias[:] = -network.style.weight @ centre


def fit_beat_network(crops: Crops, steps: int, seed: int) -> BeatNetwork:
    torch.manual_seed(seed)
    network: BeatNetwork = BeatNetwork(crops.batch(1)[0].shape[-1]).to(memory_format=torch.channels_last)
    optimiser = torch.optim.AdamW(network.parameters(), weight_decay=WEIGHT_DECAY, fused=True)
    for step in track(range(steps), "Fitting the beat network"):
        optimiser.param_groups[0]["lr"] = LEARNING_RATE * min((step + 1) / 100, 1, 1.6 * (1 - step / steps))
        spectra, targets = map(torch.from_numpy, crops.batch(BATCH))
        with torch.autocast("cpu", torch.bfloat16):
            logits = network.logits_and_trunk(spectra)[0].reshape(targets.shape)
        known = (~targets.isnan()).float()
        loss = nn.functional.binary_cross_entropy_with_logits(logits.float(), targets.nan_to_num(), known)
        optimiser.zero_grad()
        loss.backward()
        optimiser.step()
    fit_style(network.eval().requires_grad_(False), crops, min(steps, STYLE_BATCHES))
    return network


def save_beat_network(network: BeatNetwork, path: Path) -> None:
    inputs = probe(next(network.parameters()).shape[1])[None]
    path.with_suffix(".onnx").write_bytes(to_onnx(network, {"input": inputs}, ["output"], free_axes=(0, 1)))
    np.save(path.with_suffix(".golden.npy"), network(torch.from_numpy(inputs))[0].detach().numpy())
