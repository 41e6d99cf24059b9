import random

import pytest

from tests.identify.sounds import HEADER, enrol, import_rows, tune
from tonearm_identify.api import SERVICE
from tonearm_identify.catalog import bulk, exporting

ROWS = (
    "\"Baby, It's Cold Outside\",Frank Loesser,Neptune's Daughter,1949,,\n"
    "Jálale,,Coco,2017,Lee Unkrich,https://posters.example/coco.jpg\n"
    "=1+1,-M-,Coco,2017,,\n"
    "No Film Yet,Band,,,,\n"
    ",,No Songs Yet,,,\n"
)


async def counts(client):
    summary = (await client.get("/v1/catalog")).json()
    return summary["songs"], summary["movies"]


async def assert_export_changes_nothing(client):
    before, export = (await client.get("/v1/catalog")).json(), (await client.get("/v1/catalog/export")).content
    report = (await client.post("/v1/catalog/import", content=export)).raise_for_status().json()
    assert [name for name, value in report.items() if value] == ["rows"]
    assert (await client.get("/v1/catalog")).json() == before
    return export


async def test_a_repeated_import_adds_nothing(catalog):
    first, second = [
        (await import_rows(catalog, rows)).json() for rows in (ROWS, ROWS.upper().replace("HTTPS", "http"))
    ]
    assert [first[name] for name in ("rows", "songs_added", "movies_added", "links_added")] == [5, 4, 3, 3]
    assert [second[name] for name in ("songs_added", "movies_added", "movies_updated", "links_added")] == [0, 0, 0, 0]


async def test_songs_stored_in_parts_keep_their_order_and_their_films(catalog, monkeypatch):
    monkeypatch.setattr(bulk, "COPIED_ROWS", 2)
    titles = ["Zebra", "\\N", "Tab\there", "\\.", "NULL", "Apple"]
    await import_rows(catalog, "Earlier,,Earlier,,,\n")
    await import_rows(catalog, "".join(f"{title},,Film {at},,,\n" for at, title in enumerate(titles)))
    _, *songs = (await catalog.get("/v1/songs")).json()["items"]
    assert [(song["title"], song["artist"], song["movies"][0]["title"]) for song in songs] == [
        (title, "", f"Film {at}") for at, title in enumerate(titles)
    ]
    await assert_export_changes_nothing(catalog)


async def test_an_import_fills_blanks_and_overwrites_nothing(catalog):
    await import_rows(catalog, "A,,Up,2009,Pete Docter,\n")
    report = (await import_rows(catalog, "a!,,UP,2009.0,P. Docter,http://posters.example/up\n")).json()
    assert (report["merged"], report["ignored"], {note["row"] for note in report["notes"]}) == (2, 1, {2})
    (movie,) = (await catalog.get("/v1/movies")).json()["items"]
    assert (movie["title"], movie["director"], movie["poster_url"]) == (
        "Up",
        "Pete Docter",
        "http://posters.example/up",
    )


async def test_every_bad_row_is_named_and_nothing_is_imported(catalog):
    rows = "Good,,Film,1999,,\n,Band,Film,1999,,\nA,,Film,99,,\nB,,,1999,,\nC,,Film,,,javascript:alert(1)\n"
    reply = await import_rows(catalog, rows)
    assert (reply.status_code, [bad["row"] for bad in reply.json()["rows"]]) == (422, [3, 4, 5, 6])
    assert 'Row 4: "99" is not a year' in reply.json()["detail"]
    assert await counts(catalog) == (0, 0)


@pytest.mark.parametrize(
    "text",
    [
        "\ufeffTitle;Performer;Movie;Year\r\nSkyfall;Adele;Skyfall;2012\r\n;;;\r\n",
        'film\tyear\tsong\tartist\tnote\nSkyfall\t"2,012"\t Skyfall \tAdele\tgood\n',
    ],
)
async def test_a_spreadsheet_reads_as_the_clean_file(catalog, text):
    await catalog.post("/v1/catalog/import", content=text)
    assert (await catalog.get("/v1/catalog/export")).text.splitlines()[1:] == [
        "Skyfall,Adele,Skyfall,2012,,,,,,,,false"
    ]


async def test_an_export_reads_back_the_same_and_holds_no_formula(catalog, serving, database_url):
    await import_rows(catalog, ROWS)
    for seed, film in ((1, "Jaws"), (2, "Hook")):
        song = await enrol(catalog, tune(seed), "Main Title", "Composer")
        movie = (await catalog.post("/v1/movies", json={"title": film})).json()
        await catalog.put(f"/v1/movies/{movie['id']}/songs/{song['id']}")
    exported = (await catalog.get("/v1/catalog/export")).text
    assert exported.splitlines()[0] == f"\ufeff{HEADER.strip()},composer,publisher,album,isrc,namesake,model_labelled"
    assert "'=1+1,'-M-,Coco,2017,Lee Unkrich,https://posters.example/coco.jpg," in exported
    await assert_export_changes_nothing(catalog)
    async with serving(SERVICE, database_url=database_url) as other:
        await other.delete("/v1/catalog/starter")
        await other.post("/v1/catalog/import", content=exported)
        assert (await other.get("/v1/catalog/export")).text == exported
        assert (await other.get("/v1/songs?q=1")).json()["items"][0]["title"] == "=1+1"


async def test_the_starter_list_is_there_at_first_and_stays_away_once_deleted(serving, database_url):
    async with serving(SERVICE, database_url=database_url) as client:
        assert (await counts(client))[0] > 300
        song = await enrol(client, tune(1), "Eye of the Tiger", "Survivor")
        assert [(film["title"], film["model_labelled"]) for film in song["movies"]] == [("Rocky III", True)]
        await assert_export_changes_nothing(client)
        assert (await import_rows(client, "Skyfall,Adele,Skyfall,2012,,\n")).json()["links_confirmed"] == 1
        await client.delete("/v1/catalog/starter")
    async with serving(SERVICE, database_url=database_url) as client:
        kept = {song["title"]: song["movies"] for song in (await client.get("/v1/songs")).json()["items"]}
        assert await counts(client) == (2, 1)
    assert (kept["Eye of the Tiger"], kept["Skyfall"][0]["model_labelled"]) == ([], False)


@pytest.mark.parametrize(
    ("imports", "films"),
    [
        (["Up,2009,Ann Lee", "Up,2009,Bo Kim"], [(2009, "Ann Lee"), (2009, "Bo Kim")]),
        (["Up,2009,Ann Lee", "Up,,"], [(2009, "Ann Lee")]),
        (["Up,,", "Up,2009,Ann Lee"], [(2009, "Ann Lee")]),
        (["Up,,|Up,2009,"], [(2009, None)]),
        (["Up,1976,|Up,2009,", "Up,,"], [(1976, None), (2009, None), (None, None)]),
        (["Up,,", "Up,1976,|Up,2009,"], [(None, None), (1976, None), (2009, None)]),
        (["Up,1976,Bo Kim|Up,2009,Ann Lee", "Up,,Ann Lee"], [(1976, "Bo Kim"), (2009, "Ann Lee")]),
        (["Up,2009,|Úp,2009,"], [(2009, None), (2009, None)]),
    ],
)
async def test_a_row_joins_a_film_only_if_it_can_mean_no_other(catalog, imports, films):
    for rows in imports:
        await import_rows(catalog, "".join(f"Song,,{film},\n" for film in rows.split("|")))
    assert [(film["year"], film["director"]) for film in (await catalog.get("/v1/movies")).json()["items"]] == films
    await assert_export_changes_nothing(catalog)


async def test_details_reach_an_enrolled_song_and_an_isrc_tells_songs_apart(catalog):
    song = await enrol(catalog, tune(1), "Heroes (2017 Remaster)", "Band")
    rows = "Heroes,Band,,Ann Lee,Lee Music,GB-AAA-77-00001\nHeroes,Band,,Bo Kim,,gbaaa7700001\nSolo,,,,,A\nSolo,,,,,B\n"
    reply = await catalog.post("/v1/catalog/import", content="song,artist,film,composer,publisher,isrc\n" + rows)
    assert [(note["row"], note["kind"]) for note in reply.json()["notes"]] == [(3, "ignored")]
    stored = (await catalog.get("/v1/songs")).json()["items"]
    assert stored[0]["id"] == song["id"]
    assert [(each["composer"], each["publisher"], each["isrc"]) for each in stored] == [
        ("Ann Lee", "Lee Music", None),
        ("Ann Lee", "Lee Music", "GBAAA7700001"),
        (None, None, "A"),
        (None, None, "B"),
    ]
    await assert_export_changes_nothing(catalog)


@pytest.mark.parametrize("limit", [{"max_rows": 50}, {"max_table_bytes": 2000}])
async def test_an_export_past_a_tables_limits_imports_in_parts(serving, identify_service, catalog, monkeypatch, limit):
    monkeypatch.setattr(exporting, "READ_ROWS", 40)
    rows = "".join(f'"Song, {number}",Band,Film {number % 7},1999,,\n' for number in range(100))
    await import_rows(catalog, rows)
    async with serving(SERVICE, database_url=identify_service[1], **limit) as small:
        export = await assert_export_changes_nothing(small)
        assert (await import_rows(small, rows)).status_code == 413
        refusal = await small.post("/v1/catalog/import", content=export.replace(b"Band", b"New") + b"A,,B,soon\n")
        assert ([bad["row"] for bad in refusal.json()["rows"]], await counts(small)) == ([102], (100, 7))


@pytest.mark.parametrize("seed", range(3))
async def test_whatever_was_done_before_an_export_changes_nothing(catalog, seed):
    pick = random.Random(seed).choice
    titles = ["Main Title", "MAIN TITLE", "Mưa", "Mùa", "Mưa (Remastered)"]
    artists, films = (
        ["", "Ann", "ann", "Ann; Bo", "Ann Lee"],
        ["Up,,", "UP,2009,", "Up,2009,Cy", "Up,2009,Di", "Reef,,"],
    )
    for step in range(14):
        songs = [song["id"] for song in (await catalog.get("/v1/songs")).json()["items"]] or [0]
        if (action := pick(["import", "import", "enrol", "enrol", "merge", "edit"])) == "import":
            rows = (f"{pick(titles)},{pick(artists)},{pick([*films, ',,'])},{pick(['', 'A', 'B'])}\n" for _ in range(3))
            table = "song,artist,film,year,director,isrc\n" + "".join(rows)
            (await catalog.post("/v1/catalog/import", content=table)).raise_for_status()
        elif action == "enrol":
            await enrol(catalog, tune(step % 5, 3), pick(titles), pick(artists))
        elif action == "merge":
            await catalog.post(f"/v1/songs/{pick(songs)}/merge", json={"songs": [pick(songs)]})
        else:
            await catalog.patch(f"/v1/songs/{pick(songs)}", json={"title": pick(titles), "composer": pick(artists)})
    await assert_export_changes_nothing(catalog)
