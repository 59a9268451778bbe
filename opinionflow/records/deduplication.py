"""Select the latest version of each review, and detect duplicate texts."""

from collections.abc import Callable, Sequence
from operator import itemgetter

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from opinionflow.columnar import find_group_starts, with_columns
from opinionflow.keys import REVIEW_KEY
from opinionflow.records.collisions import are_unrelated

# Facts columns (see `keys.RECORD_COLUMNS`), followed by the derived `text_prefix`.
DEDUP_KEY_SCHEMA = pa.schema(
    {
        **dict.fromkeys((*REVIEW_KEY, "version", "file", "reason", "detail"), pa.string()),
        **dict.fromkeys(("run", "row"), pa.int64()),
        "date": pa.date32(),
        "rating": pa.float64(),
        "own_id": pa.bool_(),
        "fingerprint": pa.binary(),  # a hash of the normalised text; null for a short text
        "text_prefix": pa.string(),  # null unless `own_id`
    }
)
DEDUP_STATUS_COLUMNS = ("reason", "detail", "copy", "is_update", "id_match")
_TEXT_PREFIX_LENGTH = 300  # enough characters to distinguish an edit from an unrelated review


def format_source(records: pa.Table) -> pa.ChunkedArray:
    """Format the input position of each record as `file:row`."""
    return pc.binary_join_element_wise(records["file"], records["row"].cast(pa.string()), ":")


def read_dedup_keys(read_columns: Callable[[Sequence[str]], pa.Table]) -> pa.Table:
    """Build a table with `DEDUP_KEY_SCHEMA`. `read_columns` returns the named columns of one facts file."""
    keys = read_columns(DEDUP_KEY_SCHEMA.names[:-1])
    text_prefix = pa.nulls(len(keys), pa.string())
    if pc.any(keys["own_id"]).as_py():  # `text` is the largest column, so read it only if necessary
        prefixes = pc.utf8_slice_codeunits(read_columns(["text"])["text"], 0, _TEXT_PREFIX_LENGTH)
        text_prefix = pc.if_else(keys["own_id"], prefixes, None)
    return with_columns(keys, text_prefix=text_prefix).select(DEDUP_KEY_SCHEMA.names)


def select_latest_versions(keys: pa.Table) -> pa.Table:
    """Reject all but the latest version of each review.

    A later version with an empty text withdraws the review, but a malformed row is not a version. Within
    one file and date a usable row takes precedence, because exports repeat an id for a reply or a
    translation.

    Args:
        keys: The output of `read_dedup_keys`, with all versions of each review.

    Returns:
        The keys, sorted by review, with `reason` and `detail` updated. `is_update` marks a version that
        replaces one from an earlier run, and `id_match` is the output of `_compare_versions`.
    """
    is_well_formed = pc.fill_null(pc.not_equal(keys["reason"], "malformed"), True)
    keys = with_columns(keys, is_well_formed=is_well_formed, is_usable=pc.is_null(keys["reason"]))
    precedence = [
        (name, "descending") for name in ("is_well_formed", "date", "run", "file", "is_usable", "row")
    ]
    keys = keys.sort_by([(name, "ascending") for name in REVIEW_KEY] + precedence)
    latest_indices, run_numbers = find_group_starts(keys, REVIEW_KEY), keys["run"].to_numpy()
    is_replaced = (latest_indices != np.arange(len(keys))) & keys["is_usable"].to_numpy()

    is_update = np.zeros(len(keys), bool)
    is_update[latest_indices[is_replaced & (run_numbers < run_numbers[latest_indices])]] = True
    id_matches = _compare_versions(keys, latest_indices)
    is_same_version = pc.equal(keys["version"], keys["version"].take(latest_indices))
    # An equal version from an earlier run was replaced, and later restored.
    is_repeat = pc.and_(is_same_version, run_numbers == run_numbers[latest_indices])
    keys = _reject_rows(keys, is_replaced, pc.if_else(is_repeat, "duplicate", "superseded"), latest_indices)
    keys = keys.drop_columns(["text_prefix", "version", "file"])
    return with_columns(keys, is_update=is_update, id_match=id_matches)


def _compare_versions(keys: pa.Table, latest_indices: np.ndarray) -> pa.Array:
    """Compare adjacent versions of each review, and label the one that was read later.

    The label is "edit", "collision" if the texts are unrelated, or "unrated" if it also lacks the rating.
    """
    labels: list[str | None] = [None] * len(keys)
    is_older_version = (latest_indices != np.arange(len(keys))) & pc.is_valid(keys["text_prefix"]).to_numpy()
    indices = np.flatnonzero(is_older_version)
    versions = with_columns(
        keys.select(["run", "file", "is_usable", "rating", "text_prefix"]), index=np.arange(len(keys))
    )
    for pair in zip(versions.take(indices).to_pylist(), versions.take(indices - 1).to_pylist(), strict=True):
        earlier, later = sorted(pair, key=itemgetter("run", "file"))
        is_same_file = (earlier["run"], earlier["file"]) == (later["run"], later["file"])
        if not pair[0]["is_usable"] or (is_same_file and not pair[1]["is_usable"]):
            continue
        if are_unrelated(earlier["text_prefix"] or "", later["text_prefix"] or ""):
            lacks_rating = later["rating"] is None and earlier["rating"] is not None
            labels[later["index"]] = "unrated" if lacks_rating else "collision"
            if is_same_file:
                labels[earlier["index"]] = labels[later["index"]]
        else:
            labels[later["index"]] = labels[later["index"]] or "edit"
    return pa.array(labels, pa.string())


def mark_duplicates(keys: pa.Table) -> pa.Table:
    """Reject repeats of a long text within an entity, and set `copy` on its repeats in other entities.

    Args:
        keys: The output of `select_latest_versions`, with all records of each `fingerprint`.
    """
    # Rejected records and short texts get the sentinel b"", which `has_fingerprint` excludes.
    fingerprints = pc.fill_null(pc.if_else(pc.is_null(keys["reason"]), keys["fingerprint"], None), b"")
    sort_keys = [(name, "ascending") for name in ("fingerprint", *REVIEW_KEY)]
    keys = with_columns(keys, fingerprint=fingerprints).sort_by(sort_keys)
    indices, has_fingerprint = np.arange(len(keys)), pc.not_equal(keys["fingerprint"], b"").to_numpy()
    original_indices = find_group_starts(keys, ["fingerprint", "entity"])
    keys = _reject_rows(keys, has_fingerprint & (original_indices != indices), "duplicate", original_indices)
    return with_columns(keys, copy=has_fingerprint & (find_group_starts(keys, ["fingerprint"]) != indices))


def _reject_rows(keys: pa.Table, mask: np.ndarray, reason: object, retained_indices: np.ndarray) -> pa.Table:
    detail = pc.binary_join_element_wise("in favour of", keys["review_id"].take(retained_indices), " ")
    return with_columns(
        keys,
        reason=pc.if_else(mask, reason, keys["reason"]),
        detail=pc.if_else(mask, detail, keys["detail"]),
    )
