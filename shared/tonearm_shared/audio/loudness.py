"""Integrated loudness by ITU-R BS.1770 and EBU R 128."""

import numpy as np
from numpy.typing import NDArray

STEP_SECONDS = 0.1
STEPS_PER_BLOCK = 4
OFFSET_LU = -0.691
ABSOLUTE_GATE_LUFS = -70
RELATIVE_GATE_LU = -10

SHELF_HZ, SHELF_GAIN_DB, SHELF_Q, SHELF_BAND_EXPONENT = 1681.974450955533, 3.999843853973347, 0.70717523696, 0.49966677
HIGH_PASS_HZ, HIGH_PASS_Q = 38.13547087602444, 0.5003270373238773


def k_weighting(rate: int) -> list[tuple[float, ...]]:
    """The standard's shelf and high-pass filters, redesigned for `rate`, each as (b0, b1, b2, a0, a1, a2)."""

    def poles(k: float, q: float) -> tuple[float, float, float]:
        return 1 + k / q + k * k, 2 * (k * k - 1), 1 - k / q + k * k

    k = float(np.tan(np.pi * min(SHELF_HZ / rate, 0.49)))
    high = 10 ** (SHELF_GAIN_DB / 20)
    band = high**SHELF_BAND_EXPONENT * k / SHELF_Q
    shelf = (high + band + k * k, 2 * (k * k - high), high - band + k * k, *poles(k, SHELF_Q))
    a0, a1, a2 = poles(float(np.tan(np.pi * HIGH_PASS_HZ / rate)), HIGH_PASS_Q)
    return [shelf, (a0, -2 * a0, a0, a0, a1, a2)]


def integrated_loudness(power: NDArray[np.float32]) -> float | None:
    """Gated LUFS from the K-weighted power of each 100 ms step."""
    if len(power) < STEPS_PER_BLOCK:
        return None
    blocks = np.convolve(power.astype(np.float64), np.ones(STEPS_PER_BLOCK) / STEPS_PER_BLOCK, "valid")
    blocks = blocks[blocks > 10 ** ((ABSOLUTE_GATE_LUFS - OFFSET_LU) / 10)]
    if not len(blocks):
        return None
    blocks = blocks[blocks > blocks.mean() * 10 ** (RELATIVE_GATE_LU / 10)]
    return float(OFFSET_LU + 10 * np.log10(blocks.mean()))
