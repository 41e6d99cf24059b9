"""The crowd network, its training on pairs, and its export."""

import io
from collections import deque
from collections.abc import Callable

import torch
from torch import Tensor, nn
from torch.nn import functional

from tonearm_liveness.features import BANDS, CHANNELS, FRAMES_PER_STEP, Array
from tonearm_liveness.training.pairs import Batch, Pairs

WIDTH = 96
FRESH_PAIRS = 4  # in each batch
REPLAY_LAG = 40  # batches
STAGE_WEIGHT = 0.5  # of the loss
COLOUR_SPREAD = 0.12  # of the random equaliser, in the spectrogram's units
REPORT_EVERY = 250  # batches


def convolution(inputs: int, outputs: int, stride: tuple[int, int]) -> nn.Sequential:
    layer = nn.Conv2d(inputs, outputs, 3, stride, 1, bias=False)
    return nn.Sequential(layer, nn.BatchNorm2d(outputs), nn.ReLU(True))


def along_time(inputs: int, size: int, dilation: int) -> nn.Sequential:
    layer = nn.Conv1d(inputs, WIDTH, size, padding=dilation * (size // 2), dilation=dilation, bias=False)
    return nn.Sequential(layer, nn.BatchNorm1d(WIDTH), nn.ReLU())


class CrowdNetwork(nn.Module):
    """Four convolutions hear texture; dilated ones over time then weigh 3 s to either side."""

    def __init__(self) -> None:
        super().__init__()
        self.texture = nn.Sequential(
            convolution(CHANNELS + 1, 16, (2, 2)),
            convolution(16, 32, (2, 2)),
            convolution(32, 48, (2, 2)),
            convolution(48, 48, (1, 1)),
            nn.AvgPool2d((FRAMES_PER_STEP // 8, 1)),
        )
        self.across_bands = along_time(48 * BANDS // 8, 1, 1)
        self.context = nn.ModuleList(along_time(WIDTH, 3, dilation) for dilation in (1, 2, 4))
        self.answer = nn.Conv1d(WIDTH, 2, 1)

    def forward(self, spectrogram: Tensor) -> tuple[Tensor, Tensor]:
        """From (scenes, channels, frames, bands): logits of crowd and stage, and textures, as (scenes, _, steps)."""
        level = spectrogram[:, :1]
        # Claps are small beside the spread of levels, so they get a channel of their own.
        flutter = 4 * (level - torch.cat([level[:, :, :1], level[:, :, :-1]], dim=2))
        joined = torch.cat([spectrogram, flutter], dim=1).contiguous(memory_format=torch.channels_last)
        texture = self.texture(joined)
        hidden = self.across_bands(texture.transpose(2, 3).flatten(1, 2))
        for layer in self.context:
            hidden = hidden + layer(hidden)
        return self.answer(hidden), texture.mean(dim=3)


def fit_network(
    network: CrowdNetwork, pairs: Pairs, batches: int, rate: float, bfloat16: bool, report: Callable[[str], None]
) -> None:
    network.train()
    optimiser = torch.optim.AdamW(network.parameters(), rate, weight_decay=0.05, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, rate, total_steps=batches, pct_start=0.1)
    totals = torch.zeros(2)
    recent: deque[Batch] = deque(maxlen=REPLAY_LAG)
    for done in range(1, batches + 1):
        # Mixing costs as much as learning, so half of each batch is heard a second time, in another colour.
        recent.append(pairs.batch(FRESH_PAIRS))
        halves = recent[-1], recent[0] if done >= REPLAY_LAG else pairs.batch(FRESH_PAIRS)
        spectrograms = torch.cat([torch.from_numpy(half.spectrograms) for half in halves])
        targets = torch.cat([torch.from_numpy(half.targets) for half in halves])
        knots = torch.randn(len(spectrograms), 1, 6) * COLOUR_SPREAD
        spectrograms[:, 0] += functional.interpolate(knots, BANDS, mode="linear", align_corners=True)
        with torch.autocast("cpu", enabled=bfloat16):
            logits = network(spectrograms)[0].float()
        pairs.note_alarms(halves[0].clips, logits[: 2 * FRESH_PAIRS : 2, 0].detach().sigmoid().mean(dim=1).numpy())
        losses = functional.binary_cross_entropy_with_logits(logits, targets, reduction="none")
        crowd, stage = losses.mean(dim=(0, 2))
        optimiser.zero_grad()
        (crowd + STAGE_WEIGHT * stage).backward()
        optimiser.step()
        schedule.step()
        totals += torch.stack([crowd, stage]).detach() / REPORT_EVERY
        if done % REPORT_EVERY == 0:
            report(f"batch {done} of {batches}: crowd loss {totals[0]:.3f}, stage loss {totals[1]:.3f}")
            totals.zero_()
    network.eval()


def golden_answers(network: CrowdNetwork, spectrogram: Array) -> dict[str, list[float]]:
    with torch.no_grad():
        logits, textures = network(torch.from_numpy(spectrogram[None]))
    answers = {"crowd": logits[0, 0], "textures": textures[0].mean(dim=1)}
    return {name: values.double().round(decimals=5).tolist() for name, values in answers.items()}


def to_onnx(network: CrowdNetwork) -> bytes:
    file = io.BytesIO()
    torch.onnx.export(
        network,
        (torch.zeros(1, CHANNELS, 20 * FRAMES_PER_STEP, BANDS),),
        file,
        input_names=["spectrogram"],
        output_names=["logits", "textures"],
        dynamic_axes={"spectrogram": {2: "frames"}, "logits": {2: "steps"}, "textures": {2: "steps"}},
        dynamo=False,
    )
    return file.getvalue()
