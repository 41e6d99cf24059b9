"""Identification's cost and accuracy with a real catalog, and with that catalog filled up to 20,000 songs.

    python -m bench.identify_scale MUSIC AMBIENCE [--songs 20000] [--shards 1]

The filling is synthetic: real peaks from MUSIC, reversed in time, transposed and stretched, so that its hashes have
the distribution of real music without being any real song.
"""

import asyncio
import io
import subprocess
import tempfile
import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import asdict
from itertools import chain, islice
from pathlib import Path

import httpx
import numpy as np
import psutil
import typer
from pydantic import SecretStr
from scipy.io import wavfile

from bench.harness import TONEARM, environment
from tonearm.runtime.postgres import EmbeddedPostgres
from tonearm_identify.catalog.enrolment import Fingerprint
from tonearm_identify.catalog.importing import offer_starter
from tonearm_identify.catalog.songs import song_row
from tonearm_identify.catalog.store import Catalog, mark_changed
from tonearm_identify.catalog.tables import recordings, songs
from tonearm_identify.features import pack
from tonearm_identify.matching.peaks import HIGHEST_BIN, Peaks
from tonearm_identify.matching.spectrum import FRAME_SECONDS, RATE
from tonearm_identify.matching.verifier import served_verifier
from tonearm_identify.training.benchmark import Query, generated
from tonearm_identify.training.dataset import decoding_into, finder_of, load_library
from tonearm_identify.training.metrics import by_condition, score
from tonearm_shared.settings import Settings
from tonearm_shared.training.augment import Ambience
from tonearm_shared.training.metrics import print_table

SONG_SECONDS, PIECES = 240, 8
PIECE_FRAMES = SONG_SECONDS / PIECES / FRAME_SECONDS
BATCH, POLL_SECONDS = 200, 2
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


async def fill(url: str, fingerprints: Iterator[Fingerprint]) -> None:
    catalog = Catalog(Settings(database_url=SecretStr(url)), offer_starter)
    async with catalog.writing() as connection:
        await connection.execute(songs.delete())
        numbered = enumerate(fingerprints, 1)
        while batch := list(islice(numbered, BATCH)):
            await connection.execute(songs.insert(), [{"id": n, **song_row(f"Song {n}", "")} for n, _ in batch])
            await connection.execute(recordings.insert(), [{"song_id": n, **asdict(stored)} for n, stored in batch])
        await mark_changed(connection, audio=True)
    await catalog.close()


@contextmanager
def serving(home: str, url: str, shards: int, port: int) -> Iterator[list[psutil.Process]]:
    """Each shard starts once the one before has built its part, so that only one build's memory is needed."""
    urls = [f"http://127.0.0.1:{port + number}" for number in range(shards)]
    shared = {"TONEARM_DATABASE_URL": url, "TONEARM_SHARDS": str(shards), "TONEARM_SHARD_URL": ",".join(urls)}
    with ExitStack() as stack:
        servers = []
        for number, address in enumerate(urls):
            command = [*TONEARM, "serve", "identify", "--port", str(port + number)]
            variables = environment(home) | shared | {"TONEARM_SHARD": str(number)}
            server = stack.enter_context(subprocess.Popen(command, env=variables, stdout=subprocess.PIPE))
            stack.callback(server.terminate)
            if not (server.stdout and server.stdout.readline()):
                raise SystemExit(f"Shard {number} did not start.")
            while not httpx.get(f"{address}/readyz", timeout=None, trust_env=False).is_success:
                time.sleep(POLL_SECONDS)
            servers.append(psutil.Process(server.pid))
        yield servers


def ask(client: httpx.Client, servers: Sequence[psutil.Process], query: Query) -> tuple[bool, bool, float]:
    """Whether the answer is right, whether it is a wrong song, and the CPU milliseconds of all shards."""
    file = io.BytesIO()
    wavfile.write(file, RATE, query.samples)
    before = sum(map(cpu_seconds, servers))
    reply = client.post("/v1/identify", files={"audio": file.getvalue()}).raise_for_status().json()
    named = next((match["song"]["id"] for match in reply["matches"] if not match["partial"]), None)
    return named == query.song_id, named not in (None, query.song_id), 1000 * (sum(map(cpu_seconds, servers)) - before)


def cpu_seconds(server: psutil.Process) -> float:
    return float(sum(server.cpu_times()[:2]))


def main(
    music: Path,
    ambience: Path,
    songs: int = 20_000,
    shards: int = 1,
    per_condition: int = 30,
    port: int = 8600,
    cache: Path | None = None,
) -> None:
    with decoding_into(cache) as folder:
        benchmark = generated(load_library(music, folder), Ambience.load(ambience, RATE), per_condition, seed=0)
    queries, real = benchmark.queries, [track.fingerprint for track in benchmark.enrolled]
    small = score(finder_of(benchmark.enrolled), served_verifier(), queries)
    print_table(f"{len(real)} songs", by_condition(queries, **small))

    filling = fillers([Peaks.from_bytes(each.peaks) for each in real], np.random.default_rng(0))
    with tempfile.TemporaryDirectory() as home, EmbeddedPostgres(Path(home)).running() as url:
        asyncio.run(fill(url, islice(chain(real, filling), songs)))
        client = httpx.Client(base_url=f"http://127.0.0.1:{port}", timeout=None, trust_env=False)
        with serving(home, url, shards, port) as servers, client:
            built = [{"CPU s to build": cpu_seconds(each), "GB": each.memory_info().rss / GB} for each in servers]
            print_table("shard", dict(enumerate(built)))
            right, wrong_song, cpu_ms = zip(*(ask(client, servers, query) for query in queries), strict=True)
    print_table(f"{songs} songs", by_condition(queries, right=right, wrong_song=wrong_song, cpu_ms=cpu_ms))


if __name__ == "__main__":
    typer.run(main)
