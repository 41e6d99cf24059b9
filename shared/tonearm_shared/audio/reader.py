"""A file's audio as float32 blocks of one rate and layout."""

from collections.abc import Iterator
from typing import Any

import av
import numpy as np
from numpy.typing import NDArray

from tonearm_shared.audio.container import audio_streams, open_media
from tonearm_shared.audio.frames import timeline, undeclared_delay
from tonearm_shared.audio.limits import Limits
from tonearm_shared.audio.parts import Part
from tonearm_shared.audio.tags import read_tags, video_clock
from tonearm_shared.contract.common import Skipped, Tags
from tonearm_shared.problems import NoAudio, NotMedia

BLOCK_SAMPLES = 1 << 16
MAX_SKIPPED = 100
ABSURD_SAMPLE = 2.0**24  # some programs write floats at integer scale; nothing real lies beyond


class Reader:
    """Its rate and channels are those of the first frame. Later frames that differ are converted."""

    def __init__(self, parts: list[Part], limits: Limits, choice: int = 0) -> None:
        """`choice` counts the audio streams in the order that a player prefers them."""
        self._parts, self._limits, self._choice = parts, limits, choice
        self._part = parts[0]
        self._delay = 0
        self._seconds = 0.0
        self.rate = self.streams = 0
        self.channels: list[str] = []
        self.codec, self.tags = "", Tags()
        self.timecode: str | None = None
        self.frame_rate: float | None = None
        self.skipped: list[Skipped] = []

    @property
    def progress(self) -> float:
        return min(1.0, (self._part.start + self._part.position) / self._parts[-1].stop)

    def blocks(self) -> Iterator[NDArray[np.float32]]:
        """Yield (channels, samples)."""
        for frame in self._converted():
            planes: list[Any] = list(frame.planes)  # buffers, although their type does not say so
            block = np.array([np.frombuffer(plane, np.float32, frame.samples) for plane in planes])
            if not -ABSURD_SAMPLE < block.min() <= block.max() < ABSURD_SAMPLE:
                block[~(np.abs(block) < ABSURD_SAMPLE)] = 0
                self._skip("samples that are not finite numbers were set to zero")
            block, self._delay = block[:, self._delay :], 0
            if block.size:
                yield block

    def _converted(self) -> Iterator[av.AudioFrame]:
        resampler, shape, layout = None, None, None
        for frame in self._batches():
            if (found := (frame.format.name, frame.layout.name, frame.sample_rate)) != shape:
                self._limits.check_format(frame.layout.nb_channels, frame.sample_rate)
                if resampler:
                    yield from resampler.resample(None)
                else:
                    layout, self.rate = frame.layout, frame.sample_rate
                    self.channels = [channel.name for channel in layout.channels]
                resampler, shape = av.AudioResampler("fltp", layout, self.rate), found
            self._limits.check_duration(self._seconds)
            frame.pts = None
            assert resampler
            yield from resampler.resample(frame)
        if resampler:
            yield from resampler.resample(None)

    def _batches(self) -> Iterator[av.AudioFrame]:
        """Codecs give frames of about 25 ms, and handling each one would cost more than decoding it."""
        waiting = av.AudioFifo()
        for frame in self._frames():
            self._seconds += frame.samples / frame.sample_rate
            frame.pts = None
            try:
                waiting.write(frame)
            except ValueError:  # its format differs from that of the frames before it
                yield from filter(None, [waiting.read()])
                waiting = av.AudioFifo()
                waiting.write(frame)
            if waiting.samples >= BLOCK_SAMPLES:
                yield from filter(None, [waiting.read()])
        yield from filter(None, [waiting.read()])

    def _frames(self) -> Iterator[av.AudioFrame]:
        for part in self._parts:
            self._part = part
            try:
                with open_media(part) as container:
                    streams = audio_streams(container)
                    stream = streams[min(self._choice, len(streams) - 1)]
                    if part is self._parts[0]:
                        self.streams, self.codec = len(streams), stream.codec_context.codec.canonical_name
                        self.tags, self._delay = read_tags(part, container, stream), undeclared_delay(container, stream)
                        self.timecode, self.frame_rate = video_clock(container)
                    yield from timeline(container, stream, self._skip)
            except (NotMedia, NoAudio):
                if part is self._parts[0]:
                    raise
                self._skip("a joined recording could not be read")
            if part.cut_short:
                self._skip("the file ends before its header says")

    def _skip(self, cause: str) -> None:
        recent = self.skipped and self._seconds - self.skipped[-1].at < 1
        if not recent and len(self.skipped) < MAX_SKIPPED:
            self.skipped.append(Skipped(at=round(self._seconds, 3), cause=cause))
