"""Recordings annotated with beats, bars, tempo and key: GTZAN's clips, and the corpus's whole songs."""

import zlib
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from tonearm_segments.spectra.spectrogram import RATE
from tonearm_shared.audio.decode import load_samples
from tonearm_shared.audio.recording import Recording
from tonearm_shared.dsp.arrays import Floats
from tonearm_shared.problems import InvalidInput
from tonearm_shared.training.cache import cached
from tonearm_shared.training.corpus import read_corpus
from tonearm_shared.training.files import digest

CLIPS = "clips"  # the collection that --clips gives
CHARTED_BPM = (70, 200)  # a game's chart outside this counts at a level that nobody would tap
HELD_OUT_ONE_IN = 6


@dataclass(frozen=True)
class Clip:
    name: str  # in the cache
    decode: Callable[[], Floats]
    collection: str
    group: str
    split: str
    beats: Floats = field(default_factory=lambda: np.zeros(0))
    downbeats: Floats = field(default_factory=lambda: np.zeros(0))
    tempo: float | None = None
    key: str | None = None
    steady: bool = False  # machine-timed, at one tempo

    @property
    def held_out(self) -> bool:
        """No network learns from a sixth of the groups, so that confidences can be calibrated on them."""
        return zlib.crc32(self.group.encode()) % HELD_OUT_ONE_IN == 0

    def samples(self, cache: Path) -> Floats:
        return cached(cache / "samples" / f"{self.name}.npy", lambda: self.decode().astype(np.float16))

    def open(self, cache: Path) -> Recording:
        return Recording.from_samples(self.samples(cache), RATE)


def source(path: Path) -> tuple[str, Callable[[], Floats]]:
    return digest(path), partial(load_samples, path, RATE)


def _times(beats: pd.DataFrame) -> tuple[Floats, Floats]:
    return np.sort(beats.time), np.sort(beats.time[beats.position == 1])


def read_clips(folder: Path) -> list[Clip]:
    """From `clips.csv` (file, name, split, tempo, key, optional artist) and `beats.csv.gz` (name, time, position)."""
    for name in ("clips.csv", "beats.csv.gz"):
        if not (folder / name).is_file():
            raise InvalidInput(f"{folder} has no {name}.")
    annotated, clips = pd.read_csv(folder / "beats.csv.gz").groupby("name"), []
    for row in pd.read_csv(folder / "clips.csv").dropna(subset="file").to_dict("records"):
        group = str(artist if pd.notna(artist := row.get("artist")) else row["name"])
        key, times = row["key"] if pd.notna(row["key"]) else None, _times(annotated.get_group(row["name"]))
        clips.append(Clip(*source(folder / row["file"]), CLIPS, group, row["split"], *times, row["tempo"], key))
    return clips


def read_whole_songs(corpus: Path) -> list[Clip]:
    """From the corpus's `beats.csv.gz` (file, time, position) and `grids.csv` (file, bpm, steady)."""
    charts, songs = read_corpus(corpus, "grids.csv").set_index("file"), []
    for file, beats in read_corpus(corpus, "beats.csv.gz").groupby("file"):
        row, (times, downbeats) = beats.iloc[0], _times(beats)
        steady = file in charts.index and bool(charts.steady[file])
        tempo = float(charts.bpm[file] if steady else 60 / np.median(np.diff(times)))
        if file not in charts.index or CHARTED_BPM[0] <= tempo <= CHARTED_BPM[1]:
            about = row.collection, row.group, row.split
            songs.append(Clip(*source(row.path), *about, times, downbeats, tempo, steady=steady))
    return songs


def read_annotated(clips: Path, corpus: Path | None) -> list[Clip]:
    return read_clips(clips) + (read_whole_songs(corpus) if corpus else [])


def in_splits(clips: list[Clip], *splits: str) -> list[Clip]:
    if not (chosen := [clip for clip in clips if clip.split in splits]):
        raise InvalidInput(f"No clip's split is {' or '.join(splits)}.")
    return chosen
