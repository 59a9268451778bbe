import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy import sparse

from training.lexicon.propagation import compute_walk_scores, propagate_seeds


def build_chain(*signs):
    """Build a path graph whose undirected edges have the given signs."""
    return sparse.csr_array(np.diag(signs, 1) + np.diag(signs, -1), dtype=float)


def run_propagation(edges, seeds):
    signs, radius = propagate_seeds(edges, np.array(seeds, float))
    return signs.tolist(), radius


def test_propagate_seeds_stops_before_conflict():
    # At radius 3 the middle node would have both signs.
    assert run_propagation(build_chain(1, 1, 1, 1, 1, 1), [1, 0, 0, 0, 0, 0, -1]) == (
        [1, 1, 1, 0, -1, -1, -1],
        2,
    )


def test_propagate_seeds_inverts_sign_over_antonymy():
    assert run_propagation(build_chain(1, -1, 1, -1), [1, 0, 0, -1, 0]) == ([1, 1, -1, -1, 1], 1)


def test_propagate_seeds_stops_globally_on_conflict():
    assert run_propagation(build_chain(1, 1, 1, 1), [0, 0, 1, 0, -1]) == ([0, 0, 1, 0, -1], 0)


def test_compute_walk_scores_matches_manual_calculation():
    # Node 2 links to seeds 0 and 1 with weights 3 and 1. Node 3 is its antonym, and node 4 is isolated.
    edges = sparse.csr_array(([3.0, 1.0, -1.0], ([2, 2, 3], [0, 1, 2])), shape=(5, 5))
    seeds = np.array([1.0, -1, 0, 0, 0])
    pos, neg = compute_walk_scores(edges, seeds, abs(seeds), survival=0.8)
    assert pos == pytest.approx([1, 0, 0.8 * 3 / 4, 0.8 * 0.2, 0])
    assert neg == pytest.approx([0, 1, 0.8 * 1 / 4, 0.8 * 0.6, 0])


def test_compute_walk_scores_mixes_low_confidence_seed_with_neighbour():
    pos, neg = compute_walk_scores(build_chain(1), np.array([1, -0.5]), np.array([1, 0.2]), survival=0.5)
    assert (pos[1], neg[1]) == pytest.approx((0.8 * 0.5, 0.2 * 0.5))


def test_compute_walk_scores_stops_when_signs_are_stable():
    # Step 1 gives (1, 1/2, 0), step 2 (1, 1/2, 1/2) and step 3 (1, 3/4, 1/2). The limit would be all ones.
    seeds = np.array([1.0, 0, 0])
    assert compute_walk_scores(build_chain(1, 1), seeds, seeds, survival=1)[0].tolist() == [1, 0.75, 0.5]


@given(
    arrays(float, (6, 6), elements=st.sampled_from([0, 0, 1, -1, 0.3])),
    arrays(float, 6, elements=st.sampled_from([0, 1, -1])),
)
def test_compute_walk_scores_returns_symmetric_probabilities(edges, seeds):
    pos, neg = compute_walk_scores(sparse.csr_array(edges), seeds, abs(seeds), 0.9)
    assert min(pos.min(), neg.min()) >= 0
    assert (pos + neg).max() <= 1 + 1e-12
    assert compute_walk_scores(sparse.csr_array(edges), -seeds, abs(seeds), 0.9)[1] == pytest.approx(pos)
