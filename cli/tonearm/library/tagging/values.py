"""What an analysis has to say for each tag, spelt as players and DJ programs expect."""

from collections.abc import Iterator
from typing import Literal, NamedTuple

from tonearm_shared.contract.analysis import Analysis
from tonearm_shared.keys import Key

KeyNotation = Literal["standard", "camelot"]

MIN_CONFIDENCE = 0.5  # above it, a value is likelier right than not
ENERGY_LEVELS = 10  # counted from 1, as DJs do
GENRE_SPELLINGS = {"hiphop": "Hip-Hop", "rnb": "R&B"}


class Value(NamedTuple):
    text: str
    confidence: float | None  # None for a measure, which is never just right or wrong

    @property
    def is_sure(self) -> bool:
        return self.confidence is None or self.confidence > MIN_CONFIDENCE


def is_not_music(analysis: Analysis) -> bool:
    answers = (analysis.genre, analysis.features, analysis.segments, analysis.liveness)
    return any(answer and answer.reason == "not_music" for answer in answers)


def tag_values(analysis: Analysis, notation: KeyNotation) -> Iterator[tuple[str, Value]]:
    if (genre := analysis.genre) and (name := genre.genre):
        text = GENRE_SPELLINGS.get(name, name.title() if name.islower() else name)
        yield "genre", Value(text, genre.probabilities[name])
    if (segments := analysis.segments) and segments.tempo:
        yield "bpm", Value(str(round(segments.tempo)), segments.tempo_confidence or 0)
    if segments and segments.key:
        key = Key.parse(segments.key)
        yield "key", Value(key.camelot if notation == "camelot" else key.short, segments.key_confidence or 0)
    if (features := analysis.features) and features.mood:
        yield "mood", Value(features.mood.title(), features.moods[features.mood])
    if features and features.energy is not None:
        yield "energy", Value(str(min(int(features.energy * ENERGY_LEVELS) + 1, ENERGY_LEVELS)), None)
    if (liveness := analysis.liveness) and liveness.likely_live:
        yield "live", Value("live", None if liveness.title_live else liveness.probability)
