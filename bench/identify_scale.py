"""Identification's cost and accuracy with a real catalog, and with that catalog filled up to 20,000 songs.

    python -m bench.identify_scale MUSIC AMBIENCE [--songs 20000]

The filling is synthetic: real peaks from MUSIC, reversed in time, transposed and stretched, so that its hashes have
the distribution of real music without being any real song.
"""

import asyncio
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from dataclasses import asdict
from itertools import chain, islice
from pathlib import Path

import httpx
import numpy as np
import psutil
import typer

from bench.harness import environment
from tonearm.runtime.postgres import EmbeddedPostgres
from tonearm_identify.catalog.enrolment import Fingerprint
from tonearm_identify.catalog.importing import offer_starter
from tonearm_identify.catalog.songs import song_row
from tonearm_identify.catalog.store import Catalog, mark_changed
from tonearm_identify.catalog.tables import recordings, songs
from tonearm_identify.features import pack
from tonearm_identify.index.block import Index
from tonearm_identify.index.live import LiveIndex
from tonearm_identify.matching.peaks import HIGHEST_BIN, Peaks
from tonearm_identify.matching.spectrum import FRAME_SECONDS, RATE
from tonearm_identify.matching.verifier import served_verifier
from tonearm_identify.training.benchmark import Query, generated
from tonearm_identify.training.dataset import hours_of, index_of, load_library
from tonearm_identify.training.metrics import by_condition, score
from tonearm_shared.settings import Settings
from tonearm_shared.training.augment import Ambience
from tonearm_shared.training.metrics import print_table

SONG_SECONDS, PIECES = 240, 8
PIECE_FRAMES = SONG_SECONDS / PIECES / FRAME_SECONDS
LONG = "unknown, 4 minutes"
GB = 1e9


def fillers(sources: Sequence[Peaks], rng: np.random.Generator) -> Iterator[Fingerprint]:
    timed = [(peaks, peaks.frames) for peaks in sources]
    while True:
        pieces = []
        for number in range(1, PIECES + 1):
            peaks, frames = timed[rng.integers(len(timed))]
            stretch, semitones = rng.uniform(0.8, 1.25), rng.choice([-3, -2, -1, 0, 1, 2, 3])
            start = rng.uniform(0, max(0, frames[-1] - PIECE_FRAMES / stretch))
            piece = peaks[slice(*np.searchsorted(frames, [start, start + PIECE_FRAMES / stretch]))]
            bins = np.minimum(piece.bins * 2 ** (semitones / 12), HIGHEST_BIN)
            reversed_frames = number * PIECE_FRAMES - (piece.frames - start) * stretch
            pieces.append(Peaks.of(reversed_frames, bins, piece.levels, piece.ranks))
        yield pack(Peaks.join(pieces), b"", SONG_SECONDS, None)


async def fill_and_index(settings: Settings, fingerprints: Iterator[Fingerprint]) -> Index:
    catalog = Catalog(settings, offer_starter)
    async with catalog.writing() as connection:
        await connection.execute(songs.delete())
        for number, stored in enumerate(fingerprints, 1):
            await connection.execute(songs.insert(), {"id": number, **song_row(f"Song {number}", "")})
            await connection.execute(recordings.insert(), {"song_id": number, **asdict(stored)})
        await mark_changed(connection, audio=True)
    live, began = LiveIndex(catalog, settings.home / "index"), time.process_time()
    await live.tidy()
    print(f"index built from the database: {time.process_time() - began:.0f} CPU s")
    index, _ = await live.current()
    await catalog.close()
    return index


def restart(home: Path, url: str) -> None:
    command = [sys.executable, "-m", "tonearm", "serve", "identify", "--port", "0"]
    variables, began = environment(home) | {"TONEARM_DATABASE_URL": url}, time.perf_counter()
    with subprocess.Popen(command, env=variables, stdout=subprocess.PIPE, text=True) as server:
        try:
            assert server.stdout
            address = next(word for word in server.stdout.readline().split() if word.startswith("http"))
            while not httpx.get(f"{address}/readyz", timeout=None, trust_env=False).is_success:
                time.sleep(0.5)
            seconds, process = time.perf_counter() - began, psutil.Process(server.pid)
            memory, cpu_seconds = process.memory_info().rss, sum(process.cpu_times()[:2])
        finally:
            server.terminate()
    print(f"restart: ready in {seconds:.0f} s ({cpu_seconds:.0f} CPU s); {memory / GB:.2f} GB resident, index and all")


def main(music: Path, ambience: Path, songs: int = 20_000, per_condition: int = 50, cache: Path | None = None) -> None:
    rng = np.random.default_rng(0)
    with tempfile.TemporaryDirectory() as home, EmbeddedPostgres(Path(home)).running() as url:
        tracks = load_library(music, cache or Path(home, "decoded"))
        benchmark = generated(tracks, Ambience.load(ambience, RATE), per_condition, seed=0)
        long = [Query(LONG, np.resize(t.samples, SONG_SECONDS * RATE), None, None) for t in benchmark.unknown[:10]]
        queries = benchmark.queries + long

        began = time.process_time()
        real = [track.fingerprint for track in benchmark.enrolled]
        small = index_of(real)
        cost = (time.process_time() - began) / hours_of(benchmark.enrolled)
        print(f"enrolment: {cost:.1f} CPU s for each hour of audio, decoding aside")

        settings = Settings(home=Path(home), database_url=url)  # type: ignore[arg-type]
        filling = fillers([Peaks.from_bytes(each.peaks) for each in real], rng)
        large = asyncio.run(fill_and_index(settings, islice(chain(real, filling), songs)))
        restart(Path(home), url)

        model = served_verifier()
        for count, index in ((len(real), small), (songs, large)):
            print_table(f"{count} songs", by_condition(queries, **score(index, model, queries)))


if __name__ == "__main__":
    typer.run(main)
