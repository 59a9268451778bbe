"""Compute the rows of the `themes` table from sums that are additive over reviews."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from opinionflow.columnar import aggregate_by_key, find_group_starts, sum_by_key, with_columns
from opinionflow.keys import REVIEW_KEY
from opinionflow.mining.themes.keys import split_groups
from opinionflow.mining.themes.reliability import THEME_KEY, compute_reliabilities
from opinionflow.mining.themes.rising import WINDOW_SHARES, Counts, compare_shares, find_window_starts

REVIEW_COLUMNS = ("group", "date", "rating", "rating_scale")  # that the statistics need
DAY_KEY = ("group", "date", "rating_scale")
SUM_KEY = (*THEME_KEY, "kind")

_MIXED_RATING_SCALE = 5.0  # the unit of `rating_gap` if the ratings have several scales
_WINDOWS = range(len(WINDOW_SHARES))
_NO_WINDOW = np.iinfo(np.int32).max


def count_reviews_by_day(reviews: pa.Table) -> pa.Table:
    """Count and sum the ratings of `reviews` by `DAY_KEY`, excluding copies. It needs `REVIEW_COLUMNS`."""
    return sum_by_key([_build_addends(reviews.filter(~pc.field("copy")), DAY_KEY)], DAY_KEY)


def list_memberships(triplets: pa.Table) -> pa.Table:
    """Reduce the output of `assign_themes` to a row per review and theme, excluding copies."""
    members = triplets.filter(pc.field("theme").is_valid() & ~pc.field("copy"))
    return aggregate_by_key(
        members, [*REVIEW_KEY, *REVIEW_COLUMNS, "kind", "theme"], polarity=("polarity", "mean")
    )


def find_windows(day_counts: pa.Table) -> pa.Table:
    """Return each `group` with the day numbers `start_0`, `start_1`, … of its recent windows."""
    days = aggregate_by_key(
        day_counts.filter(pc.field("date").is_valid()), ["group", "date"], reviews=("reviews", "sum")
    )
    days_by_group = split_groups(days.sort_by("date"))
    starts = np.full((len(days_by_group), len(_WINDOWS)), _NO_WINDOW, np.int32)
    for row, rows in zip(starts, days_by_group.values(), strict=True):
        group_starts = find_window_starts(
            rows["date"].cast(pa.int32()).to_numpy(), rows["reviews"].to_numpy()
        )
        row[: len(group_starts)] = group_starts
    return pa.table(
        {"group": pa.array(days_by_group, pa.string())}
        | {f"start_{index}": starts[:, index] for index in _WINDOWS}
    )


def sum_memberships(memberships: pa.Table, windows: pa.Table) -> pa.Table:
    """Sum the output of `list_memberships` by `SUM_KEY`, given the output of `find_windows`."""
    addends = with_columns(_build_addends(memberships, [*SUM_KEY, "date"]), polarity=memberships["polarity"])
    return sum_by_key([_split_by_window(addends, windows)], SUM_KEY)


def summarise_themes(
    sums: pa.Table, day_counts: pa.Table, cooccurrences: pa.Table, centres: pa.Table
) -> pa.Table:
    """Compute the rows of the `themes` table.

    Args:
        sums: The total of `sum_memberships`, with at least one row.
        day_counts: The total of `count_reviews_by_day`.
        cooccurrences: The total of `count_cooccurrences`.
        centres: The output of `discover_themes`.
    """
    windows = find_windows(day_counts)
    group_sums = sum_by_key([_split_by_window(day_counts.drop_columns("rating_scale"), windows)], ["group"])
    names = centres.filter(centres["names_theme"]).select([*THEME_KEY, "subject", "topic"])
    themes = sums.join(names, THEME_KEY, use_threads=False).sort_by(
        [("group", "ascending"), ("kind", "ascending"), ("reviews", "descending"), ("theme", "ascending")]
    )
    totals = _look_up_groups(group_sums, themes)
    return with_columns(
        themes,
        rank=np.arange(len(themes)) - find_group_starts(themes, ["group", "kind"]) + 1,
        feature=pc.if_else(pc.equal(themes["subject"], ""), None, themes["subject"]),
        topic=pc.if_else(pc.equal(themes["topic"], ""), None, themes["topic"]),
        share=themes["reviews"].to_numpy() / totals["reviews"].to_numpy(),
        polarity=themes["polarity"].to_numpy() / themes["reviews"].to_numpy(),
        rating_gap=_compute_rating_gaps(themes, totals, day_counts),
        reliability=compute_reliabilities(themes, cooccurrences),
        **_test_windows(themes, totals, _look_up_groups(windows, themes)),
    )


def _build_addends(reviews: pa.Table, key_columns: list[str] | tuple[str, ...]) -> pa.Table:
    ratings = pc.divide(reviews["rating"], reviews["rating_scale"])
    return with_columns(
        reviews.select(key_columns),
        reviews=np.ones(len(reviews), np.int64),
        rated_reviews=pc.is_valid(ratings).cast(pa.int64()),
        rating_sum=pc.fill_null(ratings, 0),
    )


def _split_by_window(addends: pa.Table, windows: pa.Table) -> pa.Table:
    """Replace `date` by the number of `dated_reviews`, and that in each window: `recent_0`, `recent_1`, …"""
    starts, days = _look_up_groups(windows, addends), addends["date"].cast(pa.int32())
    masks = {f"recent_{index}": pc.greater_equal(days, starts[f"start_{index}"]) for index in _WINDOWS}
    masks["dated_reviews"] = pc.is_valid(days)
    counts = {
        name: pc.if_else(pc.fill_null(mask, False), addends["reviews"], 0) for name, mask in masks.items()
    }
    return with_columns(addends.drop_columns("date"), **counts)


def _look_up_groups(groups: pa.Table, rows: pa.Table) -> pa.Table:
    """Return the row of `groups` for each of `rows`, or nulls if its group is absent."""
    return groups.take(pc.index_in(rows["group"], groups["group"]))


def _compute_rating_gaps(themes: pa.Table, totals: pa.Table, day_counts: pa.Table) -> pa.Array:
    scales = pc.unique(day_counts.filter(pc.field("rated_reviews") > 0)["rating_scale"]).to_pylist()
    count, total = themes["rated_reviews"].to_numpy(), themes["rating_sum"].to_numpy()
    other_count, other_total = (
        totals["rated_reviews"].to_numpy() - count,
        totals["rating_sum"].to_numpy() - total,
    )
    gaps = total / np.maximum(count, 1) - other_total / np.maximum(other_count, 1)
    return pa.array(
        gaps * (scales[0] if len(scales) == 1 else _MIXED_RATING_SCALE),
        mask=(count == 0) | (other_count == 0),
    )


def _test_windows(themes: pa.Table, totals: pa.Table, windows: pa.Table) -> dict[str, pa.Array]:
    def stack_columns(table: pa.Table, prefix: str) -> Counts:
        return np.column_stack([pc.fill_null(table[f"{prefix}_{index}"], 0).to_numpy() for index in _WINDOWS])

    recent, recent_totals = stack_columns(themes, "recent"), stack_columns(totals, "recent")
    earlier = themes["dated_reviews"].to_numpy()[:, None] - recent
    earlier_totals = totals["dated_reviews"].to_numpy()[:, None] - recent_totals
    columns = compare_shares(
        recent, recent_totals, earlier, earlier_totals, themes["group"].to_pylist()
    )._asdict()
    starts = stack_columns(windows, "start")[np.arange(len(themes)), columns.pop("window")]
    columns["recent_since"] = starts.astype("datetime64[D]")
    return {name: pa.array(values, mask=np.isnan(columns["q_value"])) for name, values in columns.items()}
