"""Detect renamed entities: a new name that has the reviews of an earlier one.

The keys must be partitioned by `CONTENT_KEY`.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from opinionflow.columnar import aggregate_by_key, with_columns
from opinionflow.records.hashing import Column, join_columns
from opinionflow.records.overlap import (
    DateCounts,
    PairCounts,
    count_by_date,
    count_in_date_range,
    count_shared_tokens,
    split_by_set,
    sum_counters,
)
from opinionflow.records.passes import GlobalStep, Pass

_CONCLUSIVE_SHARED_COUNT = 3
# Two entities can each have a short review with the same small id, text and date by chance.
_IS_DISTINCTIVE = pc.field("is_long") | ~pc.match_substring_regex(pc.field("review_id"), r"^\d{1,3}$")


class _SharedReviewCounts(NamedTuple):
    """The reviews that each `(input entity, other entity)` has in common."""

    total: PairCounts
    distinctive: PairCounts
    with_id: PairCounts


def build_rename_step(known_renames: Mapping[str, str]) -> GlobalStep:
    """Build the step that detects renames, and applies them to stored and input keys.

    Args:
        known_renames: The current name by former name. `replace_names` must have applied it to the keys.

    The step adds `renamed_from`, the entity before this step if it was renamed, and `former_entities`.
    """
    passes = [Pass(_count_shared_reviews, _sum_shared_counts), Pass(_describe_entities, _select_renames)]
    return GlobalStep(passes, partial(_apply_renames, known_renames=known_renames))


def replace_names(names: Column, renames: Mapping[str, str]) -> Column:
    """Replace each of `names` that is a key of `renames` with its value."""
    old_names, new_names = (pa.array(values, pa.string()) for values in (renames.keys(), renames.values()))
    return pc.coalesce(new_names.take(pc.index_in(names, old_names)), names)


def merge_renames(known_renames: Mapping[str, str], renames: Mapping[str, str]) -> dict[str, str]:
    """Compose `known_renames` with later `renames`, omitting "", which any later file may lack a name for."""
    merged = {old: renames.get(new, new) for old, new in known_renames.items()} | dict(renames)
    return {old: new for old, new in sorted(merged.items()) if old}


def _select_evidence(keys: pa.Table) -> pa.Table:
    """Return the keys that identify a review without its entity, with that identity as `token`."""
    review_ids = pc.if_else(keys["own_id"], keys["review_id"], "")
    keys = with_columns(keys, token=join_columns(keys["text_hash"], keys["date"], review_ids))
    # An entity that is the name of its file is a listing, and two listings can have the same reviews.
    file_names = pc.replace_substring_regex(pc.field("file"), r"^.*/", "")
    is_identified = (pc.field("own_id") & pc.field("has_text")) | pc.field("is_long")
    return keys.filter(is_identified & ~pc.field("is_malformed") & (file_names != pc.field("entity")))


def _select_moved_reviews(keys: pa.Table) -> pa.Table:
    """Return the evidence that occurs under several entities, but not within one file, which is a copy."""
    evidence = _select_evidence(keys)
    evidence = evidence.filter(_has_several_entities(evidence, evidence))
    return evidence.filter(pc.invert(_has_several_entities(evidence, evidence, "batch")))


def _has_several_entities(rows: pa.Table, evidence: pa.Table, *scope_columns: str) -> Column:
    """Return whether each row's token has several entities in `evidence`, within one scope."""
    tokens = aggregate_by_key(evidence, ["token", *scope_columns], count=("entity", "count_distinct"))
    return pc.is_in(rows["token"], tokens.filter(pc.field("count") > 1)["token"])


def _count_shared_reviews(keys: pa.Table, _: None) -> list[PairCounts]:
    moved = _select_moved_reviews(keys)
    moved = moved.filter(
        pc.invert(_has_several_entities(moved, moved.filter(pc.field("is_stored"))))
    )  # copies
    subsets = (moved, moved.filter(_IS_DISTINCTIVE), moved.filter(pc.field("own_id")))
    return [count_shared_tokens(subset, "entity") for subset in subsets]


def _sum_shared_counts(summaries: list[list[PairCounts]], _: None) -> _SharedReviewCounts:
    return _SharedReviewCounts(*sum_counters(summaries, len(_SharedReviewCounts._fields)))


def _describe_entities(keys: pa.Table, shared: _SharedReviewCounts) -> list[Counter[Any]]:
    """Count the reviews by date, and list the batches, for the entities in `shared`."""
    names = pa.array({name for pair in shared.total for name in pair}, pa.string())
    keys = keys.filter(pc.is_in(keys["entity"], names))
    reviews = aggregate_by_key(_select_evidence(keys), ["entity", "date", "token"])
    batches = aggregate_by_key(keys, ["entity", "batch", "is_stored"]).to_pylist()
    return [count_by_date(reviews, "entity"), Counter(tuple(row.values()) for row in batches)]


def _select_renames(summaries: list[list[Counter[Any]]], shared: _SharedReviewCounts) -> dict[str, str]:
    date_counts, memberships = sum_counters(summaries, 2)
    histograms = split_by_set(date_counts)
    stored_entities = {entity for entity, _, is_stored in memberships if is_stored}
    batches: defaultdict[str, set[str]] = defaultdict(set)
    for entity, batch, _ in memberships:
        batches[entity].add(batch)
    matched_entities: defaultdict[str, set[str]] = defaultdict(set)
    for first, second in shared.total:
        matched_entities[first].add(second)
        matched_entities[second].add(first)

    def are_separate(entities: Iterable[str]) -> bool:
        """Return whether no file has two of `entities`, which would show that they are different."""
        all_batches = [batch for entity in entities for batch in batches[entity]]
        return len(all_batches) == len(set(all_batches))

    renames: dict[str, str] = {}
    for new, old in sorted(shared.total, key=lambda pair: (min(batches[pair[0]]), pair)):
        if (
            min(batches[old]) < min(batches[new])
            # Within one run, equal texts without ids are copies.
            and (old in stored_entities or shared.with_id[new, old])
            and (shared.total[new, old] > 1 or shared.distinctive[new, old])
            and _shares_most_reviews(shared.total[new, old], histograms[old], histograms[new])
            and are_separate({old, *matched_entities[old]})
            and are_separate({new, *matched_entities[new]})
        ):
            # A file without entities renames nothing: its records inherit the existing name.
            source, target = (old, new) if new else (new, renames.get(old, old))
            renames = {name: target if current == source else current for name, current in renames.items()}
            renames[source] = target
    return {old: new for old, new in renames.items() if old != new}


def _shares_most_reviews(shared_count: int, old_histogram: DateCounts, new_histogram: DateCounts) -> bool:
    if shared_count < _CONCLUSIVE_SHARED_COUNT:
        return 2 * shared_count >= old_histogram.total()
    return 2 * shared_count > count_in_date_range(old_histogram, new_histogram)


def _apply_renames(keys: pa.Table, renames: dict[str, str], known_renames: Mapping[str, str]) -> pa.Table:
    entities = replace_names(keys["entity"], renames)
    renamed_from = pc.if_else(pc.not_equal(entities, keys["entity"]), keys["entity"], None)
    former_names: defaultdict[str, list[str]] = defaultdict(list)
    for old, new in (merge_renames(known_renames, renames) | renames).items():
        former_names[new].append(old)
    former_entities = pa.array(former_names.values(), pa.list_(pa.string())).take(
        pc.index_in(entities, pa.array(former_names.keys(), pa.string()))
    )
    keys = with_columns(keys, entity=entities, renamed_from=renamed_from, former_entities=former_entities)
    return _match_moved_reviews(keys)


def _match_moved_reviews(keys: pa.Table) -> pa.Table:
    """Unify the entity of a stored review that the input has under another, if no rename explains it."""
    moved = _select_moved_reviews(with_columns(keys, index=np.arange(len(keys))))
    moved = moved.filter(_IS_DISTINCTIVE | ~pc.field("own_id"))
    if not len(moved):
        return keys
    rows_by_token = defaultdict(list)
    for row in moved.select(["token", "entity", "own_id", "is_stored", "index"]).to_pylist():
        rows_by_token[row["token"]].append(row)
    entities = keys["entity"].to_pylist()
    for rows in rows_by_token.values():
        stored_entities = {row["entity"] for row in rows if row["is_stored"]}
        if not stored_entities:
            continue
        named_entity = min(stored_entities - {""} or {row["entity"] for row in rows} - {""})
        for row in rows:
            if not row["entity"] or (row["own_id"] and row["entity"] not in stored_entities):
                entities[row["index"]] = named_entity
    return with_columns(keys, entity=pa.array(entities, pa.string()))
