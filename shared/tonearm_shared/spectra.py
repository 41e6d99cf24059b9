"""Moved to `tonearm_shared.dsp`."""

from tonearm_shared.dsp.arrays import Floats
from tonearm_shared.dsp.filterbanks import mel_filters
from tonearm_shared.dsp.stft import hann, magnitudes

__all__ = ["Floats", "hann", "magnitudes", "mel_filters"]
