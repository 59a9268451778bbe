"""Test whether themes are commoner in later reviews than in earlier ones."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import bdtrc

FALSE_DISCOVERY_RATE = 0.05
MIN_SHARE_RATIO = 1.5  # a large corpus makes any drift significant
MIN_RECENT_REVIEWS = 3
WINDOW_SHARES = (0.2, 0.05, 0.01)  # of the dated reviews

Counts = NDArray[np.int64]


class ShareComparison(NamedTuple):
    """The outcome of `compare_shares`, with one entry per theme in each array."""

    rising: NDArray[np.bool_]
    window: NDArray[np.intp]  # the index of the window with the strongest evidence
    recent_share: NDArray[np.float64]
    earlier_share: NDArray[np.float64]
    q_value: NDArray[np.float64]  # NaN if the theme has no window with both recent and earlier reviews


def find_window_starts(days: Sequence[int] | Counts, review_counts: Sequence[int] | Counts) -> Counts:
    """Return the first day of each recent window, in ascending order.

    A window is the fewest latest days that have one of `WINDOW_SHARES` of the reviews. One that would leave
    no earlier review starts on the second day instead, so there is no window only if there is a single day.

    Args:
        days: Distinct day numbers, in ascending order.
        review_counts: The number of reviews on each day.
    """
    if len(days) < 2:
        return np.empty(0, np.int64)
    latest_counts = np.cumsum(review_counts[::-1])
    lengths = np.searchsorted(latest_counts, np.multiply(WINDOW_SHARES, latest_counts[-1])) + 1
    return np.unique(np.asarray(days, np.int64)[-np.minimum(lengths, len(days) - 1)])


def compare_shares(
    recent: Counts,
    recent_totals: Counts,
    earlier: Counts,
    earlier_totals: Counts,
    groups: Sequence[str] | None = None,
) -> ShareComparison:
    """Test each theme's recent share against its earlier share, controlling the false discovery rate.

    The one-sided exact binomial test asks whether the theme's reviews are recent more often than reviews in
    general. Its p-value is Bonferroni-corrected over windows, and then Benjamini-Hochberg over themes.

    Args:
        recent: The recent reviews that have each theme, with a row per theme and a column per window.
        recent_totals: All recent reviews. It broadcasts to `recent`. A window with none is not tested.
        earlier: As `recent`, for the reviews to compare with.
        earlier_totals: As `recent_totals`, for those reviews.
        groups: The group of each theme. The rate is controlled within each. By default there is one.
    """
    recent_totals, earlier_totals = (
        np.broadcast_to(totals, recent.shape) for totals in (recent_totals, earlier_totals)
    )
    is_tested = (recent_totals > 0) & (earlier_totals > 0)
    probabilities = recent_totals / np.maximum(recent_totals + earlier_totals, 1)
    p_values = np.where(is_tested, bdtrc(recent - 1, recent + earlier, probabilities), np.inf)
    best = np.arange(len(recent)), p_values.argmin(axis=1)
    window_counts, q_values = is_tested.sum(axis=1), np.full(len(recent), np.nan)
    group_names = np.array([""] * len(recent) if groups is None else groups, object)
    for group in set(group_names):
        rows = np.flatnonzero((group_names == group) & (window_counts > 0))
        q_values[rows] = _adjust_p_values(p_values[rows].min(axis=1) * window_counts[rows])
    recent_shares = recent[best] / np.maximum(recent_totals[best], 1)
    earlier_shares = earlier[best] / np.maximum(earlier_totals[best], 1)
    is_large = (recent[best] >= MIN_RECENT_REVIEWS) & (recent_shares >= MIN_SHARE_RATIO * earlier_shares)
    return ShareComparison(
        is_large & (q_values <= FALSE_DISCOVERY_RATE), best[1], recent_shares, earlier_shares, q_values
    )


def _adjust_p_values(p_values: NDArray[np.float64]) -> NDArray[np.float64]:
    """Apply the Benjamini-Hochberg adjustment. `scipy.stats` has it, but takes a second to import."""
    order = np.argsort(-p_values)
    q_values = np.empty_like(p_values)
    q_values[order] = np.minimum.accumulate(p_values[order] * len(order) / np.arange(len(order), 0, -1))
    return np.minimum(q_values, 1)
