import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

from tonearm_liveness.features import RATE
from tonearm_liveness.training import synthesis
from tonearm_liveness.training.calibration import fit_weighing, out_of_fold
from tonearm_liveness.training.codecs import through_codec
from tonearm_liveness.training.folds import artist_folds, auc_with_interval
from tonearm_liveness.verdict import LIVE_SHARE


@pytest.mark.parametrize("seed", range(4))
def test_a_codec_keeps_a_scene_in_step_with_its_labels(seed):
    scene = synthesis.applause(np.random.default_rng(0), 2 * RATE)
    coded = through_codec(np.random.default_rng(seed), scene)
    assert len(coded) == len(scene)
    assert 0.7 < np.corrcoef(scene, coded)[0, 1] < 0.9999


def test_probabilities_are_for_a_library_whatever_the_share_of_live_clips():
    rng = np.random.default_rng(0)
    live = np.repeat([1, 0], [600, 200])
    clips = pd.DataFrame({"artist": range(800), "live": live})
    weighing = fit_weighing(clips, rng.normal(live[:, None], 1, (800, 3)), rng.normal(0, 1, (200, 3)))
    library = np.r_[rng.normal(1, 1, (100, 3)), rng.normal(0, 1, (1900, 3))]
    probabilities = np.array([weighing.probability(row) for row in library])
    assert probabilities.mean() == pytest.approx(LIVE_SHARE, abs=0.015)
    assert probabilities[:100].mean() > 4 * probabilities[100:].mean()


def test_cues_that_only_name_the_artist_earn_nothing_out_of_fold():
    rng, artists = np.random.default_rng(0), np.arange(120) // 3
    clips = pd.DataFrame({"artist": artists, "live": artists % 2, "may_fit": True})
    scores = out_of_fold(clips, rng.normal(size=(40, 49))[artists], rng.normal(size=(40, 49)), 0)
    assert roc_auc_score(clips.live, scores) < 0.7


def test_folds_keep_artists_apart_and_never_fit_a_held_out_clip():
    clips = pd.DataFrame({"artist": np.arange(60) // 3, "live": np.arange(60) % 2, "may_fit": np.arange(60) >= 6})
    folds = list(artist_folds(clips, 0))
    assert sorted(np.concatenate([scored for _, scored in folds])) == list(range(60))
    for fitted, scored in folds:
        assert not set(clips.artist[fitted]) & set(clips.artist[scored])
        assert fitted.min() >= 6


def test_more_clips_by_the_same_artists_do_not_narrow_the_interval():
    live = np.arange(20) % 2
    clips = pd.DataFrame({"artist": range(20), "live": live, "score": live + np.random.default_rng(0).normal(size=20)})
    once, thrice = auc_with_interval(clips, 0), auc_with_interval(pd.concat([clips] * 3), 0)
    assert once["low"] < once["auc"] < once["high"]
    assert (thrice["low"], thrice["high"]) == pytest.approx((once["low"], once["high"]))
