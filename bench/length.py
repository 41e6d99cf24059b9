"""Time and memory as recordings grow, and how soon one that is too long is refused.

python -m bench.length [--song FILE]
"""

import tempfile
from functools import partial
from pathlib import Path

import av
import numpy as np
import typer

from bench.harness import seconds, served, write_song
from tonearm_shared.samples import SAMPLES

MINUTES = (4, 40)
SILENT_HOURS, SILENT_RATE = 48, 8000


def write_silence(path: Path) -> Path:
    minute = av.AudioFrame.from_ndarray(np.zeros((1, 60 * SILENT_RATE), np.int16), "s16", "mono")
    minute.sample_rate = SILENT_RATE
    with av.open(str(path), "w") as output:
        stream = output.add_stream(
            "flac", SILENT_RATE, {"compression_level": "0", "frame_size": "60000"}, layout="mono"
        )
        assert isinstance(stream, av.AudioStream)
        for number in range(SILENT_HOURS * 60):
            minute.pts = number * minute.samples
            output.mux(stream.encode(minute))
        output.mux(stream.encode(None))
    return path


def main(song: Path = SAMPLES["ode-to-joy"].path) -> None:
    with tempfile.TemporaryDirectory() as folder, served() as server:
        server.enrol_samples()
        server.analyze(song)
        for minutes in MINUTES:
            mp3 = write_song(Path(folder, "song.mp3"), song, minutes * 60)
            with server.watching_memory() as memory:
                took = seconds(partial(server.analyze, mp3))
            print(f"{minutes} minutes: {took:.1f} s, at most {max(memory):.0f} MB")
        silence = write_silence(Path(folder, "silence.flac"))
        reply = server.post("/v1/analyze", silence)
        size, took = silence.stat().st_size / 1e6, reply.elapsed.total_seconds()
        print(f"{SILENT_HOURS} hours of silence in {size:.1f} MB: status {reply.status_code} after {took:.2f} s")


if __name__ == "__main__":
    typer.run(main)
