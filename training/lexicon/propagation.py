"""The polarity paper's two steps (section 3.3), on any graph whose edges keep or flip a sign."""

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

FloatArray = NDArray[np.float64]

MAX_STEPS = 200


def propagate_seeds(edges: sparse.csr_array, seeds: FloatArray) -> tuple[FloatArray, int]:
    """Return each node's sign (1, -1 or 0) at the largest conflict-free radius, and the radius.

    `edges[i, j]` is positive where node i takes node j's sign, and negative where it takes the opposite.
    """
    keep, flip = edges.maximum(0), (-edges).maximum(0)
    positive, negative = seeds > 0, seeds < 0
    radius = 0
    while True:
        next_positive = positive | (keep @ positive + flip @ negative > 0)
        next_negative = negative | (keep @ negative + flip @ positive > 0)
        conflict = (next_positive & next_negative).any()
        if conflict or np.array_equal(next_positive | next_negative, positive | negative):
            return positive.astype(float) - negative, radius
        positive, negative, radius = next_positive, next_negative, radius + 1


def compute_walk_scores(
    edges: sparse.csr_array, seeds: FloatArray, stops: FloatArray, survival: float
) -> tuple[FloatArray, FloatArray]:
    """Return each node's `pos` and `neg`, iterated until no node changes its sign.

    A walker stops at node i with probability `stops[i]` and takes its `seeds` value, from -1 to 1. Otherwise
    it goes on with probability `survival`, along an edge chosen by weight, and a negative edge inverts the
    result. `pos` and `neg` are the expected positive and negative parts of the result.
    """
    degrees = abs(edges).sum(axis=1)
    continuation = survival * (1 - stops) / np.where(degrees > 0, degrees, 1)
    transitions = sparse.diags_array(continuation) @ edges
    keep, flip = transitions.maximum(0), (-transitions).maximum(0)
    seed_pos, seed_neg = stops * np.maximum(seeds, 0), stops * np.maximum(-seeds, 0)
    pos, neg = seed_pos, seed_neg
    for _ in range(MAX_STEPS):
        signs = _compute_signs(pos - neg)
        pos, neg = seed_pos + keep @ pos + flip @ neg, seed_neg + keep @ neg + flip @ pos
        if np.array_equal(signs, _compute_signs(pos - neg)):
            break
    return pos, neg


def _compute_signs(scores: FloatArray) -> FloatArray:
    # Round, or floating-point noise at distant nodes would prevent convergence.
    return np.sign(scores.round(6))
