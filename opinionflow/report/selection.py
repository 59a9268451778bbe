"""Select the reviews of a report, and index them."""

from collections.abc import Iterator, Sequence
from datetime import date
from difflib import get_close_matches
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from opinionflow.columnar import find_group_starts, with_columns
from opinionflow.errors import InputError
from opinionflow.keys import REVIEW_KEY
from opinionflow.mining.cleaning.filters import compute_fingerprint
from opinionflow.report.encoding import encode_dictionary
from opinionflow.report.unanalysed import read_unanalysed_records
from opinionflow.report.versions import find_version_column
from opinionflow.results.reader import Results
from opinionflow.results.schemas import get_kept_column_names

_DEFAULT_RATING_SCALE = 5.0
_MIN_BATCH_ROWS = 1_000_000  # large, because each batch is joined with all reviews


class ReportOptions(NamedTuple):
    """The options of `write_report` that select and compare reviews."""

    entities: Sequence[str] = ()
    segment_column: str | None = None
    since: date | None = None
    until: date | None = None


class ReviewSelection(NamedTuple):
    """The records in the report's date range.

    Attributes:
        reviews: A row per record, those that are selected first. `review` is the row index, `group` indexes
            `groups`, and `segment` is the value that the page compares. `omission` is null if the record was
            analysed. `is_selected` marks the records of the requested entities, and `is_counted` those of
            them that count in totals across entities.
        groups: None, then the names of the groups.
        rating_scale: The scale that the `rating` column is normalised to.
        out_of_range_count: The number of the requested entities' records that the date range excludes.
    """

    reviews: pa.Table
    groups: list[str | None]
    rating_scale: float
    out_of_range_count: int
    options: ReportOptions

    @property
    def selected_reviews(self) -> pa.Table:
        """The first rows of `reviews`, which are the only ones that the page contains."""
        return self.reviews[: pc.sum(self.reviews["is_selected"]).as_py()]


def select_reviews(results: Results, options: ReportOptions) -> ReviewSelection:
    """Select the records of `results` that `options` specify.

    Raises:
        InputError: If the result lacks a requested entity or column, or has no review in the date range.
    """
    records, rating_scale = _read_records(results, options.segment_column)
    records = with_columns(records, is_selected=_build_entity_mask(records["entity"], options.entities))
    reviews = _filter_by_date(records, options)
    out_of_range_count = pc.sum(records["is_selected"]).as_py() - pc.sum(reviews["is_selected"]).as_py()
    groups, group_indices = encode_dictionary(reviews["group"])
    # Adjacent reviews then have similar values, which compress well.
    sort_keys = [(name, "ascending") for name in ("group", "segment", "date", *REVIEW_KEY)]
    reviews = with_columns(reviews, group=group_indices).sort_by([("is_selected", "descending"), *sort_keys])
    reviews = with_columns(reviews, review=np.arange(len(reviews), dtype=np.int32))

    is_selected = reviews["is_selected"].to_numpy()
    is_counted = is_selected & ~reviews["copy"].to_numpy()
    if options.entities and (is_selected != is_counted).any():
        is_counted[_find_representative_copies(results, reviews.filter(is_selected))] = True
    reviews = with_columns(reviews, is_counted=is_counted)
    return ReviewSelection(reviews, groups, rating_scale, out_of_range_count, options)


def _read_records(results: Results, segment_column: str | None) -> tuple[pa.Table, float]:
    kept_names = get_kept_column_names(results.typed_manifest.settings.keep)
    segment_name = "entity" if segment_column is None else results.resolve_kept_column(segment_column)
    reviews = results.table(
        "reviews", [*REVIEW_KEY, "group", "date", "rating", "rating_scale", "copy", *kept_names]
    )
    if not len(reviews):
        raise InputError(f"Cannot write a report: the result in {results.directory} contains no reviews.")
    records = pa.concat_tables(
        [reviews, read_unanalysed_records(results, reviews)], promote_options="default"
    )
    rating_scale = _choose_rating_scale(records)
    version_name = find_version_column(reviews.select(kept_names), segment_name)
    has_groups = "group" in reviews.column_names
    return with_columns(
        records.select([*REVIEW_KEY, "date", "omission"]),
        copy=pc.fill_null(records["copy"], False),
        group=pc.fill_null(records["group"], "") if has_groups else pa.repeat("", len(records)),
        segment=pc.fill_null(records[segment_name], ""),
        version=records[version_name] if version_name else pa.nulls(len(records), pa.string()),
        rating=pc.round(pc.divide(pc.multiply(records["rating"], rating_scale), records["rating_scale"]), 9),
    ), rating_scale


def _filter_by_date(records: pa.Table, options: ReportOptions) -> pa.Table:
    if not (options.since or options.until):
        return records
    since, until = options.since or date.min, options.until or date.max
    in_range = records.filter((pc.field("date") >= since) & (pc.field("date") <= until))
    is_reported = pc.field("is_selected") & pc.field("omission").is_null()
    if len(in_range.filter(is_reported)):
        return in_range
    dates = pc.min_max(records.filter(is_reported)["date"]).as_py()
    cause = f"They date from {dates['min']} to {dates['max']}" if dates["min"] else "They have no dates"
    raise InputError(f"--since and --until select none of the reviews. {cause}.")


def read_indexed_batches(
    results: Results, table_name: str, columns: Sequence[str], reviews: pa.Table
) -> Iterator[pa.Table]:
    """Yield `columns` and `review` for the rows of a table that belong to `reviews`, in batches."""
    keys, pending_parts = reviews.select([*REVIEW_KEY, "review"]), list[pa.Table]()
    for part in results.parts(table_name, [*REVIEW_KEY, *columns]):
        if sum(map(len, pending_parts)) >= _MIN_BATCH_ROWS:
            yield _add_review_indices(pa.concat_tables(pending_parts), keys)
            pending_parts.clear()
        pending_parts.append(part)
    yield _add_review_indices(pa.concat_tables(pending_parts), keys)


def _add_review_indices(table: pa.Table, keys: pa.Table) -> pa.Table:
    """Replace `REVIEW_KEY` by `review`. A review's rows are mostly contiguous, so join only the first."""
    starts, lengths = np.unique(find_group_starts(table, REVIEW_KEY), return_counts=True)
    first_rows = with_columns(table.select(REVIEW_KEY).take(starts), start=starts)
    first_rows = first_rows.join(keys, REVIEW_KEY).sort_by("start")
    indices = np.repeat(pc.fill_null(first_rows["review"], -1).to_numpy(), lengths)
    table = with_columns(table.drop_columns(list(REVIEW_KEY)), review=indices)
    return table if indices.min(initial=0) >= 0 else table.filter(indices >= 0)


def read_texts(results: Results, reviews: pa.Table) -> dict[int, str]:
    """Return the texts of `reviews`, by `review` index."""
    keys, texts = reviews.select([*REVIEW_KEY, "review"]), dict[int, str]()
    for part in results.parts("reviews", [*REVIEW_KEY, "text"]):
        matches = part.join(keys, REVIEW_KEY, join_type="inner")
        texts.update(zip(matches["review"].to_pylist(), matches["text"].to_pylist(), strict=True))
    return texts


def _choose_rating_scale(reviews: pa.Table) -> float:
    """Return the scale that all ratings have, or the default if there is no single scale."""
    scales = pc.unique(reviews["rating_scale"].filter(pc.is_valid(reviews["rating"]))).drop_null()
    return scales[0].as_py() if len(scales) == 1 else _DEFAULT_RATING_SCALE


def _build_entity_mask(entity_column: pa.ChunkedArray, entities: Sequence[str]) -> np.ndarray:
    if not entities:
        return np.ones(len(entity_column), bool)
    stored_entities = set(pc.unique(entity_column).to_pylist())
    for entity in entities:
        if entity not in stored_entities:
            substring_matches = sorted(
                name for name in stored_entities if entity.casefold() in name.casefold()
            )
            suggestions = substring_matches[:3] or get_close_matches(entity, stored_entities)
            hint = (
                f"Did you mean {' or '.join(map(repr, suggestions))}?"
                if suggestions
                else "The `summary` table lists the entity names."
            )
            raise InputError(f"--entity {entity!r} has no reviews in this result. {hint}")
    return pc.is_in(entity_column, pa.array(entities, pa.string())).to_numpy()


def _find_representative_copies(results: Results, selected_reviews: pa.Table) -> list[int]:
    """Return one `review` index per text fingerprint: the original if it is selected, otherwise a copy."""
    texts, representatives = read_texts(results, selected_reviews), dict[bytes | None, int]()
    for review in (
        selected_reviews.filter(pc.field("omission").is_null()).sort_by("copy")["review"].to_pylist()
    ):
        representatives.setdefault(compute_fingerprint(texts[review]), review)
    return list(representatives.values())
