"""All that the network sees at each step: novelty, the step's place and sound within the song, and where it returns."""

import numpy as np

from tonearm_segments.spectra.pitch import chroma, whiten
from tonearm_segments.structure.features import FormFeatures
from tonearm_segments.structure.novelty import pace, standardise
from tonearm_segments.structure.similarity import MELODY_FROM, in_context, repeats
from tonearm_shared.dsp.arrays import Floats, unit_rows

MATCHES = 4  # of each of the two searches for repeats
LINK_COLUMNS = 4 * MATCHES  # the last columns: the steps from here to each match, then their weights
MAJOR_SCALE = np.array([2, 0, 1, 0, 1.5, 1, 0, 2, 0, 1.5, 0, 1], np.float32)
ROTATIONS = (np.arange(12)[:, None] + np.arange(12)) % 12
TIMBRE_COEFFICIENTS = 8
USUAL_SECONDS = 180


def network_input(piece: FormFeatures, novelty: Floats) -> Floats:
    """(steps, features), of which the first are the piece's `novelty_features`."""
    _, harmony, melody, _ = piece.views
    passages = _matches(repeats(piece.passages, nearest=24, apart=12))
    phrases = _matches(repeats(in_context(np.hstack([harmony, melody]) / 2**0.5, reach=4), nearest=8, apart=6))
    progress, whole = piece.grid.times / piece.duration, np.ones(len(piece))
    place = [2 * progress - 1, whole * np.log(piece.duration / USUAL_SECONDS), whole * piece.from_audio]
    meter = [2.0 * piece.bars.is_downbeat, piece.bars.is_triple, piece.grid.is_beat, pace(piece)]
    returns = [_returns(progress, *found) for found in (passages, phrases)]
    cues = np.column_stack([*place, *meter, *returns, _sound(piece)]).clip(-3, 3)
    links = [passages[0], phrases[0], _weights(passages[1]), _weights(phrases[1])]
    return np.column_stack([novelty, cues, *links]).astype(np.float32)


def _matches(similarity: Floats) -> tuple[Floats, Floats]:
    """(steps, MATCHES) each: the lags of the best matches and their similarities, best first."""
    steps = np.arange(len(similarity))
    lags, scores = np.zeros((2, len(steps), MATCHES), np.float32)
    for rank in range(MATCHES):
        best = similarity.argmax(axis=1)
        lags[:, rank], scores[:, rank] = best - steps, np.maximum(0, similarity[steps, best])
        similarity[steps, best] = 0
    return lags, scores


def _weights(scores: Floats) -> Floats:
    """About 1 for a match as close as the piece's usual repeat, and 0 for one that is half as close."""
    return np.asarray(np.clip(2 * scores / (np.median(scores[:, 0]) + 0.05) - 1, 0, 1.5))


def _returns(progress: Floats, lags: Floats, scores: Floats) -> Floats:
    """How often a step has been heard and will be, and how early and late in the piece."""
    weights = _weights(scores)
    places = progress[np.arange(len(lags))[:, None] + np.where(weights > 0.3, lags, 0).astype(int)]
    counts = [(weights * side).sum(axis=1) / 2 for side in (lags < 0, lags > 0)]
    span = [np.minimum(progress, places.min(axis=1)), np.maximum(progress, places.max(axis=1))]
    return np.column_stack([3 * scores, *counts, *(2 * edge - 1 for edge in span)])


def _sound(piece: FormFeatures) -> Floats:
    """Against the rest of the piece: levels, drums, timbre, the tune's height, and the notes as degrees of its key."""
    pattern, notes = piece.spectra.pattern, whiten(piece.spectra.pitch).mean(axis=1)
    bands = pattern.mean(axis=1)
    tune = np.square(notes[:, MELODY_FROM:])
    height = tune @ np.arange(tune.shape[1], dtype=np.float32) / (tune.sum(axis=1) + 1e-3) / 12
    rank = np.argsort(np.argsort(bands.mean(axis=1), kind="stable")) / len(bands)
    relative = standardise([bands, pattern.std(axis=1)[:, ::2], height, np.sqrt(tune.max(axis=1)), rank])
    tonic = (chroma(notes).mean(axis=0)[ROTATIONS] @ MAJOR_SCALE).argmax()
    degrees = [2 * unit_rows(chroma(part)[:, ROTATIONS[tonic]], 0.1) - 0.5 for part in (notes[:, :12], notes[:, 12:])]
    return np.column_stack([relative, 3 * piece.views[0][:, :TIMBRE_COEFFICIENTS] * piece.from_audio, *degrees])
