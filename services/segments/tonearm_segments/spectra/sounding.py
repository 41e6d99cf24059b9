"""A recording with its silences cut out, so that no length of silence changes what is found in the music."""

import numpy as np
from numpy.typing import NDArray

from tonearm_shared.audio.recording import Recording
from tonearm_shared.dsp.arrays import Floats
from tonearm_shared.music import sounding_spans


class Sounding(Recording):
    """Reads the stretches of sound as if they were joined, from the whole recording's file."""

    def __init__(self, whole: Recording) -> None:
        self.whole, self.spans = whole, np.array(sounding_spans(whole)).reshape(-1, 2)
        self._samples = np.round(self.spans * whole.rate).astype(int)
        self._joins = np.append(0, np.cumsum(np.diff(self._samples)))
        self.joins: Floats = self._joins / whole.rate  # where each span starts here, and where the last one ends
        levels = whole.levels.model_copy(update={"rms": whole.rms * np.sqrt(whole.length / max(1, self.length))})
        info = whole.info.model_copy(update={"duration": float(self.joins[-1])})
        super().__init__(info, levels, np.zeros(0, np.float32), whole.rate, whole.file)

    @property
    def length(self) -> int:
        return int(self._joins[-1])

    def read(self, start: int = 0, stop: int | None = None) -> NDArray[np.float32]:
        stop = self.length if stop is None else stop
        parts = [np.zeros(min(stop, 0) - start, np.float32)] if start < 0 else []
        for span in np.flatnonzero((self._joins[:-1] < stop) & (self._joins[1:] > start)):
            first, last = self._joins[span : span + 2].clip(start, stop) + self._samples[span, 0] - self._joins[span]
            parts.append(self.whole.read(int(first), int(last)))
        if stop > self.length:
            parts.append(np.zeros(stop - max(start, self.length), np.float32))
        return parts[0] if len(parts) == 1 else np.concatenate(parts)

    def restore(self, seconds: Floats) -> Floats:
        """The same moments in the whole recording. One at a join, or a rounding error before it, follows the gap."""
        span = np.searchsorted(self.joins[1:-1], seconds + 0.02)
        return np.asarray(seconds + self.spans[span, 0] - self.joins[span])
