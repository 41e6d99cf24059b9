"""A linear mixed model with crossed random effects, solved in its dual form."""

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from tonearm_hits.features import Floats

TOLERANCE = 2e-3
MAX_STEPS = 400
VARIANCE_ROUNDS = 12
TRACE_PROBES = 3
FIRST_RATIO = 0.2
RATIO_LIMITS = (1e-4, 20.0)


def solve(design: sparse.csr_array, ratios: Floats, sides: Floats, masks: Floats) -> Floats:
    """Solve (X diag(ratios) Xᵀ + I) a = b by conjugate gradients, for each column b of `sides`.

    A column of `masks` (rows, columns) is 1 for the rows that its system includes, so that all
    the folds of a cross-validation share each pass over the design matrix.
    """
    scaled = (design @ sparse.diags_array(np.sqrt(ratios))).astype(np.float32)
    included = masks.astype(np.float32)
    residual = sides.astype(np.float32) * included
    solution, direction = np.zeros_like(residual), residual.copy()
    size = np.einsum("ij,ij->j", residual, residual)
    goal, tiny = TOLERANCE**2 * size, np.float32(1e-20)
    for _ in range(MAX_STEPS):
        if (size <= goal).all():
            break
        image = scaled @ (scaled.T @ direction) * included + direction
        step = size / (np.einsum("ij,ij->j", direction, image) + tiny)
        solution += step * direction
        residual -= step * image
        size, previous = np.einsum("ij,ij->j", residual, residual), size
        direction = residual + size / (previous + tiny) * direction
    return solution.astype(np.float64)


def variance_ratios(
    design: sparse.csr_array, term_of: NDArray[np.intp], centred: Floats, rng: np.random.Generator
) -> Floats:
    """Each effect's prior variance over the noise variance, shared within a term.

    MacKay's evidence updates (Bayesian Interpolation, 1992), with traces from random probes.
    """
    probes = rng.choice([-1.0, 1.0], (len(centred), TRACE_PROBES))
    sides = np.column_stack([centred, probes])
    projected_probes = design.T @ probes
    ratios = np.full(term_of.max(initial=0) + 1, FIRST_RATIO)
    for _ in range(VARIANCE_ROUNDS):
        solution = solve(design, ratios[term_of], sides, np.ones_like(sides))
        projected = design.T @ solution
        noise = max(float(centred @ solution[:, 0]) / len(centred), 1e-12)
        explained = np.bincount(term_of, projected[:, 0] ** 2, len(ratios)) / noise
        traces = (projected[:, 1:] * projected_probes).mean(axis=1)
        expected = np.bincount(term_of, traces, len(ratios))
        change = np.clip(explained / np.maximum(expected, 1e-9), 1 / 3, 3)
        ratios = np.clip(ratios * change, *RATIO_LIMITS)
    return ratios[term_of]
