"""A recording's signature: the signs of changes in its bands' energies, after Haitsma and Kalker (2002).

Signs do not depend on the level or on a fixed equalisation, and steps are counted from the first sound.
"""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from tonearm_shared.audio.recording import Recording
from tonearm_shared.contract.library import Signature
from tonearm_shared.contract.registry import SERVICES
from tonearm_shared.dsp.arrays import Flags, Floats
from tonearm_shared.dsp.stft import hann, magnitudes
from tonearm_shared.models.cards import Card

RATE = SERVICES["library"].rate
FRAME_SAMPLES, HOP_SAMPLES = 512, 256
BLOCK_FRAMES = 2048
WORD_BITS = 16
BAND_EDGES = np.round(np.geomspace(200, 3400, WORD_BITS + 2) * FRAME_SAMPLES / RATE).astype(int)
SMOOTHING_FRAMES, STEP_FRAMES = 32, 4  # so much overlap that half a step of misalignment changes few bits
STEP_SECONDS = STEP_FRAMES * HOP_SAMPLES / RATE
CHANGE_STEPS = 3
SKETCH_PARTS = 17
SOUNDING = 10 ** (-35 / 10)  # of the loud frames' energy
LOUD_PERCENTILE = 95
MIN_SECONDS = 4.0

CARD = Card(
    name="signature",
    version="1",
    method="Signs of band-energy differences over time and frequency (Haitsma and Kalker 2002).",
    data="None: it has no weights.",
    licence="MIT",
    limits="It finds whole copies. An excerpt, an edit or a copy at another speed counts as another recording.",
    command="tonearm evaluate library --corpus CORPUS",
)


def band_energies(recording: Recording) -> Floats:
    """(frames, WORD_BITS + 1). Frames reach past both ends, as if there were silence around the recording."""
    window, block = hann(FRAME_SAMPLES), BLOCK_FRAMES * HOP_SAMPLES
    parts = []
    for start in range(-FRAME_SAMPLES, recording.length, block):
        samples = recording.read(start, min(start + block - HOP_SAMPLES, recording.length) + FRAME_SAMPLES)
        power = np.square(magnitudes(samples, window, HOP_SAMPLES)[:, : BAND_EDGES[-1]])
        parts.append(np.add.reduceat(power, BAND_EDGES[:-1], axis=1))
    return np.concatenate(parts)


def changes(energies: Floats, lag: int) -> Floats:
    """(steps - lag, WORD_BITS): for each pair of neighbouring bands, how much the lower gained on the higher."""
    slopes: Floats = -np.diff(np.log(energies + np.finfo(np.float32).tiny), axis=1)
    return slopes[lag:] - slopes[:-lag]


def hexadecimal(bits: Flags) -> str:
    return np.packbits(bits).tobytes().hex()


def signature(recording: Recording) -> Signature:
    if recording.reason(MIN_SECONDS):
        return Signature(model=CARD.ref)
    energies = band_energies(recording)
    level = energies.sum(axis=1)
    floor = SOUNDING * np.percentile(level[level >= SOUNDING**2 * level.max()], LOUD_PERCENTILE)
    first, last = np.flatnonzero(level >= floor)[[0, -1]]
    energies = energies[first : last + 1]
    if (seconds := len(energies) * HOP_SAMPLES / RATE) < MIN_SECONDS:
        return Signature(model=CARD.ref)

    weights = hann(SMOOTHING_FRAMES) / (SMOOTHING_FRAMES / 2)
    steps = sliding_window_view(energies, SMOOTHING_FRAMES, axis=0)[::STEP_FRAMES] @ weights
    is_quiet = steps.sum(axis=1) < floor  # a pause holds only each codec's own noise
    is_sounding = ~(is_quiet[CHANGE_STEPS:] | is_quiet[:-CHANGE_STEPS])
    gains = changes(steps, CHANGE_STEPS) * is_sounding[:, None]
    is_firm = np.abs(gains) > (np.median(np.abs(gains[is_sounding])) if is_sounding.any() else 0)
    parts = np.stack([part.mean(axis=0) for part in np.array_split(energies, SKETCH_PARTS)])
    sketch, words, firm = map(hexadecimal, (changes(parts, 1) > 0, gains > 0, is_firm))
    return Signature(seconds=seconds, sketch=sketch, words=words, firm=firm, model=CARD.ref)
