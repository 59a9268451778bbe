"""Read a committed result."""

import os
from collections.abc import Iterator, Sequence
from typing import Any

import msgspec
import pyarrow as pa
import pyarrow.parquet as pq

from opinionflow import storage
from opinionflow.errors import InputError, OpinionflowError
from opinionflow.results.manifest import (
    MANIFEST_FILE_NAME,
    Changes,
    Manifest,
    read_manifest,
    serialize_manifest,
)
from opinionflow.results.schemas import TABLE_COLUMNS, OutputSchema, get_kept_column_names


class Results:
    """A snapshot of the result in a directory, as of the time it was opened.

    Args:
        folder: The result directory: a local path, or a `gs://` or `s3://` URL.
        changes: The effect of the call that returns this object. Defaults to that of the last commit.

    Attributes:
        directory: The absolute location of the result.
        manifest: The contents of `manifest.json`.
        changes: `changes` as a JSON object.
        typed_manifest: `manifest` as a typed record.
        typed_changes: `changes` as a typed record.

    Raises:
        InputError: The directory has no manifest that this version can read.
    """

    def __init__(self, folder: str | os.PathLike[str], changes: Changes | None = None) -> None:
        self.directory = storage.make_absolute(folder)
        manifest = read_manifest(self.directory)
        if manifest is None:
            raise InputError(f"{os.fspath(folder)} contains no finished run: it has no {MANIFEST_FILE_NAME}.")
        self.typed_manifest: Manifest = manifest
        self.typed_changes: Changes = changes or manifest.changes
        self.manifest: dict[str, Any] = serialize_manifest(manifest)
        self.changes: dict[str, Any] = msgspec.to_builtins(self.typed_changes)
        settings = manifest.settings
        self._output_schema = OutputSchema(settings.group is not None, get_kept_column_names(settings.keep))

    def __repr__(self) -> str:
        return f"<Results of {self.typed_manifest.counts.review_count:,} reviews in {self.directory}>"

    def table(self, name: str, columns: Sequence[str] | None = None) -> pa.Table:
        """Read the table `name` into memory. The arguments and exceptions are those of `parts`."""
        return pa.concat_tables(self.parts(name, columns))

    def parts(self, name: str, columns: Sequence[str] | None = None) -> Iterator[pa.Table]:
        """Iterate over the files of a table, for a table that does not fit in memory.

        A column that the result predates is null, and a table that it predates has one empty part.

        Args:
            name: The table name.
            columns: The columns to read. Defaults to all.

        Raises:
            InputError: There is no table `name`.
            OpinionflowError: A later commit deleted one of the files.
        """
        if name not in TABLE_COLUMNS:
            raise InputError(f"There is no table {name!r}: choose from {', '.join(TABLE_COLUMNS)}.")
        if paths := self.typed_manifest.table_paths.get(name):
            return (self.read_file(path, columns) for path in paths)
        return iter([self._get_schema(name, columns).empty_table()])

    def resolve_kept_column(self, name: str) -> str:
        """Return the name in `reviews` of a `--keep` column, given its input name or its output name.

        Raises:
            InputError: `name` matches no `--keep` column.
        """
        input_names = self.typed_manifest.settings.keep
        output_names = get_kept_column_names(input_names)
        if name in input_names:
            return dict(zip(input_names, output_names, strict=True))[name]
        if name in output_names:
            return name
        remedy = f"Choose from {', '.join(input_names)}, or run" if input_names else "Run"
        raise InputError(f"--by {name} is not a kept column. {remedy} the job again with --keep {name}.")

    def read_file(self, path: str, columns: Sequence[str] | None = None) -> pa.Table:
        """Read one of the table files that the manifest references, in the current schema of its table.

        Raises:
            OpinionflowError: A later commit deleted the file.
        """
        table_name = path.split("/")[-2]
        schema = self._get_schema(table_name, columns)
        kept_names = self._output_schema.kept_columns if table_name == "reviews" else ()
        try:
            with storage.open_file(f"{self.directory}/{path}") as file:
                return _read_conformed(pq.ParquetFile(file), schema, kept_names)
        except FileNotFoundError:
            if read_manifest(self.directory) == self.typed_manifest:
                raise
            raise OpinionflowError(f"{self.directory} changed while being read. Try again.") from None

    def _get_schema(self, table_name: str, columns: Sequence[str] | None) -> pa.Schema:
        schema = self._output_schema.get_table_schema(table_name)
        if columns is None:
            return schema
        return pa.schema(schema.field(name) for name in dict.fromkeys(columns) if name in schema.names)


def _read_conformed(file: pq.ParquetFile, schema: pa.Schema, kept_names: Sequence[str]) -> pa.Table:
    """Read the columns of `schema` from `file`, whose last columns are the kept ones."""
    stored_names = file.schema_arrow.names
    # A kept column is identified by position, because a later release may have reserved its stored name.
    current_names = [*stored_names[: len(stored_names) - len(kept_names)], *kept_names]
    renames = {old: new for old, new in zip(stored_names, current_names, strict=True) if new in schema.names}
    table = file.read(list(renames), use_threads=False)
    columns = {renames[name]: table[name] for name in table.column_names}
    row_count = file.metadata.num_rows
    return pa.table(
        {field.name: columns.get(field.name, pa.nulls(row_count, field.type)) for field in schema}
    )
