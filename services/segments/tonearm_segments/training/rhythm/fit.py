"""Fit the small networks that choose the metrical level, the downbeats and the key."""

from typing import Any

import mir_eval
import numpy as np

from tonearm_segments.features import track_beats
from tonearm_segments.key.keys import key_features
from tonearm_segments.rhythm.activations import FPS
from tonearm_segments.rhythm.bars import downbeat_features
from tonearm_segments.rhythm.periodicity import PERIODS, window_features
from tonearm_segments.spectra.steps import Steps
from tonearm_segments.training import fit
from tonearm_segments.training.fit import Recipe
from tonearm_segments.training.rhythm.clips import CLIPS, Clip
from tonearm_segments.training.rhythm.extraction import Extraction
from tonearm_shared.dsp.arrays import Floats
from tonearm_shared.dsp.chunks import chunks

TEMPO = Recipe(width=32, dropout=0.1, weight_decay=0.1, learning_rate=1e-2, epochs=12)
BARS = Recipe(width=24, dilations=(1, 2, 4), dropout=0.25, weight_decay=0.2, learning_rate=5e-3, epochs=12, batch=16)
KEY = Recipe(width=0, weight_decay=0.3, learning_rate=2e-2, epochs=40)
TEMPO_SPREAD = 0.015  # of the target, in log tempo
MOST_WINDOWS = 5  # of one song
CLIP_WEIGHT = 2  # a clip has two windows, and the clips are the most varied music
BEAT_TOLERANCE_SECONDS = 0.07
MIN_HIT_SHARE = 0.7  # of a clip's downbeats that the tracked beats must meet, or its bars teach nothing
CROP_STEPS = 80


def tempo_target(bpm: float) -> Floats:
    """A tempo outside the tracker's range counts as its nearest half or double."""
    period = 60 * FPS / bpm
    period *= 2 if period < PERIODS[0] else 0.5 if period > PERIODS[-1] else 1
    weights = np.exp(-0.5 * (np.log(PERIODS / period) / TEMPO_SPREAD) ** 2)
    return np.asarray((weights / weights.sum())[:, None])


def fit_tempo_network(clips: list[Clip], extraction: Extraction, recipe: Recipe) -> Any:
    features, targets = [], []
    for clip in clips:
        windows = list(window_features(extraction.activations(clip)))
        kept = windows[:: -(-len(windows) // MOST_WINDOWS)] * (CLIP_WEIGHT if clip.collection == CLIPS else 1)
        features += kept
        targets += [tempo_target(clip.tempo or 0)] * len(kept)
    return fit.fit(np.stack(features), np.stack(targets), fit.choice_loss, recipe)


def fit_bars_network(clips: list[Clip], extraction: Extraction, recipe: Recipe) -> Any:
    """Each clip is seen on the tracker's beats, which may be at another level than the annotated ones."""
    features, targets = [], []
    for clip in (clip for clip in clips if len(clip.downbeats)):
        activations = extraction.activations(clip)
        with clip.open(extraction.cache) as recording:
            for beats in (
                track_beats(activations, extraction.model)[0],
                clip.beats[clip.beats < recording.duration - 0.1],
            ):
                grid = Steps.of(beats[beats >= 0], recording.duration)
                hits = np.abs(grid.times[:, None] - clip.downbeats).min(axis=1) <= BEAT_TOLERANCE_SECONDS
                if hits.sum() >= MIN_HIT_SHARE * len(clip.downbeats):
                    break
            spectra = extraction.extractor.beat_spectra(recording, grid)
        known = grid.is_beat & (grid.times > clip.beats[0] - 0.1) & (grid.times < clip.beats[-1] + 0.1)
        own = downbeat_features(activations, grid, spectra, slice(None)), np.where(known, hits, -1.0)[:, None]
        for steps, _ in chunks(len(hits), CROP_STEPS, 0):
            features.append(own[0][steps])
            targets.append(own[1][steps])
    return fit.fit(fit.padded(features, 0), fit.padded(targets, -1), fit.step_loss, recipe)


def key_target(name: str) -> Floats:
    tonic, mode = mir_eval.key.split_key_string(name)
    return np.asarray(np.eye(24)[tonic + 12 * (mode == "minor")][:, None])


def fit_key_network(clips: list[Clip], extraction: Extraction, recipe: Recipe) -> Any:
    features = np.stack([key_features(extraction.key_activations(clip)) for clip in clips if clip.key])
    return fit.fit(features, np.stack([key_target(clip.key) for clip in clips if clip.key]), fit.choice_loss, recipe)
