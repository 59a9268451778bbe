"""`opinionflow.run`: mine reviews into a new or existing result."""

import os
import time
from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

import msgspec

from opinionflow import storage
from opinionflow.errors import InputError
from opinionflow.mining.mapping import FeatureListSource
from opinionflow.mining.methods import Method
from opinionflow.results.compaction import finish_erasure
from opinionflow.results.reader import Results
from opinionflow.results.transaction import begin_transaction, validate_output_directory
from opinionflow.runners.defaults import DEFAULT_RUNNER
from opinionflow.runners.driver.append_plan import plan_append
from opinionflow.runners.driver.commit import apply_update
from opinionflow.runners.driver.config import Location, RunConfig, validate_append_config
from opinionflow.runners.driver.job import resolve_worker_count
from opinionflow.runners.driver.progress import Progress
from opinionflow.runners.driver.types import RunContext, Update
from opinionflow.runners.executor import create_executor
from opinionflow.sources.formats.table import TableLike, TableReader, convert_to_arrow, is_table
from opinionflow.sources.options import ReadOptions
from opinionflow.sources.planner import plan_input
from opinionflow.sources.records import TABLE_NAME_PREFIX


def run(
    inputs: Location | Sequence[Location] | TableLike,
    output: Location,
    *,
    method: str | Method | None = None,
    features: FeatureListSource | None = None,
    min_features: int | None = None,
    columns: Mapping[str, str] | None = None,
    keep: Sequence[str] = (),
    group: str | None = None,
    date_order: str | None = None,
    rating_scale: float | None = None,
    encoding: str | None = None,
    txt_unit: str | None = None,
    workers: int | None = None,
    runner: str = DEFAULT_RUNNER,
    beam_options: Sequence[str] = (),
    append: bool = False,
    rediscover: bool = False,
    overwrite: bool = False,
    id_prefix: str = "",
    accept_edits: bool = False,
    progress: Progress | None = None,
) -> Results:
    """Mine reviews into a result directory, as `opinionflow run` does.

    In an append, each omitted argument from `method` to `txt_unit` takes its stored value.

    Args:
        inputs: Files, directories or glob patterns: local, gs:// or s3://. Alternatively, one pandas,
            Polars or Arrow table, whose row positions become `reviews.row_index`.
        output: The result directory.
        method: The extraction method, or its name.
        features: The features to use instead of discovering them, or the path of a feature list.
        min_features: The minimum number of features to discover.
        columns: The column name for each role. An empty name disables the role.
        keep: Input columns to copy to the `reviews` table.
        group: A column. Features are discovered separately for each of its values.
        date_order: "dmy" or "mdy", for ambiguous dates.
        rating_scale: The maximum rating.
        encoding: The encoding of text files that are not Unicode, such as "cp1251".
        txt_unit: "file" or "line": the part of a .txt file that is one review.
        workers: The number of worker processes. The default is one per core or cluster slot.
        runner: The name of the Beam runner.
        beam_options: Beam options for a cluster runner, as command-line arguments.
        append: Add new and changed reviews to the result in `output`, creating it if necessary.
        rediscover: With `append`, discover the features again from all reviews.
        overwrite: Replace the result in `output`.
        id_prefix: Prepended to each id that this call reads, to separate the ids of two sources.
        accept_edits: Let records replace the reviews with their ids, even if the texts are unrelated.
        progress: Receives progress callbacks.

    Returns:
        The result in `output`. Its `changes` describe this call.

    Raises:
        InputError: An argument is invalid, or the input is unusable. An existing result is unchanged.
        OpinionflowError: The job or the commit fails, or `beam_options` requests a dry run. An existing
            result is unchanged.
    """
    table = TableReader(convert_to_arrow(inputs)) if is_table(inputs) else None
    input_locations = [] if table else _list_locations(inputs)
    read_options = ReadOptions(
        columns=dict(columns or {}),
        keep=(keep,) if isinstance(keep, str) else tuple(keep),
        group=group,
        date_order=date_order,
        rating_scale=rating_scale,
        encoding=encoding,
        txt_unit=txt_unit,
    )
    _validate_mode(append, overwrite, rediscover, features, has_input=bool(table or input_locations))
    executor_context = create_executor(runner, beam_options)
    directory = storage.make_absolute(output)
    previous_manifest = validate_output_directory(directory, may_exist=append or overwrite)
    finish_erasure(directory)
    base = previous_manifest if append else None
    if table:
        sequence = previous_manifest.sequence + 1 if previous_manifest else 1
        input_locations = [f"{TABLE_NAME_PREFIX}{sequence}>"]
    stored_config = RunConfig.from_settings(base.settings) if base else RunConfig()
    defaults = msgspec.structs.replace(stored_config, features=None) if rediscover else stored_config
    config = defaults.with_overrides(method, features, min_features, read_options)
    if base and base.facts_paths:
        validate_append_config(config, stored_config, rediscover)
    context = RunContext(
        start_time=time.monotonic(),
        config=config,
        model=config.method.describe(),
        base=base,
        runner=runner,
        requested_worker_count=workers,
        progress=progress or Progress(),
        rediscover=rediscover,
        id_prefix=id_prefix,
        accept_edits=accept_edits,
    )

    with executor_context as executor:
        worker_count = resolve_worker_count(workers, executor)
        create_plan = partial(plan_input, input_locations, config.read_options, worker_count, table=table)
        plan = plan_append(create_plan, config.read_options, directory, base) if append else create_plan()
        with begin_transaction(directory, previous_manifest) as transaction:
            update = Update(inputs=input_locations, plan=plan, is_incremental=append)
            return apply_update(context, update, executor, transaction)


def _list_locations(inputs: Any) -> list[str]:
    try:
        return [os.fspath(path) for path in ([inputs] if isinstance(inputs, str | os.PathLike) else inputs)]
    except TypeError as error:
        raise InputError(f"`inputs` must be a path, a list of paths or one table: {error}.") from None


def _validate_mode(
    append: bool, overwrite: bool, rediscover: bool, features: FeatureListSource | None, has_input: bool
) -> None:
    if append and overwrite:
        raise InputError("--append adds to a result and --overwrite replaces it. Choose one.")
    if rediscover and not append:
        raise InputError("--rediscover requires --append. Every other run already discovers its features.")
    if rediscover and features is not None:
        raise InputError("--rediscover discovers a feature list and --features specifies one. Choose one.")
    if not has_input and not append:
        raise InputError("There is no input. Specify a file, a directory or a glob.")
