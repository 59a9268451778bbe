"""`opinionflow.forget`: erase reviews from a result permanently."""

import time
from collections.abc import Callable, Sequence
from functools import partial

import msgspec
import pyarrow as pa
import pyarrow.compute as pc

from opinionflow.errors import InputError
from opinionflow.keys import REVIEW_KEY
from opinionflow.records.counts import RecordCounts
from opinionflow.records.deduplication import DEDUP_KEY_SCHEMA, read_dedup_keys
from opinionflow.records.erasure import find_malformed_ids, match_fragments, plan_erasure
from opinionflow.records.hashing import hash_review_keys
from opinionflow.records.keys import RECORD_COLUMNS, normalize_stored_ids, restore_records
from opinionflow.records.tombstones import build_id_tombstones, build_tombstones, match_malformed_records
from opinionflow.results.compaction import delete_rows, finish_erasure, get_facts_sizes
from opinionflow.results.manifest import Manifest
from opinionflow.results.reader import Results
from opinionflow.results.state import read_renames, read_state
from opinionflow.results.store import ResultStore
from opinionflow.results.transaction import begin_transaction, validate_output_directory
from opinionflow.runners.defaults import DEFAULT_RUNNER
from opinionflow.runners.driver.commit import apply_update
from opinionflow.runners.driver.config import Location, RunConfig
from opinionflow.runners.driver.manifest_builder import build_changes
from opinionflow.runners.driver.progress import Progress
from opinionflow.runners.driver.types import Erasure, RunContext, Update
from opinionflow.runners.executor import create_executor
from opinionflow.sources.inference.history import SchemaHistory
from opinionflow.sources.planner import Plan
from opinionflow.sources.records import RECORD_SCHEMA


def forget(
    folder: Location,
    review_ids: str | Sequence[str],
    *,
    entity: str | None = None,
    workers: int | None = None,
    runner: str = DEFAULT_RUNNER,
    beam_options: Sequence[str] = (),
    progress: Progress | None = None,
) -> Results:
    """Erase every version of some reviews from all files of a result, and exclude them from later runs.

    Args:
        folder: The result directory.
        review_ids: One or more values of `review_id`, as in the `reviews` or `rejects` table.
        entity: The entity of the reviews. Required if several entities share an id.
        workers: The number of worker processes. The default is one per core or cluster slot.
        runner: The name of the Beam runner.
        beam_options: Beam options for a cluster runner, as command-line arguments.
        progress: Receives progress callbacks.

    Returns:
        The updated result. Its `changes` include `erased` and, if a review was erased, `same_text`.

    Raises:
        InputError: `folder` has no result, or an id is unknown or ambiguous. Nothing is erased.
        OpinionflowError: The job or the commit fails. Nothing is erased.
    """
    review_ids = [review_ids] if isinstance(review_ids, str) else list(map(str, review_ids))
    if not review_ids:
        raise InputError("There is no review to forget. Specify at least one review_id.")
    executor_context = create_executor(runner, beam_options)
    results = Results(folder)
    directory, base = results.directory, results.typed_manifest
    validate_output_directory(directory, may_exist=True)
    finish_erasure(directory)
    config = RunConfig.from_settings(base.settings)
    context = RunContext(
        start_time=time.monotonic(),
        config=config,
        model=config.method.describe(),
        base=base,
        runner=runner,
        requested_worker_count=workers,
        progress=progress or Progress(),
    )
    plan = Plan(schema_history=msgspec.convert(base.schema_history, SchemaHistory))

    with begin_transaction(directory, base) as transaction:
        erasure = _erase_from_facts(transaction.store, base, review_ids, entity)
        if erasure is None:
            # Commit the same tables again: that deletes the orphaned files of a killed `forget`.
            changes = build_changes(plan, RecordCounts(), committed=True)
            transaction.commit(msgspec.structs.replace(base, changes=changes), retain_previous_tables=False)
            return Results(directory)
        with executor_context as executor:
            update = Update(inputs=[], plan=plan, is_incremental=True, erasure=erasure)
            return apply_update(context, update, executor, transaction)


def _erase_from_facts(
    store: ResultStore, base: Manifest, review_ids: Sequence[str], entity: str | None
) -> Erasure | None:
    """Write the facts of `base` without the reviews. Return None if all are already forgotten."""
    get_facts_sizes(store, base.facts_paths)  # raises if a facts file is missing
    tombstones = read_state(store, "forgotten", base.state_paths.forgotten)
    renames = read_renames(store, base.state_paths.renames)
    entity = entity and renames.get(entity, entity)
    malformed = _read_records(
        store, base.facts_paths, ["reason"], lambda rows: pc.equal(rows["reason"], "malformed")
    )
    malformed_ids = find_malformed_ids(malformed, review_ids, entity)
    find_records = partial(_search_facts, store, base.facts_paths)
    plan = plan_erasure(review_ids, entity, find_records, tombstones, malformed_ids, renames)
    key_hashes = hash_review_keys(plan.reviews)
    erased = _read_records(
        store, base.facts_paths, REVIEW_KEY, lambda rows: pc.is_in(hash_review_keys(rows), key_hashes)
    )
    new_tombstones = [build_id_tombstones(plan.malformed_ids, entity)]
    if len(erased):
        new_tombstones.append(build_tombstones(erased))
    # Malformed rows have no id. Those of earlier erasures are included, which release 0.1.0 retained.
    if len(malformed):
        is_erased = match_malformed_records(malformed, pa.concat_tables([tombstones, *new_tombstones]))
        malformed = malformed.filter(is_erased | match_fragments(malformed, erased))
        key_hashes = pa.concat_arrays([key_hashes, hash_review_keys(malformed)])
    if len(malformed):
        new_tombstones.append(build_tombstones(malformed))
    if not len(key_hashes):
        return None
    return Erasure(
        erased_count=len(plan.reviews) + len(plan.malformed_ids) or len(malformed),
        remaining_facts_paths=delete_rows(
            store,
            base.facts_paths,
            lambda path: pc.is_in(hash_review_keys(store.read_table(path, REVIEW_KEY)), key_hashes),
        ),
        forgotten_hashes=pa.concat_tables([tombstones, *new_tombstones]),
        same_text_reviews=plan.same_text_reviews.to_pylist(),
    )


def _read_records(
    store: ResultStore,
    facts_paths: Sequence[str],
    columns: Sequence[str],
    select: Callable[[pa.Table], pa.Array],
) -> pa.Table:
    """Return the stored records for which `select` is true. It receives `columns` of one facts file."""
    matches = []
    for path in facts_paths:
        mask = select(store.read_table(path, columns))
        if pc.any(mask).as_py():
            matches.append(restore_records(store.read_table(path, RECORD_COLUMNS).filter(mask)))
    return pa.concat_tables(matches) if matches else RECORD_SCHEMA.empty_table()


def _search_facts(
    store: ResultStore, facts_paths: Sequence[str], column: str, values: pa.Array | pa.ChunkedArray
) -> pa.Table:
    """Return the deduplication keys of the stored records whose `column` is in `values`."""
    matches = [DEDUP_KEY_SCHEMA.empty_table()]
    for path in facts_paths:
        stored_values = store.read_table(path, [column])[column]
        if column == "review_id":
            stored_values, values = normalize_stored_ids(stored_values), normalize_stored_ids(values)
        mask = pc.is_in(stored_values, values)
        if pc.any(mask).as_py():
            matches.append(read_dedup_keys(partial(store.read_table, path)).filter(mask))
    return pa.concat_tables(matches)
