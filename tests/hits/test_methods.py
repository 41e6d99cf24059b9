import re
from dataclasses import replace
from datetime import datetime

import lightgbm
import numpy as np
import pytest
from scipy import sparse

from tonearm_hits.artist_history import ArtistHistory
from tonearm_hits.baseline.zalo_challenge import published_ranks
from tonearm_hits.charts import Charts
from tonearm_hits.credits import parse_credit
from tonearm_hits.features import START, Familiarity
from tonearm_hits.intervals import Intervals, Timing
from tonearm_hits.names import flags, words
from tonearm_hits.releases import Release, parse_releases
from tonearm_hits.training.dataset import Dataset
from tonearm_hits.training.decayed_sums import DecayedSums
from tonearm_hits.training.examples import effect_examples
from tonearm_hits.training.fit_history import fit_artist_history
from tonearm_hits.training.mixed_model import solve, variance_ratios
from tonearm_hits.training.splits import album_folds, forward_split
from tonearm_hits.trees import MIN_ROWS_TO_GROUP


def releases(*pairs):
    names, days = zip(*pairs, strict=True)
    return parse_releases({"artist_name": names, "release_time": list(map(datetime.fromisoformat, days))})


def albums(ranks_of):
    """Sixty albums of five tracks by twelve artists, each released in a minute of its own."""
    times = [f"2018-{1 + album // 5:02}-{1 + album % 5:02} 20:00" for album in np.arange(300) // 5]
    artists = np.arange(300) // 5 % 12
    tracks = releases(*((f"Singer {artist}", time) for artist, time in zip(artists, times, strict=True)))
    return Dataset(tracks, ranks_of(artists), np.zeros(300, bool))


@pytest.mark.parametrize(
    ("text", "main", "guests"),
    [
        ("Đen, MIN", ("den", "min"), ()),
        ("Mỹ Tâm và Đen - Karik", ("den", "karik", "mytam"), ()),
        ("Sarah - K | Sơn Tùng M-TP", ("sarahk", "sontungmtp"), ()),
        ("Peter Cetera (Duet With Chaka Khan)", ("chakakhan", "petercetera"), ()),
        ("Lil Nas X & Jack Harlow", ("jackharlow", "lilnasx"), ()),
        ("Ke$ha x P!nk (feat. The Weeknd)", ("kesha", "pink"), ("weeknd",)),
        ("Count Basie And His Orchestra", ("countbasie",), ()),
        ("The Band", ("theband",), ()),
        ("unknown", (), ()),
    ],
)
def test_a_credit_is_split_into_people(text, main, guests):
    credit = parse_credit(text)
    assert (credit.main, credit.guests) == (main, guests)


def test_flags_are_whole_words():
    assert flags(words("Liên Khúc Xuân (Beat)")) == {"medley", "seasonal", "backing track"}
    assert flags(words("Heartbeat Alive")) == set()


def test_decayed_sums_fade_what_came_before_and_hide_the_rest():
    names = np.array([7, 3, 7, 7, 7], np.uint64)
    ledger = DecayedSums.of(names, np.array([10.0, 10, 10, 12, 14]), [np.array([1.0, 50, 3, 2, 100])], [2, np.inf])
    past = ledger.before(np.array([7, 7, 5], np.uint64), np.array([14.0, 10, 14]))
    assert past.sums[:, 0].tolist() == [[4 / 4 + 2 / 2, 0, 0], [6, 0, 0]]
    np.testing.assert_equal([past.since_first, past.since_last], [[4, np.nan, np.nan], [2, np.nan, np.nan]])


def test_a_career_knows_nothing_later_and_no_peak_that_has_not_settled():
    rng = np.random.default_rng(0)
    weeks, today = np.sort(rng.integers(520, size=2000)), 300
    songs = [Release(title=f"{n}", artists=parse_credit(f"a{n % 40}"), day=7.0 * week) for n, week in enumerate(weeks)]
    ranks, asked = rng.integers(1, 11, 2000) * 1.0, [replace(song, day=7.0 * today) for song in songs[:40]]

    def features(known_weeks, count=2000):
        _, careers = fit_artist_history(songs[:count], np.where(weeks < known_weeks, ranks, 1)[:count])
        return np.array(list(careers.features(asked, np.ones(40)).values()))

    np.testing.assert_allclose(features(today - 26, np.sum(weeks < today)), features(520), atol=1e-6)
    assert not np.allclose(features(today - 52), features(520), atol=0.1)


def test_saved_careers_hold_one_entry_an_artist_and_answer_later_dates_as_the_decayed_sums_do():
    rng = np.random.default_rng(0)
    songs = [Release(artists=parse_credit(f"a{n % 40}"), day=7.0 * (n // 4)) for n in range(2000)]
    summed, dated = fit_artist_history(songs, rng.integers(1, 11, 2000) * 1.0)
    arrays = summed.arrays()
    assert max(max(np.shape(array), default=0) for array in arrays.values()) == 40

    def features(careers, day):
        asked = [Release(artists=parse_credit(f"a{n} feat. a{n + 1}"), day=day) for n in range(45)]
        return np.array(list(careers.features(asked, np.arange(1.0, 46)).values()))

    saved = ArtistHistory.from_arrays(arrays)
    for day in (songs[-1].day + 75, songs[-1].day + 900, np.nan):
        np.testing.assert_allclose(features(saved, day), features(dated, day), atol=1e-5)
    np.testing.assert_array_equal(features(saved, songs[1000].day), features(saved, np.nan))
    with pytest.raises(AssertionError, match="Only totals"):
        dated.arrays()


def test_the_targets_of_one_or_two_songs_are_not_tallied():
    songs = releases(*((name, "2018-01-01") for name in ["Solo"] + ["Pair"] * 2 + ["Trio"] * 3 + ["Crowd"] * 54))
    data = Dataset(songs, np.array([9.0, 8, 7, 1, 2, 6] + [5] * 54), np.zeros(60, bool))
    effects, _ = effect_examples(data, np.random.default_rng(0))
    assert sorted(count for _, count, *tallies in effects.statistics["artist_0"] if any(tallies)) == [3, 54]
    asked = releases(*((name, "2018-01-01") for name in ("Solo", "Pair", "Trio", "Trio & Solo")))
    means = effects.features(asked)["artist history: mean of artist_0"]
    np.testing.assert_allclose(means, [np.nan, np.nan, 3, 3], atol=1e-5)


def test_the_worth_of_a_record_follows_a_chart_whose_rules_change():
    """Good artists stay good for ten years. After that, every artist's rank is drawn afresh."""
    rng = np.random.default_rng(0)
    weeks, artists = np.arange(15_600) // 10, rng.integers(300, size=15_600)
    songs = [Release(artists=parse_credit(f"a{n}"), day=7.0 * week) for n, week in zip(artists, weeks, strict=True)]
    _, careers = fit_artist_history(songs, 1.0 + np.where(weeks < 520, artists % 10, rng.integers(10, size=15_600)))
    early, late = (
        careers.features([replace(song, day=7.0 * week) for song in songs[:100]], np.ones(100))[START]
        for week in (500, 1550)
    )
    assert np.corrcoef(early, artists[:100] % 10)[0, 1] > 0.9 and late.std() < early.std() / 3


def test_no_example_has_seen_its_own_rank():
    data = albums(lambda artists: np.random.default_rng(0).normal(size=300))
    data = replace(data, releases=[replace(release, song=f"song {n}") for n, release in enumerate(data.releases)])
    effects, examples = effect_examples(data, np.random.default_rng(0))
    assert not examples.features["other versions of the song: count of song_0"].any()
    assert np.corrcoef(examples.features[START], data.targets[examples.rows])[0, 1] < 0.1
    assert effects.features(data.releases)["other versions of the song: count of song_0"].all()


def test_splits_keep_albums_whole_and_the_future_out():
    data = albums(lambda artists: artists * 1.0)
    folds, forward = album_folds(data, np.random.default_rng(0)), forward_split(data)
    assert sorted(np.concatenate([fold.test for fold in folds])) == list(range(300))
    assert all(set(data.days[fold.train]).isdisjoint(data.days[fold.test]) for fold in folds)
    assert len(forward.test) == 60 and data.days[forward.train].max() < data.days[forward.test].min()


def test_the_published_method_recovers_ranks_that_follow_the_artist():
    data = albums(lambda artists: 1.0 + artists % 10)
    split = forward_split(data)
    ranks = published_ranks(data.take(split.train), data.take(split.test))
    assert np.abs(ranks - data.targets[split.test]).mean() < 1


def test_the_solver_matches_a_dense_solution_on_each_fold():
    rng = np.random.default_rng(0)
    design, ratios, sides = (rng.random((30, 8)) < 0.3) * 1.0, rng.random(8), rng.normal(size=(30, 2))
    masks = np.column_stack([np.ones(30), np.arange(30) < 20])
    found = solve(sparse.csr_array(design), ratios, sides, masks)
    for column, count in enumerate((30, 20)):
        exact = np.linalg.solve(design[:count] * ratios @ design[:count].T + np.eye(count), sides[:count, column])
        np.testing.assert_allclose(found[:, column], np.pad(exact, (0, 30 - count)), atol=0.01)


def test_the_variance_of_each_term_is_recovered():
    rng = np.random.default_rng(0)
    strong, idle = rng.integers(200, size=(2, 2000))
    design = sparse.csr_array(np.hstack([np.eye(200)[strong], np.eye(200)[idle]]))
    targets = rng.normal(0, 2, 200)[strong] + rng.normal(size=2000)
    ratios = variance_ratios(design, np.repeat([0, 1], 200), targets - targets.mean(), rng)
    assert ratios[0] == pytest.approx(4, rel=0.3) and ratios[-1] < 0.05


def test_intervals_cover_four_in_five_in_each_situation():
    rng = np.random.default_rng(0)
    predicted, who, when = rng.uniform(40, 60, 8000), rng.integers(1, 3, 8000), np.full(8000, Timing.TIMED)
    targets = predicted + rng.normal(0, np.where(who == Familiarity.NOTHING, 5, 1))
    intervals = Intervals.calibrate(predicted[:4000], targets[:4000], when[:4000], who[:4000])
    low, high = intervals.around(predicted, when, who)
    for kind, spread in ((Familiarity.ARTIST, 1), (Familiarity.NOTHING, 5)):
        unseen = (who == kind) & (np.arange(8000) >= 4000)
        assert ((low <= targets) & (targets <= high))[unseen].mean() == pytest.approx(0.8, abs=0.03)
        assert (high - low)[unseen].mean() == pytest.approx(2 * 1.2816 * spread, rel=0.08)


def test_grouping_rows_gives_lightgbms_own_shap_values(tmp_path):
    trees = Charts(tmp_path).ranker("zalo").markets[0].chart.trees
    booster = lightgbm.Booster(model_str=trees.text)
    values = [np.nan, -1, 0, 0.5, 3, 7, *map(float, re.search("threshold=(.*)", trees.text)[1].split())]
    matrix = np.random.default_rng(0).choice(values, (2 * MIN_ROWS_TO_GROUP, booster.num_feature()))
    expected = booster.predict(matrix, pred_contrib=True, num_threads=1)
    np.testing.assert_allclose(trees.contributions(matrix).T, expected, atol=1e-12)


@pytest.mark.parametrize(("name", "artists"), [("zalo", ("Tuấn Tú", "Kim Linh")), ("hot100", ("Drake", "Cher"))])
def test_the_reasons_add_up_to_the_difference_between_two_ranks(tmp_path, name, artists):
    chart = Charts(tmp_path).ranker(name).markets[0].chart
    pair = releases((artists[0], "2018-02-20 21:00"), (artists[1], "2018-02-09"))
    forecast = chart.forecast(pair, np.array([1.0, 12.0]), explain=True)
    assert np.diff(sum(forecast.effects.values())) == pytest.approx(np.diff(forecast.values))
