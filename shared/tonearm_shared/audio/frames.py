"""One stream's decoded frames on the timeline that a player shows, however damaged the file."""

from collections.abc import Callable, Iterator

import av
import numpy as np
from av.container import InputContainer

from tonearm_shared.audio.container import video_streams

MAX_READ_ERRORS = 20  # in a row, after which the rest of the file is given up
MIN_GAP_SECONDS = 0.08  # less is rounding in the container's clock
MAX_GAP_SECONDS = 600  # more is a clock that jumped
MISSING_SECONDS = 0.25
# Raw streams that do not declare the encoder's delay have at least this much, in samples.
UNDECLARED_DELAY = {("mp3", "mp3"): 1105, ("aac", "aac"): 1024}
GUESSES_DURATION = ("aac", "ac3", "eac3", "dts", "loas", "mpeg", "mpegts", "amr", "gsm", "wav", "w64", "asf")

Report = Callable[[str], None]


def undeclared_delay(container: InputContainer, stream: av.AudioStream) -> int:
    declared = stream.start_time
    return (
        0 if declared else UNDECLARED_DELAY.get((container.format.name, stream.codec_context.codec.canonical_name), 0)
    )


def timeline(container: InputContainer, stream: av.AudioStream, report: Report) -> Iterator[av.AudioFrame]:
    """Gaps in the container's clock become silence, so that what follows keeps its time."""
    expected = (container.start_time or 0) / av.time_base if video_streams(container) else None
    seconds, damaged = 0.0, False

    def on_damage(cause: str) -> None:
        nonlocal damaged
        damaged = True
        report(cause)

    for frame in decoded(container, stream, on_damage):
        time, length = frame.time, frame.samples / frame.sample_rate
        gap = 0 if time is None or expected is None else time - expected
        if MIN_GAP_SECONDS < gap < MAX_GAP_SECONDS:
            if seconds:
                report(f"{gap:.2f} s are missing, and were filled with silence")
            yield from silence(frame, gap)
            seconds += gap
        expected = None if time is None else time + length
        seconds += length
        yield frame
    if not damaged and (missing := promised_seconds(container, stream) - seconds) > MISSING_SECONDS:
        report(f"{missing:.1f} s that the header promises were not found")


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
        frame = av.AudioFrame(like.format.name, like.layout, min(like.sample_rate, samples - start))
        frame.sample_rate = like.sample_rate
        for plane in frame.planes:
            plane.update(
                np.full(plane.buffer_size, 128 if like.format.name.startswith("u8") else 0, np.uint8).tobytes()
            )
        yield frame


def decoded(container: InputContainer, stream: av.AudioStream, report: Report) -> Iterator[av.AudioFrame]:
    errors = 0
    while errors < MAX_READ_ERRORS:
        try:
            for packet in container.demux(stream):
                errors = 0
                try:
                    yield from stream.decode(packet)
                except av.FFmpegError:
                    report("damaged data could not be decoded")
            return
        except (av.FFmpegError, IndexError):
            errors += 1
            report("damaged data could not be read")
