"""Where to listen: a recording as windows of about 30 s, and a few 3 s patches spread over each."""

from collections.abc import Callable, Iterator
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

MOST_PATCHES = 8  # of a window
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
    sounding: Floats  # the samples, without the pauses at either end


def spread(count: int, among: int) -> list[int]:
    """The middle indices of `count` equal parts, or all of them if there are too few."""
    count = min(count, among)
    return [(2 * part + 1) * among // (2 * count) for part in range(count)]


def cut(samples: Floats, count: int, silent_power: float = 0, times: tuple[float, float] = (0, 0)) -> Window:
    """The samples at the target level, and up to `count` patches that avoid pauses."""
    samples = samples - samples.mean()
    if len(samples) < PATCH_SAMPLES:
        samples = np.resize(samples, PATCH_SAMPLES)
    starts = np.linspace(0, len(samples) - PATCH_SAMPLES, round(len(samples) / PATCH_SAMPLES)).astype(int)
    power = np.array([samples[start : start + PATCH_SAMPLES].var() for start in starts])
    sounding = power > max(power.max() * PAUSE_POWER, silent_power)
    if not sounding.any():
        return Window(*times, samples, [], samples[:0])
    samples *= TARGET_RMS / np.sqrt(power[sounding].mean())
    starts = starts[sounding]
    patches = [samples[start : start + PATCH_SAMPLES] for start in starts[spread(count, len(starts))]]
    return Window(*times, samples, patches, samples[starts[0] : starts[-1] + PATCH_SAMPLES])


def patch_budget(windows: int) -> int:
    """The patches that a recording's windows share: as many for a song as for a clip, and at least one each."""
    return max(windows, MOST_PATCHES)


def format_1_budget(windows: int) -> int:
    """What models of format 1 were calibrated on."""
    return windows * min(MOST_PATCHES, max(2, 16 // windows))


def windows(recording: Recording, budget: Callable[[int], int] = patch_budget) -> Iterator[Window]:
    """Equal windows that tile the recording, read one at a time."""
    count = max(1, round(recording.duration / WINDOW_SECONDS))
    for index, patches in enumerate(np.diff(np.arange(count + 1) * budget(count) // count).tolist()):
        first, last = (edge * recording.length // count for edge in (index, index + 1))
        start, end = (round(edge * recording.duration / count, 3) for edge in (index, index + 1))
        yield cut(recording.read(first, last), patches, recording.rms**2 * SILENT_POWER, (start, end))
