"""A folder of music, decoded and fingerprinted once."""

import hashlib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np

from tonearm_identify.catalog.enrolment import Fingerprint
from tonearm_identify.fingerprinting import fingerprint
from tonearm_identify.index.layout import Entry, plan
from tonearm_identify.index.segment import Index, Segment, assemble
from tonearm_identify.matching.peaks import Peaks
from tonearm_identify.matching.spectrum import RATE
from tonearm_shared.audio.decode import load_samples
from tonearm_shared.audio.recording import Recording
from tonearm_shared.problems import InvalidInput, NoAudio, NotMedia
from tonearm_shared.spectra import Floats
from tonearm_shared.training.cache import cached

SUFFIXES = {".flac", ".m4a", ".mp3", ".ogg", ".opus", ".wav"}
MIN_TRACK_SECONDS, MIN_TRACKS = 60, 5
AUDIBLE = 0.1  # of a track's RMS
DRAWS = 50


@dataclass(frozen=True, eq=False)
class Track:
    digest: str  # of the file
    samples: Floats

    @cached_property
    def fingerprint(self) -> Fingerprint:
        with Recording.from_samples(self.samples, RATE) as recording:
            return fingerprint(recording)

    @cached_property
    def rms(self) -> float:
        return float(self.samples.std())

    def excerpt(self, seconds: float, rng: np.random.Generator) -> tuple[Floats, float]:
        """A random stretch that is not mostly silence, and where it starts in seconds."""
        size = min(round(seconds * RATE), len(self.samples))
        for start in rng.integers(len(self.samples) - size + 1, size=DRAWS):
            samples = np.array(self.samples[start : start + size])
            if np.median([part.std() for part in np.array_split(samples, 9)]) > AUDIBLE * self.rms:
                break
        return samples, start / RATE


def load_track(path: Path, cache: Path) -> Track:
    """Samples are kept in `cache` under the file's digest, and mapped from there."""
    digest = hashlib.sha256(path.read_bytes()).hexdigest()
    return Track(digest, cached(cache / f"{digest}.npy", lambda: load_samples(path, RATE), mapped=True))


def audio_files(folder: Path) -> list[Path]:
    return [path for path in sorted(folder.rglob("*")) if path.suffix.lower() in SUFFIXES and path.is_file()]


def load_library(folder: Path, cache: Path) -> list[Track]:
    """The distinct tracks of a minute or more, in an order that the folder's layout does not affect."""
    tracks = {}
    for path in audio_files(folder):
        try:
            track = load_track(path, cache)
        except (NotMedia, NoAudio) as problem:
            print(f"Skipped {path}: {problem.detail}")
            continue
        if len(track.samples) >= MIN_TRACK_SECONDS * RATE:
            tracks[track.digest] = track
    if len(tracks) < MIN_TRACKS:
        raise InvalidInput(f"{folder} must hold at least {MIN_TRACKS} tracks of {MIN_TRACK_SECONDS} s or more.")
    return [track for _, track in sorted(tracks.items())]


def index_of(fingerprints: Iterable[Fingerprint]) -> Index:
    """The index that a server would have, with song ids counted from 1."""
    stored = list(fingerprints)
    entries = [Entry(n, n, each.digest, each.peak_count, each.duration) for n, each in enumerate(stored, 1)]

    def segment(block: Sequence[Entry]) -> Segment:
        return Segment.build({entry.digest: Peaks.from_bytes(stored[entry.id - 1].peaks) for entry in block})

    return assemble(map(segment, plan(entries).values()), {entry.digest: entry.song_id for entry in entries})
