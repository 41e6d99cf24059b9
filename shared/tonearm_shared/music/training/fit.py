"""Fitting the network."""

import numpy as np
import torch
from torch import nn

from tonearm_shared.dsp.arrays import Floats
from tonearm_shared.music.network import Network

STEPS = 3000
BATCH = 256
HIDDEN = (96, 32)


def fit(features: Floats, targets: Floats, steps: int, seed: int) -> Network:
    torch.manual_seed(seed)
    mean, scale = features.mean(axis=0), features.std(axis=0) + 1e-3
    inputs, wanted = torch.from_numpy((features - mean) / scale), torch.from_numpy(targets)
    linear = [nn.Linear(*shape) for shape in zip((len(mean), *HIDDEN), (*HIDDEN, 2), strict=True)]
    model = nn.Sequential(linear[0], nn.ReLU(), linear[1], nn.ReLU(), linear[2])
    optimiser = torch.optim.AdamW(model.parameters(), weight_decay=0.2, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 5e-3, total_steps=steps + 1)
    noise = 0.3 * torch.randn(16 * BATCH, len(mean))
    for _ in range(steps):
        rows, offset = torch.randint(len(inputs), (BATCH,)), int(torch.randint(15 * BATCH, ()))
        logits = model(inputs[rows] + noise[offset : offset + BATCH])
        optimiser.zero_grad()
        nn.functional.binary_cross_entropy_with_logits(logits, wanted[rows]).backward()
        optimiser.step()
        schedule.step()
    layers = [np.vstack([layer.weight.detach().numpy().T, layer.bias.detach().numpy()]) for layer in linear]
    layers[0][:-1] /= scale[:, None]  # the first layer takes on the standardisation
    layers[0][-1] -= mean @ layers[0][:-1]
    return Network(layers)
