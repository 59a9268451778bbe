"""Ingest keys: the small summary of each input or stored record by which records are matched."""

import pyarrow as pa
import pyarrow.compute as pc

from opinionflow.columnar import with_columns
from opinionflow.mining.facts import TEXT_FIELDS
from opinionflow.records.hashing import (
    HASH_LENGTH,
    LONG_TEXT_BYTES,
    Column,
    hash_bytes,
    hash_columns,
    hash_content,
    join_columns,
    join_text_fields,
    normalize_text,
)

# The facts columns that any release needs to re-mine a record. The names are part of the stored format.
RECORD_COLUMNS = (
    "file",  # the input file's name
    "row",  # the position in `file`, from 1
    "run",  # the number of the run that ingested the record
    "review_id",
    "own_id",  # true if `review_id` comes from the input, false if it is a content hash
    "version",  # a hash of all the record's values, as they were read
    "entity",
    "date",
    "rating",
    "rating_scale",
    "group",
    "kept",  # the values of the --keep columns
    "bad_date",  # the input has a date that could not be parsed
    "bad_rating",  # the input has a rating that could not be parsed
    "raw",  # a struct of the text fields, `reason` and `detail`, as they were before mining
)
# Records with equal values in these columns may be one review, regardless of their ids and entities.
CONTENT_KEY = ("text_hash", "date")
SEQUENTIAL_ID_PATTERN = r"^\D*\d{1,9}$"  # "17" or "R-0017": unrelated reviews can have the same such id
_RUN_DIGITS = 9


def restore_records(facts: pa.Table) -> pa.Table:
    """Reconstruct the ingested records from the `RECORD_COLUMNS` of their facts."""
    return facts.flatten().rename_columns({f"raw.{name}": name for name in facts["raw"].type.names})


def normalize_stored_ids(review_ids: Column) -> Column:
    """Apply `normalize_id` to a column: release 0.1.0 stored "9002.0" as it was read."""
    return pc.replace_substring_regex(review_ids, r"^(\d+)\.0+$", r"\1")


def build_input_keys(records: pa.Table, run_number: int, id_prefix: str = "") -> pa.Table:
    """Build the keys of input `records`. `review_id` is null where the input has no id.

    Args:
        records: A table with `RECORD_SCHEMA`.
        run_number: The number of this run, which is greater than that of any stored record.
        id_prefix: Prepended to each id of the input.
    """
    base_ids = hash_content(records, records["entity"])
    metadata = (records[name] for name in ("review_id", "rating", "rating_scale", "group", "reason"))
    records = with_columns(
        records,
        review_id=pc.binary_join_element_wise(id_prefix, records["review_id"], ""),
        own_id=pc.is_valid(records["review_id"]),
        version=hash_columns(base_ids, *metadata, pc.binary_join(records["kept"], "\0")),
        run=pa.repeat(run_number, len(records)),
    )
    return _build_keys(records, base_ids, is_stored=False)


def build_stored_keys(records: pa.Table) -> pa.Table:
    """Build the keys of stored `records`, the output of `restore_records`."""
    base_ids = pc.utf8_slice_codeunits(records["review_id"], 0, HASH_LENGTH)
    records = with_columns(records, review_id=normalize_stored_ids(records["review_id"]))
    return _build_keys(records, base_ids, is_stored=True)


def _build_keys(records: pa.Table, base_ids: Column, is_stored: bool) -> pa.Table:
    texts = join_text_fields(records)
    normalized_texts = [normalize_text(text) or text.strip().encode() for text in texts]  # emoji remain
    text_lengths = pa.array(map(len, normalized_texts), pa.int64())
    kept = pc.binary_join(records["kept"], "\0")
    group = pc.if_else(pc.equal(records["group"], records["entity"]), "", records["group"])
    values = (records[name] for name in ("date", *TEXT_FIELDS, "rating", "rating_scale", "reason"))
    padded_run = pc.utf8_lpad(records["run"].cast(pa.string()), _RUN_DIGITS, "0")
    return with_columns(
        records.select(["entity", "review_id", "own_id", "version", "file", "row", "date", "rating"]),
        is_stored=pa.repeat(is_stored, len(records)),
        # One reading of one file. Batches sort by run, then by file name.
        batch=join_columns(padded_run, records["file"]),
        # Without an id in the input: `review_id` before the suffix that numbers repeats.
        base_id=base_ids,
        text_hash=pa.array(map(hash_bytes, normalized_texts), pa.string()),
        # Unlike `version`, this excludes the id and the entity, which can change.
        values_hash=hash_columns(*values, group, kept),
        group_and_kept=join_columns(records["group"], kept),
        has_text=pc.greater(text_lengths, 0),
        is_long=pc.greater_equal(text_lengths, LONG_TEXT_BYTES),
        is_malformed=pc.fill_null(pc.equal(records["reason"], "malformed"), False),
    )
