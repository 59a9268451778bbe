"""Select salient features by augmented frequency and the critical drop (polarity paper, section 3.1)."""

from collections.abc import Mapping

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from opinionflow.columnar import find_group_starts, sum_by_key, with_columns
from opinionflow.mining.discovery.term_counts import FEATURE_KEY
from opinionflow.mining.mapping import FeatureList

# The minimum opinion rate of a feature, relative to the rate over all terms.
MIN_RELATIVE_OPINION_RATE = 0.9
# The pseudo-count that smooths a term's opinion rate, so that one or two mentions cannot exclude it.
PRIOR_REVIEW_COUNT = 4
_RANKING_COLUMNS = [*FEATURE_KEY, "phi", "reviews", "opined"]


def find_critical_drop(phi: NDArray[np.float64], min_features: int) -> int:
    """Return the number of scores that precede the critical drop.

    Args:
        phi: The scores in descending order.
        min_features: The paper's z. The result is at least this, unless there are fewer scores.
    """
    drops = -np.diff(phi[min_features - 1 :]).round(6)
    if not len(drops):
        return len(phi)
    mean_drop = drops[: drops.argmax() + 1].mean().round(6)
    return min_features + int(np.argmax(drops >= mean_drop))


def find_opinion_targets(
    review_counts: NDArray[np.int64], opinion_counts: NDArray[np.int64], base_rate: float
) -> NDArray[np.bool_]:
    """Return a mask of the terms whose opinion rate is high enough, which excludes "time" and "thing"."""
    smoothed_rates = (opinion_counts + PRIOR_REVIEW_COUNT * base_rate) / (review_counts + PRIOR_REVIEW_COUNT)
    return smoothed_rates >= MIN_RELATIVE_OPINION_RATE * base_rate


def rank_features(
    terms: pa.Table, features_by_group: Mapping[str, FeatureList], feature_counts: pa.Table | None
) -> pa.Table:
    """Rank the salient features and the other terms of each group by `phi`.

    Args:
        terms: The output of `count_terms` or `count_nouns` for the entire corpus.
        features_by_group: The salient features of each group.
        feature_counts: The output of `count_features` for the entire corpus. If None, a feature has the
            statistics of the noun that is its name.

    Returns:
        The rows sorted by group and rank, with the columns `rank` (from 1), `salient` and `aliases`.
    """
    rows = terms.filter(pc.field("topic").is_null()).select(_RANKING_COLUMNS)
    features = [(group, name, names[name]) for group, names in features_by_group.items() for name in names]
    # A feature has a row even if no review mentions it.
    zero_rows = _build_zero_rows([(group, name) for group, name, _ in features], rows.schema)
    tables = [rows, zero_rows]
    if feature_counts is not None:
        members = [(group, term) for group, name, aliases in features for term in (name, *aliases)]
        member_rows = _build_zero_rows(members, rows.schema)
        tables = [rows.join(member_rows, FEATURE_KEY, join_type="left anti"), zero_rows, feature_counts]
    rows = sum_by_key(tables, FEATURE_KEY)
    rows = rows.join(with_columns(zero_rows.select(FEATURE_KEY), index=np.arange(len(features))), FEATURE_KEY)
    rows = with_columns(rows, phi=pc.round(rows["phi"], 6))
    rows = rows.sort_by([("group", "ascending"), ("phi", "descending"), ("feature", "ascending")])
    alias_lists = pa.array([", ".join(aliases) or None for _, _, aliases in features], pa.string())
    return with_columns(
        rows.drop_columns("index"),
        rank=np.arange(len(rows)) - find_group_starts(rows, ["group"]) + 1,
        salient=rows["index"].is_valid(),
        aliases=alias_lists.take(rows["index"]),
    )


def _build_zero_rows(keys: list[tuple[str, str]], schema: pa.Schema) -> pa.Table:
    rows = [{"group": group, "feature": name, "phi": 0.0, "reviews": 0, "opined": 0} for group, name in keys]
    return pa.Table.from_pylist(rows, schema)
