"""How likely a section is to start at each beat: by the network, by the beat's repeats, and by plain novelty."""

import numpy as np
from scipy.ndimage import maximum_filter1d
from scipy.special import expit

from tonearm_segments.features import BeatFeatures
from tonearm_segments.network import Network
from tonearm_segments.spectra.beatwise import BeatSpectra
from tonearm_segments.structure.boundaries import logit
from tonearm_segments.structure.foote import foote_novelty, mfcc_and_chroma
from tonearm_segments.structure.novelty import boundary_features, standardise
from tonearm_segments.structure.similarity import in_context, views
from tonearm_shared.dsp.arrays import Floats, before_and_after
from tonearm_shared.dsp.chunks import chunks

CHUNK_STEPS, CONTEXT_STEPS = 896, 128  # a song is one chunk; in a mix, repeats are sought some minutes around
REPEAT_REACH = 16  # beats on each side that must match
NEAREST_REPEAT = 24  # beats
ALIGNMENT_BEATS = 8  # of matches this close together, as in a loop, only the best is the repeat
REPEATS_SHARE = 0.35  # of a beat's chance, the most that its repeats decide
NOVELTY_WEIGHT = 0.25  # nats for each standard deviation; unlike the network, novelty owes nothing to rendered MIDI
CHANGE_BEATS = 8
FAINTEST_CHANGE = (
    0.10,
    0.14,
)  # nats in a mel band: steady noise stays below the first, real boundaries pass the second


def repeats(spectra: BeatSpectra) -> Floats:
    """(steps, steps): about 1 where one step is the same place as another in a passage that returns, else 0."""
    similarity = in_context(np.hstack(views(spectra)) / 2, REPEAT_REACH)
    steps = np.arange(len(similarity))
    similarity[np.abs(steps[:, None] - steps) < NEAREST_REPEAT] = 0
    similarity *= similarity == maximum_filter1d(similarity, 2 * ALIGNMENT_BEATS + 1, axis=1)
    usual = max(0.0, float(np.median(similarity.max(axis=1)))) + 0.02
    return np.square(np.maximum(0, 2 * similarity / usual - 1))


def shared(probabilities: Floats, weights: Floats) -> Floats:
    """A boundary that is plain in one chorus is likely in the others, and one heard in only one is less so."""
    totals = weights.sum(axis=1)
    share = REPEATS_SHARE * np.minimum(totals, 1)
    return np.asarray((1 - share) * probabilities + share * (weights @ probabilities) / (totals + 1e-6))


def audible(spectra: BeatSpectra) -> Floats:
    """0 to 1: whether the sound changes at all at each step. The other cues are relative, and find peaks in noise."""
    before, after = before_and_after(spectra.mel - spectra.mel.mean(axis=0), CHANGE_BEATS)
    return np.asarray(np.interp(np.sqrt(np.square(after - before).mean(axis=1)), FAINTEST_CHANGE, (0, 1)))


def boundary_probabilities(piece: BeatFeatures, network: Network) -> Floats:
    """The network is fully convolutional, so one pass scores every beat of a chunk."""
    grid, parts = piece.grid, []
    for steps, core in chunks(len(grid.times), CHUNK_STEPS, CONTEXT_STEPS):
        spectra = piece.spectra[steps]
        logits = network(boundary_features(spectra, piece.bars[steps], grid.times[steps], grid.edges[-1]))[:, 0]
        novelty = standardise([np.sqrt(foote_novelty(mfcc_and_chroma(spectra)))])[:, 0]
        logits = logit(shared(expit(logits), repeats(spectra))) + NOVELTY_WEIGHT * (novelty - 1)
        parts.append((expit(logits) * audible(spectra))[core])
    return np.concatenate(parts)
