"""The two methods that the service is measured beside: Foote's novelty, and the published CNN on its own."""

from itertools import pairwise

import numpy as np
import scipy.fft
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.signal import find_peaks

from tonearm_segments.arrays import Floats, Ints
from tonearm_segments.grid import chroma
from tonearm_segments.listening import Piece
from tonearm_segments.network import Network, sigmoid
from tonearm_segments.sequences import unit_rows
from tonearm_segments.training.annotations import Annotation

PEAK_DISTANCE_BEATS = 8
KERNEL_BEATS = 16  # on each side
NOVELTY_PROMINENCE = 1.0  # standard deviations
CLUSTER_DISTANCE = 0.6
CONTEXT_BEATS = 32  # on each side: 16 bars in all
TIME_POOL = 3


def _mfcc_and_chroma(piece: Piece) -> Floats:
    both = np.hstack([scipy.fft.dct(piece.spectra.mel)[:, :13], chroma(piece.spectra.pitch.mean(axis=1))])
    return unit_rows((both - both.mean(axis=0)) / (both.std(axis=0) + 1e-6), 1e-6)


def _labelled(piece: Piece, starts: Ints) -> Annotation:
    """Both baselines label sections by clustering their mean MFCC and chroma."""
    features, edges = _mfcc_and_chroma(piece), [0, *starts, len(piece.grid.times)]
    means = [features[start:stop].mean(axis=0) for start, stop in pairwise(edges)]
    groups = fcluster(linkage(means, "average", "cosine"), CLUSTER_DISTANCE, "distance") if len(starts) else [1]
    return Annotation(np.append(0, piece.grid.edges[edges[1:]]), list(map(str, groups)))


def foote(piece: Piece) -> Annotation:
    """Peaks of a Gaussian checkerboard kernel slid along the self-similarity matrix (Foote, 2000)."""
    offsets = np.arange(-KERNEL_BEATS, KERNEL_BEATS) + 0.5
    side = np.sign(offsets) * np.exp(-2 * (offsets / KERNEL_BEATS) ** 2)
    padded = np.pad(_mfcc_and_chroma(piece), ((KERNEL_BEATS, KERNEL_BEATS - 1), (0, 0)), "reflect")
    # The kernel is the outer product of `side`, so the matrix itself is never needed.
    novelty = np.square(np.lib.stride_tricks.sliding_window_view(padded, len(side), axis=0) @ side).sum(axis=1)
    peaks, _ = find_peaks(novelty, distance=PEAK_DISTANCE_BEATS, prominence=NOVELTY_PROMINENCE * novelty.std())
    return _labelled(piece, peaks)


def published_input(piece: Piece) -> Floats:
    """The beat-pooled log-mel spectrogram, with room for a full context around the first and last beats."""
    mel = piece.spectra.mel - piece.spectra.mel.mean(axis=0)
    return np.pad(mel, ((CONTEXT_BEATS, CONTEXT_BEATS + TIME_POOL), (0, 0)), constant_values=mel.min())


def published_scores(piece: Piece, network: Network) -> Floats:
    """Pooling leaves a score for every third beat, so the network runs at each of three shifts."""
    mel, scores = published_input(piece), np.empty(len(piece.grid.times))
    for shift in range(TIME_POOL):
        scores[shift::TIME_POOL] = network(mel[shift:])[: len(scores[shift::TIME_POOL]), 0]
    return sigmoid(scores)


def published(piece: Piece, scores: Floats, threshold: float) -> Annotation:
    return _labelled(piece, find_peaks(scores, height=threshold, distance=PEAK_DISTANCE_BEATS)[0])
