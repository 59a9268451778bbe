"""Abort a run before its commit if the record counts show that the result would be misleading."""

from collections.abc import Container

from opinionflow.errors import InputError, OpinionflowError
from opinionflow.records.counts import RecordCounts


def validate_run(counts: RecordCounts) -> None:
    """Validate the counts of a run that is not an append.

    Raises:
        InputError: There is no usable review, or over half of the records are malformed or failed, with
            at least as many malformed as failed.
        OpinionflowError: Over half of the records are malformed or failed, with more failed.
    """
    malformed_count = counts.rejects_by_reason.get("malformed", 0)
    failed_count = counts.rejects_by_reason.get("failed", 0)
    error_count = malformed_count + failed_count
    if 2 * error_count > counts.record_count:
        error_type = InputError if malformed_count >= failed_count else OpinionflowError
        problem = "are malformed or could not be mined"
        raise error_type(_format_error(counts, error_count, counts.record_count, problem))
    if not counts.review_count:
        counts_by_reason = counts.rejects_by_reason | {"forgotten": counts.forgotten_count}
        breakdown = ", ".join(
            f"{count:,} {reason.replace('_', ' ')}" for reason, count in counts_by_reason.items() if count
        )
        raise InputError(f"The input contains no usable review: {breakdown or 'it has no records'}.")


def validate_append(counts: RecordCounts) -> None:
    """Validate the appended records separately, since the stored records would dilute their error rate.

    Raises:
        InputError: Over half of the records in one input file are malformed.
        OpinionflowError: Extraction failed for over half of the appended records, or of all records.
    """
    for file_name, malformed_count in counts.malformed_by_file.items():
        record_count = counts.records_by_file[file_name]
        if 2 * malformed_count > record_count:
            problem = f"in {file_name} are malformed"
            raise InputError(_format_error(counts, malformed_count, record_count, problem))
    for failed_count, record_count in (
        (counts.newly_failed_count, counts.ingested_count),
        (counts.rejects_by_reason.get("failed", 0), counts.record_count),
    ):
        # Require at least 2 failures, so that one failing record cannot block every later append.
        if failed_count > 1 and 2 * failed_count > record_count:
            raise OpinionflowError(_format_error(counts, failed_count, record_count, "could not be mined"))


def validate_review_ids(counts: RecordCounts, new_source_files: Container[str] = ()) -> None:
    """Detect id collisions, which would make unrelated reviews supersede each other.

    Args:
        counts: The counts of the run.
        new_source_files: The names of the input files whose header is new to a result with another one.

    Raises:
        InputError: The ids of one input file collide with those of unrelated reviews.
    """
    for file_name, matches in counts.id_matches_by_file.items():
        id_count = counts.explicit_ids_by_file.get(file_name, 0)
        known_count = counts.known_by_file.get(file_name, 0)
        if matches.are_collisions(id_count, known_count, file_name in new_source_files):
            raise InputError(
                f"{matches.collision_count:,} of the {id_count:,} review ids in {file_name}, such as "
                f"{matches.sample_ids[0]!r}, are also the ids of unrelated texts, so nothing was written. "
                "If the file is from another source, add it with `--append --id-prefix NAME:`. If its ids "
                "are row numbers, ignore them with `--column review_id=`. If it contains replies, remove "
                "it from the input. If its records are rewritten reviews, add `--accept-edits`."
            )


def validate_id_format(counts: RecordCounts) -> None:
    """Detect ids whose format has changed, as when a spreadsheet removes leading zeros.

    Raises:
        InputError: A file repeats stored reviews with their ids in another format.
    """
    for file_name, reformatted_count in counts.reformatted_ids_by_file.items():
        if reformatted_count >= min(2, counts.explicit_ids_by_file[file_name]):
            raise InputError(
                f"{file_name} repeats {reformatted_count:,} stored reviews with their ids in another format, "
                "such as 7 for 007, so its reviews could count twice. Nothing was written. Restore the ids' "
                "format and any `--id-prefix`, or match the reviews by text with `--column review_id=`."
            )


def validate_id_columns(counts: RecordCounts) -> None:
    """Detect a file that has lost its id column, for a result with tombstones that match by id only.

    Raises:
        InputError: A file repeats stored reviews without their ids, and has other records too.
    """
    for file_name, lost_count in counts.lost_ids_by_file.items():
        if lost_count == counts.explicit_ids_by_file[file_name] < counts.records_by_file[file_name]:
            raise InputError(
                f"{file_name} repeats {lost_count:,} stored reviews without their ids, so a forgotten review "
                "in it would not be recognised. Nothing was written. Name its id column with "
                "`--column review_id=NAME`, or accept it with `--column review_id=`."
            )


def _format_error(counts: RecordCounts, error_count: int, record_count: int, problem: str) -> str:
    cause = next(iter(counts.errors_by_detail), "unknown")
    return (
        f"{error_count:,} of {record_count:,} records {problem}, so nothing was written. "
        f"The most frequent cause: {cause}"
    )
