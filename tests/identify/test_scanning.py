import numpy as np
import pytest

from tests.identify.sounds import RATE, cut, recording, sample, tune
from tonearm_identify.features import fingerprint
from tonearm_identify.matching.candidates import LocalFinder
from tonearm_identify.matching.scanning import scan
from tonearm_identify.matching.verifier import NAME, SHIPPED, Verifier
from tonearm_identify.training.dataset import index_of
from tonearm_identify.training.degradations import pink_noise, stretch_and_shift
from tonearm_shared.training.augment import at_speed, mix, normalise
from tonearm_shared.workers import progress_to

DANUBE, TUNE, OTHER_TUNE = 1, 2, 3


@pytest.fixture(scope="module")
def scanned():
    finder = LocalFinder(index_of(fingerprint(recording(s)) for s in (sample("blue-danube"), tune(1, 60), tune(2, 60))))
    return lambda samples: scan(finder, Verifier.load(SHIPPED / NAME), recording(samples))


def noise(length):
    return normalise(pink_noise(length, np.random.default_rng(0)))


def cues(found):
    return np.array([(play.song.song_id, play.start, play.end) for play in found.plays])


def test_a_scan_gives_each_cue_once_with_its_edges(scanned):
    parts = [
        np.zeros(12 * RATE),
        cut(sample("blue-danube"), 15, 31),
        cut(sample("canon"), 0, 17),
        at_speed(cut(tune(1, 60), 5, 50), 25 / 24),
        cut(sample("blue-danube"), 50, 8),
        np.zeros(9 * RATE),
    ]
    film = np.concatenate([part / (part.std() or 1) for part in parts])
    progress = []
    with progress_to(progress.append):
        found = scanned(mix(film, noise(len(film)), 0))
    assert [play.song.song_id for play in found.plays] == [DANUBE, TUNE, DANUBE]
    assert cues(found)[:, 1:] == pytest.approx(np.array([[12, 43], [60, 108], [108, 116]]), abs=1)
    assert [play.place(0) for play in found.plays] == pytest.approx([3, -57.5, -58], abs=0.1)
    assert (progress == sorted(progress), progress[-1]) == (True, 1)


def test_key_locked_tracks_overlap_in_their_crossfade(scanned):
    first, second = (
        stretch_and_shift(cut(tune(1, 60), 5, 42.4), 1.06, 1),
        stretch_and_shift(cut(tune(2, 60), 10, 38), 0.95, 1),
    )
    fade = np.sqrt(np.linspace(0, 1, 10 * RATE))
    found = scanned(
        np.r_[first[: -len(fade)], first[-len(fade) :] * fade[::-1] + second[: len(fade)] * fade, second[len(fade) :]]
    )
    assert [(p.song.song_id, p.song.speed, p.song.pitch) for p in found.plays] == [
        pytest.approx((TUNE, 1.06, 0), abs=0.005),
        pytest.approx((OTHER_TUNE, 0.95, 0), abs=0.005),
    ]
    assert cues(found)[:, 1:] == pytest.approx(np.array([[0, 40], [30, 70]]), abs=2)


@pytest.mark.parametrize(
    ("passages", "expected"),
    [
        ([(0, 60), (0, 60)], [(0, 60), (60, 120)]),
        ([(20, 15), (20, 15)], [(0, 15), (15, 30)]),
        ([(0, 20), (35, 20)], [(0, 40)]),
        ([(0, 24), (20, 4), (20, 24)], [(0, 52)]),
    ],
    ids=["twice", "a passage twice", "an edit", "a loop"],
)
def test_one_play_is_one_cue(scanned, passages, expected):
    found = scanned(np.concatenate([cut(tune(1, 60), *passage) for passage in passages]))
    assert cues(found)[:, 1:] == pytest.approx(np.array(expected), abs=1)


def test_stings_of_three_seconds_are_found_wherever_they_fall(scanned):
    film, starts = noise(80 * RATE), [6, 22.5, 40, 57.2, 77]
    for number, start in enumerate(starts):
        film[round(start * RATE) :][: 3 * RATE] += normalise(cut(tune(1, 60), 50 - 11 * number, 3)) / 2
    assert cues(scanned(film)) == pytest.approx(np.array([(TUNE, start, start + 3) for start in starts]), abs=0.9)


def test_music_that_matches_nothing_is_listed_and_a_passage_that_runs_into_it_is_partial(scanned):
    silence, unknown = np.zeros(10 * RATE), normalise(cut(sample("mountain-king"), 20, 20))
    found = scanned(
        np.r_[normalise(cut(tune(1, 60), 0, 20)), silence, normalise(cut(tune(2, 60), 0, 8)), unknown, silence]
    )
    assert [(play.song.song_id, play.song.partial) for play in found.plays] == [(TUNE, False), (OTHER_TUNE, True)]
    assert found.unidentified == [pytest.approx((38, 58), abs=1)]


def test_a_cue_that_ends_before_other_music_begins_is_not_partial(scanned):
    unknown = normalise(cut(sample("mountain-king"), 20, 20))
    found = scanned(np.r_[normalise(cut(tune(2, 60), 0, 12)), np.zeros(round(2.5 * RATE)), unknown])
    assert [(play.song.song_id, play.song.partial) for play in found.plays] == [(OTHER_TUNE, False)]
    assert found.unidentified == [pytest.approx((14.5, 34.5), abs=1)]
