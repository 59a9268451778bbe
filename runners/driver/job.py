"""Size the job for an update, and run it on an executor."""

import math
import time

from opinionflow.errors import InputError
from opinionflow.pipelines.spec import JobResult, JobSpec, PreviousState
from opinionflow.results.compaction import compact_facts, get_facts_sizes
from opinionflow.results.manifest import Timings
from opinionflow.results.store import ResultStore
from opinionflow.runners.driver.types import RunContext, Update
from opinionflow.runners.executor import Executor

# Bounds on the bytes of input or facts per shuffle partition.
_MIN_PARTITION_BYTES = 2 << 20
_MAX_PARTITION_BYTES = 32 << 20
# Up to this multiple of _MIN_PARTITION_BYTES, one HITS step costs less than starting a Beam stage.
_DISTRIBUTED_HITS_FACTOR = 32


def resolve_worker_count(requested_worker_count: int | None, executor: Executor) -> int:
    """Return `requested_worker_count`, or the default of `executor` if it is None.

    Raises:
        InputError: `requested_worker_count` is less than 1.
    """
    if requested_worker_count is not None and requested_worker_count < 1:
        raise InputError(f"--workers is {requested_worker_count}, and must be 1 or more.")
    return requested_worker_count or executor.worker_count


def execute_job(
    context: RunContext, update: Update, executor: Executor, store: ResultStore, forgotten_paths: list[str]
) -> tuple[JobResult, Timings]:
    """Compact the stored facts, then run the job that computes the tables after `update`.

    Args:
        context: The configuration, and the result to build on.
        update: The input to add, or the erasure to apply.
        executor: Runs the job. It is not used if there is neither input nor stored facts.
        store: Receives the job's files.
        forgotten_paths: The files of the `forgotten` state table, whose reviews the job must not ingest.
    """
    plan, config = update.plan, context.config
    facts_sizes = get_facts_sizes(store, _get_stored_facts_paths(context, update))
    facts_paths = compact_facts(store, facts_sizes)
    total_bytes = plan.character_count + sum(facts_sizes.values())
    worker_count = _choose_worker_count(
        context.requested_worker_count, executor, total_bytes, len(plan.units)
    )
    if plan.units:
        context.progress.planned(plan)
    if context.remined_count:
        context.progress.remining(context.remined_count)

    job_start_time = time.monotonic()
    job = JobSpec(
        work_units=plan.units,
        store=store,
        method=config.method,
        features=config.features,
        min_features=config.min_features,
        partition_count=_choose_partition_count(total_bytes, worker_count),
        previous_state=_build_previous_state(context, update, facts_paths, forgotten_paths),
        id_prefix=context.id_prefix,
        distribute_hits=total_bytes > _DISTRIBUTED_HITS_FACTOR * _MIN_PARTITION_BYTES,
    )
    has_work = bool(plan.units or facts_paths)
    result = executor.run_job(job, worker_count, context.progress.mined) if has_work else JobResult()
    return result, Timings(
        runner=context.runner,
        worker_count=worker_count,
        planning_seconds=round(job_start_time - context.start_time, 2),
        job_seconds=round(time.monotonic() - job_start_time, 2),
    )


def _get_stored_facts_paths(context: RunContext, update: Update) -> list[str]:
    if update.erasure:
        return update.erasure.remaining_facts_paths
    return context.base.facts_paths if context.base else []


def _build_previous_state(
    context: RunContext, update: Update, facts_paths: list[str], forgotten_paths: list[str]
) -> PreviousState:
    base = context.base
    if base is None:
        return PreviousState(forgotten_paths=tuple(forgotten_paths))
    return PreviousState(
        run_number=base.sequence,
        facts_paths=tuple(facts_paths),
        facts_are_stale=context.facts_are_stale,
        feature_paths=tuple(base.table_paths["features"]) if context.reuses_feature_list else (),
        term_paths=tuple(base.state_paths.terms) if context.reuses_feature_list else (),
        forgotten_paths=tuple(forgotten_paths),
        theme_paths=tuple(base.state_paths.themes) if context.reuses_feature_list else (),
        rename_paths=tuple(base.state_paths.renames),
        has_failed_records=context.failed_count > 0,
        drop_unused_features=update.erasure is not None,
    )


def _choose_worker_count(
    requested_worker_count: int | None, executor: Executor, total_bytes: int, unit_count: int
) -> int:
    """Return the requested or default worker count, capped at the parallelism of the input."""
    if requested_worker_count is None and total_bytes < executor.min_parallel_bytes:
        return 1
    max_parallelism = max(1, unit_count, total_bytes // _MIN_PARTITION_BYTES)
    return min(resolve_worker_count(requested_worker_count, executor), max_parallelism)


def _choose_partition_count(total_bytes: int, worker_count: int) -> int:
    """Return a multiple of `worker_count`, unless partitions would be below `_MIN_PARTITION_BYTES`."""
    balanced_count = worker_count * math.ceil(total_bytes / _MAX_PARTITION_BYTES / worker_count)
    return max(1, min(balanced_count, total_bytes // _MIN_PARTITION_BYTES))
