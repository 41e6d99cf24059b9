"""Four views of a piece, each a unit vector a beat, so that a dot product says how alike two beats sound."""

import numpy as np
import scipy.fft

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


def running(combine: np.ufunc, values: Floats, width: int) -> Floats:
    """Each `width` rows in turn, combined by doubling the span. For a sum, `width` must be a power of two."""
    span = 1
    while span < width:
        step = min(span, width - span)
        values, span = combine(values[:-step], values[step:]), span + step
    return values


def repeats(similarity: Floats, nearest: int, apart: int) -> Floats:
    """A symmetric `similarity`, but zero within `nearest` steps, and for `apart` steps around a row's better match."""
    steps = np.arange(len(similarity), dtype=np.int16)
    far = similarity * (np.abs(steps[:, None] - steps) >= nearest)
    best = running(np.maximum, np.pad(far, ((apart, apart), (0, 0)), "edge"), 2 * apart + 1)
    return np.ascontiguousarray((far * (far == best)).T)
