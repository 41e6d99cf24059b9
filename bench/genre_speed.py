"""CPU seconds that the genre service spends on all its answers, decoding aside: `python -m bench.genre_speed`."""

import statistics
import tempfile
import time
from pathlib import Path

from bench.harness import write_song
from tonearm_genre.engine import GenreEngine
from tonearm_genre.patches import RATE
from tonearm_shared.audio.decode import load
from tonearm_shared.audio.recording import Recording
from tonearm_shared.samples import SAMPLES
from tonearm_shared.settings import Settings

MINUTES = (0.5, 4, 40)
REPEATS = 3


def cpu_seconds(engine: GenreEngine, recording: Recording) -> float:
    start = time.thread_time()
    engine.answers(recording, ("genre", "features", "embedding"))
    return time.thread_time() - start


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        engine, song = GenreEngine.loaded(Settings(model_dir=Path(scratch))), Path(scratch, "song.flac")
        for minutes in MINUTES:
            write_song(song, SAMPLES["ode-to-joy"].path, minutes * 60, "flac", RATE)
            with load(song, RATE) as recording:
                seconds = statistics.median(cpu_seconds(engine, recording) for _ in range(REPEATS))
            print(f"{minutes:4} minutes: {seconds:.2f} s")


if __name__ == "__main__":
    main()
