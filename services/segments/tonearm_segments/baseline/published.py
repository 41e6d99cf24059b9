"""The two methods that the service is measured beside: Foote's novelty, and the published CNN on its own."""

from itertools import pairwise

import numpy as np
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.signal import find_peaks
from scipy.special import expit

from tonearm_segments.network import Network
from tonearm_segments.structure.features import FormFeatures
from tonearm_segments.structure.foote import foote_novelty, mfcc_and_chroma
from tonearm_segments.training.annotations import Annotation
from tonearm_shared.dsp.arrays import Floats, Ints

PEAK_DISTANCE_BEATS = 8
NOVELTY_PROMINENCE = 1.0  # standard deviations
CLUSTER_DISTANCE = 0.6
CONTEXT_BEATS = 32  # on each side: 16 bars in all
TIME_POOL = 3
SILENCE = 2.0  # how far below the mean, once scaled; unbounded, a song's two ends swamp the gradients


def _labelled(piece: FormFeatures, starts: Ints) -> Annotation:
    """Both baselines label sections by clustering their mean MFCC and chroma."""
    features, edges = mfcc_and_chroma(piece.spectra), [0, *starts, len(piece.grid.times)]
    means = [features[start:stop].mean(axis=0) for start, stop in pairwise(edges)]
    groups = fcluster(linkage(means, "average", "cosine"), CLUSTER_DISTANCE, "distance") if len(starts) else [1]
    return Annotation(piece.times_of(np.array(edges)), list(map(str, groups)))


def foote(piece: FormFeatures) -> Annotation:
    novelty = foote_novelty(mfcc_and_chroma(piece.spectra))
    peaks, _ = find_peaks(novelty, distance=PEAK_DISTANCE_BEATS, prominence=NOVELTY_PROMINENCE * novelty.std())
    return _labelled(piece, peaks)


def published_input(piece: FormFeatures) -> Floats:
    """The beat-pooled log-mel spectrogram, with room for a full context around the first and last beats."""
    mel = piece.spectra.mel - piece.spectra.mel.mean(axis=0)
    scaled = np.clip(mel / (np.abs(mel).mean() + 0.1) / 2, -SILENCE, SILENCE)
    return np.pad(scaled, ((CONTEXT_BEATS, CONTEXT_BEATS + TIME_POOL), (0, 0)), constant_values=-SILENCE)


def published_scores(piece: FormFeatures, network: Network) -> Floats:
    """Pooling leaves a score for every third beat, so the network runs at each of three shifts."""
    mel, scores = published_input(piece), np.empty(len(piece.grid.times))
    for shift in range(TIME_POOL):
        scores[shift::TIME_POOL] = network(mel[shift:])[: len(scores[shift::TIME_POOL]), 0]
    return np.asarray(expit(scores))


def published(piece: FormFeatures, scores: Floats, threshold: float) -> Annotation:
    return _labelled(piece, find_peaks(scores, height=threshold, distance=PEAK_DISTANCE_BEATS)[0])
