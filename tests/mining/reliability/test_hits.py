import numpy as np
import pyarrow as pa
import pytest

from opinionflow.mining.reliability import hits
from opinionflow.mining.reliability.edge_matrix import build_edge_matrix


def build_single_review_matrix(weights_by_pair):
    columns, weights = list(weights_by_pair), list(weights_by_pair.values())
    return build_edge_matrix(pa.table({"row": [0] * len(columns), "column": columns, "weight": weights}))


def test_hits_step_matches_worked_example():
    # a = L·1 = (1.5, 0.25), and h = Lᵀa = (1.5, 0.8125).
    matrices = [build_single_review_matrix({0: 1.0, 1: 0.5}), build_single_review_matrix({1: 0.25})]
    hubs, hub_drift = np.ones(2), np.array([0.1, 0.0])
    updates = [
        hits.compute_partial_update(matrix, hubs, hub_drift[matrix.pair_indices]) for matrix in matrices
    ]
    assert [update.max_authority_delta for update in updates] == pytest.approx([0.1, 0])
    result = hits.merge_partial_updates(updates, hubs)
    assert result.hubs == pytest.approx([1, 0.8125 / 1.5])
    assert (result.max_authority, result.max_delta) == pytest.approx((1.5, 1 - 0.8125 / 1.5))


def test_merge_partial_updates_reports_authority_delta_when_hubs_are_unchanged():
    update = hits.PartialUpdate(np.arange(2), np.ones(2), max_authority=1.0, max_authority_delta=0.3)
    assert hits.merge_partial_updates([update], np.ones(2)).max_delta == 0.3


def test_compute_hub_drift_scales_last_two_steps_by_max_authority():
    vectors = {"0": np.array([1.0, 1.0]), "1": np.array([1.0, 0.5]), "2": np.array([1.0, 0.4])}
    state, drifts = hits.HitsState("0"), []
    for hubs_path, max_authority in (("1", 4.0), ("2", 1.0), ("3", 2.0)):
        state = state.record_step(hits.StepResult(np.ones(2), max_authority, 1.0), hubs_path)
        drifts.append(hits.compute_hub_drift(state, np.array([1]), vectors.get))
    assert drifts[0] is None
    assert np.concatenate(drifts[1:]) == pytest.approx([0.5 / 1 - 1 / 4, 0.4 / 2 - 0.5 / 1])


def test_normalize_min_max_scales_to_unit_interval_and_maps_equal_scores_to_one():
    assert hits.normalize_min_max(np.array([0.2, 0.4, 1.0]), 0.2, 1.0) == pytest.approx([0, 0.25, 1])
    assert hits.normalize_min_max(np.array([0.3, 0.1 + 0.2]), 0.3, 0.1 + 0.2).tolist() == [1, 1]


def test_compute_percentiles_preserves_ties():
    scores = np.array([0.1, 0.3, 0.1 + 0.2, 1.0])
    assert hits.compute_percentiles(scores, hits.sort_scores(scores)).tolist() == [25, 75, 75, 100]
