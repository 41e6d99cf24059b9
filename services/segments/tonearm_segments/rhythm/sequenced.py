"""Where music is machine-timed: the stretches whose beats lie on one line through time, and the exact beats of each.

A line grows from a steady stretch of tracked beats for as long as the strong ones keep to it. The tracker's slips to
the off-beat do not count against it, and its wandering through a passage with no drums counts for little.
"""

from dataclasses import dataclass, replace

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from tonearm_segments.rhythm.activations import FPS
from tonearm_segments.rhythm.beats import around
from tonearm_shared.dsp.arrays import Flags, Floats

BPM_DIGITS = 2
SEED_BEATS, SEED_HOP = 16, 8
SEED_JITTER_SECONDS = 0.007
ON_LINE_SECONDS = 0.024
MISS_COST = 1.0  # of a beat off the line, where one as strong on it gains 1
MIN_BEATS, MOST_OF_ALL = 48, 0.85  # a line is that long, or holds that share of a short recording's beats
MAX_JITTER_SECONDS = 0.006  # the median, which only the tightest drummers keep under
OVERRULED_BEATS = 12.0  # a passage is counted through if its misses weigh less than this many of the line's own beats
LONGEST_PASSAGE_SECONDS = 120.0
WHOLE_BPM_SECONDS = 0.005  # a whole number is preferred if it moves no beat further than this
OVERLAP_SECONDS = 4.0  # the tracker may be this late or early to follow a change of tempo
SHARED_BEAT_SECONDS = 0.012
BEAT_ACTIVATION = 0.3  # above it, a beat is likelier than not
SHORTEST_BEAT_SECONDS = 0.2
FIRST_BEAT_SECONDS = 0.015  # a beat this far before the first sound is that sound


@dataclass(frozen=True)
class Line:
    origin: float  # seconds, of any one beat
    period: float
    first: int  # the tracked beats that it takes the place of
    stop: int

    def errors(self, beats: Floats) -> Floats:
        """Seconds from the nearest beat or off-beat."""
        return (beats - self.origin + self.period / 4) % (self.period / 2) - self.period / 4

    def hits(self, beats: Floats) -> Flags:
        """Beats at two thirds of the line's tempo fall on its beats and off-beats too, but are another tempo."""
        dotted = np.abs(np.diff(beats, prepend=0) / self.period - 1.5) < 0.1
        return np.asarray((np.abs(self.errors(beats)) < ON_LINE_SECONDS) & ~dotted)

    def fitted(self, beats: Floats, weights: Floats) -> "Line":
        """By least squares, in which a beat counts for less the further off it is."""
        beats, weights = beats[self.first : self.stop], weights[self.first : self.stop]
        errors = self.errors(beats)
        weights = weights * np.maximum(0, 1 - (errors / ON_LINE_SECONDS) ** 2) ** 2 + 1e-9
        counts = (beats - errors - self.origin) / self.period
        centred = counts - (middle := np.average(counts, weights=weights))
        slope = (weights * centred) @ errors / ((weights * centred) @ centred)
        shift = np.average(errors, weights=weights) - slope * middle
        return replace(self, origin=float(self.origin + shift), period=float(self.period + slope))


def grow(line: Line, beats: Floats, weights: Floats, room: slice) -> Line:
    """Double the reach from the seed each time, and take the stretch within it that keeps to the line best."""
    middle, reach = (line.first + line.stop) // 2, SEED_BEATS
    while reach < 4 * (room.stop - room.start) and reach < 16 * (line.stop - line.first):
        first, stop = max(room.start, middle - reach), min(room.stop, middle + reach)
        hits = line.hits(beats[first:stop])
        totals = np.append(0, np.cumsum(weights[first:stop] * np.where(hits, 1, -MISS_COST)))
        before, after = totals[: middle - first], totals[middle - first + 2 :]
        line = replace(line, first=first + int(before.argmin()), stop=middle + 2 + int(after.argmax()))
        line, reach = line.fitted(beats, weights), 2 * reach
    return line


def find_lines(beats: Floats, weights: Floats) -> list[Line]:
    """In order of time. The steadiest and strongest seeds grow first."""
    counts = np.arange(SEED_BEATS) - (SEED_BEATS - 1) / 2
    seeds, strengths = (sliding_window_view(each, SEED_BEATS)[::SEED_HOP] for each in (beats, weights))
    origins, periods = seeds.mean(axis=1), seeds @ counts / (counts @ counts)
    jitters = (seeds - origins[:, None] - periods[:, None] * counts).std(axis=1)
    lines: list[Line] = []
    tried = np.zeros(len(beats), bool)
    for seed in np.argsort((jitters + 0.002) / (strengths.mean(axis=1) + 1e-3)):
        first, stop = int(seed) * SEED_HOP, int(seed) * SEED_HOP + SEED_BEATS
        if jitters[seed] > SEED_JITTER_SECONDS or tried[first:stop].any():
            continue
        earliest = max((line.stop for line in lines if line.stop <= first), default=0)
        latest = min((line.first for line in lines if line.first >= stop), default=len(beats))
        line = Line(origins[seed] + periods[seed] / 2, periods[seed], first, stop)
        line = grow(line, beats, weights, slice(earliest, latest))
        own = slice(line.first, line.stop)
        tried[own] = True
        jitter = np.median(np.abs(line.errors(beats[own]))[weights[own] >= np.median(weights[own])])
        if line.stop - line.first >= min(MIN_BEATS, MOST_OF_ALL * len(beats)) and jitter <= MAX_JITTER_SECONDS:
            lines.append(line)
    return sorted(lines, key=lambda line: line.first)


def overrules(line: Line, beats: Floats, weights: Floats, passage: slice) -> bool:
    """Whether the tracked beats of a passage beside the line are too faint or few to show another pulse."""
    misses = weights[passage][~line.hits(beats[passage])]
    return bool(misses.sum() < OVERRULED_BEATS * weights[line.first : line.stop].mean())


def peaks(activation: Floats, seconds: Floats) -> Floats:
    return np.asarray(activation[around(np.round(seconds * FPS).astype(int), len(activation))].max(axis=1), float)


def splice(earlier: Floats, later: Floats, activation: Floats) -> Floats:
    """Join two lines that overlap, at the beat of the later one where that agrees best with the activation."""
    before, after = (np.cumsum(np.append(0, peaks(activation, beats) - BEAT_ACTIVATION)) for beats in (earlier, later))
    kept = np.searchsorted(earlier, later[later <= max(later[0], earlier[-1])] - SHORTEST_BEAT_SECONDS)
    first = int((before[kept] - after[: len(kept)]).argmax())
    # Where the two share a beat near there, that one starts the new tempo: it is mostly a downbeat.
    near = np.arange(max(0, first - 1), min(len(kept), first + 2))
    misses = np.abs(later[near, None] - earlier).min(axis=1)
    if misses.min() < SHARED_BEAT_SECONDS:
        first = int(near[misses.argmin()])
    return np.append(earlier[: kept[first]], later[first:])


def exact_beats(line: Line, activation: Floats, start: float, end: float) -> Floats:
    """The line's beats between two times, at a tempo of two decimals, on the stronger of its two phases."""
    bpm, middle = 60 / line.period, (start + end) / 2
    whole = abs(round(bpm) / bpm - 1) * (end - start) / 2 <= WHOLE_BPM_SECONDS
    step = 30 / round(bpm, 0 if whole else BPM_DIGITS)
    centre = middle - float(line.errors(np.array(middle)))
    halves = centre + step * np.arange(np.ceil((start - FIRST_BEAT_SECONDS - centre) / step), (end - centre) / step)
    strengths = peaks(activation, halves)
    beats = halves[int(strengths[1::2].sum() > strengths[::2].sum()) :: 2]
    return np.asarray(beats - min(0, beats[0]))


def straighten(beats: Floats, activation: Floats) -> Floats:
    """The tracked beats, but exact where they are machine-timed, and counted on through intros, breaks and outros."""
    if len(beats) < SEED_BEATS:
        return beats
    weights = peaks(activation, beats) ** 2
    lines, duration = find_lines(beats, weights), (len(activation) - 1) / FPS
    found, done, adjoins = beats[:0], 0, False
    for index, line in enumerate(lines):
        following, until = (at := lines[index + 1].first, beats[at]) if lines[index + 1 :] else (len(beats), duration)
        start, end = beats[line.first] - line.period / 4, beats[line.stop - 1] + line.period / 4
        if index == 0 and start < LONGEST_PASSAGE_SECONDS and overrules(line, beats, weights, slice(line.first)):
            start, done = 0, line.first
        found, done = np.append(found, beats[done : line.first]), line.stop
        goes_on = until - end < LONGEST_PASSAGE_SECONDS and overrules(line, beats, weights, slice(done, following))
        if goes_on:
            end, done = until + OVERLAP_SECONDS, following
        exact = exact_beats(line, activation, max(0, start - adjoins * OVERLAP_SECONDS), min(end, duration))
        found, adjoins = splice(found, exact, activation) if adjoins else np.append(found, exact), goes_on
    found = np.append(found, beats[done:])
    return np.asarray(found[np.diff(found, prepend=-1) > SHORTEST_BEAT_SECONDS])
