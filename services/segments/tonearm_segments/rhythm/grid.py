"""A DJ's beat grid: as few stretches of constant tempo as will follow the beats and their places in the bar."""

from itertools import pairwise

import numpy as np

from tonearm_segments.rhythm.sequenced import BPM_DIGITS
from tonearm_segments.rhythm.tempo import exact_stretches
from tonearm_segments.spectra.steps import LONGEST_BEAT_SECONDS
from tonearm_shared.contract.segments import GridEntry, bar_positions
from tonearm_shared.dsp.arrays import Floats

TOLERANCE_SECONDS = 0.03


def bpm_between(beats: Floats, first: int, last: int) -> float:
    return round(60 * (last - first) / float(beats[last] - beats[first]), BPM_DIGITS)


def corners(beats: Floats, first: int, last: int) -> list[int]:
    """The beats from `first` to `last` at which the tempo must change (Douglas and Peucker, 1973), and those two."""
    found, spans = {first, last}, [(first, last)]
    while spans:
        first, last = spans.pop()
        played = beats[first] + 60 / bpm_between(beats, first, last) * np.arange(last - first)
        if (errors := np.abs(played - beats[first:last])).max() > TOLERANCE_SECONDS:
            found.add(worst := first + int(errors.argmax()))
            spans += [(first, worst), (worst, last)]
    return sorted(found)


def continues(earlier: GridEntry, later: GridEntry, per_bar: int) -> bool:
    """Whether a deck that counts on from one entry arrives at the other, as after a rest of whole bars."""
    count, late = divmod(later.start - earlier.start + TOLERANCE_SECONDS, 60 / earlier.bpm)
    in_step = (earlier.beat + count - later.beat) % per_bar == 0
    return earlier.bpm == later.bpm and late <= 2 * TOLERANCE_SECONDS and in_step


def beat_grid(beats: Floats, downbeats: Floats, per_bar: int) -> list[GridEntry]:
    """A new entry starts after a pause, after a bar of odd length, and where machine timing starts or ends."""
    positions = np.array(bar_positions(beats.tolist(), downbeats.tolist(), per_bar))
    exact, cuts = np.zeros(len(beats), bool), np.diff(beats) > LONGEST_BEAT_SECONDS
    for stretch in exact_stretches(beats):
        own = np.intersect1d(beats[stretch], downbeats)  # its first beats count back from its own first bar
        exact[stretch], positions[stretch] = True, bar_positions(beats[stretch].tolist(), own.tolist(), per_bar)
        cuts[[at for at in (stretch.start - 1, stretch.stop - 1) if 0 <= at < len(cuts)]] = True
    cuts |= (np.diff(positions) - 1) % per_bar != 0
    grid: list[GridEntry] = []
    for start, stop in pairwise([0, *(np.flatnonzero(cuts) + 1).tolist(), len(beats)]):
        for first, last in pairwise(corners(beats, start, stop - 1) if stop - start > 1 else []):
            entry = GridEntry(start=round(beats[first], 3), bpm=bpm_between(beats, first, last), beat=positions[first])
            if not (grid and exact[first] and continues(grid[-1], entry, per_bar)):
                grid.append(entry)
    return grid
