"""The driver that `run` and `forget` share: run the job for an update, validate it and commit it."""

import msgspec
import pyarrow as pa

from opinionflow.records.counts import RecordCounts
from opinionflow.records.tombstones import list_id_only_hashes
from opinionflow.records.validation import (
    validate_append,
    validate_id_columns,
    validate_id_format,
    validate_review_ids,
    validate_run,
)
from opinionflow.results.reader import Results
from opinionflow.results.state import read_state
from opinionflow.results.transaction import Transaction
from opinionflow.runners.driver.job import execute_job
from opinionflow.runners.driver.manifest_builder import build_changes, build_manifest_draft
from opinionflow.runners.driver.types import RunContext, Update
from opinionflow.runners.executor import Executor


def apply_update(
    context: RunContext, update: Update, executor: Executor, transaction: Transaction
) -> Results:
    """Apply `update` to the result of `transaction`. An append that changes nothing is not committed.

    Returns:
        The current result, with the changes that this call made.

    Raises:
        InputError: The input is unusable.
        OpinionflowError: The job or the commit fails.
    """
    plan, erasure = update.plan, update.erasure
    store = transaction.store._replace(output_schema=context.config.output_schema)
    must_rebuild_tables = erasure is not None or context.facts_are_stale or not context.reuses_feature_list
    if not (plan.units or must_rebuild_tables or context.failed_count):
        return Results(store.directory, build_changes(plan, RecordCounts(), committed=False))

    # Forgotten reviews stay forgotten across `--overwrite`, so use the previous manifest, not the base.
    forgotten_paths = transaction.previous.state_paths.forgotten if transaction.previous else []
    job_result, timings = execute_job(context, update, executor, store, forgotten_paths)
    counts = job_result.record_counts
    _validate_counts(context, update, counts, read_state(store, "forgotten", forgotten_paths))
    has_recovered_records = counts.rejects_by_reason.get("failed", 0) < context.failed_count
    if not (
        counts.ingested_count or counts.relabelled_file_count or has_recovered_records or must_rebuild_tables
    ):
        return Results(store.directory, build_changes(plan, counts, committed=False))

    draft = build_manifest_draft(context, update, job_result, timings, store, forgotten_paths)
    # An erasure must also delete the previous tables, which contain the erased reviews.
    transaction.commit(draft, retain_previous_tables=update.is_incremental and erasure is None)
    # The ids of same-text reviews are reported to the caller, but not stored.
    same_text_reviews = erasure.same_text_reviews if erasure else None
    return Results(
        store.directory, msgspec.structs.replace(draft.changes, same_text_reviews=same_text_reviews)
    )


def _validate_counts(context: RunContext, update: Update, counts: RecordCounts, tombstones: pa.Table) -> None:
    if update.is_incremental:
        validate_append(counts)
    else:
        validate_run(counts)
    if not context.accept_edits:
        validate_review_ids(counts, update.plan.new_source_files)
    validate_id_format(counts)
    if len(list_id_only_hashes(tombstones)) and "review_id" not in context.config.read_options.columns:
        validate_id_columns(counts)
