"""Classify each input record as new, known or forgotten. The keys must be partitioned by `review_id`."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from opinionflow.columnar import aggregate_by_key, find_group_starts, with_columns
from opinionflow.keys import REVIEW_KEY
from opinionflow.records.file_series import continues_series
from opinionflow.records.hashing import join_columns
from opinionflow.records.passes import GlobalStep, Pass
from opinionflow.records.tombstones import match_keys, match_records

# The key columns that `label_input_records` and `relabel_records` need.
LABEL_COLUMNS = (
    *REVIEW_KEY,
    *("own_id", "version", "is_stored", "ingest_status", "lost_id", "is_id_reformatted"),
    *("renamed_from", "former_entities"),
)


def classify_keys(keys: pa.Table, tombstones: pa.Table) -> pa.Table:
    """Add `ingest_status` to stored and input `keys`, given the `forgotten` table `tombstones`.

    Also add `reverted_file`, for `ACCEPT_REVERTS`: on an input record that equals a replaced version of
    the same date, the file of the current version.
    """
    precedence = [
        (name, "descending") for name in ("is_stored", "is_well_formed", "date", "batch", "has_text", "row")
    ]
    keys = with_columns(keys, is_well_formed=pc.invert(keys["is_malformed"]))
    keys = keys.sort_by([(name, "ascending") for name in REVIEW_KEY] + precedence)
    is_stored = keys["is_stored"].to_numpy()
    versions = join_columns(keys["entity"], keys["review_id"], keys["values_hash"])
    is_known = pc.is_in(versions, versions.filter(is_stored)).to_numpy()
    current_indices = find_group_starts(keys, REVIEW_KEY)

    is_forgotten = np.zeros(len(keys), bool)
    if len(tombstones):
        entity_counts = aggregate_by_key(keys, ["review_id"], count=("entity", "count_distinct"))
        shared_ids = entity_counts.filter(pc.field("count") > 1)["review_id"]
        is_unseen = ~is_stored[current_indices]
        unseen_keys = with_columns(keys, is_shared_id=pc.is_in(keys["review_id"], shared_ids)).filter(
            is_unseen
        )
        is_forgotten[is_unseen] = match_keys(unseen_keys, tombstones)
        # One erased version erases the review.
        is_forgotten = np.isin(current_indices, current_indices[is_forgotten])

    def equals_current(column: str) -> np.ndarray:
        values = join_columns(keys[column], "")  # null equals null
        return pc.equal(values, values.take(current_indices)).to_numpy()

    is_latest_input = ~is_stored & (
        find_group_starts(keys, [*REVIEW_KEY, "is_stored"]) == np.arange(len(keys))
    )
    is_revert = is_latest_input & is_known & equals_current("date") & ~equals_current("values_hash")
    return with_columns(
        keys,
        ingest_status=pc.if_else(is_known, "known", pc.if_else(is_forgotten, "forgotten", "new")),
        reverted_file=pc.if_else(is_revert, keys["file"].take(current_indices), None),
    )


def _list_files_with_new_records(keys: pa.Table, _: None) -> list[str]:
    new_keys = keys.filter((pc.field("ingest_status") == "new") & ~pc.field("is_malformed"))
    files: list[str] = pc.unique(new_keys["file"]).to_pylist()
    return files


def _accept_reverts(keys: pa.Table, files_with_new_records: set[str]) -> pa.Table:
    """Ingest a replaced version again if its file is a later export, and not an old file offered again."""
    indices = np.flatnonzero(pc.is_valid(keys["reverted_file"]))
    is_accepted = np.zeros(len(keys), bool)
    is_accepted[indices] = [
        row["file"] in files_with_new_records or continues_series(row["file"], row["reverted_file"])
        for row in keys.select(["file", "reverted_file"]).take(indices).to_pylist()
    ]
    return with_columns(keys, ingest_status=pc.if_else(is_accepted, "new", keys["ingest_status"]))


ACCEPT_REVERTS = GlobalStep(
    [Pass(_list_files_with_new_records, lambda summaries, _: set().union(*summaries))], _accept_reverts
)


def label_input_records(records: pa.Table, labels: pa.Table, tombstones: pa.Table) -> pa.Table:
    """Add `labels`, the `LABEL_COLUMNS` of their keys, to the input `records`."""
    records = with_columns(relabel_records(records, labels), **{name: labels[name] for name in LABEL_COLUMNS})
    if not len(tombstones):
        return records
    is_forgotten = pc.and_(pc.equal(labels["ingest_status"], "new"), match_records(records, tombstones))
    return with_columns(records, ingest_status=pc.if_else(is_forgotten, "forgotten", labels["ingest_status"]))


def select_new_records(records: pa.Table, run_number: int) -> pa.Table:
    """Select the records to mine from the output of `label_input_records`."""
    records = with_columns(records, run=pa.repeat(run_number, len(records)))
    temporary_columns = [name for name in LABEL_COLUMNS if name not in (*REVIEW_KEY, "own_id", "version")]
    return records.filter(pc.field("ingest_status") == "new").drop_columns(temporary_columns)


def relabel_records(records: pa.Table, labels: pa.Table) -> pa.Table:
    """Replace the entities and ids of `records` with those of `labels`."""
    # With `--group entity`, the group follows a rename.
    is_grouped_by_entity = pc.and_(
        pc.equal(records["group"], records["entity"]), pc.not_equal(records["group"], "")
    )
    return with_columns(
        records,
        group=pc.if_else(is_grouped_by_entity, labels["entity"], records["group"]),
        **{name: labels[name] for name in (*REVIEW_KEY, "own_id")},
    )
