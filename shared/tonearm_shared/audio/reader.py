"""One audio stream as float32 blocks on a player's timeline, however damaged the file."""

from collections.abc import Iterator

import av
import numpy as np
from av.container import InputContainer
from numpy.typing import NDArray

from tonearm_shared.audio.limits import Limits
from tonearm_shared.schemas import Skipped

BLOCK_SAMPLES = 1 << 16
MAX_SKIPPED = 100
MAX_READ_ERRORS = 20  # in a row, after which the rest of the file is given up
ABSURD_SAMPLE = 2.0**24  # some programs write floats at integer scale; nothing real lies beyond


class Reader:
    """Its rate and channels are those of the first frame. Joined files that change them are converted."""

    def __init__(self, container: InputContainer, stream: av.AudioStream, limits: Limits) -> None:
        self._container, self._stream, self._limits = container, stream, limits
        self.rate = 0
        self.channels: list[str] = []
        self.seconds = 0.0
        self.skipped: list[Skipped] = []

    def blocks(self) -> Iterator[NDArray[np.float32]]:
        """Yield (channels, samples)."""
        for frame in self._converted():
            block = np.array([np.frombuffer(plane, np.float32, frame.samples) for plane in frame.planes])
            if not -ABSURD_SAMPLE < block.min() <= block.max() < ABSURD_SAMPLE:
                block[~(np.abs(block) < ABSURD_SAMPLE)] = 0
                self._skip("samples that are not finite numbers were set to zero")
            yield block

    def _converted(self) -> Iterator[av.AudioFrame]:
        resampler, shape, layout = None, None, None
        for frame in self._frames():
            if (found := (frame.format.name, frame.layout.nb_channels, frame.sample_rate)) != shape:
                self._limits.check_format(*found[1:])
                if resampler:
                    yield from resampler.resample(None)
                else:
                    layout, self.rate = frame.layout, frame.sample_rate
                    self.channels = [channel.name for channel in layout.channels]
                resampler, shape = av.AudioResampler("fltp", layout, self.rate, BLOCK_SAMPLES), found
            self.seconds += frame.samples / frame.sample_rate
            self._limits.check_duration(self.seconds)
            frame.pts = None
            assert resampler
            yield from resampler.resample(frame)
        if resampler:
            yield from resampler.resample(None)

    def _frames(self) -> Iterator[av.AudioFrame]:
        errors = 0
        while errors < MAX_READ_ERRORS:
            try:
                for packet in self._container.demux(self._stream):
                    errors = 0
                    try:
                        yield from packet.decode()  # type: ignore[misc]
                    except av.FFmpegError:
                        self._skip("damaged data could not be decoded")
                return
            except (av.FFmpegError, IndexError):
                errors += 1
                self._skip("damaged data could not be read")

    def _skip(self, cause: str) -> None:
        recent = self.skipped and self.seconds - self.skipped[-1].at < 1
        if not recent and len(self.skipped) < MAX_SKIPPED:
            self.skipped.append(Skipped(at=round(self.seconds, 3), cause=cause))
