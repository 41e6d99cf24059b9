import asyncio
import shutil
from contextlib import asynccontextmanager
from pathlib import Path

import asyncpg
import pytest
from structlog.testing import capture_logs

from tests.identify.sounds import cut, enrol, recording, titles_heard, tune, upload
from tests.sql import execute
from tonearm_identify.api import SERVICE
from tonearm_identify.catalog import enrolment
from tonearm_identify.catalog.importing import offer_starter
from tonearm_identify.catalog.songs import delete_song
from tonearm_identify.catalog.store import Catalog
from tonearm_identify.features import fingerprint, pack
from tonearm_identify.index import live
from tonearm_identify.index.layout import Entry, plan
from tonearm_identify.matching import verifier
from tonearm_identify.matching.candidates import LocalFinder
from tonearm_identify.matching.clips import identify_clip
from tonearm_identify.matching.peaks import Peaks
from tonearm_identify.matching.verifier import SHIPPED
from tonearm_identify.training.dataset import index_of
from tonearm_shared.problems import Unavailable
from tonearm_shared.settings import Settings


def entries(ids, peak_count=7500):
    return [Entry(number, number, f"{number:032x}", peak_count, 240.0) for number in ids]


def songs_in(index):
    return sorted(song for part in index for song in part.song_ids.tolist() if song)


@pytest.fixture
async def store(database_url):
    catalog = Catalog(Settings(database_url=database_url), offer_starter)
    yield catalog
    await catalog.close()


async def add(store, seed):
    async with store.writing() as connection:
        return (await enrolment.enrol(connection, f"Tune {seed}", "", fingerprint(recording(tune(seed)))))[0]


@asynccontextmanager
async def away(postgres, url):
    """While this lasts, the database at `url` does not exist. Yields a function that puts another in its place."""
    admin = await asyncpg.connect(postgres.url)

    def name(address):
        return address.partition("?")[0].rpartition("/")[2]

    async def rename(old, new):
        await admin.execute(f"ALTER DATABASE {old} ALLOW_CONNECTIONS false")
        await admin.execute("SELECT pg_terminate_backend(pid, 5000) FROM pg_stat_activity WHERE datname = $1", old)
        await admin.execute(f"ALTER DATABASE {old} RENAME TO {new}; ALTER DATABASE {new} ALLOW_CONNECTIONS true")

    await rename(name(url), f"{name(url)}_away")
    yield lambda other=None: rename(name(other) if other else f"{name(url)}_away", name(url))
    await admin.close()


def test_an_enrolment_or_a_deletion_rebuilds_one_block_of_a_large_catalog():
    before = plan(entries(range(1, 20_001)))
    for ids, rebuilt in ((range(1, 20_002), 2), (range(2, 20_001), 1022)):
        after = plan(entries(ids))
        assert [len(block) for name, block in after.items() if name not in before] == [rebuilt]
    assert len(before) == 24


def test_long_recordings_make_more_blocks_and_not_larger_ones():
    assert max(map(len, plan(entries(range(1, 2000), peak_count=110_000)).values())) == 64


def test_a_fingerprint_stored_in_format_1_still_matches():
    stored = Peaks.from_bytes(Path(__file__).with_name("tune-1.format-1.peaks").read_bytes())
    model = verifier.Verifier.load(SHIPPED / verifier.NAME)
    (named,) = identify_clip(LocalFinder(index_of([pack(stored, b"", 20, None)])), model, recording(cut(tune(1), 6, 5)))
    assert named.offset == pytest.approx(6, abs=0.05)


async def test_a_replica_sees_enrolments_and_deletions_at_its_next_request(store, tmp_path):
    replica = live.LiveIndex(store, tmp_path)
    first = await add(store, 1)
    await replica.tidy()
    (old_file,) = tmp_path.iterdir()
    second = await add(store, 2)
    assert songs_in((await replica.current())[0]) == [first, second]
    async with store.writing() as connection:
        await delete_song(connection, first)
    assert songs_in((await replica.current())[0]) == [second]
    await replica.tidy()
    assert [file == old_file for file in tmp_path.iterdir()] == [False]


async def test_any_number_of_shards_hold_each_song_once(store, tmp_path):
    songs = [await add(store, seed) for seed in range(6)]
    for count in (3, 2):
        shards = [live.LiveIndex(store, tmp_path, number, count) for number in range(count)]
        held = [songs_in((await shard.current())[0]) for shard in shards]
        assert (sorted(song for part in held for song in part), set(map(len, held))) == (songs, {6 // count})


async def test_a_query_does_not_wait_for_a_writer(store, tmp_path):
    song = await add(store, 1)
    async with store.writing() as connection:
        await delete_song(connection, song)
        index, _ = await asyncio.wait_for(live.LiveIndex(store, tmp_path).current(), 60)
    assert songs_in(index) == [song]


async def test_a_large_index_is_not_ready_until_it_is_built(store, tmp_path, monkeypatch):
    monkeypatch.setattr(live, "MAX_PATCH_PEAKS", 10)
    song, replica = await add(store, 1), live.LiveIndex(store, tmp_path)
    with pytest.raises(Unavailable, match="being built"):
        await replica.current(patience=0)
    await replica.tidy()
    assert songs_in((await replica.current())[0]) == [song]


@pytest.mark.parametrize("damage", [lambda data: b"", lambda data: data[:-9], lambda data: data[:-9] + bytes(9)])
async def test_a_damaged_file_is_rebuilt(store, tmp_path, damage):
    await add(store, 1)
    await live.LiveIndex(store, tmp_path).tidy()
    (file,) = tmp_path.iterdir()
    sound = file.read_bytes()
    file.write_bytes(damage(sound))
    await live.LiveIndex(store, tmp_path).tidy()
    assert file.read_bytes() == sound


async def test_a_file_that_is_cut_short_in_use_is_logged_and_written_again(store, tmp_path):
    song, replica = await add(store, 1), live.LiveIndex(store, tmp_path)
    await replica.tidy()
    (file,) = tmp_path.iterdir()
    sound = file.read_bytes()
    file.write_bytes(b"")
    finder, model = LocalFinder((await replica.current())[0]), verifier.Verifier.load(SHIPPED / verifier.NAME)
    assert [each.song_id for each in identify_clip(finder, model, recording(cut(tune(1), 6, 5)))] == [song]
    with capture_logs() as logs:
        await replica.tidy()
    assert ([line["file"] for line in logs], file.read_bytes() == sound) == ([file.name], True)


async def test_a_restart_reads_the_file_that_is_there(store, tmp_path):
    song = await add(store, 1)
    await asyncio.gather(*(live.LiveIndex(store, tmp_path).tidy() for _ in range(2)))
    (file,) = tmp_path.iterdir()
    inode, restarted = file.stat().st_ino, live.LiveIndex(store, tmp_path)
    await restarted.tidy()
    assert (songs_in((await restarted.current())[0]), file.stat().st_ino) == ([song], inode)


async def test_a_full_disk_leaves_the_index_in_memory(store, tmp_path, monkeypatch):
    usage = shutil.disk_usage(tmp_path)._replace(free=0)
    monkeypatch.setattr(shutil, "disk_usage", lambda _: usage)
    song, replica = await add(store, 1), live.LiveIndex(store, tmp_path)
    await replica.tidy()
    assert (songs_in((await replica.current())[0]), list(tmp_path.iterdir())) == ([song], [])


async def test_the_service_starts_without_its_database_and_recovers(serving, postgres, database_url):
    async with away(postgres, database_url) as restore, serving(SERVICE, database_url=database_url) as client:
        assert [(await client.get(route)).status_code for route in ("/healthz", "/readyz", "/v1/songs")] == [
            200,
            503,
            503,
        ]
        assert "retry-after" in (await upload(client, "/v1/identify", tune(1))).headers
        await restore()
        assert (await client.get("/readyz")).status_code == 200


async def test_a_replaced_database_is_noticed_though_its_ids_are_the_same(serving, postgres, new_database, tmp_path):
    url, other_url, clips = await new_database(), await new_database(), [cut(tune(seed), 2, 5) for seed in (1, 2)]
    async with serving(SERVICE, database_url=other_url, home=tmp_path) as other:
        new = await enrol(other, tune(2), "New")
    async with serving(SERVICE, database_url=url, home=tmp_path) as client:
        assert (await enrol(client, tune(1), "Old"))["id"] == new["id"]
        assert [await titles_heard(client, clip) for clip in clips] == [["Old"], []]
        async with away(postgres, url) as restore:
            await restore(other_url)
        assert [await titles_heard(client, clip) for clip in clips] == [[], ["New"]]


async def test_a_database_that_was_emptied_gets_its_tables_again(serving, database_url):
    async with serving(SERVICE, database_url=database_url) as client:
        await enrol(client, tune(1), "One")
        await execute(database_url, "DROP SCHEMA public CASCADE; CREATE SCHEMA public")
        await client.get("/readyz")
        assert await titles_heard(client, cut(tune(1), 2, 5)) == []
