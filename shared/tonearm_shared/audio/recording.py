"""Decoded audio as the services see it."""

import os
import tempfile
from dataclasses import dataclass
from hashlib import sha256
from types import TracebackType
from typing import IO, Self

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel

from tonearm_shared.audio.loudness import STEP_SECONDS, integrated_loudness
from tonearm_shared.contract.common import AudioInfo, Reason
from tonearm_shared.workers import checkpoint

SAMPLE_BYTES = 4
SILENT_PEAK = 10 ** (-84 / 20)  # two steps of 16-bit audio: above its dither, and far below the quietest music


class Levels(BaseModel):
    """Of the mono mix, about its mean, with full scale at 1."""

    peak: float
    rms: float


@dataclass
class Recording:
    """Mono float32 PCM at its original level, kept in a nameless temporary file so that memory stays flat."""

    info: AudioInfo
    levels: Levels
    power: NDArray[np.float32]  # K-weighted, summed over the original channels, for each 100 ms
    rate: int
    file: IO[bytes]

    @classmethod
    def from_samples(cls, samples: NDArray[np.floating], rate: int) -> "Recording":
        """Wrap mono samples that did not come from a file. Their loudness is not measured."""
        pcm = np.ascontiguousarray(samples, "<f4")
        file = tempfile.TemporaryFile()  # noqa: SIM115
        file.write(pcm.data)
        file.flush()
        digest = sha256(pcm.data).hexdigest()
        info = AudioInfo(duration=len(pcm) / rate, sample_rate=rate, channels=1, codec="pcm_f32le", sha256=digest)
        levels = Levels(peak=float(np.ptp(pcm)) / 2, rms=float(pcm.std())) if len(pcm) else Levels(peak=0, rms=0)
        return cls(info, levels, np.zeros(0, np.float32), rate, file)

    @property
    def length(self) -> int:
        return os.fstat(self.file.fileno()).st_size // SAMPLE_BYTES

    @property
    def duration(self) -> float:
        return self.info.duration

    @property
    def rms(self) -> float:
        return self.levels.rms

    def read(self, start: int = 0, stop: int | None = None) -> NDArray[np.float32]:
        """Samples `start` to `stop`, with zeros for any that lie outside the recording."""
        checkpoint()
        samples = np.zeros(max(0, (self.length if stop is None else stop) - start), np.float32)
        if len(inside := samples[max(0, -start) :]):
            os.preadv(self.file.fileno(), [inside.data], max(0, start) * SAMPLE_BYTES)
        return samples

    def loudness(self, start: float = 0, end: float | None = None) -> float | None:
        """Integrated LUFS between two times in seconds, or None if that span is silent or under 0.4 s."""
        last = None if end is None else round(end / STEP_SECONDS)
        return integrated_loudness(self.power[round(start / STEP_SECONDS) : last])

    def reason(self, min_seconds: float) -> Reason | None:
        """Why there can be no answer, if there is a reason."""
        if self.duration < min_seconds:
            return "too_short"
        return "silent" if self.levels.peak < SILENT_PEAK else None

    def close(self) -> None:
        self.file.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: type[BaseException] | None, error: BaseException | None, _: TracebackType | None) -> None:
        self.close()


class Measured(BaseModel):
    """All that decoding finds besides the samples."""

    info: AudioInfo
    levels: Levels
    power: list[float]

    def recording(self, rate: int, file: IO[bytes]) -> Recording:
        return Recording(self.info, self.levels, np.array(self.power, np.float32), rate, file)
