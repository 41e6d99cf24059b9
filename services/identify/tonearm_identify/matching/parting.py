"""Checking a match through the rest of the query: which of its places holds, and whether the two part ways."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from tonearm_identify.matching.alignment import MIN_PEAKS, overlay, plainest
from tonearm_identify.matching.candidates import Finder
from tonearm_identify.matching.evidence import MISSING_DB
from tonearm_identify.matching.lookup import STING_FRAMES, SURE_LOG_ODDS, Hypothesis, Lookup
from tonearm_identify.matching.searches import at_change
from tonearm_identify.matching.spectrum import BLOCK_FRAMES, FRAME_SECONDS, frame_count
from tonearm_identify.matching.verifier import Verifier
from tonearm_identify.matching.window import Window
from tonearm_shared.audio.recording import Recording
from tonearm_shared.dsp.arrays import Floats
from tonearm_shared.music import music_timeline

PROBES, PROBE_FRAMES = 6, 5 * BLOCK_FRAMES
# Against the passage that matched, a probe that has parted from the song has this share of its salience, and lacks
# this much more of its peaks. Noise and speech can hide a peak, but cannot take it away.
FAINT_SHARE, MORE_MISSING = 0.7, 0.2
ABSENT_SHARE, CLEAN_SALIENCE = 0.1, 2.0
SAME_SHARE, STEM_SALIENCE = 0.8, 0.7
PARTED_SHARE, SOUNDING_SHARE = 0.25, 0.9


class Fit(NamedTuple):
    salience: Floats  # of a window, at each of the song's peaks there
    gains: Floats  # dB

    @classmethod
    def of(cls, hypothesis: Hypothesis, window: Window) -> "Fit":
        inside, frames, bins = overlay(hypothesis.song, window, hypothesis.aligned_to(window))
        cells = window.cells(frames, bins)
        return cls(window.salience.take(cells), window.levels.take(cells) - inside.levels)


def survey(
    finder: Finder, verifier: Verifier, recording: Recording, window: Window, places: Sequence[Hypothesis]
) -> tuple[Hypothesis, bool]:
    """The place that holds through most of the query, and whether the match is partial. `window` is the one matched."""
    probes = _probes(recording, window)
    fits = [[Fit.of(place, probe) for probe in probes] for place in places]
    number = int(np.argmax([sum(fit.salience.sum() for fit in row) for row in fits]))
    best, reference = places[number], _reference(places[number])
    # Music beyond the song's ends is only the next track, if most of the song was heard.
    song_frames, start = best.song.frames[-1], best.alignment.moved(-best.window.first)
    is_most = min(song_frames, start.moved(frame_count(recording)).offset) - max(0, start.offset) > song_frames / 2

    judged, parted, is_long = 0, 0, len(window) < frame_count(recording)
    for probe, fit in zip(probes, fits[number], strict=True):
        is_beyond = not 0 < start.moved(probe.first + len(probe) / 2).offset < song_frames
        if is_most if is_beyond else len(fit.salience) < MIN_PEAKS:
            continue
        if not (is_beyond or _lacks(fit, reference) or (is_long and _shares_stems(verifier, best, probe))):
            judged += 1
        elif _is_bare_music(recording, probe):
            judged += 1
            parted += not _is_elsewhere(finder, verifier, best, probe)
    return best, parted > 0 and parted >= PARTED_SHARE * judged


def _probes(recording: Recording, window: Window) -> list[Window]:
    total = frame_count(recording)
    if len(window) == total:
        edges = np.linspace(0, total, total // STING_FRAMES + 1).astype(int).tolist()
        return [window.crop(*span) for span in pairwise(edges)] if len(edges) > 2 else []
    count = min(PROBES, total // PROBE_FRAMES)
    firsts = ((np.arange(count) + 0.5) * total / count - PROBE_FRAMES / 2).astype(int).tolist()
    return [Window.of(recording, first, first + PROBE_FRAMES) for first in firsts]


def _reference(hypothesis: Hypothesis) -> Fit:
    start, end = plainest(
        hypothesis.song, hypothesis.window, hypothesis.alignment, hypothesis.evidence.mean_salience / 2
    )
    return Fit.of(hypothesis, hypothesis.window.crop(int(start), int(end) + BLOCK_FRAMES // 4))


def _lacks(fit: Fit, reference: Fit) -> bool:
    if len(reference.salience) < MIN_PEAKS:
        return False
    salience, plain = fit.salience.mean(), reference.salience.mean()
    floor = np.median(reference.gains[reference.salience >= np.median(reference.salience)]) - MISSING_DB
    more_missing = np.mean(fit.gains < floor) - np.mean(reference.gains < floor)
    is_absent = plain > CLEAN_SALIENCE and salience < ABSENT_SHARE * plain
    return bool(is_absent or (salience < FAINT_SHARE * plain and more_missing > MORE_MISSING))


def _is_bare_music(recording: Recording, probe: Window) -> bool:
    timeline = music_timeline(recording, probe.first * FRAME_SECONDS, (probe.first + len(probe)) * FRAME_SECONDS)
    sounds = np.sum(timeline.ends - timeline.starts) > SOUNDING_SHARE * len(probe) * FRAME_SECONDS
    return bool(sounds and timeline.music.mean() > max(0.5, timeline.speech.mean()))


def _shares_stems(verifier: Verifier, hypothesis: Hypothesis, probe: Window) -> bool:
    """Much of the song is plainly there, and yet it is not the song."""
    carried = hypothesis.carried_to(probe)
    return carried is not None and carried.evidence.mean_salience > STEM_SALIENCE and carried.log_odds(verifier) < 0


def _is_elsewhere(finder: Finder, verifier: Verifier, hypothesis: Hypothesis, probe: Window) -> bool:
    """Whether the probe is another place in the song, as after an edit or a drift of tempo."""
    lookup, matched = Lookup(finder, probe), hypothesis.evidence
    lookup.make(at_change(*hypothesis.alignment[1:]))
    others = lookup.hypotheses([each for each in lookup.candidates if each.song_id == hypothesis.song_id])
    sure = (each.evidence for each in others if each.trials == 1 and each.log_odds(verifier) >= SURE_LOG_ODDS)
    return any(each.found >= SAME_SHARE * matched.found for each in sure)
