"""Foote's novelty (2000): a Gaussian checkerboard kernel slid along the self-similarity matrix."""

import numpy as np
import scipy.fft

from tonearm_segments.spectra.beatwise import BeatSpectra
from tonearm_segments.spectra.pitch import chroma
from tonearm_shared.dsp.arrays import Floats, unit_rows

KERNEL_BEATS = 16  # on each side
MFCCS = 13


def mfcc_and_chroma(spectra: BeatSpectra) -> Floats:
    both = np.hstack([scipy.fft.dct(spectra.mel)[:, :MFCCS], chroma(spectra.pitch.mean(axis=1))])
    return unit_rows((both - both.mean(axis=0)) / (both.std(axis=0) + 1e-6), 1e-6)


def foote_novelty(features: Floats) -> Floats:
    offsets = np.arange(-KERNEL_BEATS, KERNEL_BEATS) + 0.5
    side = np.sign(offsets) * np.exp(-2 * (offsets / KERNEL_BEATS) ** 2)
    padded = np.pad(features, ((KERNEL_BEATS, KERNEL_BEATS - 1), (0, 0)), "reflect")
    # The kernel is the outer product of `side`, so the matrix itself is never needed.
    return np.asarray(np.square(np.lib.stride_tricks.sliding_window_view(padded, len(side), axis=0) @ side).sum(axis=1))
