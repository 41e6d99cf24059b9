"""A file's audio as float32 blocks of one rate and layout."""

from collections.abc import Iterator
from typing import Any

import av
import numpy as np
from numpy.typing import NDArray

from tonearm_shared.audio.container import audio_streams, open_media
from tonearm_shared.audio.frames import Timeline, undeclared_delay
from tonearm_shared.audio.limits import Limits
from tonearm_shared.audio.parts import Part
from tonearm_shared.audio.tags import Description, describe
from tonearm_shared.contract.common import Skipped, Tags
from tonearm_shared.problems import NoAudio, NotMedia

BLOCK_SAMPLES = 1 << 17
MAX_PLANES = 7  # with more channels, PyAV up to 18 reads past the end of a frame's list of planes
MAX_SKIPPED = 100
ABSURD_SAMPLE = 2.0**24  # some programs write floats at integer scale; nothing real lies beyond


class Reader:
    """Its rate and channels are those of the first frame. Later frames that differ are converted."""

    def __init__(self, parts: list[Part], limits: Limits, choice: int = 0) -> None:
        """`choice` counts the audio streams in the order that a player prefers them."""
        self.parts, self.limits, self._choice = parts, limits, choice
        self._part, self._timeline = parts[0], Timeline(self._skip)
        self._delay, self._is_float = 0, True
        self.rate = self.streams = 0
        self.stated_seconds = 0.0  # by the header
        self.channels: list[str] = []
        self.description = Description("", Tags())
        self.skipped: list[Skipped] = []

    @property
    def seconds(self) -> float:
        """Decoded so far."""
        return self._timeline.seconds

    @property
    def size(self) -> int:
        """Bytes of encoded audio so far."""
        return self._timeline.size

    @property
    def progress(self) -> float:
        return min(1.0, (self._part.start + self._part.position) / self.parts[-1].stop)

    def blocks(self) -> Iterator[NDArray[np.float32]]:
        """Yield (channels, samples)."""
        for frame in self._converted():
            planes: list[Any] = list(frame.planes)  # buffers, although their type does not say so
            size = frame.samples * len(self.channels) // len(planes)
            block = np.array([np.frombuffer(plane, np.float32, size) for plane in planes])
            if not frame.format.is_planar:
                block = np.ascontiguousarray(block.reshape(frame.samples, -1).T)
            if self._is_float and not -ABSURD_SAMPLE < block.min() <= block.max() < ABSURD_SAMPLE:
                block[~(np.abs(block) < ABSURD_SAMPLE)] = 0
                self._skip("samples that are not finite numbers were set to zero")
            block, self._delay = block[:, self._delay :], 0
            if block.size:
                yield block

    def _converted(self) -> Iterator[av.AudioFrame]:
        resampler, shape, layout = None, None, None
        for frame in self._batches():
            if (found := (frame.format.name, frame.layout.name, frame.sample_rate)) != shape:
                self.limits.check_format(frame.layout.nb_channels, frame.sample_rate)
                if resampler:
                    yield from resampler.resample(None)
                else:
                    layout, self.rate = frame.layout, frame.sample_rate
                    self.channels = [channel.name for channel in layout.channels]
                floats = "fltp" if len(self.channels) <= MAX_PLANES else "flt"
                resampler, shape = av.AudioResampler(floats, layout, self.rate), found
                self._is_float = frame.format.name.startswith(("flt", "dbl"))
            self.limits.check_duration(self.seconds)
            frame.pts = None
            assert resampler
            yield from resampler.resample(frame)
        if resampler:
            yield from resampler.resample(None)

    def _batches(self) -> Iterator[av.AudioFrame]:
        """Codecs give frames of about 25 ms, and handling each one would cost more than decoding it."""
        waiting = av.AudioFifo()
        for frame in self._frames():
            frame.pts = None
            try:
                waiting.write(frame)
            except ValueError:  # its format differs from that of the frames before it
                yield from filter(None, [waiting.read()])
                waiting = av.AudioFifo()
                waiting.write(frame)
            while waiting.samples >= BLOCK_SAMPLES:
                yield from filter(None, [waiting.read(BLOCK_SAMPLES)])
        yield from filter(None, [waiting.read()])

    def _frames(self) -> Iterator[av.AudioFrame]:
        for part in self.parts:
            self._part = part
            try:
                with open_media(part) as container:
                    streams = audio_streams(container)
                    stream = streams[min(self._choice, len(streams) - 1)]
                    if part is self.parts[0]:
                        self.streams, self.description = len(streams), describe(part, container, stream)
                        self.stated_seconds = (container.duration or 0) / av.time_base
                        self._delay = undeclared_delay(container, stream)
                    yield from self._timeline.frames(container, stream)
            except (NotMedia, NoAudio):
                if part is self.parts[0]:
                    raise
                self._skip("a joined recording could not be read")
            if part.cut_short:
                self._skip("the file ends before its header says")

    def _skip(self, cause: str) -> None:
        recent = self.skipped and self.seconds - self.skipped[-1].at < 1
        if not recent and len(self.skipped) < MAX_SKIPPED:
            self.skipped.append(Skipped(at=round(self.seconds, 3), cause=cause))
