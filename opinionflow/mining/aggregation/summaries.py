"""Summarise feature polarities over reviews. A vote is one review's polarity for one feature."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from opinionflow.columnar import aggregate_by_key, sum_by_key, with_columns
from opinionflow.keys import REVIEW_KEY

Z_95 = 1.959964  # the z-score of a two-sided 95% confidence interval
SUMMARY_KEY = ("entity", "group", "feature")
_FLAG_COLUMNS = ("complaint", "praise")


def compute_votes(
    triplets: pa.Table, review_columns: Sequence[str], subject_column: str = "salient_feature"
) -> pa.Table:
    """Compute each review's mean polarity for each subject (polarity paper, section 3.4).

    Args:
        triplets: A table with `polarity`. Neutral opinions and those with a null subject are ignored.
        review_columns: The columns that identify a review, and any other per-review columns to retain.
        subject_column: The column that contains each opinion's subject.

    Returns:
        `review_columns`, the subject as `feature`, `polarity`, the number of `opinions`, and whether any
        of them is a `complaint` or `praise`.
    """
    opinions = triplets.select([*review_columns, subject_column, "polarity"])
    opinions = opinions.filter(pc.field(subject_column).is_valid() & (pc.field("polarity") != 0))
    votes = aggregate_by_key(
        opinions,
        [*review_columns, subject_column],
        polarity=("polarity", "mean"),
        opinions=("polarity", "count"),
        complaint=("polarity", "min"),
        praise=("polarity", "max"),
    )
    return with_columns(
        votes.rename_columns({subject_column: "feature"}),
        # Remove floating-point error, so that opinions that cancel out give exactly 0.
        polarity=pc.round(votes["polarity"], 9),
        complaint=pc.less(votes["complaint"], 0),
        praise=pc.greater(votes["praise"], 0),
    )


def count_votes(polarities: pa.Table, key_columns: Sequence[str]) -> pa.Table:
    """Compute, by `key_columns`, the additive statistics that `summarise_votes` needs.

    `complaints` and `praises` are counted if `polarities` has the columns `complaint` and `praise`.
    """
    flags = {
        name: polarities[name].cast(pa.int64()) for name in _FLAG_COLUMNS if name in polarities.column_names
    }
    values = polarities["polarity"].to_numpy()
    votes = with_columns(
        polarities,
        square=values**2,
        is_positive=(values > 0).astype(int),
        is_negative=(values < 0).astype(int),
        **flags,
    )
    return aggregate_by_key(
        votes,
        key_columns,
        reviews=("polarity", "count"),
        positive=("is_positive", "sum"),
        negative=("is_negative", "sum"),
        total=("polarity", "sum"),
        sum_of_squares=("square", "sum"),
        **{f"{name}s": (name, "sum") for name in flags},
    )


def summarise_votes(votes: pa.Table) -> pa.Table:
    """Compute the mean polarity and its 95% confidence interval from the output of `count_votes`.

    The interval is Agresti-Coull, generalised to values in [-1, 1]. It adds z² pseudo-counts, half at -1
    and half at 1, so it stays wide when the votes are few or identical. It always contains the mean.
    """
    count, total, sum_of_squares = (votes[name].to_numpy() for name in ("reviews", "total", "sum_of_squares"))
    adjusted_count = count + Z_95**2
    centre = total / adjusted_count
    margin = Z_95 * np.sqrt(((sum_of_squares + Z_95**2) / adjusted_count - centre**2) / adjusted_count)
    flag_counts = {name: votes[name] for name in ("complaints", "praises") if name in votes.column_names}
    return with_columns(
        votes.drop_columns(["total", "sum_of_squares", *flag_counts]),
        polarity=total / count,
        polarity_low=np.maximum(centre - margin, -1),
        polarity_high=np.minimum(centre + margin, 1),
        **flag_counts,
    )


def summarise_entities(polarities: pa.Table) -> pa.Table:
    """Compute the rows of the `summary` table."""
    return summarise_votes(count_votes(polarities, SUMMARY_KEY))


def summarise_topics(vote_counts: pa.Table) -> pa.Table:
    """Compute the rows of `topic_summary` from partial counts, by `SUMMARY_KEY`, of the votes on topics."""
    return summarise_votes(sum_by_key([vote_counts], SUMMARY_KEY)).rename_columns({"feature": "topic"})


def summarise_months(polarities: pa.Table) -> pa.Table:
    """Compute the rows of the `trends` table, excluding reviews with no date."""
    return summarise_votes(count_votes(_add_month(polarities), [*SUMMARY_KEY, "month"]))


def join_polarity_summary(ranking: pa.Table, votes: pa.Table) -> pa.Table:
    """Left-join `ranking` to the summary of `votes`, which are counted by group and feature."""
    summary = summarise_votes(votes).drop_columns("reviews")
    joined = ranking.join(summary, ["group", "feature"], use_threads=False)
    return joined.sort_by([("group", "ascending"), ("rank", "ascending")])


def summarise_values(polarities: pa.Table, reviews: pa.Table, column: str, monthly: bool = False) -> pa.Table:
    """Summarise polarities by the values of a column of `reviews` instead of by entity.

    A value can span entities, so copies are excluded.

    Args:
        polarities: Rows of the `polarities` table.
        reviews: `REVIEW_KEY`, `column`, `copy`, `date`, and `group` if the result has groups.
        column: The column to group by. Nulls are treated as "".
        monthly: Return rows of `trends` instead of `summary`.

    Returns:
        The summary rows, with the value of `column` in `entity`.
    """
    group_columns = ["group"] if "group" in reviews.column_names else []
    originals = with_columns(
        reviews.select([*REVIEW_KEY, *group_columns, "date"]), value=pc.fill_null(reviews[column], "")
    ).filter(pc.invert(reviews["copy"]))
    votes = polarities.join(originals, REVIEW_KEY, join_type="inner", use_threads=False)
    votes = with_columns(votes, entity=votes["value"])
    key_columns = ["entity", *group_columns, "feature"]
    if monthly:
        return summarise_votes(count_votes(_add_month(votes), [*key_columns, "month"]))
    return summarise_votes(count_votes(votes, key_columns))


def _add_month(polarities: pa.Table) -> pa.Table:
    """Drop the rows with no `date`, and add `month`, the first day of the month."""
    dated_rows = polarities.filter(pc.field("date").is_valid())
    return with_columns(dated_rows, month=pc.floor_temporal(dated_rows["date"], unit="month"))
