"""Where to listen: a recording as windows of about 30 s, and a few 3 s patches spread over each."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from tonearm_shared.audio.recording import Recording
from tonearm_shared.contract.registry import SERVICES
from tonearm_shared.dsp.arrays import Floats

RATE = SERVICES["genre"].rate
MIN_SECONDS = 2
WINDOW_SECONDS = 30
PATCH_SECONDS = 3
PATCH_SAMPLES = PATCH_SECONDS * RATE

PATCH_BUDGET = 16  # shared among a recording's windows, within the next two bounds
FEWEST_PATCHES, MOST_PATCHES = 2, 8
TARGET_RMS = 0.15  # that of a mastered pop record, as musicnn heard in training
PAUSE_POWER = 10 ** (-25 / 10)  # of a window's loudest patch
SILENT_POWER = 10 ** (-50 / 10)  # of the whole recording


@dataclass(frozen=True)
class Window:
    """Samples at a fixed level, and patches of them. A silent window has no patches."""

    start: float
    end: float
    samples: Floats
    patches: list[Floats]


def spread(count: int, among: int) -> list[int]:
    """The middle indices of `count` equal parts, or all of them if there are too few."""
    count = min(count, among)
    return [(2 * part + 1) * among // (2 * count) for part in range(count)]


def cut(samples: Floats, count: int, silent_power: float = 0) -> tuple[Floats, list[Floats]]:
    """The samples at the target level, and up to `count` patches that avoid pauses."""
    samples = np.resize(samples - samples.mean(), max(len(samples), PATCH_SAMPLES))
    starts = np.linspace(0, len(samples) - PATCH_SAMPLES, round(len(samples) / PATCH_SAMPLES)).astype(int)
    power = np.array([samples[start : start + PATCH_SAMPLES].var() for start in starts])
    sounding = power > max(power.max() * PAUSE_POWER, silent_power)
    if not sounding.any():
        return samples, []
    samples *= TARGET_RMS / np.sqrt(power[sounding].mean())
    chosen = starts[sounding][spread(count, sounding.sum())]
    return samples, [samples[start : start + PATCH_SAMPLES] for start in chosen]


def windows(recording: Recording) -> Iterator[Window]:
    """Equal windows that tile the recording, read one at a time."""
    count = max(1, round(recording.duration / WINDOW_SECONDS))
    patches = min(MOST_PATCHES, max(FEWEST_PATCHES, PATCH_BUDGET // count))
    for index in range(count):
        start, stop = (edge * recording.length // count for edge in (index, index + 1))
        times = (round(edge * recording.duration / count, 3) for edge in (index, index + 1))
        yield Window(
            next(times), next(times), *cut(recording.read(start, stop), patches, recording.rms**2 * SILENT_POWER)
        )
