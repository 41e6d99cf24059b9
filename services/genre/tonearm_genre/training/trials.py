"""The service's own answers: on held-out clips, after a change of level or codec, and on music without labels."""

import sys
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import pandas as pd

from tonearm_genre.engine import GenreEngine
from tonearm_genre.heads import SUBGENRES
from tonearm_genre.patches import RATE
from tonearm_genre.training.clips import Clip
from tonearm_genre.training.metrics import Answer, genre_metrics, head_metrics
from tonearm_shared.audio.decode import load, load_samples
from tonearm_shared.audio.recording import Recording
from tonearm_shared.contract.analysis import Answers
from tonearm_shared.contract.genre import EMBEDDING_SIZE, FEATURES, MOODS
from tonearm_shared.dsp.arrays import Floats
from tonearm_shared.problems import InvalidInput, Problem
from tonearm_shared.training.codecs import round_trip
from tonearm_shared.training.metrics import Metrics

CHANGED_CLIPS = 80  # about this many are also tried quieter and as MP3, which is slow
STEADY = 0.05  # the most that a feature should move
CHANGES: dict[str, Callable[[Floats], Floats]] = {
    "20 dB quieter": lambda samples: np.round(samples / 10 * 2**15) / 2**15,  # in 16 bits, as a file would be
    # Half of the bit rate, for one of two channels.
    "MP3 at 64 kbit/s": lambda samples: round_trip(samples, RATE, "mp3", 32_000),
}


def _genre(answers: Answers) -> Answer:
    assert answers.genre
    likeliest, probability = next(iter(answers.genre.probabilities.items()), ("", 0.0))
    return likeliest, probability, answers.genre.genre is not None


def _outputs(answers: Answers) -> tuple[Floats, ...]:
    """Those of the heads, with NaN for a null feature."""
    assert answers.genre and answers.features and answers.embedding
    return (
        np.array([getattr(answers.features, name) for name in FEATURES], float),
        np.array([answers.features.moods.get(name, 1 / len(MOODS)) for name in MOODS]),
        np.array([answers.genre.subgenres.get(name, 0) for name in SUBGENRES]),
        np.array(answers.embedding.vector or [0] * EMBEDDING_SIZE),
    )


@dataclass
class Trials:
    engine: GenreEngine
    model: str
    _known: dict[Path, Answers] = field(default_factory=dict)

    def _ask(self, recording: Recording) -> Answers:
        with recording:
            return self.engine.answers(recording, ("genre", "features", "embedding"), self.model)

    def _readable(self, paths: list[Path]) -> Iterator[tuple[int, Answers]]:
        for index, path in enumerate(paths):
            try:
                if path not in self._known:
                    self._known[path] = self._ask(load(path, RATE))
                yield index, self._known[path]
            except (Problem, OSError) as error:
                print(f"Skipped {path}: {error}", file=sys.stderr)
        if not any(path in self._known for path in paths):
            raise InvalidInput("None of the clips could be read.")

    def genres(self, clips: list[Clip]) -> Metrics:
        found = dict(self._readable([clip.path for clip in clips]))
        return genre_metrics([clips[index] for index in found], [_genre(answers) for answers in found.values()])

    def heads(self, rows: pd.DataFrame) -> Metrics:
        found = dict(self._readable(list(rows.path)))
        outputs = zip(*map(_outputs, found.values()), strict=True)
        return head_metrics(rows.iloc[list(found)].reset_index(), *map(np.array, outputs))

    def steadiness(self) -> Metrics:
        """Of a sample of the clips tried so far."""
        outcomes: dict[str, list[tuple[bool, bool]]] = {name: [] for name in CHANGES}
        for path, before in list(self._known.items())[:: max(1, len(self._known) // CHANGED_CLIPS)]:
            samples = load_samples(path, RATE)
            for name, change in CHANGES.items():
                after = self._ask(Recording.from_samples(change(samples), RATE))
                moved = np.ptp(np.nan_to_num([_outputs(after)[0], _outputs(before)[0]], nan=0.5), axis=0).max()
                outcomes[name].append((_genre(after)[0] == _genre(before)[0], moved <= STEADY))
        columns = ("same likeliest genre", f"every feature within {STEADY}")
        return {
            name: {"clips": len(rows), **dict(zip(columns, np.mean(rows, axis=0), strict=True))}
            for name, rows in outcomes.items()
        }

    def survey(self, paths: list[Path]) -> Metrics:
        """How many files got each style, and which genre or reason came with it."""
        counts: dict[str, Counter[str]] = {}
        for _, answers in self._readable(paths):
            result = answers.genre
            assert result
            counts.setdefault(result.style or "none", Counter())[str(result.genre or result.reason)] += 1
        return dict(sorted(counts.items()))
