"""Input planning: scan every new file once, and partition the rows into work units."""

import hashlib
import os
from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass, field

from opinionflow.errors import InputError
from opinionflow.sources.archives import ArchiveWalker
from opinionflow.sources.discovery import list_files
from opinionflow.sources.formats.table import TableReader
from opinionflow.sources.inference.file_schema import SchemaInferrer
from opinionflow.sources.inference.history import SchemaHistory
from opinionflow.sources.opener import SourceOpener, wrap_read_errors
from opinionflow.sources.options import ReadOptions
from opinionflow.sources.scanner import InputScanner, SkippedFile
from opinionflow.sources.splitting import FilePlan, WorkUnit, split_into_work_units

__all__ = ["FilePlan", "Plan", "PreviousInputs", "SkippedFile", "WorkUnit", "plan_input"]

_MAX_NAMES_IN_MESSAGE = 5


@dataclass(frozen=True)
class PreviousInputs:
    """The input state stored in the result that a run appends to."""

    record_counts_by_digest: dict[str, int] = field(default_factory=dict)  # for each file already read
    schema_history: SchemaHistory = field(default_factory=SchemaHistory)
    options: ReadOptions = field(default_factory=ReadOptions)


@dataclass(frozen=True)
class Plan:
    """The files that a run reads, and their partition into work units."""

    units: list[WorkUnit] = field(default_factory=list)
    files: list[FilePlan] = field(default_factory=list)
    skipped_files: list[SkippedFile] = field(default_factory=list)
    record_count: int = 0  # exact
    character_count: int = 0  # the sum of `Row.size`
    new_source_files: frozenset[str] = frozenset()  # names of those with a new header, if there are others
    # Files that are unchanged since a previous run read them. The fields above exclude them.
    known_file_count: int = 0
    known_record_count: int = 0
    # The values of `PreviousInputs`, extended with this run's files.
    record_counts_by_digest: dict[str, int] = field(default_factory=dict)
    schema_history: SchemaHistory = field(default_factory=SchemaHistory)


def plan_input(
    inputs: Sequence[str],
    options: ReadOptions,
    worker_count: int,
    previous: PreviousInputs | None = None,
    table: TableReader | None = None,
) -> Plan:
    """Scan all input, so that input errors are raised before the job starts.

    Args:
        inputs: Files, directories and glob patterns.
        options: The user's overrides of schema inference.
        worker_count: The number of workers to balance the work units over.
        previous: For an append, the input state of the existing result.
        table: An in-memory table to read in place of files. `inputs` then contains only its name.

    Returns:
        The plan. Only the plan of an append can have no work units.

    Raises:
        InputError: An input is missing, corrupt or ambiguous, or a new run has no reviews.
    """
    is_append = previous is not None
    previous = previous or PreviousInputs()
    scanner = InputScanner(SchemaInferrer(options, previous.schema_history, previous.options), is_append)
    record_counts_by_digest = dict(previous.record_counts_by_digest)
    known_record_counts = []
    stats_ranges_by_digest: dict[str, slice] = {}
    if table:
        with wrap_read_errors(inputs[0]):
            scanner.scan_table(inputs[0], table)
    with closing(SourceOpener()) as opener:
        for file in [] if table else list_files(inputs, require_match=not is_append):
            with wrap_read_errors(file.name):
                bare_digest = file.compute_digest()  # the form that release 0.1.0 stored
            digest = f"{hashlib.sha256(os.fsencode(file.location)).hexdigest()[:16]}:{bare_digest}"
            if known_count := record_counts_by_digest.get(digest, record_counts_by_digest.get(bare_digest)):
                known_record_counts.append(known_count)
                continue
            first_index = len(scanner.file_stats)
            for source in ArchiveWalker(file, opener):
                with wrap_read_errors(source.name):
                    scanner.scan_source(source, opener.open(source))
            stats_ranges_by_digest[digest] = slice(first_index, len(scanner.file_stats))
        scanner.rescan_line_files(opener)
        scanner.reconcile_schemas(opener)
    # Only the latest content of a location is known, since a file can be overwritten with an earlier one.
    changed_locations = {digest.partition(":")[0] for digest in stats_ranges_by_digest}
    record_counts_by_digest = {
        digest: count
        for digest, count in record_counts_by_digest.items()
        if digest.partition(":")[0] not in changed_locations
    }
    for digest, stats_range in stats_ranges_by_digest.items():
        if record_count := sum(stats.record_count for stats in scanner.file_stats[stats_range]):
            record_counts_by_digest[digest] = record_count
    scanner.validate_option_columns(previous.options)
    if not scanner.file_stats and not is_append:
        raise InputError(_format_no_reviews_message(inputs, scanner.skipped_files))
    scanner.assign_text_file_entities()
    file_stats = scanner.file_stats
    return Plan(
        units=split_into_work_units(file_stats, worker_count) if file_stats else [],
        files=[stats.file for stats in file_stats],
        skipped_files=scanner.skipped_files,
        record_count=sum(stats.record_count for stats in file_stats),
        character_count=sum(stats.size for stats in file_stats),
        new_source_files=scanner.find_new_source_files(),
        known_file_count=len(known_record_counts),
        known_record_count=sum(known_record_counts),
        record_counts_by_digest=record_counts_by_digest,
        schema_history=scanner.schema_history,
    )


def _format_no_reviews_message(inputs: Sequence[str], skipped_files: list[SkippedFile]) -> str:
    if not skipped_files:
        input_names = ", ".join(map(str, inputs[:_MAX_NAMES_IN_MESSAGE])) or "the input"
        return f"There are no files to read in {input_names}. Hidden files and previous results are ignored."
    causes = "; ".join(f"{file.name}: {file.reason}" for file in skipped_files[:_MAX_NAMES_IN_MESSAGE])
    omitted_count = len(skipped_files) - _MAX_NAMES_IN_MESSAGE
    suffix = f"; and {omitted_count} more files" if omitted_count > 0 else ""
    return f"Found no reviews in {causes}{suffix}."
