import numpy as np
import pytest
from scipy import stats

from opinionflow.mining.themes.rising import compare_shares, find_window_starts


@pytest.mark.parametrize(
    ("review_counts", "expected"),
    [([1] * 100, [80, 95, 99]), ([140, 60], [1]), ([1000, 1, 1], [1]), ([50], []), ([], [])],
)
def test_find_window_starts_uses_whole_days(review_counts, expected):
    assert find_window_starts(range(len(review_counts)), review_counts).tolist() == expected


def test_compare_shares_matches_scipy():
    recent, earlier = np.array([12, 5, 0, 3]), np.array([10, 40, 7, 2])
    comparison = compare_shares(recent[:, None], np.array(100), earlier[:, None], np.array(900))
    p_values = stats.binom.sf(recent - 1, recent + earlier, 0.1)
    assert comparison.q_value == pytest.approx(stats.false_discovery_control(p_values))
    assert comparison.rising.tolist() == [True, False, False, True]


def test_compare_shares_adjusts_within_each_group():
    arguments = np.array([[3], [0], [3]]), np.array(10), np.array([[0], [5], [0]]), np.array(90)
    assert compare_shares(*arguments, ["a", "a", "b"]).q_value == pytest.approx([0.002, 1, 0.001])


def test_compare_shares_ignores_significant_but_small_rise():
    comparison = compare_shares(*(np.array([[count]]) for count in (1200, 10_000, 10_000, 100_000)))
    assert (comparison.q_value[0] < 1e-6, comparison.rising[0]) == (True, False)


def test_compare_shares_seldom_flags_unchanged_themes():
    rng = np.random.default_rng(0)
    shares, stratum_sizes = 0.2 / np.arange(1, 201), np.array([4000, 750, 200, 50])
    recent_totals = stratum_sizes[::-1].cumsum()[:3]
    flagged_count = 0
    for _ in range(200):
        counts = rng.binomial(stratum_sizes, shares[:, None])[:, ::-1].cumsum(axis=1)
        recent, earlier = counts[:, :3], counts[:, 3:] - counts[:, :3]
        flagged_count += compare_shares(recent, recent_totals, earlier, 5000 - recent_totals).rising.any()
    assert flagged_count <= 10
