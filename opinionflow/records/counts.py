"""Count records by outcome."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
from msgspec import Struct, field

from opinionflow.columnar import aggregate_by_key
from opinionflow.records.collisions import MAX_SAMPLE_SIZE, IdMatches

# The facts columns that `count_records` needs in addition to the deduplication status.
COUNTED_COLUMNS = ("review_id", "file", "run", "bad_date", "bad_rating")
_MAX_ERROR_DETAILS = 20  # per shard


class RecordCounts(Struct, frozen=True, kw_only=True):
    """Additive counts of records. `sum_record_counts` sorts each mapping by descending count."""

    # All stored records, of any run.
    record_count: int = 0
    review_count: int = 0
    copy_count: int = 0
    invalid_date_count: int = 0
    invalid_rating_count: int = 0
    rejects_by_reason: dict[str, int] = field(default_factory=dict)
    # This run's input records, by ingest status.
    ingested_count: int = 0
    known_count: int = 0
    forgotten_count: int = 0
    # This run's ingested records, by outcome. `rejected_count` includes `newly_failed_count`.
    new_count: int = 0
    updated_count: int = 0
    rejected_count: int = 0
    newly_failed_count: int = 0
    # This run's records, by input file.
    records_by_file: dict[str, int] = field(default_factory=dict)
    malformed_by_file: dict[str, int] = field(default_factory=dict)
    explicit_ids_by_file: dict[str, int] = field(default_factory=dict)  # the id comes from the input
    lost_ids_by_file: dict[str, int] = field(default_factory=dict)  # only the matching record has an id
    reformatted_ids_by_file: dict[str, int] = field(default_factory=dict)  # "7" for a stored "007"
    known_by_file: dict[str, int] = field(default_factory=dict)
    id_matches_by_file: dict[str, IdMatches] = field(default_factory=dict)
    # The entities that this run renames, as the new name by former name, and the facts files it changes.
    renames: dict[str, str] = field(default_factory=dict)
    relabelled_file_count: int = 0
    # This run's malformed records and all failed records, by `detail`.
    errors_by_detail: dict[str, int] = field(default_factory=dict)


def count_input_records(records: pa.Table) -> RecordCounts:
    """Count the output of `ingest.label_input_records`."""
    counts_by_status = _count_values(records, "ingest_status")
    return RecordCounts(
        ingested_count=counts_by_status.get("new", 0),
        known_count=counts_by_status.get("known", 0),
        forgotten_count=counts_by_status.get("forgotten", 0),
        records_by_file=_count_values(records, "file"),
        explicit_ids_by_file=_count_values(records.filter(pc.field("own_id")), "file"),
        lost_ids_by_file=_count_values(records.filter(pc.field("lost_id")), "file"),
        reformatted_ids_by_file=_count_values(records.filter(pc.field("is_id_reformatted")), "file"),
        known_by_file=_count_values(records.filter(pc.field("ingest_status") == "known"), "file"),
        renames=list_renames(records),
    )


def list_renames(labels: pa.Table) -> dict[str, str]:
    """Return `entity` by `renamed_from`, for the rows of `labels` that have one."""
    pairs = aggregate_by_key(labels.filter(pc.field("renamed_from").is_valid()), ["renamed_from", "entity"])
    return {row["renamed_from"]: row["entity"] for row in pairs.to_pylist()}


def count_records(records: pa.Table, run_number: int) -> RecordCounts:
    """Count deduplicated records.

    Args:
        records: `COUNTED_COLUMNS` and `deduplication.DEDUP_STATUS_COLUMNS`.
        run_number: The value of `run` in the records that this run ingested.
    """

    def count_rows(predicate: pc.Expression) -> int:
        return len(records.filter(predicate))

    reason, is_from_run = pc.field("reason"), pc.field("run") == run_number
    is_accepted, is_failed = reason.is_null(), reason == "failed"
    is_malformed = is_from_run & (reason == "malformed")
    errors = records.filter((is_malformed | is_failed) & pc.field("detail").is_valid())
    return RecordCounts(
        record_count=len(records),
        review_count=count_rows(is_accepted),
        copy_count=count_rows(is_accepted & pc.field("copy")),
        invalid_date_count=count_rows(is_accepted & pc.field("bad_date")),
        invalid_rating_count=count_rows(is_accepted & pc.field("bad_rating")),
        rejects_by_reason=_count_values(records.filter(~is_accepted), "reason"),
        new_count=count_rows(is_from_run & is_accepted & ~pc.field("is_update")),
        updated_count=count_rows(is_from_run & is_accepted & pc.field("is_update")),
        rejected_count=count_rows(is_from_run & ~is_accepted),
        newly_failed_count=count_rows(is_from_run & is_failed),
        malformed_by_file=_count_values(records.filter(is_malformed), "file"),
        id_matches_by_file=_count_id_matches(records.filter(is_from_run & pc.field("id_match").is_valid())),
        errors_by_detail=dict(Counter(_count_values(errors, "detail")).most_common(_MAX_ERROR_DETAILS)),
    )


def _count_id_matches(records: pa.Table) -> dict[str, IdMatches]:
    files = aggregate_by_key(records, ["file"], labels=("id_match", "list"), ids=("review_id", "list"))
    matches_by_file = {}
    for row in files.to_pylist():
        ids = [
            review_id for review_id, label in zip(row["ids"], row["labels"], strict=True) if label != "edit"
        ]
        matches_by_file[row["file"]] = IdMatches(
            match_count=len(row["labels"]),
            collision_count=len(ids),
            unrated_count=row["labels"].count("unrated"),
            sample_ids=sorted(set(ids))[:MAX_SAMPLE_SIZE],
        )
    return matches_by_file


def sum_record_counts(partial_counts: Iterable[RecordCounts]) -> RecordCounts:
    """Sum `partial_counts` field by field."""
    operands = [RecordCounts(), *partial_counts]
    id_matches: defaultdict[str, IdMatches] = defaultdict(IdMatches)
    for file_name, matches in (item for counts in operands for item in counts.id_matches_by_file.items()):
        id_matches[file_name] += matches
    totals: dict[str, Any] = {
        "id_matches_by_file": dict(sorted(id_matches.items())),
        "renames": dict(sorted(item for counts in operands for item in counts.renames.items())),
    }
    for name in set(RecordCounts.__struct_fields__) - totals.keys():
        values = [getattr(counts, name) for counts in operands]
        totals[name] = _sum_mappings(values) if isinstance(values[0], dict) else sum(values)
    return RecordCounts(**totals)


def _sum_mappings(mappings: Iterable[dict[str, int]]) -> dict[str, int]:
    totals: Counter[str] = Counter()
    for mapping in mappings:
        totals.update(mapping)
    return dict(sorted(totals.items(), key=lambda item: (-item[1], item[0])))


def _count_values(table: pa.Table, column: str) -> dict[str, int]:
    counts = aggregate_by_key(table, [column], count=(column, "count"))
    return dict(zip(counts[column].to_pylist(), counts["count"].to_pylist(), strict=True))
