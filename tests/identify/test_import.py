import pytest

from tests.identify.sounds import HEADER, enrol, import_rows, tune
from tonearm_identify.api import SERVICE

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


async def test_a_repeated_import_adds_nothing(catalog):
    first, second = [
        (await import_rows(catalog, rows)).json() for rows in (ROWS, ROWS.upper().replace("HTTPS", "http"))
    ]
    assert [first[name] for name in ("rows", "songs_added", "movies_added", "links_added")] == [5, 4, 3, 3]
    assert [second[name] for name in ("songs_added", "movies_added", "movies_updated", "links_added")] == [0, 0, 0, 0]


async def test_an_import_fills_blanks_and_overwrites_nothing(catalog):
    await import_rows(catalog, "A,,Up,2009,Pete Docter,\n")
    await import_rows(catalog, "A,,UP,2009.0,Somebody Else,http://posters.example/up\n")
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
    assert (await catalog.get("/v1/catalog/export")).text.splitlines()[1:] == ["Skyfall,Adele,Skyfall,2012,,"]


async def test_an_export_reads_back_the_same_and_holds_no_formula(catalog, serving, database_url):
    await import_rows(catalog, ROWS)
    exported = (await catalog.get("/v1/catalog/export")).text
    assert exported.splitlines()[0] == HEADER.strip()
    assert "'=1+1,'-M-,Coco,2017,Lee Unkrich,https://posters.example/coco.jpg" in exported.splitlines()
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
        await import_rows(client, "Skyfall,Adele,Skyfall,2012,,\n")
        await client.delete("/v1/catalog/starter")
    async with serving(SERVICE, database_url=database_url) as client:
        kept = {song["title"]: song["movies"] for song in (await client.get("/v1/songs")).json()["items"]}
        assert await counts(client) == (2, 1)
    assert (kept["Eye of the Tiger"], kept["Skyfall"][0]["model_labelled"]) == ([], False)
