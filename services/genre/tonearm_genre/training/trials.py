"""The service's own answers, on held-out clips and on music that has no labels."""

import sys
from collections import Counter
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np

from tonearm_genre.patches import RATE
from tonearm_genre.training.clips import Clip
from tonearm_genre.training.metrics import Answer, genre_metrics
from tonearm_shared.audio.decode import load
from tonearm_shared.audio.recording import Recording
from tonearm_shared.contract.genre import GenreResult
from tonearm_shared.dsp.arrays import Floats
from tonearm_shared.problems import InvalidInput, Problem
from tonearm_shared.training.codecs import round_trip
from tonearm_shared.training.metrics import Metrics

CHANGED_CLIPS = 90  # about this many are also tried quieter and as MP3, which is slow
QUIETER_DB = 20
MP3_BITS_PER_SECOND = 64_000

Classify = Callable[[Recording], GenreResult]


def _answer(result: GenreResult) -> Answer:
    likeliest, probability = next(iter(result.probabilities.items()), ("", 0.0))
    return likeliest, probability, result.genre is not None


def _quieter(classify: Classify, samples: Floats) -> GenreResult:
    """Rounded to 16 bits, as a file would be."""
    with Recording.from_samples(np.round(samples * 10 ** (-QUIETER_DB / 20) * 2**15) / 2**15, RATE) as recording:
        return classify(recording)


def _as_mp3(classify: Classify, samples: Floats) -> GenreResult:
    with Recording.from_samples(round_trip(samples, RATE, "mp3", MP3_BITS_PER_SECOND), RATE) as recording:
        return classify(recording)


def _readable(paths: list[Path]) -> Iterator[tuple[int, Recording]]:
    for index, path in enumerate(paths):
        try:
            recording = load(path, RATE)
        except (Problem, OSError) as error:
            print(f"Skipped {path}: {error}", file=sys.stderr)
            continue
        with recording:
            yield index, recording


def score(classify: Classify, clips: list[Clip]) -> tuple[Metrics, Metrics]:
    """Accuracy and calibration, and how often the likeliest class survives a change of level or codec."""
    change_every = max(1, len(clips) // CHANGED_CLIPS)
    scored, answers, quieter, coded = [], [], [], []
    for index, recording in _readable([clip.path for clip in clips]):
        scored.append(clips[index])
        answers.append(answer := _answer(classify(recording)))
        if index % change_every:
            continue
        samples = recording.read()
        quieter.append(_answer(_quieter(classify, samples))[0] == answer[0])
        coded.append(_answer(_as_mp3(classify, samples))[0] == answer[0])
    if not scored:
        raise InvalidInput("None of the clips could be read.")
    changes = {f"{QUIETER_DB} dB quieter": quieter, f"MP3 at {MP3_BITS_PER_SECOND // 1000} kbit/s": coded}
    return genre_metrics(scored, answers), {
        name: {"clips": len(same), "same likeliest class": float(np.mean(same))} for name, same in changes.items()
    }


def survey(classify: Classify, paths: list[Path]) -> Metrics:
    """How many files got each style, and which genre or reason came with it."""
    counts: dict[str, Counter[str]] = {}
    for _, recording in _readable(paths):
        result = classify(recording)
        counts.setdefault(result.style or "none", Counter())[str(result.genre or result.reason)] += 1
    return {style: dict(answers) for style, answers in sorted(counts.items())}
