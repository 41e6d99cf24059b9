"""Naming the song in a clip of any length."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from scipy.special import expit

from tonearm_identify.index.block import Index
from tonearm_identify.matching.lookup import QUICK, ROUNDS, Hypothesis, Lookup, Match, is_plain, is_sure
from tonearm_identify.matching.spectrum import FRAME_SECONDS, frame_count
from tonearm_identify.matching.tracing import best_trace
from tonearm_identify.matching.verifier import Verifier
from tonearm_identify.matching.voting import Search
from tonearm_identify.matching.window import MAX_WINDOW_FRAMES, WINDOW_FRAMES, Window
from tonearm_shared.audio.recording import Recording

MAX_WINDOWS = 12  # a query longer than these is sampled evenly
DEEP_WINDOWS = 2, 1, 1  # how many windows get each round after the quick one
CLOSE_SIMILARITY = 0.8


class Named(NamedTuple):
    song_id: int
    confidence: float
    offset: float  # seconds
    speed: float


def identify_clip(index: Index, verifier: Verifier, recording: Recording) -> list[Named]:
    """Best first. A second song is named only if it fits nearly as well, as a copy of the first does."""
    matches = _search(index, verifier, recording) if index else []
    named: list[Named] = []
    for song_id, group in by_song(matches).items():
        places = [match.hypothesis for match in group]
        offset, speed = _place(recording, places)
        confidence = float(expit(max(match.log_odds for match in group)))
        named.append(Named(song_id, min([confidence, *(n.confidence for n in named)]), offset * FRAME_SECONDS, speed))
    return named


def by_song(matches: list[Match]) -> dict[int, list[Match]]:
    """The matches that are nearly as like the query as the best, best first."""
    ranked = sorted(matches, key=lambda match: -match.hypothesis.similarity)
    groups: dict[int, list[Match]] = {}
    for match in ranked:
        if match.hypothesis.similarity >= CLOSE_SIMILARITY * ranked[0].hypothesis.similarity:
            groups.setdefault(match.hypothesis.song_id, []).append(match)
    return groups


def _search(index: Index, verifier: Verifier, recording: Recording) -> list[Match]:
    """A quick look at every window, then deeper ones at a few, until one is sure of its song."""
    total = frame_count(recording)
    size = total if total <= MAX_WINDOW_FRAMES else WINDOW_FRAMES
    count = min(MAX_WINDOWS, -(-total // size))
    sounding: list[Lookup] = []
    found: dict[Lookup, list[Match]] = {}

    def steps() -> Iterator[tuple[Lookup, Sequence[Search]]]:
        for first in np.linspace(0, total - size, count).astype(int).tolist():
            if len((window := Window.of(recording, first, first + size)).peaks):
                sounding.append(Lookup(index, window))
                yield sounding[-1], QUICK
        for searches, share in zip(ROUNDS[1:], DEEP_WINDOWS, strict=True):
            for part in np.array_split(np.arange(len(sounding)), share):
                if len(part):
                    yield sounding[part[len(part) // 2]], searches

    for lookup, searches in steps():
        found[lookup] = lookup.search([searches], verifier, count)
        if is_sure(found[lookup]):
            return found[lookup] if is_plain(found[lookup]) else lookup.search(ROUNDS[1:], verifier, count)
    return max(filter(None, found.values()), key=lambda matches: max(m.log_odds for m in matches), default=[])


def _place(recording: Recording, places: list[Hypothesis]) -> tuple[float, float]:
    """The frame of the song at the clip's start, and the speed."""
    best = places[0]
    if frame_count(recording) <= MAX_WINDOW_FRAMES or (len(places) == 1 and best.first == 0):
        return best.alignment.offset, best.alignment.speed
    trace = best_trace(recording, places)
    return trace.offset - trace.start * trace.speed, trace.speed
