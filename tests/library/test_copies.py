import asyncio

import numpy as np
import pytest

from tests.identify.sounds import copy_of, sample, tune
from tests.library.tracks import add, signature_of, titles
from tonearm_library.copies import is_same_recording
from tonearm_library.features import RATE
from tonearm_shared.training.codecs import round_trip


def is_copy(first, second):
    """Whichever is added first."""
    one, other = signature_of(first), signature_of(second)
    (answer,) = {is_same_recording(new, bytes.fromhex(stored.words)) for new, stored in ((one, other), (other, one))}
    return answer


@pytest.mark.parametrize(
    "changed",
    [
        lambda sound: round_trip(sound, RATE, "mp3", 16_000),
        lambda sound: sound / 30,
        lambda sound: np.pad(sound, (2 * RATE + 500, 30 * RATE)),
    ],
    ids=["codec", "level", "silence"],
)
def test_a_changed_file_is_still_a_copy(changed):
    assert is_copy(sample("blue-danube"), changed(sample("blue-danube")))


@pytest.mark.parametrize(
    "other",
    [
        lambda: tune(1, 60, tempo=1.03),
        lambda: tune(1, 60, pitches=tuple(range(2, 14))),
        lambda: tune(1, 60) + tune(2, 60),
        lambda: np.concatenate([tune(1, 60)[: 45 * RATE], tune(3, 15)]),
        lambda: tune(1, 60)[: 40 * RATE],
    ],
    ids=["played faster", "in another key", "with another part", "with another ending", "an edit"],
)
def test_another_version_is_not_a_copy(other):
    assert not is_copy(tune(1, 60), other())


def test_long_pauses_are_no_evidence():
    first, second = (np.concatenate([tune(seed, 3), np.zeros(60 * RATE), tune(seed + 1, 3)]) for seed in (1, 3))
    assert (is_copy(first, second), is_copy(first, copy_of(first))) == (False, True)


async def groups(client, **query):
    page = (await client.get("/v1/tracks/duplicates", params=query)).json()
    found = [[track["title"] for track in group["tracks"]] for group in page["items"]]
    return sorted(found + (await groups(client, cursor=page["next"].rpartition("=")[2]) if page["next"] else []))


async def test_the_report_puts_the_best_copy_first_and_lists_repeated_files(library):
    await asyncio.gather(
        add(library, "Small", sound=tune(1), bit_rate=64_000),
        add(library, "Lossless", sound=copy_of(tune(1)), codec="flac", bit_rate=200_000),
        add(library, "Large", sound=tune(1) / 2, bit_rate=320_000),
    )
    for path in ("/a.mp3", "/b.mp3"):
        await add(library, "Twice", sound=tune(2), path=path)
    for title in ("Silent", "Silent too"):
        await add(library, title, sound=np.zeros(20 * RATE))
    await add(library, "Alone", sound=tune(3), path="/c.mp3")
    assert await groups(library) == await groups(library, limit=1) == [["Lossless", "Large", "Small"], ["Twice"]]
    assert await titles(library, best=False, sort="title") == ["Large", "Small"]
    assert await titles(library, duplicate=True, sort="title") == ["Large", "Lossless", "Small", "Twice"]


async def test_a_retagged_file_stays_its_track_and_another_song_in_its_place_does_not(library):
    first = await add(library, "Old", path="/a.mp3", sound=tune(1), spotify_id="x" * 22)
    retagged = await add(library, "New", path="/a.mp3", sound=tune(1))
    assert [retagged[name] for name in ("id", "title", "spotify_id")] == [first["id"], "New", "x" * 22]
    other = await add(library, "Other", path="/a.mp3", sound=tune(2))
    assert (other["spotify_id"], await titles(library, missing=True)) == (None, ["New"])
