"""Fit the network that tells a dance groove from a band's or a pop song's, on the corpus's excerpts."""

from pathlib import Path

import numpy as np
import pandas as pd
from rich.progress import track
from scipy.special import expit

from tonearm_segments.structure.dance import MIN_DANCE, groove_features
from tonearm_segments.training.dataset import Dataset
from tonearm_segments.training.section_networks import fit_perceptron, keep, predict, yes_or_no
from tonearm_shared.training.corpus import read_corpus
from tonearm_shared.training.folds import grouped_folds
from tonearm_shared.training.metrics import Metrics

TABLE = "genres.csv"
CLIPS_PER_CLASS = 300


def fit_dance(corpus: Path, dataset: Dataset, seed: int, path: Path) -> Metrics:
    """Returns the share of each class that is called dance, out of fold."""
    rows = read_corpus(corpus, TABLE, "train").sample(frac=1, random_state=seed)
    rows["dance"] = rows.subgenre.notna() & (rows.subgenre != "downtempo")
    rows = rows[rows.dance | ~rows.genres.str.contains("electronic|classical|ambient")]
    rows = rows.groupby("dance").head(CLIPS_PER_CLASS)
    windows = [groove_features(dataset.piece(clip)[0]) for clip in track(list(rows.path), "Extracting grooves")]
    clips = np.repeat(np.arange(len(rows)), [len(each) for each in windows])
    inputs, dance = np.concatenate(windows), rows.dance.to_numpy()[clips]
    targets, weights = dance[:, None].astype(np.float32), 1 / np.bincount(dance)[dance.astype(int)]
    logits = np.zeros(len(inputs))
    for fitted, held in grouped_folds(rows.group.to_numpy()[clips], dance, seed, 3):
        model = fit_perceptron(inputs[fitted], targets[fitted], weights[fitted], yes_or_no, seed)
        logits[held] = predict(model, inputs[held])[:, 0]
    keep(fit_perceptron(inputs, targets, weights, yes_or_no, seed), inputs, path)
    by_clip = pd.DataFrame({"logit": logits, "dance": dance}).groupby(clips).mean()
    called = (expit(by_clip.logit) >= MIN_DANCE).groupby(np.where(by_clip.dance, "dance", "other"))
    return dict(called.agg(clips="size", called_dance="mean").to_dict("index"))
