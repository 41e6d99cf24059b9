"""The one decoder: any audio or video file to mono PCM at each rate that is asked for."""

import tempfile
from collections import deque
from collections.abc import Mapping
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path
from typing import IO

import numpy as np
from numpy.typing import NDArray

from tonearm_shared.audio.limits import Limits
from tonearm_shared.audio.mixer import Mixer
from tonearm_shared.audio.packets import Progress, check_length, skim
from tonearm_shared.audio.parts import Part, split
from tonearm_shared.audio.reader import Reader
from tonearm_shared.audio.recording import SILENT_PEAK, Levels, Measured, Recording
from tonearm_shared.problems import NoAudio

MAX_STREAMS_TRIED = 16
BLOCKS_AHEAD = 2
HEADER_SLACK_SECONDS = 5
FAINT_RMS = 10 ** (-60 / 20)
STEADY_DB = 2  # between the quietest and the loudest tenth of a stream: hiss, hum and test tones stay within it


def decode(
    source: IO[bytes], sinks: Mapping[int, IO[bytes]], limits: Limits, on_progress: Progress = lambda fraction: None
) -> Measured:
    """Write PCM to the sink for each rate. A rate of 0 gets no samples, and by itself no levels or loudness either."""
    parts, sha256 = split(source), Part.whole(source).sha256(lambda: on_progress(0.0))
    if not any(sinks) and len(parts) == 1 and (info := skim(parts[0], limits, sha256, on_progress)):
        return Measured(info=info, levels=Levels(peak=0, rms=0), power=[])
    found: dict[int, Measured] = {}
    for choice in range(MAX_STREAMS_TRIED):  # cameras and broadcasters leave unused streams empty, silent or hissing
        reader = Reader(parts, limits, choice)
        if measured := convert(reader, sinks, sha256, on_progress):
            found[choice] = measured
        if choice + 1 == reader.streams or (measured and all(signs_of_use(measured))):
            break
    if not found:
        raise NoAudio("The file's audio stream is empty, or too damaged to decode.")
    best = max(found, key=lambda choice: signs_of_use(found[choice]))
    if best != max(found):  # the sinks hold the last one
        convert(Reader(parts, limits, best), sinks, sha256, on_progress)
    return found[best]


def signs_of_use(stream: Measured) -> tuple[bool, bool, bool]:
    """Whether a stream sounds at all, rises and falls, and is more than faint. Streams are ranked in that order."""
    quiet, loud = np.percentile(stream.power or [0], [10, 90])
    return stream.levels.peak >= SILENT_PEAK, bool(loud > quiet * 10 ** (STEADY_DB / 10)), stream.levels.rms > FAINT_RMS


def convert(reader: Reader, sinks: Mapping[int, IO[bytes]], sha256: str, on_progress: Progress) -> Measured | None:
    """Decode the reader's stream into the sinks, in place of what they held. None if it has no audio."""
    mixer, is_counted = None, False
    with ThreadPoolExecutor(1) as thread:  # mixing takes as long as decoding, so the two overlap
        pending: deque[Future[None]] = deque()
        for block in reader.blocks():
            # A header that is within the limit is believed until the audio outlasts it.
            is_believed = reader.seconds - HEADER_SLACK_SECONDS < reader.stated_seconds <= reader.limits.seconds
            if not (is_believed or is_counted):
                check_length(reader.parts, reader.limits, lambda _: on_progress(reader.progress))
                is_counted = True
            mixer = mixer or Mixer(reader.rate, reader.channels, sinks)
            pending.append(thread.submit(mixer.add, block))
            if len(pending) > BLOCKS_AHEAD:
                pending.popleft().result()
            on_progress(reader.progress)
        for step in pending:
            step.result()
    if mixer is None:
        return None
    mixer.finish()
    seconds, channels = mixer.downmix.length / reader.rate, len(reader.channels)
    info = reader.description.audio_info(seconds, reader.rate, channels, reader.size, sha256, reader.skipped)
    return Measured(info=info, levels=mixer.downmix.levels(), power=mixer.meter.power().tolist())


def load(path: Path, rate: int) -> Recording:
    """Decode a trusted file in this process, as training does. Servers use the `DecoderPool`."""
    from tonearm_shared.settings import Settings  # slow to import, and a decoder process does not need it

    sink = tempfile.TemporaryFile()  # noqa: SIM115
    with path.open("rb") as source:
        return decode(source, {rate: sink}, Limits.of(Settings(), long=True)).recording(rate, sink)


def load_samples(path: Path, rate: int) -> NDArray[np.float32]:
    with load(path, rate) as recording:
        return recording.read()
