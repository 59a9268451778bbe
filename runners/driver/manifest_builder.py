"""Build the manifest of a commit from the plan and the job's result."""

from datetime import UTC, datetime
from importlib.metadata import version

import msgspec
import pyarrow as pa

from opinionflow.pipelines.spec import JobResult
from opinionflow.records.counts import RecordCounts
from opinionflow.records.renames import merge_renames
from opinionflow.results.manifest import (
    Changes,
    Counts,
    ManifestDraft,
    SkippedFileEntry,
    StatePaths,
    Timings,
)
from opinionflow.results.schemas import TABLE_COLUMNS
from opinionflow.results.state import read_renames, write_state
from opinionflow.results.store import ResultStore, TablePart
from opinionflow.runners.driver.types import RunContext, Update
from opinionflow.sources.inference.schema_groups import group_files_by_schema
from opinionflow.sources.planner import Plan


def build_changes(
    plan: Plan, counts: RecordCounts, *, committed: bool, erased_count: int = 0, remined_count: int = 0
) -> Changes:
    """Combine the job's `counts` with those of the files that `plan` skipped as already known."""
    return Changes(
        committed=committed,
        file_count=len(plan.files) + plan.known_file_count,
        record_count=plan.record_count + plan.known_record_count,
        new_count=counts.new_count,
        updated_count=counts.updated_count,
        rejected_count=counts.rejected_count,
        known_count=counts.known_count + plan.known_record_count,
        forgotten_count=counts.forgotten_count,
        erased_count=erased_count,
        remined_count=remined_count,
        renames={old: new for old, new in counts.renames.items() if old},
        skipped_files=[SkippedFileEntry(file.name, file.reason) for file in plan.skipped_files],
    )


def build_manifest_draft(
    context: RunContext,
    update: Update,
    job_result: JobResult,
    timings: Timings,
    store: ResultStore,
    forgotten_paths: list[str],
) -> ManifestDraft:
    """Build the manifest for `job_result`, writing empty tables and changed state tables to `store`.

    `forgotten_paths` are the files of the `forgotten` state table before `update`.
    """
    plan, counts, erasure = update.plan, job_result.record_counts, update.erasure
    parts_by_table = {name: _ensure_table_parts(store, name, job_result.parts) for name in TABLE_COLUMNS}
    if erasure:
        forgotten_paths = [write_state(store, "forgotten", erasure.forgotten_hashes)]
    changes = build_changes(
        plan,
        counts,
        committed=True,
        erased_count=erasure.erased_count if erasure else 0,
        remined_count=context.remined_count,
    )
    return ManifestDraft(
        package_version=version("opinionflow"),
        created_at=datetime.now(UTC).isoformat(timespec="seconds"),
        settings=context.config.to_settings(update.inputs),
        model=context.model,
        timings=timings,
        changes=changes,
        counts=Counts(
            record_count=counts.record_count,
            review_count=counts.review_count,
            copy_count=counts.copy_count,
            invalid_date_count=counts.invalid_date_count,
            invalid_rating_count=counts.invalid_rating_count,
            reject_count=sum(counts.rejects_by_reason.values()),
            rejects_by_reason=counts.rejects_by_reason,
            file_count=len(plan.files),
            row_counts={
                name: sum(part.row_count for part in parts) for name, parts in parts_by_table.items()
            },
        ),
        hits=job_result.hits,
        candidates=job_result.candidates,
        schema_groups=msgspec.to_builtins(group_files_by_schema(plan)),
        skipped_files=changes.skipped_files,
        schema_history=msgspec.to_builtins(plan.schema_history),
        table_paths={name: [part.path for part in parts] for name, parts in parts_by_table.items()},
        facts_paths=job_result.facts_paths,
        state_paths=StatePaths(
            inputs=_update_input_state(context, plan, store),
            forgotten=forgotten_paths,
            renames=_update_rename_state(context, counts.renames, store),
            terms=job_result.term_paths,
            themes=job_result.theme_paths,
        ),
    )


def _ensure_table_parts(store: ResultStore, table_name: str, parts: list[TablePart]) -> list[TablePart]:
    """Return the `parts` of a table. If it has none, write an empty part, which preserves its schema."""
    if table_parts := [part for part in parts if part.table_name == table_name]:
        return table_parts
    return [store.write_part(table_name, store.output_schema.get_table_schema(table_name).empty_table())]


def _update_rename_state(context: RunContext, renames: dict[str, str], store: ResultStore) -> list[str]:
    """Return the paths of the `renames` state table, rewriting it if the run found `renames`."""
    paths = context.base.state_paths.renames if context.base else []
    if not renames:
        return paths
    renames = merge_renames(read_renames(store, paths), renames)
    return [
        write_state(
            store, "renames", pa.table({"former_entity": list(renames), "entity": list(renames.values())})
        )
    ]


def _update_input_state(context: RunContext, plan: Plan, store: ResultStore) -> list[str]:
    """Return the paths of the `inputs` state table, rewriting it if `plan` has new files."""
    if not plan.units:
        return context.base.state_paths.inputs if context.base else []
    record_counts = plan.record_counts_by_digest
    table = pa.table({"digest": list(record_counts), "records": list(record_counts.values())})
    return [write_state(store, "inputs", table)]
