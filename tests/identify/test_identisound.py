import pytest
import soxr

from tests.identify.sounds import RATE, cut, enrol, import_rows, tune

ROWS = (
    "Mrs. Robinson,Simon & Garfunkel,The Graduate,1967,Mike Nichols,http://posters.example/graduate\n"
    "Mrs Robinson,The Lemonheads,Wayne's World 2,,,\n"
    "Mrs. Robinson,,The Graduate,1968,,\n"
    "Lonely,Band,,,,\n"
)
FILMS = [["The Graduate", 1967, "Mike Nichols", "http://posters.example/graduate"], ["Wayne's World 2", "", "", ""]]


def pcm(samples):
    return (soxr.resample(samples, RATE, 48_000) * 32767).astype("<i2").tobytes()


@pytest.mark.parametrize(
    ("audio", "name"),
    [
        (pcm(cut(tune(1), 5, 6)), "One"),
        (pcm(cut(tune(1), 5, 6)) + b"\0", "One"),
        (pcm(cut(tune(2), 5, 6)), "No Song Found"),
        (b"", "No Song Found"),
    ],
    ids=["known", "cut inside a sample", "unknown", "empty"],
)
async def test_headerless_pcm_is_named(catalog, audio, name):
    await enrol(catalog, tune(1), "One")
    reply = await catalog.post("/postAudio/", files={"audio": ("audio.pcm", audio)})
    assert reply.json() == {"status": "200", "songName": name}


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("MRS ROBINSON!", {"movies": FILMS}),
        ("Lonely", {"error": "No movies associated with song"}),
        ("No Song Found", {"error": "song with name not found"}),
    ],
)
async def test_songs_of_one_title_pool_their_films_with_each_name_once_and_no_null(catalog, name, expected):
    await import_rows(catalog, ROWS)
    reply = await catalog.post("/getsongs/", json={"songName": name})
    assert (reply.status_code, reply.json()) == (200, expected)


async def test_all_films_are_listed_under_the_key_songs(catalog):
    await import_rows(catalog, ROWS)
    assert [film[1:] for film in (await catalog.get("/getmovies/")).json()["songs"]] == FILMS


async def test_a_body_without_the_name_is_refused(catalog):
    assert (await catalog.post("/getsongs/", content=b"\xff{")).status_code == 422
