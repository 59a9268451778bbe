"""Test which themes of a result are commoner with one value of a kept column than with another."""

import os

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from opinionflow.columnar import aggregate_by_key, sum_by_key, with_columns
from opinionflow.errors import InputError
from opinionflow.keys import REVIEW_KEY
from opinionflow.mining.themes.rising import compare_shares
from opinionflow.results.reader import Results

_MAX_LISTED_VALUES = 10


def compare_themes(directory: str | os.PathLike[str], by: str, earlier: str, recent: str) -> pa.Table:
    """Test each theme's share of the reviews with one value of a kept column against that with another.

    Args:
        directory: The result directory.
        by: A column that the run kept, such as the app version.
        earlier: The value to compare with.
        recent: The value in which a rise is sought.

    Returns:
        A row per theme, by ascending `q_value`: `group` if the result has groups, `theme`, `kind`, `rising`,
        `recent_reviews`, `recent_share`, `earlier_reviews`, `earlier_share` and `q_value`. A group that lacks
        either value has no rows.

    Raises:
        InputError: `by` is not a kept column, no review has one of the values, or they are equal.
    """
    results = Results(directory)
    reviews = _read_compared_reviews(results, by, {"earlier_reviews": earlier, "recent_reviews": recent})
    count_columns = ["earlier_reviews", "recent_reviews"]
    counts = []
    for part in results.parts("triplets", [*REVIEW_KEY, "theme"]):  # a review's triplets are in one part
        members = aggregate_by_key(part.filter(pc.field("theme").is_valid()), [*REVIEW_KEY, "theme"])
        members = members.join(reviews, REVIEW_KEY, join_type="inner").drop_columns(list(REVIEW_KEY))
        counts.append(sum_by_key([members], ["group", "theme"]))
    themes = _add_group(results.table("themes", ["group", "theme", "kind"]))
    themes = themes.join(sum_by_key(counts, ["group", "theme"]), ["group", "theme"])
    themes = with_columns(themes, **{name: pc.fill_null(themes[name], 0) for name in count_columns})
    totals = sum_by_key([reviews.drop_columns(list(REVIEW_KEY))], ["group"])
    totals = totals.take(pc.index_in(themes["group"], totals["group"]))
    earlier_counts, earlier_totals, recent_counts, recent_totals = (
        pc.fill_null(table[name], 0).to_numpy()[:, None]
        for name in count_columns
        for table in (themes, totals)
    )
    comparison = compare_shares(
        recent_counts, recent_totals, earlier_counts, earlier_totals, themes["group"].to_pylist()
    )
    rows = with_columns(themes, **comparison._asdict()).filter(~np.isnan(comparison.q_value))
    rows = rows.sort_by([(name, "ascending") for name in ("q_value", "group", "theme")])
    return rows.drop_columns(
        ["window", *(["group"] if results.typed_manifest.settings.group is None else [])]
    )


def _read_compared_reviews(results: Results, by: str, values_by_name: dict[str, str]) -> pa.Table:
    """Return the key and group of the reviews with either value, and a 0 or 1 column for each value."""
    if len(set(values_by_name.values())) == 1:
        raise InputError(f"The two values of {by} must differ.")
    column = results.resolve_kept_column(by)
    reviews = results.table("reviews", [*REVIEW_KEY, "group", "copy", column])
    reviews = _add_group(reviews.filter(pc.invert(reviews["copy"])))
    values = pc.fill_null(reviews[column], "")
    masks = {name: pc.equal(values, str(value)) for name, value in values_by_name.items()}
    for name, mask in masks.items():
        if not pc.any(mask).as_py():
            commonest = pa.table(pc.value_counts(values).flatten(), ["value", "count"]).sort_by(
                [("count", "descending")]
            )
            examples = ", ".join(map(repr, commonest["value"][:_MAX_LISTED_VALUES].to_pylist()))
            raise InputError(
                f"No review has {values_by_name[name]!r} in {by}. Its commonest values are {examples}."
            )
    flags = {name: mask.cast(pa.int64()) for name, mask in masks.items()}
    return with_columns(reviews.select([*REVIEW_KEY, "group"]), **flags).filter(pc.or_(*masks.values()))


def _add_group(table: pa.Table) -> pa.Table:
    return table if "group" in table.column_names else with_columns(table, group=pa.repeat("", len(table)))
