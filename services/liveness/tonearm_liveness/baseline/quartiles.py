"""The published table method: standardise, label by the quartiles of `liveness`, SMOTE, XGBoost, grid search."""

import re

import numpy as np
from imblearn.over_sampling import SMOTE
from imblearn.pipeline import Pipeline
from sklearn.metrics import accuracy_score, roc_auc_score
from sklearn.model_selection import GridSearchCV, GroupKFold, train_test_split
from xgboost import XGBClassifier

from tonearm_liveness.outliers import Statistics
from tonearm_liveness.tracks import LIVENESS
from tonearm_liveness.training.tracks import Tracks
from tonearm_shared.dsp.arrays import Flags, Floats

PUBLISHED_PATTERN = re.compile(r"[-/] [Ll]ive|\([Ll]ive\)")
PUBLISHED_SETTINGS = {"gamma": 0.25, "learning_rate": 0.1, "max_depth": 5, "reg_lambda": 0}
GRID = {"gamma": [0, 0.25], "learning_rate": [0.1, 0.3], "max_depth": [3, 5], "reg_lambda": [0, 10]}
SEARCH_ROWS = 12_000


def statistics_of(features: Floats) -> Statistics:
    low, high = np.nanquantile(features[:, LIVENESS], [0.25, 0.75]).astype(float).round(6)
    mean, deviation = np.nanmean(features, axis=0, dtype=float), np.nanstd(features, axis=0, dtype=float)
    return Statistics(mean=list(mean), deviation=list(deviation), liveness_quartiles=(low, high))


def published_titles(tracks: Tracks) -> Flags:
    return np.array([bool(PUBLISHED_PATTERN.search(name)) for name in tracks.names])


def quartile_labels(statistics: Statistics, features: Floats, live: Flags) -> Flags:
    liveness = features[:, LIVENESS].astype(float).round(6)
    return np.array(list(map(statistics.is_quartile_outlier, liveness, live)))


def pipeline(seed: int, **settings: float) -> Pipeline:
    return Pipeline([("smote", SMOTE(random_state=seed)), ("trees", XGBClassifier(n_jobs=1, seed=seed, **settings))])


def fit_quartile_trees(tracks: Tracks, statistics: Statistics, seed: int) -> XGBClassifier:
    """Oversampled inside each fold of the search, so that no scored row has a synthetic twin in training."""
    features = statistics.standardised(tracks.features)
    labels = quartile_labels(statistics, tracks.features, tracks.live)
    some = np.random.default_rng(seed).permutation(len(labels))[:SEARCH_ROWS]
    grid = {f"trees__{name}": values for name, values in GRID.items()}
    search = GridSearchCV(pipeline(seed), grid, scoring="neg_log_loss", cv=GroupKFold(3), refit=False)
    search.fit(features[some], labels[some], groups=tracks.artists[some])
    trees: XGBClassifier = pipeline(seed).set_params(**search.best_params_).fit(features, labels)["trees"]
    return trees


def reproduce(train: Tracks, test: Tracks, seed: int) -> dict[str, dict[str, float]]:
    """The published figure, and what is left of it as each leak is closed."""
    statistics = statistics_of(train.features)
    known, unseen = (statistics.standardised(part.features) for part in (train, test))
    labels, truth = (quartile_labels(statistics, part.features, published_titles(part)) for part in (train, test))

    def metrics(truth: Flags, scores: Floats) -> dict[str, float]:
        return {"accuracy": accuracy_score(truth, scores > 0.5), "auc": roc_auc_score(truth, scores)}

    def split_first(columns: Flags) -> dict[str, float]:
        model = pipeline(seed, **PUBLISHED_SETTINGS).fit(known[:, columns], labels)
        return metrics(truth, model.predict_proba(unseen[:, columns])[:, 1])

    oversampled = SMOTE(random_state=seed).fit_resample(known, labels)
    fitted, scored, fitted_labels, scored_labels = train_test_split(*oversampled, random_state=seed)
    leaky = XGBClassifier(n_jobs=1, seed=seed, **PUBLISHED_SETTINGS).fit(fitted, fitted_labels)
    columns = np.arange(known.shape[1])
    above_quartile = quartile_labels(statistics, test.features, np.zeros_like(truth))
    return {
        "as published: SMOTE, then a random split": metrics(scored_labels, leaky.predict_proba(scored)[:, 1]),
        "split by artist, then SMOTE": split_first(columns >= 0),
        "no model: liveness above its third quartile": metrics(truth, above_quartile.astype(np.float32)),
        "split by artist, without liveness": split_first(columns != LIVENESS),
        "no model: never an outlier": metrics(truth, np.zeros(len(truth), np.float32)),
    }
