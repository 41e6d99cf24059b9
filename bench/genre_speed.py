"""CPU seconds that the genre service spends on a recording, decoding aside: `python -m bench.genre_speed`."""

import statistics
import tempfile
import time
from pathlib import Path

import numpy as np

from tonearm_genre.engine import GenreEngine
from tonearm_genre.patches import RATE
from tonearm_shared.audio.decode import load_samples
from tonearm_shared.audio.recording import Recording
from tonearm_shared.samples import SAMPLES
from tonearm_shared.settings import Settings

MINUTES = (0.5, 4, 40)
REPEATS = 3


def cpu_seconds(engine: GenreEngine, recording: Recording) -> float:
    start = time.thread_time()
    engine.classify(recording)
    return time.thread_time() - start


def main() -> None:
    music = np.concatenate([load_samples(sample.path, RATE) for sample in SAMPLES.values()])
    with tempfile.TemporaryDirectory() as no_models:
        engine = GenreEngine.loaded(Settings(model_dir=Path(no_models)))
        for minutes in MINUTES:
            with Recording.from_samples(np.resize(music, int(minutes * 60 * RATE)), RATE) as recording:
                seconds = statistics.median(cpu_seconds(engine, recording) for _ in range(REPEATS))
            print(f"{minutes:4} minutes: {seconds:.2f} s")


if __name__ == "__main__":
    main()
