import pytest

from tests.identify.sounds import copy_of, tune
from tests.library.tracks import add

IDS = [letter * 22 for letter in "ABCDEFG"]
HEADER = "Track URI,Track Name,Artist Name(s),Duration (ms),ISRC\n"


async def test_an_exportify_file_links_by_isrc_or_by_names_and_length(library):
    await add(library, "Untagged", isrc="GBAYE0601498")
    await add(library, "Hoppípolla", artist="Sigur Rós", duration=268)
    await add(library, "Help!", artist="Beatles", duration=140)
    await add(library, "Intro", artist="A", sound=tune(1))
    await add(library, "Intro", artist="A", sound=tune(2), duration=201)
    rows = (
        f"spotify:track:{IDS[0]},Yesterday,The Beatles,125000,GBAYE0601498\n"
        f'spotify:track:{IDS[1]},Hoppipolla - 2020 Remaster,"Sigur Ros,Amiina",270000,\n'
        f"spotify:track:{IDS[2]},Help! - Live,The Beatles,140000,\n"
        f"spotify:track:{IDS[3]},Help!,The Beatles,190000,\n"
        f"spotify:track:{IDS[4]},Intro,A,200000,\n"
        f"spotify:track:{IDS[5]},Hoppípolla,Sigur Rós,268000,\n"
        "spotify:local:a:b:c:1,Help!,The Beatles,140000,\n"
    )
    first, again = [(await library.post("/v1/tracks/link", content=HEADER + rows)).json() for _ in range(2)]
    assert [(report["linked"], report["known"]) for report in (first, again)] == [(2, 0), (0, 2)]
    reasons = ["not_found", "not_found", "ambiguous", "linked_otherwise", "no_id"]
    assert [row["reason"] for row in first["unmatched"]] == reasons
    tracks = (await library.get("/v1/tracks")).json()["items"]
    assert [track["spotify_id"] for track in tracks] == [*IDS[:2], None, None, None]


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ({}, "Near Lively Far"),
        ({"limit": 1, "target_energy": 0.9}, "Lively"),
        ({"min_tempo": 130, "max_popularity": 5}, "Far"),
        ({"min_key": 6, "max_key": 6, "max_mode": 0}, "Lively"),
        ({"seed_tracks": "", "seed_genres": "hip-hop"}, "Far"),
        ({"seed_genres": "indie"}, "Near Lively Far"),
        ({"seed_tracks": "", "seed_genres": "indie"}, ""),
    ],
)
async def test_recommendations_keep_bounds_and_prefer_targets(library, query, expected):
    await add(library, "Seed", spotify_id=IDS[0])
    await add(library, "Far", angle=50, tempo=140, genre="hiphop")
    await add(library, "Lively", angle=30, energy=0.9, key="F#m")
    await add(library, "Near", angle=10, sound=tune(1), bit_rate=320_000)
    await add(library, "Near, but a worse copy", angle=9, sound=copy_of(tune(1)))
    reply = await library.get("/spotify/v1/recommendations", params={"seed_tracks": IDS[0], **query})
    assert [track["name"] for track in reply.json()["tracks"]] == expected.split()


async def test_the_best_copy_is_recommended_under_the_id_that_a_worse_one_has(library):
    await add(library, "Seed", spotify_id=IDS[0])
    await add(library, "Download", sound=copy_of(tune(1)), spotify_id=IDS[1])
    await add(library, "Rip", sound=tune(1), codec="flac")
    (track,) = (await library.get("/spotify/v1/recommendations", params={"seed_tracks": IDS[0]})).json()["tracks"]
    assert (track["name"], track["id"], track["is_local"]) == ("Rip", IDS[1], False)
