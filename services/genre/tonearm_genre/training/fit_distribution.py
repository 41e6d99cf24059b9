"""A model's out-of-distribution detector, from the same clips as the model."""

import numpy as np
import scipy.linalg
from scipy.optimize import nnls

from tonearm_genre.distribution import Bounds, ClassGaussians, Distribution
from tonearm_genre.features import UNITS
from tonearm_genre.patches import spread
from tonearm_genre.tags import STYLES, is_class, styles
from tonearm_genre.training.calibration import EXCERPT_COUNTS
from tonearm_genre.training.dataset import Example
from tonearm_genre.training.folds import folds
from tonearm_genre.training.labels import allowed, even_shares
from tonearm_genre.training.scatter import RIDGE, Scaler, fit_scatter, means

# Each pair is for a model of up to 10 classes, and for one of 15 or more. Little music lies outside the latter, and
# its classes include close kin, which share the probability.
CLASS_COUNTS = (10, 15)
THRESHOLDS, USUAL_QUANTILES, CEILING_QUANTILES = (0.6, 0.47), (0.9, 0.98), (0.95, 0.99)
COMPONENTS = 96  # the covariance is taken to be the ridge alone in all the others


def _gaussians(examples: list[Example]) -> ClassGaussians:
    scaler = Scaler.fit(means(examples))
    centres, covariance = fit_scatter(examples, even_shares(allowed(examples)), scaler)
    covariance = covariance[:UNITS, :UNITS]
    variances, directions = scipy.linalg.eigh(covariance, subset_by_index=(UNITS - COMPONENTS, UNITS - 1))
    components = directions * np.sqrt(np.maximum(0, 1 - RIDGE / variances))
    return ClassGaussians(scaler.scale[:UNITS], (centres + scaler.mean * scaler.scale)[:, :UNITS], components)


def _ceiling(examples: list[Example], classes: list[str]) -> dict[str, float]:
    """How strongly each style that is not a class shows in one class's clips, but for the few where it shows most."""
    shown = np.array([example.embeddings.tags.mean(axis=0) for example in examples])
    strengths = np.quantile(styles(shown), np.interp(len(classes), CLASS_COUNTS, CEILING_QUANTILES), axis=0)
    return {
        style: round(float(strength), 3)
        for style, strength in zip(STYLES, strengths, strict=True)
        if not is_class(style, classes)
    }


def fit_distribution(
    examples: list[Example], classes: list[str], seed: int = 0
) -> tuple[Distribution, list[Distribution]]:
    """The distribution, and for each example one that was fitted without its artist."""

    def fit_to(known: list[Example]) -> tuple[ClassGaussians, list[dict[str, float]]]:
        members = ([each for each in known if name in each.clip.labels] for name in classes)
        return _gaussians(known), [_ceiling(each, classes) if each else {} for each in members]  # a fold may lack one

    unseen = {}
    for fit, held in folds(examples, seed):
        unseen.update(dict.fromkeys(held.tolist(), fit_to([examples[index] for index in fit])))

    def usual(count: int) -> float:
        patches = (example.embeddings.units for example in examples)
        distances = [unseen[index][0].distance(rows[spread(count, len(rows))]) for index, rows in enumerate(patches)]
        return float(np.quantile(distances, np.interp(len(classes), CLASS_COUNTS, USUAL_QUANTILES)))

    terms = [(1, 1 / count) for count in EXCERPT_COUNTS]
    usual_distance, patch_distance = nnls(terms, [usual(count) for count in EXCERPT_COUNTS])[0].round(1)

    threshold = float(np.interp(len(classes), CLASS_COUNTS, THRESHOLDS))

    def distribution(gaussians: ClassGaussians, ceilings: list[dict[str, float]]) -> Distribution:
        return Distribution(
            gaussians,
            Bounds(
                threshold=threshold, usual_distance=usual_distance, patch_distance=patch_distance, ceilings=ceilings
            ),
        )

    return distribution(*fit_to(examples)), [distribution(*unseen[index]) for index in range(len(examples))]
