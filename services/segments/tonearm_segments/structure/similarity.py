"""Four views of a piece, each a unit vector a beat, so that a dot product says how alike two beats sound."""

import numpy as np
import scipy.fft
from scipy.ndimage import maximum_filter1d

from tonearm_segments.spectra.beatwise import BeatSpectra
from tonearm_segments.spectra.pitch import chroma, whiten
from tonearm_shared.dsp.arrays import Floats, unit_rows

CEPSTRAL_COEFFICIENTS = 24
MELODY_FROM = 17  # semitones above C2
FLOOR = 0.5  # differences below this are not heard, and must not be scaled up into structure


def views(spectra: BeatSpectra) -> list[Floats]:
    """Timbre, harmony, melody and rhythm, as (steps, dimensions), each about the piece's own mean."""
    steps, notes = len(spectra.mel), whiten(spectra.pitch)
    cepstrum = scipy.fft.dct(spectra.mel, norm="ortho")[:, :CEPSTRAL_COEFFICIENTS]
    timbre = cepstrum * np.sqrt(np.arange(1, CEPSTRAL_COEFFICIENTS + 1, dtype=np.float32) / 8)
    rhythm = spectra.pattern - 0.7 * spectra.pattern.mean(axis=1, keepdims=True)
    raw = (view.reshape(steps, -1) for view in (timbre, chroma(notes), notes[..., MELODY_FROM:], rhythm))
    return [unit_rows(view - view.mean(axis=0), FLOOR) for view in raw]


def by_lag(view: Floats) -> Floats:
    """(steps, steps): [t, lag] compares step t with step t + lag, round the end. A repeat is a vertical stripe."""
    steps = len(view)
    similarity = view @ view.T
    doubled = np.concatenate([similarity, similarity], axis=1).ravel()
    return np.lib.stride_tricks.sliding_window_view(doubled, steps)[:: 2 * steps + 1]


def in_context(view: Floats, reach: int) -> Floats:
    """(steps, steps): the mean similarity of the `reach` steps before two steps and from them on."""
    sums, width = np.pad(view @ view.T, (reach, reach - 1)), 1
    while width < 2 * reach:  # each pass doubles the span, so `reach` must be a power of two
        sums, width = sums[:-width, :-width] + sums[width:, width:], 2 * width
    return sums / width


def repeats(view: Floats, reach: int, nearest: int, apart: int) -> Floats:
    """(steps, steps): `in_context`, but zero within `nearest` steps, and `apart` steps around each better match."""
    similarity = in_context(view, reach)
    steps = np.arange(len(view), dtype=np.int16)
    similarity[np.abs(steps[:, None] - steps) < nearest] = 0
    similarity *= similarity == maximum_filter1d(similarity, 2 * apart + 1, axis=1)
    return similarity
