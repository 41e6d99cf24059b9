"""A cue sheet for a made-up film: unbroken speech, with enrolled songs and as many unknown ones under it.

python -m bench.identify_scan MUSIC AMBIENCE [--minutes 60] [--cues 20]
"""

from pathlib import Path

import numpy as np
import typer

from bench.identify_cues import Placed, score_scan
from tonearm_identify.matching.spectrum import RATE
from tonearm_identify.training.benchmark import Benchmark, generated
from tonearm_identify.training.dataset import decoding_into, finder_of, load_library
from tonearm_shared.dsp.arrays import Floats
from tonearm_shared.training.augment import Ambience
from tonearm_shared.training.metrics import print_table

CUE_SECONDS = (15, 55)
MUSIC_GAIN = 0.5  # 6 dB under the speech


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
    music: Path,
    ambience: Path,
    minutes: int = 60,
    cues: int = 20,
    seed: int = 0,
    films: int = 3,
    cache: Path | None = None,
) -> None:
    sounds, rows = Ambience.load(ambience, RATE), {}
    with decoding_into(cache) as folder:
        tracks = load_library(music, folder)
    for number in range(seed, seed + films):
        benchmark = generated(tracks, sounds, 0, number)
        rows[number] = score_scan(finder_of(benchmark.enrolled), *make_film(benchmark, sounds, minutes, cues, number))
    print_table("seed", rows)


if __name__ == "__main__":
    typer.run(main)
