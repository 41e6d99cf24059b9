"""Letters for sections: those that sound alike share one."""

from itertools import pairwise
from string import ascii_uppercase

import numpy as np
from scipy.special import expit

from tonearm_segments.network import Network
from tonearm_segments.structure.features import FormFeatures
from tonearm_shared.dsp.arrays import Floats, Ints, unit_rows
from tonearm_shared.dsp.chunks import chunks

CHUNK_SECTIONS, CONTEXT_SECTIONS = 48, 24  # in a long mix, a section is compared with at least 24 before it
SLACK_BEATS = 8  # by which two sections may be out of line
LONGEST_BEATS = 128  # compared of a longer section


def pair_features(piece: FormFeatures, edges: Ints, functions: Floats | None) -> Floats:
    """(sections, sections, features), below the diagonal: similarity at the best alignment, and on average.

    Section i is the steps from edges[i] to edges[i + 1], and has the probabilities functions[i].
    """
    by_view = piece.views
    spans = [slice(start, min(stop, start + LONGEST_BEATS)) for start, stop in pairwise(edges)]
    means = [unit_rows(np.stack([view[span].mean(axis=0) for span in spans]), 0.05) for view in by_view]
    lengths = np.log(np.diff(edges))
    aligned = np.zeros((len(spans), len(spans), len(by_view)), np.float32)
    for later, span in enumerate(spans[1:], 1):
        blocks = np.stack([view[span] @ view[: span.start].T for view in by_view])
        total, length = blocks.sum(axis=0), span.stop - span.start
        for earlier, other in enumerate(spans[:later]):
            spare = other.stop - other.start - length
            lowest, highest = min(0, spare) - SLACK_BEATS, max(0, spare) + SLACK_BEATS
            # Rows of this width, read back one longer, have the block's diagonals as their columns.
            skewed = np.zeros((length + 1, length + highest - lowest), np.float32)
            skewed[:length, -lowest : length + spare - lowest] = total[:, other]
            diagonals = skewed.ravel()[: length * (skewed.shape[1] + 1)].reshape(length, -1)
            shift = lowest + int(diagonals[:, : highest - lowest + 1].sum(axis=0).argmax())
            aligned[later, earlier] = blocks[:, :, other].trace(shift, 1, 2) / min(length, length + spare)
    # Real players never repeat as exactly as a sequencer, so a pair is also set against the piece's closest.
    relative = aligned / (aligned.max(axis=(0, 1)).clip(0) + 0.1)
    mismatch = np.abs(lengths[:, None] - lengths)
    columns = [aligned, relative, *(mean @ mean.T for mean in means), mismatch]
    if functions is not None:
        roots = np.sqrt(functions)
        columns += [roots[:, None] * roots, roots[:, None] + roots, np.full_like(mismatch, piece.from_audio)]
    return np.dstack(columns).astype(np.float32)


def similarity(piece: FormFeatures, edges: Ints, functions: Floats | None, network: Network) -> Floats:
    """(sections, sections): the probability that two are alike, or zero if they are too far apart to be compared."""
    alike = np.zeros((len(edges) - 1,) * 2)
    for sections, core in chunks(len(alike), CHUNK_SECTIONS, CONTEXT_SECTIONS):
        known = slice(sections.start, sections.start + core.stop)
        own, named = edges[known.start : known.stop + 1], None if functions is None else functions[known]
        logits = network.batch(pair_features(piece[own[0] : own[-1]], own - own[0], named))[..., 0]
        alike[known, known][core] = np.tril(expit(logits), -1)[core]
    return alike + alike.T


def group(alike: Floats, threshold: float) -> list[int]:
    """Clusters by average linkage, numbered in the order in which they are first heard."""
    means, clusters = alike.copy(), np.arange(len(alike))  # by hand, as scipy.cluster is slow to import
    np.fill_diagonal(means, -np.inf)
    while means.max() >= threshold:
        kept, merged = sorted(divmod(int(means.argmax()), len(means)))
        sizes = np.bincount(clusters)[[kept, merged]]
        means[kept] = means[:, kept] = np.average(means[[kept, merged]], axis=0, weights=sizes)
        means[merged] = means[:, merged] = -np.inf
        clusters[clusters == merged] = kept
    return [int(number) for number in np.unique(clusters, return_inverse=True)[1]]


def letter(number: int) -> str:
    """0 is A, 25 is Z and 26 is AA."""
    rest, last = divmod(number, len(ascii_uppercase))
    return (letter(rest - 1) if rest else "") + ascii_uppercase[last]
