import tempfile
from pathlib import Path

import asyncpg
import numpy as np
import pytest

from tests.identify.sounds import copy_of, tune
from tests.library.tracks import add, direction, titles
from tests.processes import run
from tests.sql import count
from tonearm.runtime.postgres import EmbeddedPostgres
from tonearm_library.api import SERVICE


async def similar(client, seed, **query):
    return await titles(client, f"/v1/tracks/{seed['id']}/similar", **query)


async def test_the_nearest_come_first_without_copies_or_other_models_vectors(library):
    seed = await add(library, "Seed", sound=tune(1))
    await add(library, "Far", angle=60)
    await add(library, "Near", angle=10)
    await add(library, "Copy", sound=copy_of(tune(1)))
    await add(library, "Other model", version="2")
    items = (await library.get(f"/v1/tracks/{seed['id']}/similar")).json()["items"]
    assert [(item["title"], item["similarity"]) for item in items] == [("Near", 0.9848), ("Far", 0.5)]


async def test_filters_apply_before_the_limit_however_few_tracks_pass(library, library_service, monkeypatch):
    seed, rare = await add(library, "Seed"), await add(library, "Rare", angle=170, genre="jazz")
    connection = await asyncpg.connect(library_service[1])
    vectors = np.array(direction(0)) + np.random.default_rng(0).normal(0, 0.05, (400, 64))
    await connection.executemany(
        """INSERT INTO tracks (sha256, recording, quality, path_count, missing, codec, sample_rate, search, genre,
            embedding_model, embedding) VALUES ($1, $1, 0, 0, false, '', 0, '', 'rock', 'default@1', $2)""",
        [(str(number), vector) for number, vector in enumerate(vectors.tolist())],
    )
    assert await connection.fetchval("SELECT to_regclass('tracks_embedding') IS NOT NULL")
    await connection.close()
    assert await similar(library, seed, genre="jazz", limit=1) == [rare["title"]]
    monkeypatch.setattr("tonearm_library.similar.EXACT_TRACKS", 0)  # as in a large library
    assert await similar(library, seed, genre="jazz", limit=1) == [rare["title"]]


async def test_mix_keeps_neighbouring_keys_and_near_half_or_double_tempos(library):
    seed = await add(library, "Seed", key="12A", tempo=100)
    good = {"1A": 105.9, "11A": 94.1, "12B": 52, "12A": 190}
    for angle, (key, tempo) in enumerate([*good.items(), ("2A", 100), ("1B", 100), ("12A", 107), ("12A", None)]):
        await add(library, f"{key} {tempo}", key=key, tempo=tempo, angle=angle)
    assert await similar(library, seed, mix=True) == [f"{key} {tempo}" for key, tempo in good.items()]
    assert (await similar(library, seed, mix=True, with_seed=True, order="mix"))[0] == "Seed"


@pytest.mark.parametrize(("values", "reason"), [({"vector": []}, "not_music"), ({"tempo": None}, "no_beat")])
async def test_a_seed_that_cannot_be_compared_says_why(library, values, reason):
    seed = await add(library, "Seed", **values)
    await add(library, "Other")
    route = f"/v1/tracks/{seed['id']}/similar?mix=true"
    assert (await library.get(route)).json() == {"items": [], "reason": reason}
    assert (await library.get(f"{route}&format=m3u8")).status_code == 409


async def test_a_backup_restores_without_pgvector_and_similarity_comes_with_it(
    library, library_service, serving, database_url, tmp_path
):
    seed = await add(library, "Seed", path="/m/tab\tbed.mp3", sound=tune(1))
    await add(library, "Near", angle=10)
    assert run("backup", tmp_path / "backup.zip", database_url=library_service[1]).returncode == 0
    # Only a superuser may install the extension, so to this role the database is one without it.
    admin = await asyncpg.connect(database_url)
    await admin.execute(
        f"""CREATE ROLE plain LOGIN; GRANT ALL ON SCHEMA public TO plain;
        GRANT CREATE ON DATABASE {await admin.fetchval("SELECT current_database()")} TO plain"""
    )
    plain_url = database_url.replace("//postgres@", "//plain@")
    restored = run("restore", tmp_path / "backup.zip", database_url=plain_url)
    assert restored.returncode == 0, restored.stderr
    async with serving(SERVICE, database_url=plain_url) as client:
        assert (await client.get(f"/v1/tracks/{seed['id']}")).json() == seed
        assert (await add(client, "Copy", sound=copy_of(tune(1))))["recording"] == seed["recording"]
        refusal = await client.get(f"/v1/tracks/{seed['id']}/similar")
        assert (refusal.status_code, "pgvector" in refusal.json()["detail"]) == (503, True)
        await admin.execute(
            'CREATE SCHEMA "Ext"; CREATE EXTENSION vector SCHEMA "Ext"; GRANT USAGE ON SCHEMA "Ext" TO plain'
        )
        assert await similar(client, seed) == ["Near"]
    assert run("migrate", database_url=plain_url).returncode == 0
    assert await admin.fetchval("SELECT to_regclass('tracks_embedding') IS NOT NULL")
    await admin.close()


async def test_a_processor_that_cannot_run_the_embedded_pgvector_finds_similar_tracks_without_it(serving, monkeypatch):
    monkeypatch.setattr("tonearm.runtime.postgres.PGVECTOR_TRIAL", "COPY (SELECT) TO PROGRAM 'kill -ILL $PPID'")
    with tempfile.TemporaryDirectory() as home, EmbeddedPostgres(Path(home)).running() as url:
        async with serving(SERVICE, database_url=url) as client:
            seed = await add(client, "Seed", angle=170)
            await add(client, "Far", angle=230)
            await add(client, "Near", angle=160)
            items = (await client.get(f"/v1/tracks/{seed['id']}/similar")).json()["items"]
        assert [(item["title"], item["similarity"]) for item in items] == [("Near", 0.9848), ("Far", 0.5)]
        assert await count(url, "pg_extension WHERE extname = 'vector'") == 0
