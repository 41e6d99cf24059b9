"""How quickly a large library answers, and how much room a track takes.

    python -m bench.library_scale BACKUP [--sizes 20000 --sizes 200000]

BACKUP is `tonearm backup` of a real library. It is grown with SYNTHETIC tracks: each has a real track's values, shaken,
and an embedding between that track's and a draw from the Gaussian of them all. Synthetic tracks have no stored
analysis, which no query here reads. Times are the CPU time of the server and its database together.
"""

import asyncio
import subprocess
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Annotated, Any

import asyncpg
import numpy as np
import psutil
import typer

from bench.harness import SONG_SECONDS, TONEARM, Served, environment, served
from tonearm.runtime.postgres import EmbeddedPostgres
from tonearm_library.tables import tracks
from tonearm_library.vectors import INDEX, VECTOR
from tonearm_shared.contract.genre import FEATURES, MOODS
from tonearm_shared.keys import Key

QUERIES = 20
ROW_BYTES = """pg_total_relation_size('tracks') + pg_total_relation_size('track_paths')
    + pg_relation_size('track_answers') + pg_indexes_size('track_answers')"""
OWN_SHARE = 0.7  # of a synthetic embedding's variance that is its real track's
COPY_SHARE = 0.05
CALM = "mood=relaxed&min_instrumentalness=0.5&min_tempo=90&max_tempo=110&live=false"
LISTS = ("genre=rock&sort=-energy", CALM, "camelot=8A&min_tempo=120&max_tempo=126&sort=title", "q=word123&best=true")
# Each filter of `similar`, and the same in SQL for the exact answer.
FILTERS = {
    "": "true",
    "limit=100": "true",
    "genre=rock": "genre = 'rock'",
    "min_tempo=120&max_tempo=130&live=false": "tempo BETWEEN 120 AND 130 AND live IS NOT true",
    CALM: "mood = 'relaxed' AND instrumentalness >= 0.5 AND tempo BETWEEN 90 AND 110 AND live IS NOT true",
    "mix=true": "camelot = ANY('{{{keys}}}') AND least(abs(tempo / {tempo} - 1), abs(tempo * 2 / {tempo} - 1), "
    "abs(tempo / 2 / {tempo} - 1)) <= 0.06",
}
SHAKEN = {
    **{name: f"abs(1 - abs(1 - {name} - (random() - 0.5) / 5))" for name in (*FEATURES, *MOODS)},
    **{name: f"{name} * (0.96 + 0.08 * random())" for name in ("tempo", "loudness")},
    **dict.fromkeys(("duration", "sounding_seconds"), "120 + 120 * (random() + random())"),
    **dict.fromkeys(("title", "title_key"), "md5(n::text)"),
    "sha256": "encode(sha256(n::text::bytea), 'hex')",
    "recording": f"left(md5((n - (random() < {COPY_SHARE})::int)::text), 16)",
    "sketch": "('x' || encode(sha256(n::text::bytea), 'hex'))::bit(256)",
    "search": "array_to_tsvector(ARRAY['word' || n % 5000, 'name' || n % 9973, md5(n::text)])",
    "embedding": "vector",
    "path_count": "1",
}


async def grow(database: asyncpg.Connection, real: Sequence[Any], size: int) -> None:
    rng, vectors = np.random.default_rng(size), np.array([row["embedding"] for row in real])
    last, count = await database.fetchrow("SELECT max(id), count(*) FROM tracks")
    models, mean = rng.integers(len(real), size=size - count), vectors.mean(axis=0)
    noise = rng.multivariate_normal(0 * mean, np.cov(vectors.T), len(models))
    made = mean + np.sqrt(OWN_SHARE) * (vectors[models] - mean) + np.sqrt(1 - OWN_SHARE) * noise
    made /= np.linalg.norm(made, axis=1, keepdims=True)
    await database.execute(f"DROP INDEX IF EXISTS {INDEX}; CREATE TEMP TABLE made (n int, model bigint, vector real[])")
    rows = ((count + n, real[model]["id"], made[n].tolist()) for n, model in enumerate(models))
    await database.copy_records_to_table("made", records=rows)
    names = [column.name for column in tracks.c if column.name != "id"]
    await database.execute(f"""
        SELECT setseed(0);
        INSERT INTO tracks ({", ".join(names)})
        SELECT {", ".join(SHAKEN.get(name, name) for name in names)} FROM made JOIN tracks ON id = model ORDER BY n;
        INSERT INTO track_paths SELECT '/music/artist/album/' || title || '.mp3', id FROM tracks WHERE id > {last};
        INSERT INTO track_answers (track_id, models, analysis)
        SELECT id, (SELECT models FROM track_answers LIMIT 1), '' FROM tracks WHERE id > {last};
        DROP TABLE made""")
    await database.execute("VACUUM ANALYZE")


def cpu_ms(server: Served, calls: Sequence[Callable[[], Any]]) -> tuple[float, list[Any]]:
    """The mean of the calls, and their results."""

    def spent() -> float:
        total = 0.0
        for process in server.family():
            with suppress(psutil.NoSuchProcess):
                total += sum(process.cpu_times()[:4])
        return total

    before = spent()
    results = [call() for call in calls]
    return 1000 * (spent() - before) / len(calls), results


async def measure(server: Served, database: asyncpg.Connection) -> None:
    def get(route: str) -> Any:
        return server.client.get(route).raise_for_status().json()

    def report() -> int:
        page, groups = {"next": "/v1/tracks/duplicates"}, 0
        while page["next"]:
            groups += len((page := get(page["next"]))["items"])
        return groups

    for query in LISTS:
        get(f"/v1/tracks?{query}")
        print(f"list {query}: {cpu_ms(server, [partial(get, f'/v1/tracks?{query}')] * QUERIES)[0]:.0f} ms")
    seeds = await database.fetch(
        "SELECT * FROM tracks WHERE embedding_model > '' AND tempo > 0 AND camelot > '' ORDER BY sha256 LIMIT $1",
        QUERIES,
    )
    for query, condition in FILTERS.items():
        ms, replies = cpu_ms(server, [partial(get, f"/v1/tracks/{seed['id']}/similar?{query}") for seed in seeds])
        shares = []
        for seed, reply in zip(seeds, replies, strict=True):
            keys = ",".join(key.camelot for key in Key.parse(seed["camelot"]).compatible())
            exact = await database.fetch(
                f"""SELECT id FROM tracks WHERE recording <> $1 AND {condition.format(keys=keys, tempo=seed["tempo"])}
                AND embedding IS NOT NULL ORDER BY 0 + (embedding::{VECTOR} <#> $2::real[]::{VECTOR}) LIMIT 10""",
                *(seed["recording"], seed["embedding"]),
            )
            shares += [row["id"] in {item["id"] for item in reply["items"][:10]} for row in exact]
        print(f"similar {query}: {ms:.0f} ms, with {np.mean(shares):.1%} of the exact ten nearest")
    ms, (groups,) = cpu_ms(server, [report])
    print(f"duplicates: {groups:,} groups in {ms / 1000:.1f} s")


async def run(server: Served, sizes: list[int]) -> None:
    database = await asyncpg.connect(EmbeddedPostgres(server.home).url)
    real = await database.fetch("SELECT id, embedding FROM tracks WHERE embedding IS NOT NULL ORDER BY id")
    rates = await database.fetch("""
        SELECT (length(analysis) + length(events) + length(signature)) / duration
        FROM tracks JOIN track_answers ON id = track_id WHERE duration > 90 AND events IS NOT NULL""")
    answers_kb = SONG_SECONDS * np.percentile([row[0] for row in rates] or [np.nan], [50, 100]) / 1000
    for size in sizes:
        await grow(database, real, size)
        began = time.perf_counter()
        subprocess.run([*TONEARM, "migrate"], env=environment(server.home), check=True, capture_output=True)
        print(f"\n{size:,} tracks, of which {len(real):,} real. The index took {time.perf_counter() - began:.0f} s.")
        await measure(server, database)
        median, most = answers_kb + await database.fetchval(f"SELECT {ROW_BYTES}") / size / 1000
        print(
            f"a four-minute track with its indexes: {median:.1f} kB, and at most {most:.1f} ({len(rates)} real songs)"
        )
    await database.close()


def main(backup: Path, sizes: Annotated[list[int] | None, typer.Option()] = None) -> None:
    with served() as server:
        subprocess.run([*TONEARM, "restore", "--replace", backup], env=environment(server.home), check=True)
        asyncio.run(run(server, sorted(sizes or [20_000, 200_000])))


if __name__ == "__main__":
    typer.run(main)
