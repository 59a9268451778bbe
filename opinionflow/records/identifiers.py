"""Assign an id to each record that has none. The keys must be partitioned by `CONTENT_KEY`.

A long text identifies its review. A short one, such as "Great app", does so only between overlapping
files, where the later file exports the reviews of the earlier one again.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import count, groupby
from operator import itemgetter
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from opinionflow.columnar import find_group_starts, with_columns
from opinionflow.records.hashing import Column, join_columns
from opinionflow.records.overlap import (
    PairCounts,
    count_by_date,
    count_in_date_range,
    count_shared_tokens,
    split_by_set,
    sum_counters,
)
from opinionflow.records.passes import GlobalStep, Pass

# Without a common long text, a file overlaps an earlier one if it has over this share of its records.
_MIN_CONTAINED_SHARE = 0.8
_IS_AMBIGUOUS = ~pc.field("own_id") & ~pc.field("is_long")
_ROW_COLUMNS = ("content", "batch", "is_stored", "review_id", "own_id", "base_id", "values_hash")

_Row = dict[str, Any]
_Overlaps = dict[str, set[str]]  # for each input batch, the earlier batches that it overlaps


class _SharedRecordCounts(NamedTuple):
    """The records that each `(input batch, earlier batch)` has in common."""

    total: PairCounts
    long: PairCounts


@dataclass(eq=False)
class _Review:
    """The identity that the matching records of several batches share."""

    review_id: str
    own_id: bool


def _add_content(keys: pa.Table) -> pa.Table:
    return with_columns(keys, content=join_columns(keys["entity"], keys["date"], keys["text_hash"]))


def _count_shared_records(keys: pa.Table, _: None) -> list[PairCounts]:
    keys = _add_content(keys)
    keys = with_columns(keys, token=join_columns(keys["content"], keys["rating"]))
    keys = keys.select(["token", "content", "batch", "is_stored", "own_id", "is_long"])
    keys = keys.sort_by([("token", "ascending"), ("batch", "ascending")])
    repeat_indices = np.arange(len(keys)) - find_group_starts(keys, ["token", "batch"])
    keys = with_columns(keys, token=join_columns(keys["token"], pa.array(repeat_indices)))
    is_ambiguous = pc.is_in(keys["content"], keys.filter(_IS_AMBIGUOUS)["content"])
    subsets = (keys, keys.filter(pc.field("is_long")), keys.filter(is_ambiguous))
    return [count_shared_tokens(subset, "batch") for subset in subsets]


def _select_candidate_pairs(summaries: list[list[PairCounts]], _: None) -> _SharedRecordCounts:
    total, long, ambiguous = sum_counters(summaries, 3)
    pairs = [(later, earlier) for later, earlier in ambiguous if earlier < later]
    return _SharedRecordCounts(*(Counter({pair: counts[pair] for pair in pairs}) for counts in (total, long)))


def _describe_batches(keys: pa.Table, shared: _SharedRecordCounts) -> list[Counter[Any]]:
    batches = pa.array({batch for pair in shared.total for batch in pair}, pa.string())
    keys = keys.filter(pc.is_in(keys["batch"], batches))
    return [count_by_date(subset, "batch") for subset in (keys, keys.filter(pc.field("is_long")))]


def _select_overlaps(summaries: list[list[Counter[Any]]], shared: _SharedRecordCounts) -> _Overlaps:
    histograms, long_histograms = map(split_by_set, sum_counters(summaries, 2))
    long_shares = {
        batch: long_histograms[batch].total() / dates.total() for batch, dates in histograms.items()
    }
    overlaps: _Overlaps = {}
    for (later, earlier), shared_count in shared.total.items():
        # A real overlap has the files' usual share of long texts. Chance matches are all short.
        long_share = shared.long[later, earlier] / shared_count
        if 2 * long_share > min(long_shares[later], long_shares[earlier]) or (
            shared_count > _MIN_CONTAINED_SHARE * count_in_date_range(histograms[earlier], histograms[later])
        ):
            overlaps.setdefault(later, set()).add(earlier)
    return overlaps


def _assign_review_ids(keys: pa.Table, overlaps: _Overlaps) -> pa.Table:
    """Set `review_id`, `own_id` and `is_id_reformatted`, and `lost_id` where a row takes another's id."""
    # `row` is the last sort key, so that the ids do not depend on the order of the rows in the file.
    order = ("content", "batch", "rating", "group_and_kept", "review_id", "values_hash", "row")
    keys = _add_content(keys).sort_by([(name, "ascending") for name in order])
    starts = find_group_starts(keys, ["content"])
    own_ids, is_input = keys["own_id"].to_numpy().copy(), ~keys["is_stored"].to_numpy()
    lacks_id = is_input & ~own_ids
    needs_matching = (np.bincount(starts) > 1) & (
        np.bincount(starts, ~own_ids) * np.bincount(starts, is_input) > 0
    )
    indices = np.flatnonzero(needs_matching[starts])
    review_ids = pc.coalesce(keys["review_id"], keys["base_id"]).to_pylist()
    rows = with_columns(
        keys.select(_ROW_COLUMNS).take(indices),
        index=indices,
        is_unique=pc.or_(keys["is_long"], keys["is_malformed"]).take(indices),
    )
    for _, group in groupby(rows.to_pylist(), itemgetter("content")):
        for row, review in _match_rows(list(group), overlaps):
            review_ids[row["index"]], own_ids[row["index"]] = review.review_id, review.own_id
    return with_columns(
        keys.drop_columns(["content", "group_and_kept"]),
        review_id=pa.array(review_ids, pa.string()),
        own_id=own_ids,
        lost_id=lacks_id & own_ids,
        is_id_reformatted=_match_reformatted_ids(keys),
    )


def _match_reformatted_ids(keys: pa.Table) -> np.ndarray:
    """Return whether each of `keys` equals a stored record except for its id's format: "#07" for "7"."""
    is_stored = keys["is_stored"].to_numpy()
    has_id = keys["own_id"].to_numpy() & keys["has_text"].to_numpy()
    if not (is_stored & has_id).any():
        return np.zeros(len(keys), bool)

    def is_stored_with(review_ids: Column) -> np.ndarray:
        tokens = join_columns(keys["content"], review_ids)
        return np.asarray(pc.is_in(tokens, tokens.filter(is_stored & has_id)))

    numbers = pc.replace_substring_regex(keys["review_id"], r"^[\D0]+|\D", "")
    bare_ids = pc.if_else(pc.equal(numbers, ""), pc.utf8_lower(keys["review_id"]), numbers)
    return np.asarray(has_id & ~is_stored & is_stored_with(bare_ids) & ~is_stored_with(keys["review_id"]))


def _match_rows(rows: list[_Row], overlaps: _Overlaps) -> list[tuple[_Row, _Review]]:
    """Find the review of each of `rows`, which share an entity, date and text, and are in batch order."""
    reviews: dict[str, _Review] = {}
    matches_by_batch: dict[str, list[tuple[_Row, _Review]]] = {}
    id_generators: dict[str, Iterator[str]] = {}
    for batch, group in groupby(rows, itemgetter("batch")):
        batch_rows, matches, unmatched_rows = list(group), [], []
        for row in batch_rows:
            if row["is_stored"] or row["review_id"] in reviews:
                identity = _Review(row["review_id"], row["own_id"])
                matches.append((row, reviews.setdefault(row["review_id"], identity)))
            else:
                unmatched_rows.append(row)
        if unmatched_rows:
            is_unique = batch_rows[0]["is_unique"]
            earlier_batches = matches_by_batch.keys() if is_unique else overlaps.get(batch, set())
            candidates = [
                match for name in sorted(earlier_batches) for match in matches_by_batch.get(name, ())
            ]
            claimed_reviews = _claim_reviews(unmatched_rows, candidates, {review for _, review in matches})
            for row in unmatched_rows:
                review = claimed_reviews.get(row["index"])
                if row["own_id"]:
                    review = reviews.setdefault(row["review_id"], review or _Review("", True))
                    review.review_id, review.own_id = row["review_id"], True
                elif review is None:
                    generator = id_generators.setdefault(row["base_id"], _generate_ids(row["base_id"]))
                    review_id = next(candidate for candidate in generator if candidate not in reviews)
                    review = reviews[review_id] = _Review(review_id, False)
                matches.append((row, review))
        matches_by_batch[batch] = matches
    return [match for matches in matches_by_batch.values() for match in matches]


def _claim_reviews(
    rows: list[_Row], candidates: list[tuple[_Row, _Review]], claimed: set[_Review]
) -> dict[int, _Review]:
    """Pair `rows`, by `index`, with distinct reviews of `candidates`: first those with the same values."""
    reviews_by_index: dict[int, _Review] = {}
    for get_key in (itemgetter("values_hash"), itemgetter("content")):
        # A row with an id can take over only a review that has none.
        queues: defaultdict[tuple[str, bool], list[_Review]] = defaultdict(list)
        for row, review in reversed(candidates):
            for has_id in (False,) if review.own_id else (False, True):
                queues[get_key(row), has_id].append(review)
        for row in rows:
            queue = queues[get_key(row), row["own_id"]]
            while queue and row["index"] not in reviews_by_index:
                if (review := queue.pop()) not in claimed:
                    claimed.add(review)
                    reviews_by_index[row["index"]] = review
    return reviews_by_index


def _generate_ids(base_id: str) -> Iterator[str]:
    yield base_id
    yield from (f"{base_id}-{number}" for number in count(2))


ASSIGN_IDS = GlobalStep(
    [Pass(_count_shared_records, _select_candidate_pairs), Pass(_describe_batches, _select_overlaps)],
    _assign_review_ids,
)
