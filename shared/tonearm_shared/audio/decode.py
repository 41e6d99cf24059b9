"""The one decoder: any audio or video file to mono PCM at each rate that is asked for."""

import hashlib
import tempfile
from collections import deque
from collections.abc import Callable, Mapping
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path
from typing import IO

import numpy as np
import soxr
from numpy.typing import NDArray
from pydantic import BaseModel

from tonearm_shared.audio.downmix import Downmix
from tonearm_shared.audio.limits import Limits
from tonearm_shared.audio.meter import PowerMeter
from tonearm_shared.audio.parts import split
from tonearm_shared.audio.reader import Reader
from tonearm_shared.audio.recording import SILENT_PEAK, Levels, Recording
from tonearm_shared.contract.common import AudioInfo
from tonearm_shared.problems import NoAudio
from tonearm_shared.settings import Settings

MAX_STREAMS_TRIED = 16
BLOCKS_AHEAD = 4
HASH_BYTES = 1 << 20


class Measured(BaseModel):
    """All that decoding finds besides the samples."""

    info: AudioInfo
    levels: Levels
    power: list[float]

    def recording(self, rate: int, file: IO[bytes]) -> Recording:
        return Recording(self.info, self.levels, np.array(self.power, np.float32), rate, file)


class Mixer:
    """From blocks of the original channels to their loudness, and to mono PCM at each sink's rate."""

    def __init__(self, rate: int, channels: list[str], sinks: Mapping[int, IO[bytes]]) -> None:
        self.downmix, self.meter = Downmix(len(channels)), PowerMeter(rate, channels)
        self._outputs = [(soxr.ResampleStream(rate, target, 1), sink) for target, sink in sinks.items() if target]
        for _, sink in self._outputs:
            sink.seek(0)
            sink.truncate()

    def add(self, block: NDArray[np.float32]) -> None:
        self.meter.add(block)
        mono = self.downmix.mix(block)
        for resampler, sink in self._outputs:
            sink.write(resampler.resample_chunk(mono).data)

    def finish(self) -> None:
        for resampler, sink in self._outputs:
            sink.write(resampler.resample_chunk(np.zeros(0, np.float32), last=True).data)
            sink.flush()


def decode(
    source: IO[bytes],
    sinks: Mapping[int, IO[bytes]],
    limits: Limits,
    on_progress: Callable[[float], None] = lambda fraction: None,
) -> Measured:
    """Write PCM to the sink for each rate. A rate of 0 gets no samples."""
    parts = split(source)
    size = limits.check_packets(parts, on_progress)
    source.seek(0)
    digest = hashlib.sha256()
    while chunk := source.read(HASH_BYTES):
        digest.update(chunk)
        on_progress(0.0)
    measured = None
    for choice in range(MAX_STREAMS_TRIED):  # cameras and broadcasters leave unused streams silent or empty
        reader = Reader(parts, limits, choice)
        measured = convert(reader, sinks, digest.hexdigest(), on_progress) or measured
        if (measured and measured.levels.peak >= SILENT_PEAK) or choice + 1 == reader.streams:
            break
    if measured is None:
        raise NoAudio("The file's audio stream is empty, or too damaged to decode.")
    measured.info.bit_rate = round(8 * size / measured.info.duration) if measured.info.duration else None
    return measured


def convert(
    reader: Reader, sinks: Mapping[int, IO[bytes]], sha256: str, on_progress: Callable[[float], None]
) -> Measured | None:
    mixer = None
    with ThreadPoolExecutor(1) as thread:  # mixing takes as long as decoding, so the two overlap
        pending: deque[Future[None]] = deque()
        for block in reader.blocks():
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
    info = AudioInfo(
        duration=round(mixer.downmix.length / reader.rate, 3),
        sample_rate=reader.rate,
        channels=len(reader.channels),
        codec=reader.codec,
        timecode=reader.timecode,
        frame_rate=reader.frame_rate,
        sha256=sha256,
        tags=reader.tags,
        skipped=reader.skipped,
    )
    return Measured(info=info, levels=mixer.downmix.levels(), power=mixer.meter.power().tolist())


def load(path: Path, rate: int) -> Recording:
    """Decode a trusted file in this process, as training does. Servers use the `DecoderPool`."""
    sink = tempfile.TemporaryFile()  # noqa: SIM115
    with path.open("rb") as source:
        return decode(source, {rate: sink}, Limits.of(Settings(), long=True)).recording(rate, sink)


def load_samples(path: Path, rate: int) -> NDArray[np.float32]:
    with load(path, rate) as recording:
        return recording.read()
