"""Queries with known answers: made from a folder of music, or listed in one."""

import csv
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from tonearm_identify.matching.spectrum import RATE
from tonearm_identify.training.dataset import Track, load_track
from tonearm_identify.training.degradations import pink_noise, stretch_and_shift, through_mp3
from tonearm_shared.dsp.arrays import Floats
from tonearm_shared.problems import InvalidInput
from tonearm_shared.training.augment import Ambience, at_speed, band_pass, mix

ENROLLED_SHARE = 0.8
LISTING = "queries.csv"
UNKNOWN = "unknown"


class Query(NamedTuple):
    condition: str
    samples: Floats
    song_id: int | None  # counted from 1 among the enrolled tracks
    offset: float | None


@dataclass(frozen=True)
class Benchmark:
    enrolled: list[Track]
    unknown: list[Track]
    queries: list[Query]


def conditions(ambience: Ambience) -> dict[str, tuple[float, Callable[[Floats, Generator], Floats]]]:
    """Seconds of the song, and what is done to them."""

    def phone(x: Floats, rng: Generator) -> Floats:
        return mix(
            band_pass(ambience.in_room(x, rng), RATE, 300, 3400),
            band_pass(pink_noise(len(x), rng), RATE, 300, 3400),
            10,
        )

    def dialogue(x: Floats, rng: Generator) -> Floats:
        return mix(x, ambience.talk(len(x), rng), -6)

    return {
        "clean, 10 s": (10, lambda x, _: x),
        "clean, 5 s": (5, lambda x, _: x),
        "clean, 2 s": (2, lambda x, _: x),
        "pink noise at 0 dB, 5 s": (5, lambda x, rng: mix(x, pink_noise(len(x), rng), 0)),
        "pink noise at -5 dB, 5 s": (5, lambda x, rng: mix(x, pink_noise(len(x), rng), -5)),
        "room and phone, 10 s": (10, phone),
        "speech 6 dB louder, 10 s": (10, dialogue),
        "MP3 at 16 kbit/s, 5 s": (5, lambda x, _: through_mp3(x)),
        "any speed within 8%, 10 s": (10, lambda x, rng: at_speed(x, rng.uniform(0.92, 1.08))),
        "4% fast under speech, 10 s": (10, lambda x, rng: dialogue(at_speed(x, 25 / 24), rng)),
        UNKNOWN: (10, lambda x, _: x),
        "key lock within 8%, 10 s": (10, lambda x, rng: stretch_and_shift(x, rng.uniform(0.92, 1.08), 1)),
        "transposed, 10 s": (10, lambda x, rng: stretch_and_shift(x, 1, 2 ** (rng.choice([-2, -1, 1, 2]) / 12))),
        "any tempo and pitch, 10 s": (
            10,
            lambda x, rng: stretch_and_shift(x, rng.uniform(0.92, 1.08), rng.uniform(0.89, 1.12)),
        ),
    }


def generated(tracks: list[Track], ambience: Ambience, per_condition: int, seed: int) -> Benchmark:
    """Four fifths of the tracks are enrolled. Clips of the others must match nothing."""
    shuffled = [tracks[place] for place in np.random.default_rng(seed).permutation(len(tracks))]
    cut = round(ENROLLED_SHARE * len(tracks))
    benchmark = Benchmark(shuffled[:cut], shuffled[cut:], [])
    for number, (condition, (seconds, degrade)) in enumerate(conditions(ambience).items()):
        rng = np.random.default_rng([seed, number])
        pool = benchmark.unknown if condition == UNKNOWN else benchmark.enrolled
        for place in np.resize(rng.permutation(len(pool)), per_condition).tolist():
            samples, offset = pool[place].excerpt(seconds, rng)
            answer = (None, None) if condition == UNKNOWN else (place + 1, offset)
            benchmark.queries.append(Query(condition, degrade(samples, rng), *answer))
    return benchmark


def listed(folder: Path, music: Path, cache: Path) -> Benchmark:
    """`enrol.csv` has `track`, under `music`. `queries.csv` has `file`, `condition`, `expected` and maybe `offset`."""
    try:
        names = [row["track"] for row in _rows(folder / "enrol.csv")]
        ids = {"": None} | {name: number for number, name in enumerate(names, 1)}
        queries = [
            Query(
                row["condition"],
                load_track(folder / row["file"], cache).samples,
                ids[row["expected"]],
                float(row["offset"]) if row.get("offset") else None,
            )
            for row in _rows(folder / LISTING)
        ]
        return Benchmark([load_track(music / name, cache) for name in names], [], queries)
    except (KeyError, FileNotFoundError) as error:
        raise InvalidInput(f"The benchmark in {folder} lacks a file, column or track: {error}") from None


def _rows(path: Path) -> list[dict[str, str]]:
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))
