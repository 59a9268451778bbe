"""Export one table of a result to one file."""

import os
import re
from collections.abc import Iterator
from itertools import chain
from typing import NamedTuple

import pyarrow as pa
import pyarrow.compute as pc

from opinionflow import storage
from opinionflow.errors import InputError
from opinionflow.exports.writers import WRITERS_BY_EXTENSION
from opinionflow.keys import REVIEW_KEY
from opinionflow.mining.aggregation.summaries import compute_votes, summarise_values
from opinionflow.results.reader import Results
from opinionflow.results.schemas import TABLE_COLUMNS

_SUMMARY_TABLE_NAMES = ("summary", "trends", "topic_summary")
_SORT_COLUMNS_BY_TABLE = {
    "summary": ("entity", "group", "feature"),
    "trends": ("entity", "group", "feature", "month"),
    "topic_summary": ("entity", "group", "topic"),
    "themes": ("group", "kind", "rank"),
}
_MAX_BATCH_ROWS = 10_000


class ExportSummary(NamedTuple):
    """The size of an exported file."""

    row_count: int
    sheet_count: int  # 1 for CSV and JSON Lines


def export(
    folder: str | os.PathLike[str], table: str, output: str | os.PathLike[str], *, by: str | None = None
) -> int:
    """Write one table of a result to a file, atomically.

    Args:
        folder: The result directory.
        table: The name of the table.
        output: The file to write. Its extension, `.csv`, `.xlsx` or `.jsonl`, selects the format.
        by: For `summary`, `trends` and `topic_summary`, a kept column to aggregate by instead of `entity`.

    Returns:
        The number of rows written.

    Raises:
        InputError: An argument is invalid, `output` has the name of an input of the result, or a value
            exceeds the size limit of an XLSX cell.
    """
    return export_table(Results(folder), table, output, by).row_count


def export_table(
    results: Results, table_name: str, output_path: str | os.PathLike[str], by_column: str | None
) -> ExportSummary:
    """Write a table of `results` as `export` does, and return its row and sheet counts."""
    location = storage.make_absolute(output_path)
    write_batches = WRITERS_BY_EXTENSION.get(os.path.splitext(location)[1].lower())
    if write_batches is None:
        extensions = ", ".join(WRITERS_BY_EXTENSION)
        raise InputError(f"The output {os.fspath(output_path)} must end in one of {extensions}.")
    _validate_output_location(results, location)
    parts = _read_parts(results, table_name, by_column)
    first_part, row_count = next(parts), 0

    def iterate_batches() -> Iterator[pa.RecordBatch]:
        nonlocal row_count
        for part in chain([first_part], parts):
            row_count += len(part)
            yield from part.to_batches(_MAX_BATCH_ROWS)

    with storage.write_atomically(location) as file:
        sheet_count = write_batches(file, table_name, first_part.column_names, iterate_batches())
    return ExportSummary(row_count, sheet_count)


def _validate_output_location(results: Results, location: str) -> None:
    if storage.is_local(location) and os.path.isdir(location):
        raise InputError(f"The output {location} is a directory. Specify a file.")
    if storage.exists(location) and any(_may_refer_to(path, location) for path in _list_input_paths(results)):
        raise InputError(f"{location} has the name of an input of this result. Choose another name.")


def _list_input_paths(results: Results) -> set[str]:
    """List the input files of every run of `results`: the `source` values without sheet and row number."""
    source_columns = (results.table(name, ["source"])["source"] for name in ("reviews", "rejects"))
    path_columns = (pc.replace_substring_regex(column, r"(\[[^]]*\])?:\d+$", "") for column in source_columns)
    return {path for column in path_columns for path in pc.unique(column).to_pylist()}


def _may_refer_to(input_path: str, location: str) -> bool:
    """Return whether `input_path`, relative to an unknown working directory, could resolve to `location`."""
    suffix = re.sub(r"^(\.\./)+", "", os.path.normpath(input_path))
    return location == storage.make_absolute(input_path) or location.endswith(f"/{suffix}")


def _read_parts(results: Results, table_name: str, by_column: str | None) -> Iterator[pa.Table]:
    if by_column is not None:
        yield _summarise_by_column(results, table_name, by_column)
    elif table_name in _SORT_COLUMNS_BY_TABLE:
        yield _sort_rows(table_name, results.table(table_name))
    else:
        yield from results.parts(table_name)


def _sort_rows(table_name: str, rows: pa.Table) -> pa.Table:
    sort_columns = _SORT_COLUMNS_BY_TABLE[table_name]
    return rows.sort_by([(name, "ascending") for name in sort_columns if name in rows.column_names])


def _summarise_by_column(results: Results, table_name: str, by_column: str) -> pa.Table:
    if table_name not in _SUMMARY_TABLE_NAMES:
        raise InputError(f"--by applies to summary, trends or topic_summary, not {table_name!r}.")
    column = results.resolve_kept_column(by_column)
    group_columns = [] if results.typed_manifest.settings.group is None else ["group"]
    reviews = results.table("reviews", [*REVIEW_KEY, "date", "copy", *group_columns, column])
    if table_name == "topic_summary":
        votes = compute_votes(
            results.table("triplets", [*REVIEW_KEY, "topic", "polarity"]), REVIEW_KEY, "topic"
        )
        rows = summarise_values(votes, reviews, column).rename_columns({"feature": "topic"})
    else:
        rows = summarise_values(results.table("polarities"), reviews, column, monthly=table_name == "trends")
    output_column = f"kept_{column}" if column.lower() in TABLE_COLUMNS[table_name] else column
    return _sort_rows(table_name, rows).rename_columns({"entity": output_column})
