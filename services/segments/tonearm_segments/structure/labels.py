"""Letters for sections: those that sound alike share one."""

from collections import defaultdict
from itertools import pairwise
from string import ascii_uppercase

import numpy as np
from scipy.special import expit

from tonearm_segments.network import Network
from tonearm_segments.spectra.beatwise import BeatSpectra
from tonearm_segments.structure.similarity import views
from tonearm_shared.dsp.arrays import Floats, Ints, unit_rows
from tonearm_shared.dsp.chunks import chunks

CHUNK_SECTIONS, CONTEXT_SECTIONS = 48, 24  # in a long mix, a section is compared with at least 24 before it
SLACK_BEATS = 8  # by which two sections may be out of line
LONGEST_BEATS = 128  # compared of a longer section


def pair_features(spectra: BeatSpectra, edges: Ints) -> Floats:
    """(sections, sections, features), below the diagonal: similarity at the best alignment, and on average.

    Section i is the steps from edges[i] to edges[i + 1].
    """
    by_view = views(spectra)
    spans = [slice(start, min(stop, start + LONGEST_BEATS)) for start, stop in pairwise(edges)]
    means = [unit_rows(np.stack([view[span].mean(axis=0) for span in spans]), 0.05) for view in by_view]
    lengths = np.log(np.diff(edges))
    aligned = np.zeros((len(spans), len(spans), len(by_view)), np.float32)
    for later, span in enumerate(spans):
        length = span.stop - span.start
        blocks = np.stack([view[span] @ view[: span.start].T for view in by_view])
        for earlier, other in enumerate(spans[:later]):
            spare = other.stop - other.start - length
            shifts = np.arange(min(0, spare) - SLACK_BEATS, max(0, spare) + SLACK_BEATS + 1)
            columns = shifts[:, None] + np.arange(length)
            within = (columns >= 0) & (columns < length + spare)
            cells = blocks[:, np.arange(length), other.start + columns * within] * within
            scores = cells.sum(axis=2) / min(length, length + spare)
            aligned[later, earlier] = scores[:, scores.sum(axis=0).argmax()]
    # Real players never repeat as exactly as a sequencer, so a pair is also set against the piece's closest.
    relative = aligned / (aligned.max(axis=(0, 1)).clip(0) + 0.1)
    mismatch = np.abs(lengths[:, None] - lengths)
    return np.dstack([aligned, relative, *(mean @ mean.T for mean in means), mismatch]).astype(np.float32)


def similarity(spectra: BeatSpectra, edges: Ints, network: Network) -> list[dict[int, float]]:
    """For each section, the probability that it repeats each of the earlier ones that it was compared with."""
    rows: list[dict[int, float]] = []
    for sections, core in chunks(len(edges) - 1, CHUNK_SECTIONS, CONTEXT_SECTIONS):
        own = edges[sections.start : sections.start + core.stop + 1]
        probabilities = expit(network.batch(pair_features(spectra[own[0] : own[-1]], own - own[0]))[..., 0])
        rows += [dict(enumerate(probabilities[i, :i].tolist(), sections.start)) for i in range(core.start, core.stop)]
    return rows


def group(rows: list[dict[int, float]], threshold: float) -> list[int]:
    """Put each section with the earlier group that it is most like on average, or in a new one."""
    groups: list[int] = []
    for row in rows:
        votes = defaultdict(list)
        for earlier, probability in row.items():
            votes[groups[earlier]].append(probability)
        closeness, closest = max(((sum(v) / len(v), number) for number, v in votes.items()), default=(0, 0))
        groups.append(closest if closeness >= threshold else max(groups, default=-1) + 1)
    return groups


def letter(number: int) -> str:
    """0 is A, 25 is Z and 26 is AA."""
    rest, last = divmod(number, len(ascii_uppercase))
    return (letter(rest - 1) if rest else "") + ascii_uppercase[last]
