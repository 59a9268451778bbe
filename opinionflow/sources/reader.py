"""Reading of a work unit into Arrow tables of records."""

import io
from collections.abc import Iterator
from contextlib import closing
from operator import attrgetter
from typing import Any

import pyarrow as pa

from opinionflow.sources.opener import SourceOpener, wrap_read_errors
from opinionflow.sources.records import RECORD_SCHEMA, InputRecord
from opinionflow.sources.splitting import TARGET_UNIT_SIZE, WorkUnit
from opinionflow.sources.values.normalize import build_record

# A unit ends at the nearest split point, so it can exceed the target. The margin keeps it in one table.
_MAX_TABLE_SIZE = TARGET_UNIT_SIZE * 1.1


def read_work_unit(unit: WorkUnit) -> Iterator[pa.Table]:
    """Yield the records of `unit` in input order, as tables with `RECORD_SCHEMA`.

    Raises:
        InputError: A file is unreadable, or its size has changed since planning.
    """
    records: list[InputRecord] = []
    table_size = 0
    with closing(SourceOpener()) as opener:
        for split in unit.splits:
            file = split.file
            with wrap_read_errors(file.name):
                stream = opener.open(file.source) if file.source.layers else io.BytesIO()
                for row in file.reader.read_rows(stream, split.start):
                    if split.stop_position is not None and row.position >= split.stop_position:
                        break
                    records.append(build_record(file.name, row, file.schema))
                    table_size += row.size
                    if table_size > _MAX_TABLE_SIZE:
                        yield _build_table(records)
                        records, table_size = [], 0
    if records:
        yield _build_table(records)


def _build_table(records: list[InputRecord]) -> pa.Table:
    arrays = [_build_array(list(map(attrgetter(field.name), records)), field.type) for field in RECORD_SCHEMA]
    return pa.table(arrays, schema=RECORD_SCHEMA)


def _build_array(values: list[Any], data_type: pa.DataType) -> pa.Array:
    try:
        return pa.array(values, data_type)
    except UnicodeEncodeError:
        return pa.array(list(map(_replace_lone_surrogates, values)), data_type)


def _replace_lone_surrogates(value: Any) -> Any:
    """Replace lone surrogates with U+FFFD. JSON allows them, as in a truncated emoji; Arrow does not."""
    if isinstance(value, list):
        return list(map(_replace_lone_surrogates, value))
    return value and value.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
