"""Score themes by HITS, with themes as hubs and reviews as authorities.

With L the incidence matrix of reviews and themes, a step is h = LᵀL h. LᵀL counts the reviews that two themes
share. It is small and additive over reviews, so the iteration needs no further pass over the corpus.
"""

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray
from scipy import sparse

from opinionflow.columnar import hash_rows
from opinionflow.keys import REVIEW_KEY
from opinionflow.mining.reliability.hits import MAX_STEPS, TOLERANCE, Vector, normalize_min_max

THEME_KEY = ("group", "theme")
COOCCURRENCE_KEY = ("theme_hash", "other_hash")


def count_cooccurrences(memberships: pa.Table) -> pa.Table:
    """Count the reviews that each pair of themes of one kind shares, in the output of `list_memberships`."""
    review_hashes, rows = np.unique(hash_rows(memberships, [*REVIEW_KEY, "kind"]), return_inverse=True)
    theme_hashes, columns = np.unique(hash_rows(memberships, THEME_KEY), return_inverse=True)
    incidence = sparse.csr_array(
        (np.ones(len(rows), np.int64), (rows, columns)), (len(review_hashes), len(theme_hashes))
    )
    counts = sparse.triu(incidence.T @ incidence)
    return pa.table(
        [theme_hashes[counts.row], theme_hashes[counts.col], counts.data], [*COOCCURRENCE_KEY, "reviews"]
    )


def compute_reliabilities(themes: pa.Table, cooccurrences: pa.Table) -> Vector:
    """Return the hub score of each row of `themes`, min-max scaled within its group and kind.

    Args:
        themes: `group`, `kind` and `theme` of every theme in `cooccurrences`.
        cooccurrences: The sum of outputs of `count_cooccurrences`.
    """
    hashes = hash_rows(themes, THEME_KEY)
    order = np.argsort(hashes)
    rows, columns = (
        order[np.searchsorted(hashes[order], cooccurrences[name].to_numpy())] for name in COOCCURRENCE_KEY
    )
    upper = sparse.csr_array(
        (cooccurrences["reviews"].to_numpy().astype(float), (rows, columns)), (len(themes),) * 2
    )
    matrix = upper + upper.T - sparse.diags_array(upper.diagonal())
    blocks, reliabilities = hash_rows(themes, ["group", "kind"]), np.zeros(len(themes))
    for block in np.unique(blocks):
        indices: NDArray[np.intp] = np.flatnonzero(blocks == block)
        hubs = _iterate_hubs(matrix[indices][:, indices].toarray())
        reliabilities[indices] = normalize_min_max(hubs, hubs.min(), hubs.max())
    return reliabilities


def _iterate_hubs(matrix: NDArray[np.float64]) -> Vector:
    hubs = np.ones(len(matrix))
    for _ in range(MAX_STEPS):
        previous_hubs, hubs = hubs, matrix @ hubs
        hubs /= hubs.max()
        if np.abs(hubs - previous_hubs).max() < TOLERANCE:
            break
    return hubs
