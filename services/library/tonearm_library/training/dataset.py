"""Distinct songs, and copies of some of them."""

from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np
import soxr

from tonearm_library.features import RATE, signature
from tonearm_shared.audio.decode import load_samples
from tonearm_shared.audio.recording import Recording
from tonearm_shared.contract.analysis import Answers
from tonearm_shared.dsp.arrays import Floats
from tonearm_shared.text import fold_accents
from tonearm_shared.training.codecs import round_trip
from tonearm_shared.training.corpus import read_corpus
from tonearm_shared.training.files import AUDIO_SUFFIXES

COPY_RATE = 32_000
BITS_PER_CHANNEL = 32_000  # as a stereo file of 64 kbit/s has
GAIN_DB, SILENCE_SECONDS = -9, 2

CHANGES: dict[str, Callable[[Floats], Floats]] = {
    "64 kbit/s": lambda sound: sound,
    "and another level": lambda sound: sound * 10 ** (GAIN_DB / 20),
    "and more silence": lambda sound: np.pad(sound, (SILENCE_SECONDS * COPY_RATE, 0)),
}


def distinct_songs(corpus: Path, split: str, count: int, seed: int) -> list[Path]:
    """The longest recordings, as a library holds whole songs, with no artist and title twice. In random order."""
    rows = read_corpus(corpus, split=split)
    rows = rows[[path.suffix in AUDIO_SUFFIXES for path in rows.path]].sort_values("seconds", ascending=False)
    names = (rows.group + rows.title.fillna(rows.file)).map(fold_accents)
    return list(rows[~names.duplicated()].head(count).sample(frac=1, random_state=seed).path)


def answers_of(samples: Floats) -> Answers:
    with Recording.from_samples(samples, RATE) as recording:
        return Answers(audio=recording.info, signature=signature(recording))


def with_copies(songs: list[Path], copies: int) -> Iterator[tuple[Answers, Answers | None, str]]:
    """Each song, and for the first `copies` also a copy and its kind. Every copy has been through MP3."""
    for index, path in enumerate(songs):
        kind, copy = list(CHANGES)[index % len(CHANGES)], None
        if index < copies:
            coded = round_trip(CHANGES[kind](load_samples(path, COPY_RATE)), COPY_RATE, "mp3", BITS_PER_CHANNEL)
            copy = answers_of(soxr.resample(coded, COPY_RATE, RATE))
        yield answers_of(load_samples(path, RATE)), copy, kind
