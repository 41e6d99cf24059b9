"""A file's length from its packets, which takes a small part of the time that decoding does."""

from collections import deque
from collections.abc import Callable
from contextlib import suppress
from itertools import chain, islice

import av
from av.container import InputContainer

from tonearm_shared.audio.container import audio_streams, open_media
from tonearm_shared.audio.frames import MIN_GAP_SECONDS, MISSING_SECONDS, origin, promised_seconds, undeclared_delay
from tonearm_shared.audio.limits import Limits
from tonearm_shared.audio.parts import Part
from tonearm_shared.audio.tags import describe
from tonearm_shared.contract.common import AudioInfo
from tonearm_shared.problems import NoAudio, NotMedia

MAX_PACKET_SECONDS = 70  # more than any codec packs: a wrong timestamp, such as a negative trim that wrapped
EDGE_PACKETS = 64  # decoded at each end: enough to hold an encoder's delay and padding
# The codecs whose packets carry exact times.
TIMED_CODECS = ("mp3", "mp2", "aac", "ac3", "eac3", "flac", "alac", "opus", "vorbis", "wavpack", "pcm_")

Progress = Callable[[float], None]


def check_length(parts: list[Part], limits: Limits, on_progress: Progress) -> None:
    """Add up the packets' lengths, because headers can be wrong either way."""
    seconds = 0.0
    for part in parts:
        # Decoding reports damage, and any later part that cannot be opened.
        damage = (av.FFmpegError, IndexError) + (() if part is parts[0] else (NotMedia, NoAudio))
        with suppress(*damage), open_media(part.rewound()) as container:
            stream = audio_streams(container)[0]
            tick = float(stream.time_base or 0)
            for packet in container.demux(stream):
                if 0 < (length := (packet.duration or 0) * tick) < MAX_PACKET_SECONDS:
                    seconds += length
                limits.check_duration(seconds)
                on_progress(0.0)  # reading through a film takes long enough to look like a hang


def skim(part: Part, limits: Limits, sha256: str, on_progress: Progress) -> AudioInfo | None:
    """What decoding would say of the file, from decoding its two ends. None unless it is one unbroken stream."""
    with open_media(part) as container, suppress(av.FFmpegError, IndexError):
        stream, *others = audio_streams(container)
        if part.cut_short or others or not stream.codec_context.codec.canonical_name.startswith(TIMED_CODECS):
            return None
        frames, size = _edge_frames(container, stream, limits, on_progress)
        shapes = {(frame.layout.nb_channels, frame.sample_rate) for frame in frames}
        if len(shapes) != 1 or frames[0].time is None or frames[-1].time is None:
            return None
        ((channels, rate),) = shapes
        limits.check_format(channels, rate)
        if (start := origin(container)) is not None and frames[0].time - start > MIN_GAP_SECONDS:
            return None
        samples = round((frames[-1].time - frames[0].time) * rate) + frames[-1].samples
        seconds = (samples - undeclared_delay(container, stream)) / rate
        if seconds <= 0 or promised_seconds(container, stream) - seconds > MISSING_SECONDS:
            return None
        return describe(part, container, stream).audio_info(seconds, rate, channels, size, sha256, [])
    return None


def _edge_frames(
    container: InputContainer, stream: av.AudioStream, limits: Limits, on_progress: Progress
) -> tuple[list[av.AudioFrame], int]:
    """The frames at both ends and the bytes of all packets, or no frames if the packets' times have a gap."""
    if not stream.time_base:
        return [], 0
    tick, packets = float(stream.time_base), container.demux(stream)
    head = list(islice(packets, EDGE_PACKETS))
    frames = [frame for packet in head for frame in stream.decode(packet)]
    tail: deque[av.Packet[av.AudioStream]] = deque(maxlen=EDGE_PACKETS)
    size, expected, first = 0, None, head[0].pts or 0
    for count, packet in enumerate(chain(head, packets)):
        if packet.size:
            pts = packet.pts
            if pts is None or (expected is not None and abs(pts - expected) * tick > MIN_GAP_SECONDS):
                return [], 0
            size, expected = size + packet.size, pts + (packet.duration or 0)
            if count % EDGE_PACKETS == 0:
                limits.check_duration((pts - first) * tick)
                on_progress(0.0)
        if count >= EDGE_PACKETS:
            tail.append(packet)
    limits.check_duration(((expected or 0) - first) * tick)
    return frames + [frame for packet in tail for frame in stream.decode(packet)], size
