"""An album's tracks as files of their own, so that each is analysed just as a song is."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

import av
import numpy as np
from numpy.typing import NDArray

from tonearm.library.cue import Track
from tonearm_shared.audio.limits import Limits
from tonearm_shared.audio.parts import split
from tonearm_shared.audio.reader import Reader
from tonearm_shared.contract.common import AudioInfo
from tonearm_shared.problems import NoAudio
from tonearm_shared.settings import Settings

FLAC_CHANNELS = 8


class Cutter:
    """Decodes the album once, so tracks must be asked for in order."""

    def __init__(self, reader: Reader) -> None:
        self._reader, self._blocks = reader, reader.blocks()
        self._block = next(self._blocks, None)
        self._position = 0  # of that block, in samples

    @contextmanager
    def cut(self, track: Track) -> Iterator[IO[bytes]]:
        """A nameless FLAC file, with the album's tags under the sheet's."""
        reader = self._reader
        with tempfile.TemporaryFile() as file:
            samples = 0
            with av.open(file, "w", "flac") as output:
                output.metadata.update(
                    reader.description.tags.model_dump(exclude={"title", "isrc", "spotify_id"}, exclude_none=True)
                    | track.tags
                )
                layout = f"{len(reader.channels)}c"
                for block in self._between(track.start, track.end):
                    if not samples:
                        options = {"compression_level": "0"}
                        stream = output.add_stream("flac", reader.rate, options, layout=layout, format="s32")
                    frame = av.AudioFrame.from_ndarray(block.T.reshape(1, -1).copy(), "flt", layout)
                    frame.sample_rate, frame.pts = reader.rate, samples
                    output.mux(stream.encode(frame))
                    samples += block.shape[1]
                if not samples:
                    raise NoAudio(f"The cue sheet puts track {track.number} where the file has no audio.")
                output.mux(stream.encode(None))
            file.seek(0)
            yield file

    def describe(self, audio: AudioInfo, track: Track, sha256: str) -> None:
        """Replace what is true only of the cut by what is true of the album's file."""
        audio.codec, audio.bit_rate, audio.sha256 = self._reader.description.codec, None, sha256
        audio.skipped = [
            gap.model_copy(update={"at": round(gap.at - track.start, 3)})
            for gap in self._reader.skipped
            if 0 <= gap.at - track.start <= audio.duration
        ]

    def _between(self, start: float, end: float | None) -> Iterator[NDArray[np.float32]]:
        first, last = round(start * self._reader.rate), None if end is None else round(end * self._reader.rate)
        while self._block is not None:
            length = self._block.shape[1]
            stop = length if last is None else max(0, last - self._position)
            if (piece := self._block[:, max(0, first - self._position) : stop]).size:
                yield piece
            if stop < length:
                return
            self._position += length
            self._block = next(self._blocks, None)


@contextmanager
def cutting(album: Path) -> Iterator[Cutter]:
    with album.open("rb") as file:
        yield Cutter(Reader(split(file), Limits.of(Settings(max_channels=FLAC_CHANNELS), long=True)))
