"""Random crops of spectrograms with their targets, at other tempos and pitches and in other colours."""

from collections import Counter
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.random import Generator

from tonearm_segments.rhythm.activations import (
    FPS,
    LEAD_SECONDS,
    SPECTRA_PER_SECOND,
    BeatActivations,
    count_steps,
    levels_and_rises,
)
from tonearm_segments.training.rhythm.clips import CLIPS, Clip
from tonearm_segments.training.rhythm.dataset import DANCE, IN_THREE, UNLABELLED, Teacher
from tonearm_segments.training.rhythm.synthesis import SYNTHETIC
from tonearm_shared.dsp.arrays import Floats
from tonearm_shared.training.cache import cached

CROP_SPECTRA = 14 * SPECTRA_PER_SECOND
FRAMES_PER_SPECTRUM = FPS // SPECTRA_PER_SECOND
TARGET_SPREAD_SECONDS = 0.014
TEACHER_GAIN = 1.6  # madmom's peaks are lower than these targets'
SPEED_SPREAD = 0.09  # in log tempo
MOST_BANDS_SHIFTED = 3
NO_BEAT = "no beat"
# The share of the crops that each collection gives. Any other collection of whole songs gives DEFAULT_SHARE.
SHARES = {
    CLIPS: 0.29,
    UNLABELLED: 0.31,
    DANCE: 0.04,
    IN_THREE: 0.05,
    SYNTHETIC: 0.07,
    NO_BEAT: 0.007,
    "stepmania": 0.04,
}
DEFAULT_SHARE = 0.1


def bumps(times: Floats, frames: int) -> Floats:
    """A bump at each time, and NaN outside the annotated span, where nothing is known."""
    if len(times) < 2:
        return np.full(frames, np.nan)
    seconds = np.arange(frames) / FPS + LEAD_SECONDS
    distances = seconds - times[np.searchsorted((times[1:] + times[:-1]) / 2, seconds)]
    known = (seconds > times[0] - 0.2) & (seconds < times[-1] + 0.2)
    return np.where(known, np.exp(-0.5 * (distances / TARGET_SPREAD_SECONDS) ** 2), np.nan)


@dataclass(frozen=True)
class Example:
    collection: str
    magnitudes: Floats  # (spectra, bands)
    targets: Floats  # (frames, 2): beat and downbeat

    @classmethod
    def of(cls, clip: Clip, teacher: Teacher, cache: Path) -> "Example":
        def compute() -> Floats:
            with clip.open(cache) as recording:
                return BeatActivations().magnitudes(recording, slice(0, count_steps(recording))).astype(np.float16)

        magnitudes = cached(cache / "magnitudes" / f"{clip.name}.npy", compute)
        frames = len(magnitudes) * FRAMES_PER_SPECTRUM
        if clip.collection == UNLABELLED:
            targets = np.minimum(1, TEACHER_GAIN * teacher(clip))
        elif clip.collection == NO_BEAT:
            targets = np.zeros((frames, 2))
        else:
            targets = np.column_stack([bumps(clip.beats, frames), bumps(clip.downbeats, frames)])
        return cls(clip.collection, magnitudes, targets.astype(np.float32))

    def crop(self, rng: Generator) -> tuple[Floats, Floats]:
        """Past either end of the clip there is silence, and no target."""
        speed = np.exp(np.clip(rng.normal(0, SPEED_SPREAD), -2 * SPEED_SPREAD, 2 * SPEED_SPREAD))
        spare = max(0.0, len(self.magnitudes) - CROP_SPECTRA * speed)
        start = np.clip(rng.uniform(-0.1, 1.1) * spare, 0, spare)
        places = start + np.arange(CROP_SPECTRA * FRAMES_PER_SPECTRUM) * speed / FRAMES_PER_SPECTRUM
        magnitudes = _interpolate_rows(self.magnitudes, places[::FRAMES_PER_SPECTRUM], 0)
        bands = np.arange(magnitudes.shape[1])
        shifted = (bands + rng.integers(-MOST_BANDS_SHIFTED, MOST_BANDS_SHIFTED + 1)).clip(0, bands[-1])
        colour = rng.normal(0, 0.4) + np.interp(bands, np.linspace(0, bands[-1], 6), rng.normal(0, 0.45, 6))
        if rng.random() < 0.3:
            colour[rng.integers(len(bands)) :][: rng.integers(4, 20)] -= 4
        magnitudes = magnitudes.take(shifted, axis=1) * np.exp(colour).astype(np.float32)
        return magnitudes, _interpolate_rows(self.targets, places * FRAMES_PER_SPECTRUM, np.nan)


def _interpolate_rows(rows: Floats, places: Floats, outside: float) -> Floats:
    lower = np.minimum(places.astype(int), len(rows) - 2)
    near = rows[lower[0] : lower[-1] + 2].astype(np.float32)
    before, after = (near.take(lower - lower[0] + step, axis=0) for step in (0, 1))
    values: Floats = before + (after - before) * (places - lower).astype(np.float32)[:, None]
    values[places > len(rows) - 1] = outside
    return values


class Crops:
    def __init__(self, examples: list[Example], seed: int) -> None:
        counts = Counter(example.collection for example in examples)
        shares = np.array([SHARES.get(each.collection, DEFAULT_SHARE) / counts[each.collection] for each in examples])
        self._examples, self._shares, self._rng = examples, shares / shares.sum(), np.random.default_rng(seed)

    def batch(self, size: int) -> tuple[Floats, Floats]:
        chosen = self._rng.choice(len(self._examples), size, p=self._shares)
        magnitudes, targets = zip(*(self._examples[index].crop(self._rng) for index in chosen), strict=True)
        return levels_and_rises(np.stack(magnitudes)), np.stack(targets)
