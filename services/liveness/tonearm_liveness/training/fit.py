"""What is fitted on the two passes: a head that finds crowds, the sound of a stage, and the odds."""

import numpy as np
import pandas as pd
import torch
from scipy.special import logit
from sklearn.linear_model import LogisticRegression
from torch import Tensor, nn

from tonearm_liveness.evidence import Linear
from tonearm_liveness.features import WINDOW_STEPS
from tonearm_liveness.verdict import LIVE_SHARE
from tonearm_shared.dsp.arrays import Floats
from tonearm_shared.training.export import to_onnx

HEAD_WIDTH, HEAD_CONTEXT_STEPS = 80, 5
SCENE_PAIRS, LIBRARY_WINDOWS = 8, 4  # in a batch; the library's are the ends and suspects of studio tracks
LEARNING_RATE = 2e-3
STAGE_WEIGHT = 0.5  # of the head's loss
TEXTURE_WEIGHT = 4  # of all the textures together, beside all of Whisper's means or spreads
RIDGE = 0.002
TWIN_WEIGHT = 0.2  # of the differences between twins, beside the tracks' errors
ODDS_STRENGTH = 1e4  # of the data beside the penalty


class Head(nn.Module):
    """From (windows, steps, features) to logits of crowd and of stage. The second only helps the first to learn."""

    def __init__(self, sample: Tensor) -> None:
        super().__init__()
        self.mean, self.spread = nn.Buffer(sample.mean(dim=(0, 1))), nn.Buffer(sample.std(dim=(0, 1)) + 1e-3)
        self.dropout = nn.Dropout1d(0.2)
        self.project = nn.Sequential(nn.Linear(sample.shape[2], HEAD_WIDTH), nn.GELU())
        along_time = nn.Conv1d(HEAD_WIDTH, HEAD_WIDTH, HEAD_CONTEXT_STEPS, padding=HEAD_CONTEXT_STEPS // 2, groups=4)
        self.context, self.answer = nn.Sequential(along_time, nn.GELU()), nn.Linear(HEAD_WIDTH, 2)

    def forward(self, features: Tensor) -> Tensor:
        hidden = self.project(self.dropout(((features - self.mean) / self.spread).transpose(1, 2)).transpose(1, 2))
        logits: Tensor = self.answer(hidden + self.context(hidden.transpose(1, 2)).transpose(1, 2))
        return logits


def fit_head(scenes: Floats, crowd: Floats, staged: Floats, library: Floats, steps: int, seed: int) -> bytes:
    """Trained on pairs of scenes, which lie side by side, and on runs of the library's (steps, features); exported."""
    torch.manual_seed(seed)
    rng, head = np.random.default_rng(seed), Head(torch.from_numpy(scenes[::5]).float())
    targets = np.stack(np.broadcast_arrays(crowd, staged[:, None]), axis=-1)
    optimiser = torch.optim.AdamW(head.parameters(), LEARNING_RATE, weight_decay=0.3, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, LEARNING_RATE, total_steps=steps + 1)
    for pairs in rng.integers(len(scenes) // 2, size=(steps, SCENE_PAIRS)):
        rows, starts = np.r_[2 * pairs, 2 * pairs + 1], rng.integers(len(library), size=(LIBRARY_WINDOWS, 1))
        inputs = torch.from_numpy(np.r_[scenes[rows], library[(starts + np.arange(WINDOW_STEPS)) % len(library)]])
        wanted = torch.from_numpy(np.pad(targets[rows], ((0, LIBRARY_WINDOWS), (0, 0), (0, 0)))).float()
        weight = torch.tensor([1, STAGE_WEIGHT])
        optimiser.zero_grad()
        nn.functional.binary_cross_entropy_with_logits(head(inputs.float()), wanted, weight).backward()
        optimiser.step()
        schedule.step()
    return to_onnx(head, {"features": scenes[:1].astype(np.float32)}, ["logits"], free_axes=[1])


def track_weights(tracks: pd.DataFrame) -> Floats:
    """Equal shares for whole tracks and excerpts, in each for live and studio, and in those for labelled and library.

    So a track's length says nothing by itself. Prolific artists count for less.
    """
    weights = (tracks.groupby(["artist", "live"]).live.transform("size") ** -0.5).where(tracks.labelled).fillna(1)
    for depth in (3, 2, 1):
        weights /= weights.groupby([tracks.whole, tracks.live, tracks.labelled][:depth]).transform("sum")
    return np.asarray(weights / weights.sum())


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
