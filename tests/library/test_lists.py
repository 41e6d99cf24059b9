import csv
import io

import pytest
from pyrekordbox import RekordboxXml
from traktor_nml_utils import TraktorCollection

from tests.library.tracks import add, titles


@pytest.fixture
async def shelf(library):
    await add(library, "Éclair", path="/m/a/1.mp3", tempo=100, mood="relaxed", artist="Sigur Rós", date="1999-06-12")
    await add(library, "Brick", path="/m/a b/2.mp3", tempo=128, key="F#m", genre="pop", live=True)
    await add(
        library, "Drone", path="/m/ab/low hum.flac", tempo=None, key=None, live=None, codec="flac", genre="hiphop"
    )
    await add(library, "Amber", tempo=100, energy=0.9, genre="Vallenato")
    await add(library, "Chant", tempo=None, genre=None)
    return library


FILTERS = [
    ({"q": "ros ECL"}, "Éclair"),
    ({"q": "hum"}, "Drone"),
    ({"q": "'&|:*\\"}, ""),
    ({"artist": "sigur ros"}, "Éclair"),
    ({"genre": "Pop,jazz"}, "Brick"),
    ({"genre": "Vallenato,Hip-Hop"}, "Drone Amber"),
    ({"mood": "Relaxed"}, "Éclair"),
    ({"key": "Gbm"}, "Brick"),
    ({"camelot": ["11a", "1B"]}, "Brick"),
    ({"key": "F# minor"}, "Brick"),
    ({"live": True}, "Brick"),
    ({"live": False}, "Éclair Drone Amber Chant"),
    ({"min_tempo": 100, "max_tempo": 110, "mood": "relaxed", "genre": ""}, "Éclair"),
    ({"min_energy": 0.9}, "Amber"),
    ({"max_year": 1999}, "Éclair"),
    ({"folder": "/m/a/"}, "Éclair"),
    ({"codec": "flac"}, "Drone"),
]


async def test_each_filter_lists_and_counts_its_tracks(shelf):
    for query, expected in FILTERS:
        assert await titles(shelf, **query) == expected.split(), query
        assert (await shelf.get("/v1/tracks/count", params=query)).json() == {"tracks": len(expected.split())}


@pytest.mark.parametrize("limit", [1, 3])
async def test_pages_hold_each_track_once_with_unknown_values_last(shelf, limit):
    orders = {
        "tempo": "Éclair Amber Brick Drone Chant",
        "-tempo": "Brick Amber Éclair Drone Chant",
        "title": "Amber Brick Chant Drone Éclair",
        "camelot": "Éclair Amber Chant Brick Drone",
        "-added": "Chant Amber Drone Brick Éclair",
    }
    assert {sort: " ".join(await titles(shelf, sort=sort, limit=limit)) for sort in orders} == orders


@pytest.mark.parametrize(
    ("query", "named"),
    [
        ("min_bpm=90", "'min_bpm'"),
        ("min_tempo=nan", "min_tempo"),
        ("camelot=13A", "not a key"),
        ("mood=calm", "relaxed"),
        ("sort=colour", "sort"),
        ("cursor=WyJhIiwxXQ==&sort=tempo", "cursor"),
        ("limit=5000", "limit"),
        ("folder=%00", "NUL"),
    ],
)
async def test_a_wrong_parameter_is_refused_by_name(library, query, named):
    reply = await library.get(f"/v1/tracks?{query}")
    assert (reply.status_code, named in reply.json()["detail"]) == (422, True)


async def test_m3u8_keeps_each_entry_on_its_own_two_lines(library):
    await add(library, "One\nTwo", path="/m/#1.mp3", artist="Björk")
    await add(library, None, path="/m/x/line\nbreak.mp3")
    await add(library, "No path")
    reply = await library.get("/v1/tracks", params={"format": "m3u8", "relative_to": "/m", "name": "Set"})
    assert reply.text.splitlines() == [
        *("#EXTM3U", "#PLAYLIST:Set"),
        *("#EXTINF:200,Björk - One Two", "./#1.mp3"),
        *("#EXTINF:200,line break", "file:///m/x/line%0Abreak.mp3"),
    ]


async def test_csv_holds_every_track_and_no_formula(shelf):
    await add(shelf, "=1+1")
    rows = list(csv.DictReader(io.StringIO((await shelf.get("/v1/tracks/export?format=csv")).text)))
    assert [row["title"] for row in rows] == ["Éclair", "Brick", "Drone", "Amber", "Chant", "'=1+1"]
    assert (rows[1]["path"], rows[1]["camelot"], rows[1]["live"]) == ("/m/a b/2.mp3", "11A", "true")


async def test_dj_programs_get_corrected_names_in_the_asked_order(shelf, tmp_path):
    (brick,) = (await shelf.get("/v1/tracks?q=brick")).json()["items"]
    (await shelf.patch(f"/v1/tracks/{brick['id']}", json={"title": "Wall"})).raise_for_status()
    for name in ("rekordbox", "traktor"):
        (tmp_path / name).write_bytes((await shelf.get(f"/v1/tracks?format={name}&sort=-title&name=Set")).content)
    rekordbox, expected = RekordboxXml(tmp_path / "rekordbox"), ["Wall", "Éclair", "Drone"]
    assert [track.Name for track in rekordbox.get_tracks()] == expected
    assert rekordbox.get_playlist("Set").entries == 3
    assert [entry.title for entry in TraktorCollection(tmp_path / "traktor").nml.collection.entry] == expected


async def test_mix_order_walks_the_wheel_from_the_calmest_track(library):
    for step in (3, 0, 5, 1, 4, 2):
        tempo = (118 + 4 * step) / (2 if step == 4 else 1)
        await add(library, str(step), key=f"{(10 + step) % 12 + 1}A", tempo=tempo, energy=0.3 if step else 0.2)
    assert await titles(library, order="mix") == list("012345")


async def test_a_track_follows_its_paths_and_is_kept_when_they_are_gone(library):
    first = await add(library, "First", path="/m/1.mp3")
    route = f"/v1/tracks/{first['id']}"
    (await library.post(f"{route}/paths", json={"path": "/m/copy.mp3"})).raise_for_status()
    await add(library, "Second", path="/m/1.mp3")
    assert (await library.get(route)).json()["paths"] == ["/m/copy.mp3"]
    (await library.delete(f"{route}/paths", params={"path": "/m/copy.mp3"})).raise_for_status()
    assert (await titles(library), await titles(library, missing=True)) == (["Second"], ["First"])
    (await library.post(f"{route}/paths", json={"path": "/m/back.mp3"})).raise_for_status()
    assert await titles(library, q="back") == ["First"]
    assert [(await library.delete(route)).status_code for _ in range(2)] == [204, 404]


async def test_new_answers_keep_the_others_and_the_names_given_by_hand(library):
    track = await add(library, "Tagged", tempo=100)
    link = "https://open.spotify.com/track/4uLU6hMCjMI75M1A2tKUQC?si=1"
    await library.patch(f"/v1/tracks/{track['id']}", json={"title": "By hand", "spotify_id": link})
    answers = {"audio": track["analysis"]["audio"], "genre": {"genre": "jazz", "model": {"name": "a", "version": "2"}}}
    again = await library.put(f"/v1/tracks/files/{track['sha256']}", json={"change": {}, "answers": answers})
    kept = [again.json()[name] for name in ("id", "title", "spotify_id", "genre", "tempo")]
    assert (again.status_code, kept) == (200, [track["id"], "By hand", "4uLU6hMCjMI75M1A2tKUQC", "jazz", 100])
    assert again.json()["models"] == track["models"] | {"genre": ["a@2"]}
