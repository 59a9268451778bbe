"""Plan the input of an append, given the files and headers that the result has already read."""

import dataclasses
from collections.abc import Callable

import msgspec

from opinionflow.results.manifest import Manifest
from opinionflow.results.state import read_state
from opinionflow.results.store import ResultStore
from opinionflow.runners.driver.config import RunConfig
from opinionflow.sources.inference.history import SchemaHistory
from opinionflow.sources.options import ReadOptions
from opinionflow.sources.planner import Plan, PreviousInputs


def plan_append(
    plan_input: Callable[[PreviousInputs], Plan], options: ReadOptions, directory: str, base: Manifest | None
) -> Plan:
    """Plan an append. If an id column is used for the first time, known files are read again for their ids.

    Args:
        plan_input: Plans the input, given the state of the result.
        options: The read options of this run.
        directory: The result directory.
        base: The result to append to, or None if there is none yet.

    Raises:
        InputError: `plan_input` rejects the input.
    """
    if base is None:
        return plan_input(PreviousInputs())
    previous = _read_previous_inputs(directory, base)
    plan = plan_input(previous)
    id_column = options.columns.get("review_id")
    has_new_option = id_column and id_column != previous.options.columns.get("review_id")
    has_gained_ids = _list_headers_without_id(previous.schema_history) - _list_headers_without_id(
        plan.schema_history
    )
    if plan.known_file_count and (has_new_option or has_gained_ids):
        return plan_input(dataclasses.replace(previous, record_counts_by_digest={}))
    return plan


def _list_headers_without_id(history: SchemaHistory) -> set[str]:
    return {
        digest
        for digest, choices in history.choices_by_header.items()
        if "review_id" not in choices.column_mapping
    }


def _read_previous_inputs(directory: str, base: Manifest) -> PreviousInputs:
    input_state = read_state(ResultStore(directory), "inputs", base.state_paths.inputs).to_pydict()
    return PreviousInputs(
        record_counts_by_digest=dict(zip(input_state["digest"], input_state["records"], strict=True)),
        schema_history=msgspec.convert(base.schema_history, SchemaHistory),
        # If the result has no records, its options have not yet been validated against any file.
        options=RunConfig.from_settings(base.settings).read_options if base.facts_paths else ReadOptions(),
    )
