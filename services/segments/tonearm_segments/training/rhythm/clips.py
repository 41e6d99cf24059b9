"""Clips annotated with beats, bars, tempo and key, laid out as GTZAN is."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from tonearm_segments.features import FeatureExtractor
from tonearm_segments.spectra.spectrogram import RATE
from tonearm_shared.audio.decode import load_samples
from tonearm_shared.audio.recording import Recording
from tonearm_shared.dsp.arrays import Floats
from tonearm_shared.problems import InvalidInput
from tonearm_shared.training.cache import cached
from tonearm_shared.training.files import digest


@dataclass(frozen=True)
class Clip:
    path: Path
    split: str
    beats: Floats
    downbeats: Floats
    tempo: float
    key: str | None

    def open(self, cache: Path) -> Recording:
        samples = cached(self._cached_as(cache, "clips"), lambda: load_samples(self.path, RATE).astype(np.float16))
        return Recording.from_samples(samples, RATE)

    def activations(self, extractor: FeatureExtractor, cache: Path) -> Floats:
        return self._cached(extractor.activations, cache, "activations")

    def key_activations(self, extractor: FeatureExtractor, cache: Path) -> Floats:
        return self._cached(extractor.key_activations, cache, "keys")

    def _cached(self, listen: Callable[[Recording], Floats], cache: Path, kind: str) -> Floats:
        def compute() -> Floats:
            with self.open(cache) as recording:
                return listen(recording)

        return cached(self._cached_as(cache, kind), compute)

    def _cached_as(self, cache: Path, kind: str) -> Path:
        return cache / kind / f"{digest(self.path)}.npy"


def read_clips(folder: Path) -> list[Clip]:
    """From `clips.csv` (file, name, split, tempo, key) and `beats.csv.gz` (name, time, position in the bar)."""
    for name in ("clips.csv", "beats.csv.gz"):
        if not (folder / name).is_file():
            raise InvalidInput(f"{folder} has no {name}.")
    rows = pd.read_csv(folder / "clips.csv").dropna(subset="file")
    annotated = pd.read_csv(folder / "beats.csv.gz").groupby("name")
    clips = []
    for row in rows.itertuples():
        beats = annotated.get_group(row.name)
        downbeats = beats.time[beats.position == 1].to_numpy()
        key = row.key if pd.notna(row.key) else None
        clips.append(Clip(folder / row.file, row.split, beats.time.to_numpy(), downbeats, row.tempo, key))
    return clips


def in_splits(clips: list[Clip], *splits: str) -> list[Clip]:
    if not (chosen := [clip for clip in clips if clip.split in splits]):
        raise InvalidInput(f"clips.csv has no clip whose split is {' or '.join(splits)}.")
    return chosen
