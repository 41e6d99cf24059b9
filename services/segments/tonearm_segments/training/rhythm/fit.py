"""Fit the tempo, downbeat and key networks on annotated clips."""

from pathlib import Path
from typing import Any

import mir_eval
import numpy as np

from tonearm_segments.features import FeatureExtractor
from tonearm_segments.key.keys import key_features
from tonearm_segments.network import Network
from tonearm_segments.rhythm.activations import BEAT, FPS
from tonearm_segments.rhythm.bars import downbeat_features
from tonearm_segments.rhythm.beats import track
from tonearm_segments.rhythm.periodicity import PERIODS, tempo_prior, window_features
from tonearm_segments.spectra.steps import Steps
from tonearm_segments.training import fit
from tonearm_segments.training.fit import Recipe
from tonearm_segments.training.rhythm.clips import Clip
from tonearm_shared.dsp.arrays import Floats

TEMPO = Recipe(width=32, dropout=0.1, weight_decay=0.1, learning_rate=1e-2, epochs=40)
BARS = Recipe(width=24, dilations=(1, 2, 4), dropout=0.25, weight_decay=0.2, learning_rate=5e-3, epochs=30, batch=16)
KEY = Recipe(width=0, weight_decay=0.3, learning_rate=2e-2, epochs=40)
TEMPO_SPREAD = 0.015  # of the target, in log tempo
BEAT_TOLERANCE_SECONDS = 0.07
MIN_HIT_SHARE = 0.7  # of a clip's downbeats that the tracked beats must meet, or its bars teach nothing


def tempo_target(bpm: float) -> Floats:
    """A tempo outside the tracker's range counts as its nearest half or double."""
    period = 60 * FPS / bpm
    period *= 2 if period < PERIODS[0] else 0.5 if period > PERIODS[-1] else 1
    weights = np.exp(-0.5 * (np.log(PERIODS / period) / TEMPO_SPREAD) ** 2)
    return np.asarray((weights / weights.sum())[:, None])


def fit_tempo_network(clips: list[Clip], extractor: FeatureExtractor, cache: Path) -> Any:
    windows = [(clip, window) for clip in clips for window in window_features(clip.activations(extractor, cache))]
    targets = np.stack([tempo_target(clip.tempo) for clip, _ in windows])
    return fit.fit(np.stack([window for _, window in windows]), targets, fit.choice_loss, TEMPO)


def downbeat_example(
    clip: Clip, beats: Floats, extractor: FeatureExtractor, cache: Path
) -> tuple[Floats, Floats] | None:
    with clip.open(cache) as recording:
        grid = Steps.of(beats, recording.duration)
        spectra = extractor.beat_spectra(recording, grid)
    hits = np.abs(grid.times[:, None] - clip.downbeats).min(axis=1) <= BEAT_TOLERANCE_SECONDS
    if hits.sum() < MIN_HIT_SHARE * len(clip.downbeats):
        return None
    features = downbeat_features(clip.activations(extractor, cache), grid, spectra, slice(None))
    return features, np.where(grid.is_beat, hits, -1.0)[:, None]


def fit_bars_network(clips: list[Clip], tempo: Network, extractor: FeatureExtractor, cache: Path) -> Any:
    """Each clip is seen on its annotated beats and on the tracker's, which may be at another level."""
    examples = []
    for clip in (clip for clip in clips if len(clip.downbeats)):
        activations = clip.activations(extractor, cache)
        annotated = clip.beats[(clip.beats >= 0) & (clip.beats < (len(activations) - 1) / FPS)]
        for beats in (annotated, track(activations[:, BEAT], tempo_prior(activations, tempo))):
            if example := downbeat_example(clip, beats, extractor, cache):
                examples.append(example)
    features, targets = map(list, zip(*examples, strict=True))
    return fit.fit(fit.padded(features, 0), fit.padded(targets, -1), fit.step_loss, BARS)


def key_target(name: str) -> Floats:
    tonic, mode = mir_eval.key.split_key_string(name)
    return np.asarray(np.eye(24)[tonic + 12 * (mode == "minor")][:, None])


def fit_key_network(clips: list[Clip], extractor: FeatureExtractor, cache: Path) -> Any:
    features = np.stack([key_features(clip.key_activations(extractor, cache)) for clip in clips if clip.key])
    targets = np.stack([key_target(clip.key) for clip in clips if clip.key])
    return fit.fit(features, targets, fit.choice_loss, KEY)


def fit_rhythm(clips: list[Clip], extractor: FeatureExtractor, cache: Path, folder: Path) -> None:
    tempo = fit.keep(fit_tempo_network(clips, extractor, cache), folder / "tempo")
    fit.keep(fit_bars_network(clips, tempo, extractor, cache), folder / "bars")
    fit.keep(fit_key_network(clips, extractor, cache), folder / "key")
