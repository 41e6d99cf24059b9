"""A cue sheet for a made-up film: unbroken speech, with enrolled songs and as many unknown ones under it.

python -m bench.identify_scan MUSIC AMBIENCE [--minutes 60] [--cues 20]
"""

import tempfile
import time
import tracemalloc
from pathlib import Path
from typing import NamedTuple

import numpy as np
import typer

from tonearm_identify.matching.scanning import scan
from tonearm_identify.matching.spectrum import RATE
from tonearm_identify.matching.verifier import served_verifier
from tonearm_identify.training.benchmark import Benchmark, generated
from tonearm_identify.training.dataset import index_of, load_library
from tonearm_shared.audio.recording import Recording
from tonearm_shared.dsp.arrays import Floats
from tonearm_shared.settings import MB
from tonearm_shared.training.augment import Ambience

CUE_SECONDS = (15, 55)
MUSIC_GAIN = 0.5  # 6 dB under the speech
EDGE_SECONDS = 3


class Placed(NamedTuple):
    song_id: int
    start: float
    end: float


def make_film(
    benchmark: Benchmark, ambience: Ambience, minutes: int, cues: int, seed: int
) -> tuple[Floats, list[Placed]]:
    rng = np.random.default_rng(seed)
    film = ambience.talk(minutes * 60 * RATE, rng)
    placed = []
    for number, slot in enumerate(np.array_split(film, 2 * cues)):
        pool = benchmark.unknown if number % 2 else benchmark.enrolled
        place = int(rng.integers(len(pool)))
        music, _ = pool[place].excerpt(min(rng.uniform(*CUE_SECONDS), len(slot) / RATE), rng)
        at = int(rng.integers(len(slot) - len(music) + 1))
        slot[at : at + len(music)] += music * (MUSIC_GAIN / music.std())
        if pool is benchmark.enrolled:
            start = (number * len(film) / (2 * cues) + at) / RATE
            placed.append(Placed(place + 1, start, start + len(music) / RATE))
    return film, placed


def main(
    music: Path, ambience: Path, minutes: int = 60, cues: int = 20, seed: int = 0, cache: Path | None = None
) -> None:
    sounds = Ambience.load(ambience, RATE)
    with tempfile.TemporaryDirectory() as scratch:
        benchmark = generated(load_library(music, cache or Path(scratch)), sounds, 0, seed)
        index = index_of(track.fingerprint for track in benchmark.enrolled)
        film, placed = make_film(benchmark, sounds, minutes, cues, seed)
    model = served_verifier()
    with Recording.from_samples(film, RATE) as recording:
        tracemalloc.start()
        began = time.process_time()
        heard = scan(index, model, recording)
        seconds, (_, peak) = time.process_time() - began, tracemalloc.get_traced_memory()

    pairs = [
        (c, h) for c in placed for h in heard if h.named.song_id == c.song_id and h.start < c.end and c.start < h.end
    ]
    errors = [
        min((max(abs(h.start - c.start), abs(h.end - c.end)) for c, h in pairs if c is cue), default=np.inf)
        for cue in placed
    ]
    false = [each for each in heard if all(each is not h for _, h in pairs)]
    print(f"cues: {len(placed)}; found: {np.isfinite(errors).sum()}; false: {len(false)}")
    print(f"with both edges within {EDGE_SECONDS} s: {np.less_equal(errors, EDGE_SECONDS).sum()}")
    print(f"median error of the worse edge: {np.median(errors):.2f} s")
    print(f"{seconds:.0f} CPU s, and at most {peak / MB:.0f} MB allocated")


if __name__ == "__main__":
    typer.run(main)
