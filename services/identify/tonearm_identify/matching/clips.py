"""Naming the song in a clip of any length."""

from collections.abc import Iterator
from typing import NamedTuple, Self

import numpy as np
from scipy.special import expit

from tonearm_identify.matching.candidates import Finder
from tonearm_identify.matching.lookup import Lookup, Match, by_song, is_sure
from tonearm_identify.matching.parting import survey
from tonearm_identify.matching.searches import COMMON, DENSE, QUICK, ROUNDS, WIDE, Rounds, sweep
from tonearm_identify.matching.spectrum import FRAME_SECONDS, frame_count
from tonearm_identify.matching.verifier import Verifier
from tonearm_identify.matching.window import HOP_FRAMES, MAX_WINDOW_FRAMES, WINDOW_FRAMES, Alignment, Window
from tonearm_shared.audio.recording import Recording

SAMPLED_WINDOWS = 6


class Identified(NamedTuple):
    song_id: int
    confidence: float
    offset: float  # seconds
    speed: float
    pitch: float  # semitones
    partial: bool = False

    @classmethod
    def of(cls, song_id: int, log_odds: float, alignment: Alignment, partial: bool = False) -> Self:
        offset, speed, pitch = alignment
        return cls(song_id, float(expit(log_odds)), offset * FRAME_SECONDS, speed, 12 * float(np.log2(pitch)), partial)


def identify_clip(finder: Finder, verifier: Verifier, recording: Recording, thorough: bool = True) -> list[Identified]:
    """Best first. A second song is named only if it fits nearly as well, as a copy of the first does.

    Unless `thorough`, the recording is taken for one song: it is only sampled, and at its own tempo and pitch.
    """
    if not finder:
        return []
    total = frame_count(recording)
    count = -(-total // HOP_FRAMES) if total > MAX_WINDOW_FRAMES else 1
    trials = count if thorough else min(count, SAMPLED_WINDOWS)
    named: dict[int, Identified] = {}
    doubtful: list[tuple[list[Match], Lookup]] = []

    def name(matches: list[Match], lookup: Lookup) -> None:
        for song_id, group in by_song(matches).items():
            if song_id not in named:
                place, partial = survey(
                    finder, verifier, recording, lookup.window, [match.hypothesis for match in group]
                )
                log_odds = max(match.log_odds for match in group)
                named[song_id] = Identified.of(song_id, log_odds, place.alignment.moved(-place.window.first), partial)

    for lookup, rounds in _looks(finder, recording, thorough):
        if named and rounds != (QUICK,):  # the samples may yet show the whole song that a partial match borrows from
            break
        if is_sure(matches := lookup.search(rounds, verifier, trials)):
            name(lookup.search([QUICK, DENSE, COMMON, *[WIDE] * thorough], verifier, trials), lookup)
            if not all(each.partial for each in named.values()):
                break
        elif matches:
            doubtful = [max([*doubtful, (matches, lookup)], key=lambda pair: max(m.log_odds for m in pair[0]))]
    if doubtful and not named:
        name(*doubtful[0])
    ranked = [each for each in named.values() if not each.partial] or list(named.values())
    confidences = np.minimum.accumulate([each.confidence for each in ranked]).tolist()
    return [each._replace(confidence=confidence) for each, confidence in zip(ranked, confidences, strict=True)]


def _looks(finder: Finder, recording: Recording, thorough: bool) -> Iterator[tuple[Lookup, Rounds]]:
    """A quick look at a few windows, then a deep one at every window or at the middle one."""
    total = frame_count(recording)
    size = total if total <= MAX_WINDOW_FRAMES else WINDOW_FRAMES

    def lookups(count: int) -> Iterator[Lookup]:
        for first in np.linspace(0, total - size, count).astype(int).tolist():
            if len((window := Window.of(recording, first, first + size)).all_peaks):
                yield Lookup(finder, window)

    sampled = []
    for lookup in lookups(min(SAMPLED_WINDOWS, -(-total // size))):
        sampled.append(lookup)
        yield lookup, (QUICK,)
    if thorough and size < total:
        for number, lookup in enumerate(lookups(-((size - total) // HOP_FRAMES) + 1)):
            yield lookup, sweep(number)
    elif sampled:
        for searches in ROUNDS[1:] if thorough else (DENSE,):
            yield sampled[len(sampled) // 2], (searches,)
