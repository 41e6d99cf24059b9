"""From blocks of the original channels to their loudness, and to mono PCM at several rates."""

from collections.abc import Mapping
from typing import IO

import numpy as np
import soxr
from numpy.typing import NDArray

from tonearm_shared.audio.block_float import BLOCK, rounded
from tonearm_shared.audio.downmix import Downmix
from tonearm_shared.audio.meter import PowerMeter

# Resampling to 8 kHz costs a quarter as much from 16 kHz, which most requests need too.
# It is always done that way, so that the samples do not depend on which other rates were asked for.
MADE_FROM = {8000: 16000}


class Mixer:
    def __init__(self, rate: int, channels: list[str], sinks: Mapping[int, IO[bytes]]) -> None:
        self.downmix, self.meter = Downmix(len(channels)), PowerMeter(rate, channels)
        self._rate, self._sinks = rate, {target: sink for target, sink in sinks.items() if target}
        steps = {target: min(MADE_FROM.get(target, rate), rate) for target in self._sinks}
        steps |= dict.fromkeys(set(steps.values()), rate)
        self._resamplers = [
            (source, target, soxr.ResampleStream(source, target, 1))
            for target, source in sorted(steps.items(), reverse=True)
            if target != rate
        ]
        self._unwritten = dict.fromkeys(self._sinks, np.zeros(0, np.float32))
        for sink in self._sinks.values():
            sink.seek(0)
            sink.truncate()

    def add(self, block: NDArray[np.float32]) -> None:
        self.meter.add(block)
        self._write(self.downmix.mix(block), last=False)

    def finish(self) -> None:
        self._write(np.zeros(0, np.float32), last=True)
        for sink in self._sinks.values():
            sink.flush()

    def _write(self, mono: NDArray[np.float32], *, last: bool) -> None:
        samples = {self._rate: mono}
        for source, target, resampler in self._resamplers:
            samples[target] = resampler.resample_chunk(samples[source], last=last)
        for target, sink in self._sinks.items():
            waiting = np.concatenate([self._unwritten[target], samples[target]])
            ready = len(waiting) if last else len(waiting) - len(waiting) % BLOCK
            sink.write(rounded(waiting[:ready]).data)
            self._unwritten[target] = waiting[ready:]
