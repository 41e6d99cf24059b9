"""The sound decides what is one song."""

import asyncio

import pytest

from tests.identify.sounds import copy_of, cut, enrol, import_rows, tune, upload


async def films(client, song):
    stored = (await client.get(f"/v1/songs/{song['id']}")).json()
    return tuple([film["title"] for film in stored[kind]] for kind in ("movies", "possible_movies"))


async def identified(client, seed):
    return (await upload(client, "/v1/identify", cut(tune(seed), 3, 6))).json()["matches"][0]["song"]["id"]


async def test_unrelated_recordings_of_one_name_are_two_songs_and_a_copy_or_a_cut_is_not(catalog):
    await import_rows(catalog, "Main Title,Ann Lee,Quay,2000,,\n")
    sounds = (tune(1), tune(2), copy_of(tune(1)), cut(tune(2), 2, 12))
    first, second, copy, shorter = [await enrol(catalog, sound, "Main Title", "Ann Lee") for sound in sounds]
    assert copy["id"] == first["id"] != second["id"] == shorter["id"]
    assert [song["outcome"] for song in (first, second, copy)] == ["new", "new", "same_sound"]
    assert [await films(catalog, song) for song in (first, second)] == [(["Quay"], []), ([], ["Quay"])]


@pytest.mark.parametrize("title", ["End Credits", "Nocturne"])
@pytest.mark.parametrize("import_at", [0, 1, 2])
async def test_of_two_namesakes_neither_gets_the_others_film_whatever_the_order(catalog, title, import_at):
    songs = []
    for step in range(3):
        if step == import_at:
            await import_rows(catalog, f"{title},Ann Lee,Quay,2000,,\n{title},Ann Lee,Reef,2001,,\n")
        else:
            songs.append(await enrol(catalog, tune(len(songs) + 1), title, "Ann Lee"))
    assert [await films(catalog, song) for song in songs] == [([], ["Quay", "Reef"])] * 2


async def test_an_album_says_which_film_a_cue_is_from_and_a_confirmed_film_stays(catalog):
    await import_rows(catalog, "Main Title,Ann Lee,Quay,2000,,\nMain Title,Ann Lee,Reef,2001,,\n")
    first = await enrol(catalog, tune(1), "Main Title", "Ann Lee")
    await catalog.put(f"/v1/movies/{first['possible_movies'][0]['id']}/songs/{first['id']}")
    second = await enrol(catalog, tune(2), "Track 1")
    names = {"title": "Main Title", "artist": "Ann Lee", "album": "Reef (Original Motion Picture Score)"}
    await catalog.patch(f"/v1/songs/{second['id']}", json=names)
    assert [await films(catalog, song) for song in (first, second)] == [(["Quay"], ["Reef"]), (["Reef"], ["Quay"])]


async def test_one_recording_under_two_titles_is_one_song_and_the_answer_says_so(catalog):
    first = await enrol(catalog, tune(1), "One", "Band")
    copy = await enrol(catalog, copy_of(tune(1)), "Uno", "Banda")
    again = await enrol(catalog, tune(1), "Eins", "Band")
    assert [(song["id"], song["title"]) for song in (copy, again)] == [(first["id"], "One")] * 2
    assert ("sounds the same as song" in copy["note"], '"Uno" by Banda' in copy["note"]) == (True, True)
    assert (again["outcome"], [alias["title"] for alias in again["aliases"]]) == ("known", ["Uno", "Eins"])
    assert (await import_rows(catalog, "Uno,Banda,Quay,2000,,\n")).json()["songs_added"] == 0
    assert await films(catalog, first) == (["Quay"], [])


async def test_copies_that_arrive_at_once_are_one_song(catalog):
    songs = await asyncio.gather(*(enrol(catalog, copy_of(tune(1), n), f"Take {n}") for n in (9, 50, 99)))
    assert len({song["id"] for song in songs}) == 1


async def test_a_merge_outlasts_an_import_and_a_split_by_hand_undoes_it(catalog):
    rows = "One,Band,Quay,2000,,\nTwo,Band,Reef,2001,,\n"
    await import_rows(catalog, rows)
    one, two = [await enrol(catalog, tune(seed), title, "Band") for seed, title in ((1, "One"), (2, "Two"))]
    await catalog.post(f"/v1/songs/{one['id']}/merge", json={"songs": [two["id"]]})
    assert (await import_rows(catalog, rows)).json()["songs_added"] == 0
    assert (await identified(catalog, 2), await films(catalog, one)) == (one["id"], (["Quay", "Reef"], []))

    leaving = {"recordings": [two["recordings"][0]["id"]], "movies": [two["movies"][0]["id"]], "title": "Two"}
    old, new = (await catalog.post(f"/v1/songs/{one['id']}/split", json=leaving)).json()["items"]
    assert [await identified(catalog, seed) for seed in (1, 2)] == [one["id"], new["id"]]
    assert ([await films(catalog, song) for song in (old, new)], old["aliases"]) == (
        [(["Quay"], []), (["Reef"], [])],
        [],
    )


@pytest.mark.parametrize(
    ("verb", "body", "status"),
    [("merge", {"songs": [0]}, 404), ("merge", {"songs": []}, 422), ("split", {"recordings": [0]}, 404)],
)
async def test_a_split_or_merge_of_what_is_not_there_is_refused(catalog, verb, body, status):
    song = await enrol(catalog, tune(1), "One")
    assert (await catalog.post(f"/v1/songs/{song['id']}/{verb}", json=body)).status_code == status
