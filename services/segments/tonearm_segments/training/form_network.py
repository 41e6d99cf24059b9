"""The network that scores boundaries and functions at every step of a song, and its fitting."""

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from tonearm_segments.structure.functions import FUNCTIONS
from tonearm_segments.structure.inputs import LINK_COLUMNS, MATCHES
from tonearm_segments.training.section_networks import any_allowed
from tonearm_segments.training.targets import Sequence
from tonearm_shared.dsp.arrays import Flags, Floats

SONGS_PER_STEP = 4
WIDTH = 48
DILATIONS = ((1, 2, 4), (8, 16, 32), (4, 64, 1))  # the repeats are consulted between these stages
INPUT_DROPOUT, DROPOUT = 0.2, 0.15
LEARNING_RATE, WEIGHT_DECAY = 4e-3, 0.15
FUNCTION_WEIGHT = 0.13  # against the boundaries' loss, which is small at most steps


class FormNetwork(nn.Module):
    """Dilated convolutions along the song, between which each step reads the state of the steps that it repeats."""

    def __init__(self, features: int) -> None:
        super().__init__()
        self.embed = nn.Linear(features - LINK_COLUMNS, WIDTH)
        self.stages = nn.ModuleList(nn.ModuleList(nn.Linear(3 * WIDTH, WIDTH) for _ in stage) for stage in DILATIONS)
        self.consult = nn.ModuleList(nn.Linear(4 * WIDTH, WIDTH) for _ in DILATIONS[1:])
        self.head = nn.Linear(WIDTH, 1 + len(FUNCTIONS))
        with torch.no_grad():
            self.head.weight.zero_()
            self.head.bias[0] = -3.5

    def forward(self, inputs: Tensor, inside: Tensor | None = None) -> Tensor:
        """(songs, steps, features) to logits. `inside` is 0 at the steps that only pad a song."""
        songs, steps = inputs.shape[0], inputs.shape[1]
        cues, lags, weights = inputs.split([inputs.shape[2] - LINK_COLUMNS, 2 * MATCHES, 2 * MATCHES], dim=2)
        rows = (torch.arange(songs * steps).reshape(songs, steps, 1) + lags.long()).flatten()
        weights = weights.abs().reshape(songs, steps, 2, MATCHES, 1)
        weights = weights / (weights.sum(dim=3, keepdim=True) + 0.5)
        hidden = self.embed(self._drop(cues, INPUT_DROPOUT)).relu()
        for number, (stage, dilations) in enumerate(zip(self.stages, DILATIONS, strict=True)):
            if number:
                matches = hidden.reshape(-1, WIDTH).index_select(0, rows).reshape(songs, steps, 2, MATCHES, WIDTH)
                kept = hidden if inside is None else hidden * inside / inside.mean(dim=1, keepdim=True)
                song = kept.mean(dim=1, keepdim=True).expand_as(hidden)
                heard = torch.cat([hidden, (matches * weights).sum(dim=3).flatten(2), song], dim=2)
                hidden = hidden + self.consult[number - 1](self._drop(heard, DROPOUT)).relu()
            for layer, gap in zip(stage, dilations, strict=True):
                # A convolution as one matrix product, which keeps the channels last.
                kept = self._drop(hidden if inside is None else hidden * inside, DROPOUT)
                padded = functional.pad(kept, (0, 0, gap, gap))
                hidden = hidden + layer(torch.cat([padded[:, : -2 * gap], kept, padded[:, 2 * gap :]], dim=2)).relu()
        return self.head(hidden)

    def _drop(self, values: Tensor, share: float) -> Tensor:
        """Whole channels of a song."""
        return values * functional.dropout(torch.ones_like(values[:, :1]), share) if self.training else values


class Ensemble(nn.Module):
    """The mean of its members' logits."""

    def __init__(self, members: list[FormNetwork]) -> None:
        super().__init__()
        self.members = nn.ModuleList(members)

    def forward(self, inputs: Tensor) -> Tensor:
        return torch.stack([member(inputs) for member in self.members]).mean(dim=0)


def _padded(arrays: list[Floats] | list[Flags], fill: float) -> Tensor:
    return nn.utils.rnn.pad_sequence([torch.from_numpy(array).float() for array in arrays], True, fill)


def fit_form_network(sequences: list[Sequence], shares: Floats, steps: int, seed: int) -> FormNetwork:
    """Each sequence is drawn in proportion to its share, and batched with others of about its length."""
    torch.manual_seed(seed)
    rng, model = np.random.default_rng(seed), FormNetwork(sequences[0].inputs.shape[1])
    optimiser = torch.optim.AdamW(model.parameters(), weight_decay=WEIGHT_DECAY, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, LEARNING_RATE, total_steps=steps + 20, pct_start=0.1)
    drawn = rng.choice(len(sequences), steps * SONGS_PER_STEP, p=shares / shares.sum())
    lengths = np.array([len(sequences[index].inputs) for index in drawn]) * rng.uniform(0.9, 1.1, len(drawn))
    for indices in rng.permutation(drawn[lengths.argsort()].reshape(steps, -1)):
        batch = [sequences[index] for index in indices]
        targets, weights = _padded([each.boundaries for each in batch], 0).unbind(dim=2)
        logits = model(_padded([each.inputs for each in batch], 0), (weights > 0).float()[..., None])
        loss = functional.binary_cross_entropy_with_logits(logits[..., 0], targets, weights)
        loss = loss + FUNCTION_WEIGHT * any_allowed(logits[..., 1:], _padded([each.functions for each in batch], 1))
        optimiser.zero_grad()
        loss.backward()
        nn.utils.clip_grad_norm_(model.parameters(), 0.5)
        optimiser.step()
        schedule.step()
    model.eval()
    return model
