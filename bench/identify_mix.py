"""Tracklists of made-up DJ mixes: the corpus's dance tracks, key-locked within 6%, with crossfades of 15 s.

python -m bench.identify_mix CORPUS [--mixes 5]

It needs the command `ffmpeg`, built with Rubber Band.
"""

import subprocess
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import typer

from bench.identify_cues import Placed, score_scan
from tonearm_identify.matching.spectrum import RATE
from tonearm_identify.training.dataset import Track, decoding_into, finder_of, load_track
from tonearm_shared.dsp.arrays import Floats
from tonearm_shared.training.augment import normalise
from tonearm_shared.training.corpus import read_corpus
from tonearm_shared.training.metrics import print_table

TRACKS, PLAY_SECONDS, CROSSFADE_SECONDS, MAX_STRETCH = 12, 75, 15, 0.06


def key_locked(samples: Floats, speed: float) -> Floats:
    raw = ["-f", "f32le", "-ac", "1", "-ar", str(RATE)]
    command = ["ffmpeg", "-v", "error", *raw, "-i", "-", "-af", f"aresample=22050,rubberband=tempo={speed}", *raw, "-"]
    return np.frombuffer(
        subprocess.run(command, input=samples.tobytes(), capture_output=True, check=True).stdout, "<f4"
    )


def make_mix(tracks: Sequence[Track], rng: np.random.Generator) -> tuple[Floats, list[Placed]]:
    fade = np.sqrt(np.linspace(0, 1, CROSSFADE_SECONDS * RATE, dtype=np.float32))
    mix: Floats = np.zeros(len(fade), np.float32)
    placed = []
    for place in rng.choice(len(tracks), TRACKS, replace=False).tolist():
        speed = 1 + rng.uniform(-MAX_STRETCH, MAX_STRETCH)
        play = normalise(key_locked(tracks[place].excerpt(PLAY_SECONDS, rng)[0], speed))
        play[: len(fade)] = play[: len(fade)] * fade + mix[-len(fade) :] * fade[::-1]
        mix = np.concatenate([mix[: -len(fade)], play])
        placed.append(Placed(place + 1, (len(mix) - len(play)) / RATE, len(mix) / RATE, speed))
    return mix, placed


def dance_tracks(corpus: Path, cache: Path) -> list[Track]:
    """One recording for each title, since a chart's edit and the full song are both right."""
    rows = read_corpus(corpus)
    electronic = read_corpus(corpus, "genres.csv").query("genres == 'electronic'").file
    rows = rows[(rows.file.isin(electronic) | (rows.collection == "stepmania")) & (rows.seconds > PLAY_SECONDS)]
    return [load_track(path, cache) for path in rows.drop_duplicates("title").path]


def main(corpus: Path, mixes: int = 5, seed: int = 0, cache: Path | None = None) -> None:
    with decoding_into(cache) as folder:
        tracks = dance_tracks(corpus, folder)
    finder, seeds = finder_of(tracks), range(seed, seed + mixes)
    print(f"{len(tracks)} tracks enrolled")
    print_table(
        "seed", {number: score_scan(finder, *make_mix(tracks, np.random.default_rng(number))) for number in seeds}
    )


if __name__ == "__main__":
    typer.run(main)
