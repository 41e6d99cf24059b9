import asyncio

import pytest
import sqlalchemy as sa
from alembic.autogenerate import compare_metadata
from alembic.runtime.migration import MigrationContext

from tests.identify.sounds import cut, enrol, import_rows, titles_heard, tune, upload
from tonearm_identify.catalog import search, tables
from tonearm_identify.catalog.importing import offer_starter
from tonearm_identify.catalog.store import Catalog
from tonearm_shared.settings import Settings

OSCARS = (
    'Eye Of The Tiger,"Jim Peterik, Frankie Sullivan III",Rocky III,1982,,\n'
    'Skyfall,"Adele, Paul Epworth",Skyfall,2012,,\n'
)


def titles(items):
    return [item["title"] for item in items]


async def found(client, route, text):
    return titles((await client.get(route, params={"q": text})).raise_for_status().json()["items"])


async def test_a_recording_joins_the_imported_song_whose_credits_name_its_artist(catalog):
    await import_rows(catalog, OSCARS)
    (imported,) = (await catalog.get("/v1/songs?q=skyfall")).json()["items"]
    song = await enrol(catalog, tune(1), "SKYFALL", "Adele")
    assert (song["id"], song["artist"], song["credits"]) == (imported["id"], "Adele", "Adele, Paul Epworth")
    assert (titles(song["movies"]), song["possible_movies"]) == (["Skyfall"], [])
    assert (await import_rows(catalog, OSCARS)).json()["songs_added"] == 0


async def test_an_import_after_enrolment_gives_the_same_films(catalog):
    song = await enrol(catalog, tune(1), "Skyfall", "Adele")
    await import_rows(catalog, OSCARS)
    song = (await catalog.get(f"/v1/songs/{song['id']}")).json()
    assert (song["artist"], song["credits"], titles(song["movies"])) == ("Adele", "Adele, Paul Epworth", ["Skyfall"])
    assert await found(catalog, "/v1/songs", "skyfall") == ["Skyfall"]


async def test_a_row_with_other_credits_is_a_possible_film_until_confirmed(catalog):
    await import_rows(catalog, OSCARS + "Eye of the Tiger,,Persepolis,2007,,\n")
    song = await enrol(catalog, tune(1), "Eye of the Tiger (2006 Remaster)", "Survivor")
    assert (song["movies"], titles(song["possible_movies"])) == ([], ["Rocky III", "Persepolis"])

    link = f"/v1/movies/{song['possible_movies'][0]['id']}/songs/{song['id']}"
    await catalog.put(link)
    (match,) = (await upload(catalog, "/v1/identify", cut(tune(1), 4, 5))).json()["matches"]
    assert (titles(match["movies"]), titles(match["possible_movies"])) == (["Rocky III"], ["Persepolis"])
    assert [(await call(link)).status_code for call in (catalog.get, catalog.delete, catalog.get)] == [200, 204, 404]


@pytest.mark.parametrize(
    ("row", "title", "artist"),
    [
        ("Poetry,Queen Latifah", "Poetry", "Queen"),
        ("Poetry,Adele Adkins", "Poetry", "Adele"),
        ("Mưa,Sen", "Mùa", "Sen"),
    ],
)
async def test_a_name_inside_a_name_or_with_other_marks_gives_only_a_possible_film(catalog, row, title, artist):
    await import_rows(catalog, f"{row},Quay,2000,,\n")
    song = await enrol(catalog, tune(1), title, artist)
    assert (song["title"], song["movies"], titles(song["possible_movies"])) == (title, [], ["Quay"])


async def test_a_recording_is_stored_once_however_often_it_is_sent(catalog):
    replies = await asyncio.gather(*(upload(catalog, "/v1/songs", tune(1), title="One") for _ in range(3)))
    assert sorted(reply.status_code for reply in replies) == [200, 200, 201]
    assert (await catalog.get("/v1/catalog")).json()["recordings"] == 1


async def test_a_song_can_have_several_recordings_and_lose_one(catalog):
    one, other = [(await enrol(catalog, tune(seed), "One", "Band"))["id"] for seed in (1, 2)]
    song = (await catalog.post(f"/v1/songs/{one}/merge", json={"songs": [other]})).json()
    first, second = song["recordings"]
    assert titles((await catalog.get(f"/v1/songs?sha256={second['sha256']}")).json()["items"]) == ["One"]
    await catalog.delete(f"/v1/songs/{song['id']}/recordings/{first['id']}")
    assert [await titles_heard(catalog, cut(tune(seed), 3, 5)) for seed in (1, 2)] == [[], ["One"]]


@pytest.mark.parametrize(
    ("samples", "title", "cause"), [(tune(1), "", "title"), (tune(1) * 0, "A", "silent"), (tune(1)[:999], "A", "short")]
)
async def test_what_could_never_be_named_is_not_enrolled(catalog, samples, title, cause):
    reply = await upload(catalog, "/v1/songs", samples, title=title)
    assert (reply.status_code, cause in reply.json()["detail"]) == (422, True)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("PROUD corazon", ["Proud Corazón"]),
        ("gonzalez prou", ["Proud Corazón"]),
        ("acdc", ["T.N.T."]),
        ("ac/dc tnt", ["T.N.T."]),
        ("dont", ["Don't Stop"]),
        ("%", []),
        ("\\' | !(\0", []),
    ],
)
async def test_search_ignores_case_accents_and_punctuation(catalog, text, expected):
    await import_rows(catalog, "Proud Corazón,Anthony González,,,,\nT.N.T.,AC/DC,,,,\nDon't Stop,Fleetwood Mac,,,,\n")
    assert await found(catalog, "/v1/songs", text) == expected


@pytest.mark.parametrize(
    ("title", "word"),
    [
        ("春天的小河", "小河"),
        ("いつも何度でも", "何度"),
        ("となりのトトロ", "トトロ"),
        ("คิดถึงเธอทุกวันและทุกคืน", "เธอทุกวันและทุกคืน"),
        ("너를사랑해", "사랑"),
        ("恋するFortune", "fort"),
    ],
)
async def test_a_word_inside_an_unspaced_title_is_found(catalog, title, word):
    await import_rows(catalog, f"{title},,,,,\n,,{title},,,\n河小,,河小,,,\n")
    assert [await found(catalog, route, word) for route in ("/v1/songs", "/v1/movies")] == [[title], [title]]


async def test_a_films_name_finds_its_songs_after_those_of_that_name(catalog):
    await import_rows(catalog, "Eye,,Rocky III,,,\nRocky Raccoon,,,,,\nRocky,,Rocky III,,,\nOther,,Jaws,,,\n")
    first = (await catalog.get("/v1/songs?q=rocky&limit=2")).json()
    rest = (await catalog.get(first["next"])).json()
    assert titles(first["items"] + rest["items"]) == ["Rocky", "Rocky Raccoon", "Eye"]


async def test_pages_hold_each_result_once_while_earlier_ones_are_deleted(catalog):
    await import_rows(catalog, "".join(f",,Rocky {number},1980,,\n" for number in (100, 1, 20, 3, 40)))
    seen, page = [], "/v1/movies?q=rocky&limit=2"
    while page:
        reply = (await catalog.get(page)).json()
        seen, page = seen + titles(reply["items"]), reply["next"]
        await catalog.delete(f"/v1/movies/{reply['items'][0]['id']}")
    assert seen == ["Rocky 1", "Rocky 3", "Rocky 20", "Rocky 40", "Rocky 100"]


async def test_changes_are_searchable_and_cannot_make_a_double(catalog):
    movie = (await catalog.post("/v1/movies", json={"title": "Amelie", "year": 2001, "director": "Nobody"})).json()
    changed = await catalog.patch(f"/v1/movies/{movie['id']}", json={"director": "Jean-Pierre Jeunet"})
    assert (changed.json()["year"], await found(catalog, "/v1/movies", "jeunet")) == (2001, ["Amelie"])
    assert (await catalog.post("/v1/movies", json={"title": "AMELIE!", "year": 2001})).status_code == 409
    assert (await catalog.post("/v1/movies", json={"title": "Amelie", "year": 2001, "director": "Else"})).is_success
    assert (await catalog.patch(f"/v1/movies/{movie['id']}", json={"poster_url": "javascript:1"})).status_code == 422

    await import_rows(catalog, "One,Band,,,,\nTwo,Band,,,,\n")
    route = f"/v1/songs/{(await catalog.get('/v1/songs?q=two')).json()['items'][0]['id']}"
    assert (await catalog.patch(route, json={"title": "one!"})).status_code == 409
    await catalog.patch(route, json={"title": "Three"})
    assert await found(catalog, "/v1/songs", "band") == ["One", "Three"]


async def test_a_corrected_song_takes_the_place_and_films_of_its_namesake_without_audio(catalog):
    await import_rows(catalog, "Mrs. Robinson,Simon & Garfunkel,The Graduate,1967,,\n")
    first, second = [(await enrol(catalog, tune(seed), f"Track {seed}", "Nobody"))["id"] for seed in (1, 2)]
    right = {"title": "Mrs. Robinson", "artist": "Simon & Garfunkel"}
    assert titles((await catalog.patch(f"/v1/songs/{first}", json=right)).json()["movies"]) == ["The Graduate"]
    assert [song["id"] for song in (await catalog.get("/v1/songs?q=robinson")).json()["items"]] == [first]
    namesake = (await catalog.patch(f"/v1/songs/{second}", json=right)).json()
    assert (namesake["id"], namesake["movies"], titles(namesake["possible_movies"])) == (second, [], ["The Graduate"])


async def test_the_revision_moves_with_the_catalog_and_only_with_it(catalog):
    async def revision():
        return (await catalog.get("/v1/catalog")).json()["revision"]

    seen = [await revision()]
    for _ in range(2):
        await import_rows(catalog, OSCARS)
        seen.append(await revision())
    for _ in range(2):
        await enrol(catalog, tune(1), "One")
        seen.append(await revision())
    assert [seen.index(each) for each in seen] == [0, 1, 1, 3, 3]
    assert (await upload(catalog, "/v1/identify", tune(1))).json()["catalog_revision"] == seen[-1]


async def test_the_migrations_make_the_declared_tables_and_search_uses_their_index(identify_service):
    store = Catalog(Settings(database_url=identify_service[1]), offer_starter)
    options = {"version_table": "identify_version"}
    async with store.reading() as connection:
        differences = await connection.run_sync(
            lambda sync: compare_metadata(MigrationContext.configure(sync, opts=options), tables.METADATA)
        )
        await connection.execute(sa.text("SET LOCAL enable_seqscan = off"))
        query = search.statement(tables.songs, search.Search("tiger", None, 10))
        text = query.compile(connection.engine, compile_kwargs={"literal_binds": True})
        steps = (await connection.exec_driver_sql(f"EXPLAIN {text}")).scalars().all()
    await store.close()
    assert differences == []
    assert "songs_search" in " ".join(steps)
