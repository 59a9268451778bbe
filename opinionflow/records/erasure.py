"""Resolve a `forget` request to the stored reviews to erase."""

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from opinionflow.columnar import aggregate_by_key, with_columns
from opinionflow.errors import InputError
from opinionflow.keys import REVIEW_KEY
from opinionflow.records.deduplication import select_latest_versions
from opinionflow.records.hashing import LONG_TEXT_BYTES, hash_review_keys, join_text_fields, normalize_text
from opinionflow.records.keys import normalize_stored_ids
from opinionflow.records.tombstones import list_possible_ids, match_ids, split_fields

_MAX_LISTED_VALUES = 5  # in an error message
_MIN_FRAGMENT_BYTES = 15

# Takes a column name and values. Returns `deduplication.read_dedup_keys` of the matching stored records.
RecordFinder = Callable[[str, pa.Array | pa.ChunkedArray], pa.Table]


class ErasurePlan(NamedTuple):
    """The effect of a request. Both tables have `entity` and `review_id`."""

    reviews: pa.Table  # the requested reviews and their duplicates, which would otherwise replace them
    same_text_reviews: pa.Table  # other reviews with an erased text, which are retained
    malformed_ids: pa.Array  # the requested ids that only malformed rows have


def plan_erasure(
    review_ids: Sequence[str],
    entity: str | None,
    find_records: RecordFinder,
    forgotten: pa.Table,
    malformed_ids: Sequence[str],
    renames: Mapping[str, str],
) -> ErasurePlan:
    """Determine which reviews to erase. An id that is already forgotten is ignored.

    Args:
        review_ids: The requested ids.
        entity: The entity that the ids belong to, or None for any entity.
        find_records: Searches the stored records.
        forgotten: The `forgotten` state table.
        malformed_ids: The output of `find_malformed_ids`.
        renames: The current name of each renamed entity, by former name.

    Raises:
        InputError: An id is unknown, or `entity` is None and an id belongs to several entities.
    """
    requested_ids = normalize_stored_ids(pa.array(review_ids, pa.string()))
    requested = same_id = find_records("review_id", requested_ids)
    if entity is not None:
        requested = same_id.filter(pc.field("entity") == entity)
    # With the same id and long text, another entity's review is the same review.
    requested = _add_reviews(requested, same_id, ["review_id", "fingerprint"])
    if entity is None:
        _check_unambiguous(requested)
        is_forgotten = match_ids(requested_ids, forgotten["review_id"])
    else:
        names = [entity, *(former for former, current in renames.items() if current == entity)]
        is_forgotten = np.any([match_ids(requested_ids, forgotten["review"], name) for name in names], axis=0)
    is_stored = pc.is_in(requested_ids, normalize_stored_ids(requested["review_id"]))
    missing_ids = requested_ids.filter(pc.invert(pc.or_(is_forgotten, is_stored)))
    if unknown_ids := sorted(set(missing_ids.to_pylist()) - set(malformed_ids)):
        qualifier = "" if entity is None else f" of {entity!r}"
        raise InputError(
            f"No review{qualifier} has the id {_format_values(unknown_ids)}, so nothing was erased. "
            "Ids are in the tables `reviews` and `rejects`."
        )

    same_text = find_records("fingerprint", requested["fingerprint"].drop_null())
    duplicates = _find_duplicates(requested, same_text, find_records)
    # The same review may also have been read from a file without ids.
    unnamed = _add_reviews(
        requested.filter(pc.field("own_id")), same_text.filter(~pc.field("own_id")), ["fingerprint", "date"]
    )
    erased = pa.concat_tables(table.select(REVIEW_KEY) for table in (requested, duplicates, unnamed))
    erased = aggregate_by_key(erased, REVIEW_KEY)
    retained = aggregate_by_key(same_text, REVIEW_KEY).join(erased, list(REVIEW_KEY), join_type="left anti")
    return ErasurePlan(erased, retained.sort_by([(name, "ascending") for name in REVIEW_KEY]), missing_ids)


def find_malformed_ids(malformed: pa.Table, review_ids: Sequence[str], entity: str | None) -> list[str]:
    """Return those of `review_ids` that the line of one of the `malformed` records has, with `entity`."""
    lines = (line for line in malformed["text"].to_pylist() if (entity or "") in line)
    return sorted({review_id for line in lines for review_id in list_possible_ids(line)} & set(review_ids))


def match_fragments(malformed: pa.Table, erased: pa.Table) -> np.ndarray:
    """Return whether each of the `malformed` records has all or part of a text of the `erased` records.

    An unquoted line break splits a review into rows, of which only the first has its id.
    """
    texts = [normalize_text(text) for text in join_text_fields(erased)]
    long_texts, all_texts = [text for text in texts if len(text) >= LONG_TEXT_BYTES], b" ".join(texts)

    def is_fragment(line: str) -> bool:
        normalized_line, longest_field = (
            normalize_text(line),
            max(map(normalize_text, split_fields(line)), key=len),
        )
        return (len(longest_field) >= _MIN_FRAGMENT_BYTES and longest_field in all_texts) or any(
            text in normalized_line for text in long_texts
        )

    return np.array(list(map(is_fragment, malformed["text"].to_pylist())), bool)


def _add_reviews(records: pa.Table, others: pa.Table, columns: list[str]) -> pa.Table:
    """Extend `records` with those `others` that have a fingerprint, and equal one of them in `columns`."""

    def join_values(table: pa.Table) -> pa.Array:
        rows = table.select(columns).to_pylist()
        return pa.array([str(row) if row["fingerprint"] else None for row in rows], pa.string())

    is_match = pc.is_in(join_values(others), join_values(records).drop_null())
    return pa.concat_tables([records, others.filter(is_match)])


def _find_duplicates(requested: pa.Table, same_text: pa.Table, find_records: RecordFinder) -> pa.Table:
    """Return the groups of duplicate reviews whose accepted member is in `requested`."""
    latest = select_latest_versions(find_records("review_id", same_text["review_id"]))
    latest = latest.filter(pc.field("reason").is_null())
    latest = latest.filter(pc.is_in(latest["fingerprint"], same_text["fingerprint"]))
    latest = with_columns(
        latest, is_requested=pc.is_in(hash_review_keys(latest), hash_review_keys(requested))
    )
    group_key = ["entity", "fingerprint"]
    # Deduplication accepts the smallest id in each group.
    groups = aggregate_by_key(latest.sort_by("review_id"), group_key, is_requested=("is_requested", "first"))
    groups = groups.filter(pc.field("is_requested"))
    return latest.select([*REVIEW_KEY, "fingerprint"]).join(groups, group_key, join_type="left semi")


def _check_unambiguous(records: pa.Table) -> None:
    """Reject an id of several entities, unless each has a version with the same long text."""
    texts = aggregate_by_key(
        records.filter(pc.field("fingerprint").is_valid()),
        ["review_id", "fingerprint"],
        count=("entity", "count_distinct"),
    )
    shared_counts = {(row["review_id"], row["count"]) for row in texts.to_pylist()}
    for row in aggregate_by_key(records, ["review_id"], entities=("entity", "distinct")).to_pylist():
        if len(row["entities"]) > 1 and (row["review_id"], len(row["entities"])) not in shared_counts:
            raise InputError(
                f"The id {row['review_id']!r} belongs to reviews of {_format_values(row['entities'])}, so "
                "nothing was erased. Choose one with --entity NAME."
            )


def _format_values(values: list[str]) -> str:
    omitted_count = len(values) - _MAX_LISTED_VALUES
    suffix = f" and {omitted_count:,} more" if omitted_count > 0 else ""
    return ", ".join(map(repr, sorted(values)[:_MAX_LISTED_VALUES])) + suffix
