"""The reader for an in-memory table, and the conversion of Arrow batches to rows."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, BinaryIO, ClassVar, Protocol

import pyarrow as pa

from opinionflow.errors import InputError
from opinionflow.sources.formats.flatten import flatten_to_rows, format_cell_value
from opinionflow.sources.formats.headers import build_column_names
from opinionflow.sources.rows import Row, SplitPoint

BATCH_ROWS = 512


class TableLike(Protocol):
    """A table that exports an Arrow C stream, as those of pandas, Polars, Arrow and DuckDB do."""

    def __arrow_c_stream__(self, requested_schema: Any = None) -> object: ...


@dataclass(frozen=True)
class TableReader:
    """A `RowReader` that holds its data, and ignores the stream."""

    format: ClassVar[str] = "table"
    seek_interval_rows: ClassVar[int] = 1

    table: pa.Table
    first_position: int = 0  # the index of the first row in the caller's table

    def read_rows(self, stream: BinaryIO, start: SplitPoint) -> Iterator[Row]:
        position = start.position
        for batch in self.table.slice(position - self.first_position).to_batches(BATCH_ROWS):
            yield from convert_batch_to_rows(batch, position)
            position += len(batch)

    def select_rows(self, start: int, stop: int | None) -> TableReader:
        """Return a reader of a copy of the rows in [start, stop). A slice would pickle the whole table."""
        indices = pa.arange(start, len(self.table) if stop is None else stop)
        return TableReader(self.table.take(indices), start)


def is_table(value: object) -> bool:
    """Return whether `value` is a table or a stream of batches, rather than a path or a column of paths."""
    return hasattr(type(value), "columns") or hasattr(type(value), "schema")


def convert_to_arrow(table: Any) -> pa.Table:
    """Convert a pandas DataFrame, or any table that exports an Arrow C stream.

    Raises:
        InputError: `table` cannot be converted.
    """
    try:
        arrow_table = _convert_pandas(table) if hasattr(table, "iloc") else _import_stream(table)
        arrow_table = arrow_table.rename_columns(list(build_column_names(arrow_table.column_names)))
        # Arrow cannot decode a dictionary of string views, which Polars exports, in one cast.
        arrow_table = arrow_table.cast(_get_read_schema(arrow_table.schema, keep_dictionaries=True))
        return arrow_table.cast(_get_read_schema(arrow_table.schema))
    except (pa.ArrowException, TypeError, ValueError) as error:
        raise InputError(f"Cannot read the {type(table).__name__} as a table: {error}") from error


def _import_stream(table: Any) -> pa.Table:
    if hasattr(table, "collect"):
        raise TypeError("it is a lazy query. Pass its collected result.")
    return pa.RecordBatchReader.from_stream(table).read_all()


def _convert_pandas(frame: Any) -> pa.Table:
    """Convert each named index level and each column separately, since one may have mixed types."""
    levels = [frame.index.get_level_values(level) for level in range(frame.index.nlevels)]
    columns = [level for level in levels if level.name is not None and level.name not in frame.columns]
    columns += [column for _, column in frame.items()]
    return pa.table(list(map(_convert_pandas_column, columns)), [str(column.name) for column in columns])


def _convert_pandas_column(column: Any) -> pa.Array:
    try:
        array = pa.array(column, from_pandas=True)
        # An extension type loses its meaning: a period would become an integer.
        if not isinstance(getattr(array.type, "value_type", array.type), pa.BaseExtensionType):
            return array
    except pa.ArrowException, OverflowError, TypeError, UnicodeEncodeError:
        pass
    cells = zip(column, column.isna(), strict=True)
    return pa.array(
        [None if is_null else format_cell_value(value).encode(errors="replace") for value, is_null in cells],
        pa.large_string(),
    )


def convert_batch_to_rows(batch: pa.RecordBatch, first_position: int) -> Iterator[Row]:
    """Yield the non-empty rows of `batch`, whose first row has the index `first_position`."""
    records = batch.cast(_get_read_schema(batch.schema)).to_pylist(maps_as_pydicts="lossy")
    for position, record in enumerate(records, first_position):
        for cells in flatten_to_rows(record):
            if any(cells.values()):
                yield Row(position, position + 1, cells)


def _get_read_schema(schema: pa.Schema, keep_dictionaries: bool = False) -> pa.Schema:
    return pa.schema([field.with_type(_get_read_type(field.type, keep_dictionaries)) for field in schema])


def _get_read_type(data_type: Any, keep_dictionaries: bool) -> pa.DataType:
    """Map to string the types that Python converts inexactly: nanosecond times, and float32 such as 4.1.

    Also replace the types whose rows share buffers, so that `select_rows` copies only its own rows.
    """
    if pa.types.is_temporal(data_type) or pa.types.is_float32(data_type):
        return pa.string()
    if pa.types.is_string_view(data_type):
        return pa.large_string()
    if pa.types.is_binary_view(data_type):
        return pa.large_binary()
    if pa.types.is_dictionary(data_type):
        value_type = _get_read_type(data_type.value_type, keep_dictionaries)
        return pa.dictionary(data_type.index_type, value_type) if keep_dictionaries else value_type
    if pa.types.is_struct(data_type):
        return pa.struct(
            [field.with_type(_get_read_type(field.type, keep_dictionaries)) for field in data_type]
        )
    if isinstance(data_type, pa.ListType | pa.LargeListType | pa.FixedSizeListType) and not pa.types.is_map(
        data_type
    ):
        return pa.large_list(_get_read_type(data_type.value_type, keep_dictionaries))
    return data_type
