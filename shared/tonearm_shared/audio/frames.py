"""One stream's decoded frames on the timeline that a player shows, however damaged the file."""

from collections.abc import Callable, Iterator

import av
from av.container import InputContainer

from tonearm_shared.audio.container import video_streams

MAX_READ_ERRORS = 20  # in a row, after which the rest of the file is given up
MIN_GAP_SECONDS = 0.08  # less is rounding in the container's clock
MAX_GAP_SECONDS = 600  # more is a clock that jumped
MISSING_SECONDS = 0.25
# Raw streams that do not declare the encoder's delay have at least this much, in samples.
UNDECLARED_DELAY = {("mp3", "mp3"): 1105, ("aac", "aac"): 1024}
GUESSES_DURATION = ("aac", "ac3", "eac3", "dts", "loas", "mpeg", "mpegts", "amr", "gsm", "wav", "w64", "asf")


def undeclared_delay(container: InputContainer, stream: av.AudioStream) -> int:
    declared = stream.start_time
    return (
        0 if declared else UNDECLARED_DELAY.get((container.format.name, stream.codec_context.codec.canonical_name), 0)
    )


def origin(container: InputContainer) -> float | None:
    """Where a film's clock starts, which may be before its sound does."""
    return (container.start_time or 0) / av.time_base if video_streams(container) else None


class Timeline:
    """Counts the seconds and the encoded bytes of the streams that it decodes, one after another."""

    def __init__(self, report: Callable[[str], None]) -> None:
        self.seconds, self.size = 0.0, 0
        self._report, self._is_damaged = report, False

    def frames(self, container: InputContainer, stream: av.AudioStream) -> Iterator[av.AudioFrame]:
        """Gaps in the container's clock become silence, so that what follows keeps its time."""
        expected, start, self._is_damaged = origin(container), self.seconds, False
        for frame in self._decoded(container, stream):
            time, length = frame.time, frame.samples / frame.sample_rate
            gap = 0 if time is None or expected is None else time - expected
            if MIN_GAP_SECONDS < gap < MAX_GAP_SECONDS:
                if self.seconds > start:
                    self._report(f"{gap:.2f} s are missing, and were filled with silence")
                for filling in silence(frame, gap):
                    self.seconds += filling.samples / filling.sample_rate
                    yield filling
            expected = None if time is None else time + length
            self.seconds += length
            yield frame
        missing = promised_seconds(container, stream) - (self.seconds - start)
        if missing > MISSING_SECONDS and not self._is_damaged:
            self._report(f"{missing:.1f} s that the header promises were not found")

    def _decoded(self, container: InputContainer, stream: av.AudioStream) -> Iterator[av.AudioFrame]:
        errors = 0
        while errors < MAX_READ_ERRORS:
            try:
                for packet in container.demux(stream):
                    errors = 0
                    self.size += packet.size
                    try:
                        yield from stream.decode(packet)
                    except av.FFmpegError:
                        self._is_damaged = True
                        self._report("damaged data could not be decoded")
                return
            except (av.FFmpegError, IndexError):
                errors, self._is_damaged = errors + 1, True
                self._report("damaged data could not be read")


def promised_seconds(container: InputContainer, stream: av.AudioStream) -> float:
    """The length that the header states, or 0 where it states none."""
    if container.format.name in GUESSES_DURATION or undeclared_delay(container, stream):
        return 0
    if stream.duration and stream.time_base:
        return float((stream.duration - (stream.start_time or 0)) * stream.time_base)
    return (
        ((container.duration or 0) - (container.start_time or 0)) / av.time_base if len(container.streams) == 1 else 0
    )


def silence(like: av.AudioFrame, seconds: float) -> Iterator[av.AudioFrame]:
    samples = round(seconds * like.sample_rate)
    for start in range(0, samples, like.sample_rate):
        frame = av.AudioFrame("flt", like.layout, min(like.sample_rate, samples - start))
        frame.sample_rate = like.sample_rate
        frame.planes[0].update(bytes(frame.planes[0].buffer_size))
        yield frame
