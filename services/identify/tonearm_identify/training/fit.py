"""Fitting the verifier on what the search itself proposes, right and wrong."""

import warnings
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit
from sklearn.exceptions import ConvergenceWarning
from sklearn.metrics import brier_score_loss, log_loss
from sklearn.neural_network import MLPClassifier

from tonearm_identify.features import STORED_PER_BLOCK
from tonearm_identify.index.block import Index
from tonearm_identify.matching.evidence import Evidence, weigh
from tonearm_identify.matching.lookup import MATCH_LOG_ODDS, MIN_SCORE, ROUNDS, Lookup
from tonearm_identify.matching.spectrum import RATE, frame_count
from tonearm_identify.matching.verifier import Verifier
from tonearm_identify.matching.window import Alignment, Window
from tonearm_identify.training.dataset import Track, index_of
from tonearm_identify.training.degradations import at_random
from tonearm_shared.audio.recording import Recording
from tonearm_shared.dsp.arrays import Floats
from tonearm_shared.training.augment import Ambience, at_speed, mix
from tonearm_shared.training.cache import Arrays
from tonearm_shared.training.folds import grouped_folds

CLIP_SECONDS = (1.2, 2, 2, 3, 5, 5, 7, 10, 10, 10, 12)
STRETCHED_SHARE, MAX_STRETCH, CLOCK_ERROR = 0.15, 0.05, 0.0003
SMALL_CATALOG_SHARE = 0.04
SAME_AUDIO = 0.6  # two tracks that share this much of their peaks share the passage, and neither is wrong
VARIANT_FOUND, VARIANT_BLOCKS, VARIANT_STRIDE = 0.45, 4.5, 5
LAYERED_SHARE, LAYER_DB, LAYERED_RIVALS = 0.3, (-8, 4), (2, 5)
NETWORKS, HIDDEN_UNITS, DECAY, STEPS = 5, 12, 2.0, 200


def collect(tracks: Sequence[Track], ambience: Ambience, clips: int, seed: int) -> NDArray[np.float64]:
    """One row for each hypothesis: the clip's song, whether it is right, then its features."""
    index = index_of(track.fingerprint for track in tracks)
    rows: list[tuple[float, ...]] = []
    for number in range(clips):
        rng = np.random.default_rng([seed, number])
        speed = 1 + rng.uniform(-1, 1) * (MAX_STRETCH if rng.random() < STRETCHED_SHARE else CLOCK_ERROR)
        clean = at_speed(tracks[number % len(tracks)].excerpt(rng.choice(CLIP_SECONDS) * speed, rng)[0], speed)
        few = np.flatnonzero(rng.random(len(tracks)) < SMALL_CATALOG_SHARE) + 1
        rows += _rows(index, number % len(tracks) + 1, clean, at_random(clean, ambience, rng), {*few.tolist()})
    return np.array(rows)


def _window(samples: Floats) -> Window:
    with Recording.from_samples(samples, RATE) as recording:
        return Window.of(recording, 0, frame_count(recording))


def _rows(index: Index, song_id: int, clean: Floats, clip: Floats, few: set[int]) -> Iterator[tuple[float, ...]]:
    """Each clip is tried with its song enrolled and not, in the whole catalog and in a small one."""
    lookup, reference = Lookup(index, _window(clip)), _window(clean)
    seen = set()
    for searches in ROUNDS:
        lookup.make(searches)
        own = [each for each in lookup.candidates if each.song_id == song_id]
        others = [each for each in lookup.candidates if each.song_id != song_id]
        small = [each for each in others if each.song_id in few]
        for candidates in (others, others + own, small, small + own):
            for hypothesis in lookup.hypotheses(candidates):
                place = hypothesis.song_id, round(hypothesis.alignment.offset), round(hypothesis.rival)
                if place in seen:
                    continue
                seen.add(place)
                is_right = hypothesis.song_id == song_id
                truth = weigh(hypothesis.song, reference, hypothesis.alignment)
                is_same_audio = truth is not None and min(truth.found, truth.explained) > SAME_AUDIO
                # The right song at a place that only resembles the clip is what a wrong song looks like.
                if is_right == is_same_audio:
                    yield song_id, is_right, *hypothesis.features


def layered(tracks: Sequence[Track], clips: int, seed: int) -> NDArray[np.float64]:
    """Rows for a loop under other music: right for the loop alone, wrong for a song with other layers over it.

    Songs on a shared loop cause nearly all convincing errors, and a library holds too few of them to learn from.
    """
    rows = []
    for number in range(round(LAYERED_SHARE * clips)):
        rng = np.random.default_rng([seed, number, 1])
        seconds, chosen = rng.choice(CLIP_SECONDS), rng.choice(len(tracks), 3, replace=False)
        loop, theirs, ours = (tracks[place].excerpt(seconds, rng)[0] for place in chosen)
        window, rival = _window(mix(loop, ours, rng.uniform(*LAYER_DB))), rng.uniform(*LAYERED_RIVALS)
        for is_right, song in ((True, loop), (False, mix(loop, theirs, rng.uniform(*LAYER_DB)))):
            peaks = _window(song).peaks
            evidence = weigh(peaks[peaks.ranks < STORED_PER_BLOCK], window, Alignment(0, 1, 1))
            if evidence and np.sinh(evidence.score) >= MIN_SCORE:
                rows.append((chosen[0] + 1, is_right, *evidence, rival))
    return np.array(rows)


def thin_variants(rows: NDArray[Any]) -> NDArray[Any]:
    """Keep few of the wrong rows of tracks that have a remix in the library.

    A handful of such pairs yield most of the convincing errors. At full weight they teach the network to doubt every
    recording made in a room, which changes a song about as much.
    """
    songs, is_wrong, evidence = rows[:, 0], rows[:, 1] == 0, Evidence(*rows[:, 2:-1].T)
    has_variant = is_wrong & (evidence.found > VARIANT_FOUND) & (evidence.log_peaks > np.log(VARIANT_BLOCKS))
    is_thinned = is_wrong & np.isin(songs, songs[has_variant])
    return rows[~is_thinned | (np.arange(len(rows)) % VARIANT_STRIDE == 0)]


def fit(features: NDArray[Any], labels: NDArray[Any], seed: int, steps: int) -> Arrays:
    """Several small networks, laid side by side as one that gives their mean log-odds."""
    mean, scale = features.mean(axis=0), features.std(axis=0) + 1e-6
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        networks = [
            MLPClassifier((HIDDEN_UNITS,), solver="lbfgs", alpha=DECAY, max_iter=steps, random_state=seed + n).fit(
                (features - mean) / scale, labels
            )
            for n in range(NETWORKS)
        ]
    return {
        "mean": mean,
        "scale": scale,
        "hidden": np.hstack([network.coefs_[0] for network in networks]),
        "hidden_bias": np.hstack([network.intercepts_[0] for network in networks]),
        "output": np.vstack([network.coefs_[1] for network in networks]).ravel() / NETWORKS,
        "bias": np.mean([network.intercepts_[1] for network in networks]),
    }


def cross_validate(rows: NDArray[Any], seed: int, steps: int) -> dict[str, Any]:
    """Figures over hypotheses, in folds by the clip's song."""
    songs, labels, features = rows[:, 0], rows[:, 1] > 0, rows[:, 2:]
    log_odds = np.empty(len(rows))
    for train, held in grouped_folds(songs, seed=seed):
        log_odds[held] = Verifier(fit(features[train], labels[train], seed, steps)).log_odds(features[held])
    probabilities = expit(log_odds)
    accepted = log_odds >= MATCH_LOG_ODDS
    bands = {
        f"{low}-{high}": (probabilities > low) & (probabilities <= high)
        for low, high in ((0.5, 0.9), (0.9, 0.99), (0.99, 1))
    }
    return {
        "right_hypotheses": int(labels.sum()),
        "wrong_hypotheses": int((~labels).sum()),
        "right_accepted": _share(accepted[labels]),
        "wrong_accepted": _share(accepted[~labels]),
        "log_loss": round(log_loss(labels, probabilities), 4),
        "brier": round(brier_score_loss(labels, probabilities), 4),
        "right_at_confidence": {name: _share(labels[band]) for name, band in bands.items() if band.any()},
    }


def _share(flags: NDArray[np.bool_]) -> float:
    return round(float(flags.mean()), 4)
