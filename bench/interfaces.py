"""Each feature through each interface. A measure is its name, its unit and its value."""

import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

from bench import tables
from bench.harness import TONEARM, Served, environment, seconds
from tonearm_shared.samples import SAMPLES

REPEATS, LOADED, AT_ONCE = 5, 12, 4
ROWS = 100_000
JOB_POLL_SECONDS = 0.02
CSV = {"content-type": "text/csv"}
ALONE, TOGETHER = "`/v1/analyze`, MP3", f"The same, each of {AT_ONCE} at once"

Measure = tuple[str, str, float]


def median_seconds(work: Callable[[], object], repeats: int = REPEATS) -> float:
    return statistics.median(seconds(work) for _ in range(repeats))


def analyses(server: Served, songs: Mapping[str, Path]) -> Iterator[Measure]:
    mp3, idle = songs["MP3"], server.megabytes()
    server.analyze(mp3)
    yield "From a new home to the first answer", "s", time.perf_counter() - server.started
    server.enrol_samples()
    yield ALONE, "s", median_seconds(partial(server.analyze, mp3))
    with ThreadPoolExecutor(AT_ONCE) as pool:
        yield TOGETHER, "s", seconds(lambda: list(pool.map(server.analyze, [mp3] * LOADED))) / LOADED
        with server.watching_memory() as readings:  # apart, since reading it slows the server
            list(pool.map(server.analyze, [mp3] * 2 * AT_ONCE))
    for name in [name for name in songs if name != "MP3"]:
        yield f"`/v1/analyze`, {name}", "s", median_seconds(partial(server.analyze, songs[name]), 3)
    yield "The MP3 as a job", "s", median_seconds(partial(run_job, server, mp3), 3)
    yield "`/v1/hits/rank`, MP3", "s", median_seconds(lambda: server.post("/v1/hits/rank", mp3).raise_for_status())
    yield "Memory of `tonearm serve` at its start", "MB", idle
    yield f"Memory with {AT_ONCE} requests at once", "MB", max(readings)


def run_job(server: Served, song: Path) -> None:
    address = server.post("/v1/jobs", song).raise_for_status().headers["location"]
    while (status := server.client.get(address).json()["status"]) != "done":
        if status == "failed":
            raise SystemExit("The job failed, so its time means nothing.")
        time.sleep(JOB_POLL_SECONDS)


def large_tables(server: Served) -> Iterator[Measure]:
    def post(route: str, body: bytes) -> float:
        return server.client.post(route, content=body, headers=CSV).raise_for_status().elapsed.total_seconds()

    for chart, artists in tables.ARTISTS.items():
        yield f"Ranking {ROWS:,} rows on `{chart}`", "s", post("/v1/hits/rank", tables.schedule(artists, ROWS))
    yield f"Outliers in {ROWS:,} rows", "s", post("/v1/liveness/outliers", tables.audio_features(ROWS))
    yield f"Importing {ROWS:,} songs in films", "s", post("/v1/catalog/import", tables.songs_in_films(ROWS))
    yield "Exporting them", "s", seconds(lambda: server.client.get("/v1/catalog/export").raise_for_status())


def commands(checkout: Path | None, mp3: Path) -> Iterator[Measure]:
    """From start to exit, with no server running."""
    with tempfile.TemporaryDirectory() as home:
        table, copy = Path(home, "releases.csv"), Path(home, "song.mp3")
        table.write_text("title,artist_name\nPaper Moons,Drake\n")

        def run(*arguments: str | Path) -> None:
            subprocess.run([*TONEARM, *arguments], env=environment(home, checkout), check=True, capture_output=True)

        def analyze_new_file() -> None:
            copy.write_bytes(mp3.read_bytes() + str(time.time_ns()).encode())  # which the ledger does not know
            run("analyze", copy)

        run("catalog", "add", "--samples")
        yield "`tonearm analyze`, MP3", "s", median_seconds(analyze_new_file)
        yield "`tonearm identify`, a sample", "s", median_seconds(partial(run, "identify", SAMPLES["canon"].path))
        yield "`tonearm catalog search`", "s", median_seconds(partial(run, "catalog", "search", "canon"))
        yield "`tonearm hits`, one row", "s", median_seconds(partial(run, "hits", table))
