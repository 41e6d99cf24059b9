"""A folder of music, decoded and fingerprinted once."""

import tempfile
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np

from tonearm_identify.catalog.enrolment import Fingerprint
from tonearm_identify.features import fingerprint
from tonearm_identify.index.block import Index, IndexBlock, assemble
from tonearm_identify.index.layout import Entry, plan
from tonearm_identify.matching.candidates import LocalFinder
from tonearm_identify.matching.peaks import Peaks
from tonearm_identify.matching.spectrum import RATE
from tonearm_shared.audio.decode import load_samples
from tonearm_shared.audio.recording import Recording
from tonearm_shared.dsp.arrays import Floats
from tonearm_shared.problems import InvalidInput, NoAudio, NotMedia
from tonearm_shared.settings import HOUR_SECONDS
from tonearm_shared.training.cache import cached
from tonearm_shared.training.corpus import read_corpus
from tonearm_shared.training.files import AUDIO_SUFFIXES, audio_files, digest

MIN_TRACK_SECONDS, MIN_TRACKS = 60, 5
AUDIBLE = 0.1  # of a track's RMS
DRAWS = 50
CORPUS_SONGS = 250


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
    name = digest(path)
    return Track(name, cached(cache / f"{name}.npy", lambda: load_samples(path, RATE), mapped=True))


def corpus_songs(corpus: Path) -> list[Path]:
    """An even sample of the corpus's training recordings that are long enough."""
    rows = read_corpus(corpus, split="train")
    paths = [path for path in rows[rows.seconds >= MIN_TRACK_SECONDS].path if path.suffix in AUDIO_SUFFIXES]
    return paths[:: len(paths) // CORPUS_SONGS + 1]


@contextmanager
def decoding_into(cache: Path | None) -> Iterator[Path]:
    """The cache, or a folder that is deleted on leaving. Tracks stay readable, since they are mapped."""
    with tempfile.TemporaryDirectory() as scratch:
        yield cache or Path(scratch)


def hours_of(tracks: Sequence[Track]) -> float:
    return sum(len(track.samples) for track in tracks) / RATE / HOUR_SECONDS


def load_library(folder: Path, cache: Path, others: Iterable[Path] = ()) -> list[Track]:
    """The distinct tracks of a minute or more, in an order that the folder's layout does not affect."""
    tracks = {}
    for path in [*audio_files(folder), *others]:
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

    def build(members: Sequence[Entry]) -> IndexBlock:
        return IndexBlock.build({entry.digest: Peaks.from_bytes(stored[entry.id - 1].peaks) for entry in members})

    return assemble(map(build, plan(entries).values()), {entry.digest: entry.song_id for entry in entries})


def finder_of(tracks: Iterable[Track]) -> LocalFinder:
    return LocalFinder(index_of(track.fingerprint for track in tracks))
