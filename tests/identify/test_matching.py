import numpy as np
import pytest

from tests.identify.sounds import RATE, cut, enrol, recording, sample, tune, upload
from tonearm_identify.features import fingerprint
from tonearm_identify.matching import searches, verifier
from tonearm_identify.matching.candidates import LocalFinder
from tonearm_identify.matching.clips import identify_clip
from tonearm_identify.matching.verifier import SHIPPED
from tonearm_identify.training.dataset import index_of
from tonearm_identify.training.degradations import pink_noise, stretch_and_shift, through_mp3
from tonearm_shared.training.augment import at_speed, band_pass, mix

DANUBE, TUNE, LOOPED = 1, 3, 4
LOOP = np.concatenate([tune(5, 12), tune(6, 12), tune(5, 12), tune(7, 12)])


@pytest.fixture(scope="module")
def matcher():
    songs = sample("blue-danube"), sample("mountain-king"), tune(1, 60), LOOP
    return LocalFinder(index_of(fingerprint(recording(song)) for song in songs)), verifier.Verifier.load(
        SHIPPED / verifier.NAME
    )


def noise(seconds, seed=0):
    return pink_noise(round(seconds * RATE), np.random.default_rng(seed))


@pytest.mark.parametrize(
    "degrade",
    [
        lambda clip: clip[: 2 * RATE],
        lambda clip: clip * 0.001,
        lambda clip: mix(clip, noise(8), -5),
        lambda clip: mix(band_pass(clip, RATE, 300, 3400, 3), noise(8), 5),
        lambda clip: mix(clip, cut(tune(9), 0, 8), -6),
        through_mp3,
    ],
    ids=["two seconds", "very quiet", "noise at -5 dB", "telephone", "under louder music", "mp3"],
)
def test_a_degraded_clip_is_placed_in_its_song(matcher, degrade):
    (named,) = identify_clip(*matcher, recording(degrade(cut(sample("blue-danube"), 23.37, 8))))
    assert (named.song_id, named.offset) == (DANUBE, pytest.approx(23.37, abs=0.05))
    assert named.confidence > 0.9


@pytest.mark.parametrize("speed", [0.92, 0.96, 0.975, 0.995, 1.015, 25 / 24, 1.08])
def test_speed_is_measured_across_its_range(matcher, speed):
    (named,) = identify_clip(*matcher, recording(at_speed(cut(tune(1, 60), 31.1, 10), speed)))
    assert (named.song_id, named.offset) == (TUNE, pytest.approx(31.1, abs=0.05))
    assert named.speed == pytest.approx(speed, abs=0.001)


@pytest.mark.parametrize(
    "make",
    [
        lambda: cut(sample("ode-to-joy"), 10, 10),
        lambda: sample("canon"),
        lambda: cut(tune(2), 0, 3),
        lambda: cut(sample("blue-danube"), 20, 10)[::-1],
        lambda: noise(30),
        lambda: np.sin(2 * np.pi * 293.66 * np.arange(10 * RATE) / RATE),
        lambda: np.eye(1, 5 * RATE, RATE)[0],
    ],
    ids=["same key", "whole song", "same instrument", "backwards", "noise", "tone", "click"],
)
def test_what_is_not_enrolled_matches_nothing(matcher, make):
    assert identify_clip(*matcher, recording(make())) == []


@pytest.mark.parametrize(("start", "speed"), [(0, 1), (24, 1), (0, 1.04)])
def test_a_long_query_is_placed_by_more_than_a_passage_that_repeats(matcher, start, speed):
    (named,) = identify_clip(*matcher, recording(at_speed(LOOP[start * RATE :], speed)))
    assert (named.song_id, named.offset) == (LOOPED, pytest.approx(start, abs=0.1))


def test_a_song_that_begins_late_in_a_query_has_a_negative_offset(matcher):
    query = np.concatenate([np.zeros(15 * RATE), cut(sample("canon"), 0, 20), cut(tune(1, 60), 10, 12)])
    (named,) = identify_clip(*matcher, recording(query))
    assert (named.song_id, named.offset) == (TUNE, pytest.approx(-25, abs=0.1))


@pytest.mark.parametrize(("speed", "semitones"), [(0.925, 0), (1.012, 0), (1.078, 0), (1, -2), (1, 1), (0.95, 1.4)])
def test_tempo_and_pitch_are_measured_apart(matcher, speed, semitones):
    (named,) = identify_clip(
        *matcher, recording(stretch_and_shift(cut(tune(1, 60), 31.1, 10), speed, 2 ** (semitones / 12)))
    )
    assert (named.song_id, named.offset, named.partial) == (TUNE, pytest.approx(31.1, abs=0.1), False)
    assert (named.speed, named.pitch) == (pytest.approx(speed, abs=0.005), pytest.approx(semitones, abs=0.05))


def test_a_long_query_is_searched_throughout_unless_it_is_taken_for_one_song(matcher):
    query = noise(200)
    query[18 * RATE : 26 * RATE] += cut(tune(1, 60), 20, 8) * query.std() / tune(1, 60).std()
    (named,) = identify_clip(*matcher, recording(query))
    assert (named.song_id, named.offset, named.partial) == (TUNE, pytest.approx(2, abs=0.1), False)
    assert identify_clip(*matcher, recording(query), thorough=False) == []


@pytest.mark.parametrize("thorough", [True, False])
@pytest.mark.parametrize(
    ("make", "partial"),
    [
        (lambda: np.r_[cut(tune(1, 60), 0, 8), tune(2, 50)], True),
        (lambda: np.r_[cut(tune(1, 60), 52, 8), tune(2, 50)], True),
        (lambda: np.r_[cut(tune(1, 60), 20, 5), tune(2, 5)], True),
        (lambda: np.r_[cut(tune(1, 60), 0, 20), cut(tune(1, 60), 35, 25)], False),
        (lambda: np.r_[cut(tune(1, 60), 0, 15), np.zeros(30 * RATE)], False),
        (lambda: np.r_[tune(1, 60), tune(2, 50)], False),
    ],
    ids=["shared intro", "outro as intro", "half a clip", "an edit", "then silence", "then the next track"],
)
def test_a_match_is_partial_if_the_query_goes_on_as_other_music(matcher, make, partial, thorough):
    (named,) = identify_clip(*matcher, recording(make()), thorough)
    assert (named.song_id, named.partial) == (TUNE, partial)


def test_a_whole_song_is_named_and_not_the_one_whose_intro_it_shares(matcher):
    first, second = (np.r_[tune(1, 12), tune(seed, 40)] for seed in (2, 3))
    finder = LocalFinder(index_of(fingerprint(recording(song)) for song in (first, second)))
    assert [(each.song_id, each.partial) for each in identify_clip(finder, matcher[1], recording(second))] == [
        (2, False)
    ]


def test_a_verifier_of_the_first_sixteen_features_still_answers(matcher):
    arrays = {"mean": np.zeros(16), "scale": np.ones(16), "hidden": np.eye(16)[:, 7:8], "hidden_bias": np.zeros(1)}
    by_share_found = verifier.Verifier(arrays | {"output": np.array([20.0]), "bias": np.array(-10.0)})
    (named,) = identify_clip(matcher[0], by_share_found, recording(cut(tune(1, 60), 31.1, 10)))
    assert (named.song_id, named.confidence > 0.99) == (TUNE, True)


async def test_the_routes_answer_in_seconds_with_the_song(catalog):
    song = await enrol(catalog, tune(1), "One", "Band")
    clip = np.concatenate([np.zeros(3 * RATE), cut(tune(1), 7.25, 8)])
    answer = (await upload(catalog, "/v1/identify", clip)).json()
    (match,), (cue,) = answer["matches"], (await upload(catalog, "/v1/identify/scan", clip)).json()["cues"]
    assert match["song"] == cue["song"]
    assert [match["song"][key] for key in ("id", "title", "artist")] == [song["id"], "One", "Band"]
    assert (match["offset"], match["speed"], answer["model"]["name"]) == (pytest.approx(4.25, abs=0.05), 1, "landmarks")
    assert (match["pitch"], match["partial"], cue["pitch"], cue["partial"]) == (0, False, 0, False)
    assert (cue["start"], cue["end"], cue["offset"]) == pytest.approx((3, 11, 7.25), abs=0.5)


@pytest.mark.parametrize(("samples", "reason"), [(tune(1) * 0, "silent"), (tune(1)[:400], "too_short")])
async def test_no_sound_is_no_match_with_a_reason(catalog, samples, reason):
    for route, key in (("/v1/identify", "matches"), ("/v1/identify/scan", "cues")):
        answer = (await upload(catalog, route, samples)).json()
        assert (answer[key], answer["reason"]) == ([], reason)


def test_television_speed_with_the_pitch_put_right_is_found(matcher):
    (named,) = identify_clip(*matcher, recording(cut(tune(1, 60, tempo=25 / 24), 24, 10)))
    assert (named.song_id, named.offset, named.speed) == pytest.approx((TUNE, 25, 25 / 24), abs=0.03)


def test_the_sections_of_a_song_in_strict_time_are_not_taken_for_each_other(matcher):
    song = sample("ode-to-joy")
    index = LocalFinder(index_of([fingerprint(recording(song))]))
    (named,) = identify_clip(index, matcher[1], recording(through_mp3(cut(song, 0, 30))))
    assert (named.offset, named.speed) == pytest.approx((0, 1), abs=0.01)


def test_a_song_on_the_same_loop_is_not_taken_for_the_clip(matcher):
    loop, theirs = tune(20), tune(21)
    index = LocalFinder(index_of([fingerprint(recording(mix(loop, theirs, -3)))]))
    assert all(
        each.partial for each in identify_clip(index, matcher[1], recording(cut(mix(loop, tune(22), -3), 5, 10)))
    )
    assert len(identify_clip(index, matcher[1], recording(cut(mix(loop + theirs, tune(22), 0), 5, 10)))) == 1


def test_a_crowded_index_still_finds_a_noisy_clip_with_fewer_peaks(matcher, monkeypatch):
    monkeypatch.setattr(searches, "CROWDED_POSTINGS", 1000)
    scaled = matcher[0].scaled(*searches.DENSE)
    assert (scaled.peaks_per_block < 60, scaled.candidates > 1000) == (True, True)
    (named,) = identify_clip(*matcher, recording(mix(cut(sample("blue-danube"), 23.37, 8), noise(8), -5)))
    assert (named.song_id, named.offset) == (DANUBE, pytest.approx(23.37, abs=0.05))
