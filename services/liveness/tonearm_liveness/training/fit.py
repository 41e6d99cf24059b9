"""What is fitted on the two passes: a head that finds crowds, the sound of a stage, and the odds."""

import numpy as np
import pandas as pd
import torch
from scipy.special import logit
from sklearn.linear_model import LogisticRegression
from torch import nn

from tonearm_liveness.evidence import Linear
from tonearm_liveness.verdict import LIVE_SHARE
from tonearm_shared.dsp.arrays import Floats
from tonearm_shared.training.export import to_onnx

HEAD_WIDTH = 96
SCENE_ROWS, LIBRARY_ROWS = 160, 32  # steps in a batch; the library's are the suspects of studio tracks
LEARNING_RATE = 2e-3
STAGE_WEIGHT = 0.5  # of the head's loss
TEXTURE_WEIGHT = 1.4  # of all the textures together, beside all of Whisper's means or spreads
RIDGE = 0.002
TWIN_WEIGHT = 0.5  # of the differences between twins, beside the tracks' errors
DUBBED_WEIGHT = 0.25  # of the dubbed tracks together, beside the real live clips
ODDS_STRENGTH = 1e4  # of the data beside the penalty


def fit_head(embeddings: Floats, crowd: Floats, staged: Floats, library: Floats, steps: int, seed: int) -> bytes:
    """From a step's embedding to logits of crowd and of stage. The second only helps the first to learn."""
    torch.manual_seed(seed)
    rng, features = np.random.default_rng(seed), embeddings.shape[-1]
    rows = embeddings.reshape(-1, features)
    targets = np.stack(np.broadcast_arrays(crowd, staged[:, None]), axis=-1).reshape(-1, 2)
    layers = [nn.Dropout(0.2), nn.Linear(features, HEAD_WIDTH), nn.GELU(), nn.Linear(HEAD_WIDTH, 2)]
    head = nn.Sequential(nn.BatchNorm1d(features, momentum=None, affine=False), *layers)
    optimiser = torch.optim.AdamW(head.parameters(), LEARNING_RATE, weight_decay=0.3, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, LEARNING_RATE, total_steps=steps + 1)
    for _ in range(steps):
        chosen = rng.integers(len(rows), size=SCENE_ROWS)
        inputs = torch.from_numpy(np.r_[rows[chosen], library[rng.integers(len(library), size=LIBRARY_ROWS)]]).float()
        wanted = torch.from_numpy(np.pad(targets[chosen], ((0, LIBRARY_ROWS), (0, 0)))).float()
        weight = torch.tensor([1, STAGE_WEIGHT])
        optimiser.zero_grad()
        nn.functional.binary_cross_entropy_with_logits(head(inputs), wanted, weight).backward()
        optimiser.step()
        schedule.step()
    return to_onnx(head, {"embeddings": rows[:SCENE_ROWS].astype(np.float32)}, ["logits"])


def track_weights(tracks: pd.DataFrame) -> Floats:
    """Half for live tracks, and a quarter each for studio clips and the library. Prolific artists count for less."""
    weights = (tracks.groupby(["artist", "live"]).live.transform("size") ** -0.5).where(tracks.labelled).fillna(1)
    weights /= weights.groupby([tracks.labelled, tracks.live]).transform("sum")
    weights *= np.where(tracks.labelled | (tracks.live == 0), 1, DUBBED_WEIGHT)
    weights /= weights.groupby(tracks.live).transform("sum")
    return np.asarray(weights / 2)


def fit_stage(tracks: pd.DataFrame, features: Floats, twin_differences: Floats, textures: int) -> Linear:
    """Ridge regression that must also answer alike for twins, so that it cannot go by the codec or the mastering."""
    weights, whisper = track_weights(tracks), (features.shape[1] - textures) // 2
    scale = np.r_[np.full(2 * whisper, whisper**-0.5), np.full(textures, TEXTURE_WEIGHT * textures**-0.5)]
    scale /= features.std(axis=0) + 1e-4
    centre, roots = weights @ features, np.sqrt(weights)
    twins = twin_differences * np.sqrt(TWIN_WEIGHT / max(len(twin_differences), 1))
    rows = (np.r_[(features - centre) * roots[:, None], twins] * scale).astype(np.float32)
    targets = np.r_[(tracks.live - 0.5) * roots, np.zeros(len(twins))]
    # There are fewer tracks than features, so the dual form is the smaller.
    slopes = scale * (np.linalg.solve(rows @ rows.T + RIDGE * np.eye(len(rows)), targets) @ rows)
    return Linear(weights=slopes.round(6).tolist(), bias=round(-slopes.round(6) @ centre, 6))


def fit_odds(tracks: pd.DataFrame, cues: Floats) -> Linear:
    """For a library with the usual share of live tracks, whatever their share among these."""
    model = LogisticRegression(C=ODDS_STRENGTH, max_iter=1000).fit(cues, tracks.live, track_weights(tracks))
    return Linear(weights=model.coef_[0].round(4).tolist(), bias=round(model.intercept_[0] + logit(LIVE_SHARE), 4))
