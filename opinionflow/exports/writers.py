"""Write record batches as CSV, XLSX or JSON Lines, so that no text is evaluated as a formula.

Every writer takes the file, the table name, the column names and the batches, and returns its sheet count.
"""

import json
import tempfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from datetime import date
from typing import IO, Any

import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv

from opinionflow.errors import InputError

Batches = Iterable[pa.RecordBatch]
MAX_SHEET_ROWS = 1_048_576  # including the header
_MAX_CELL_UTF16_UNITS = 32_767
# Excel has no dates before 1900, and treats 1900 as a leap year.
_MIN_EXCEL_DATE = date(1900, 3, 1)
_FORMULA_START = r"[=+\-@＝＋－＠]"
_LEADING_FORMULA = rf"^([\t\r]|\s*{_FORMULA_START})"
# A spreadsheet that expects another delimiter ignores the quotes, and starts a cell after these separators.
_EMBEDDED_FORMULA = rf'([;\t\r\n])([ "]*{_FORMULA_START})'


def write_jsonl(file: IO[bytes], table_name: str, column_names: Sequence[str], batches: Batches) -> int:
    """Write one JSON object per row, with dates in ISO 8601."""
    encode_row = json.JSONEncoder(ensure_ascii=False, default=date.isoformat).encode
    for batch in batches:
        file.write("".join(f"{encode_row(row)}\n" for row in batch.to_pylist()).encode())
    return 1


def write_csv(file: IO[bytes], table_name: str, column_names: Sequence[str], batches: Batches) -> int:
    """Write UTF-8 CSV with a header, prefixing an apostrophe wherever a cell could start a formula."""

    def write_columns(columns: Sequence[pa.Array]) -> None:
        table = pa.table(list(map(_escape_formulas, columns)), names=column_names)
        csv.write_csv(table, file, csv.WriteOptions(include_header=False))

    file.write("\N{BYTE ORDER MARK}".encode())  # Excel needs it to detect UTF-8
    write_columns([pa.array([name]) for name in column_names])
    for batch in batches:
        write_columns(_join_list_columns(batch))
    return 1


def write_xlsx(file: IO[bytes], table_name: str, column_names: Sequence[str], batches: Batches) -> int:
    """Write a workbook, starting a new sheet after every `MAX_SHEET_ROWS` rows.

    Raises:
        InputError: A string exceeds the size limit of a cell.
    """
    from xlsxwriter import Workbook

    with tempfile.TemporaryDirectory() as temporary_directory:
        options = {
            "constant_memory": True,
            "tmpdir": temporary_directory,
            "default_date_format": "yyyy-mm-dd",
            "use_zip64": True,
        }
        with Workbook(file, options) as workbook:
            for row_index, row in enumerate(_iterate_rows(batches)):
                sheet_index, row_offset = divmod(row_index, MAX_SHEET_ROWS - 1)
                if row_offset == 0:
                    sheet_name = f"{table_name} {sheet_index + 1}" if sheet_index else table_name
                    sheet = _add_sheet(workbook, sheet_name, column_names)
                _write_row(sheet, row_offset + 1, row)
            if not workbook.worksheets():
                _add_sheet(workbook, table_name, column_names)
            return len(workbook.worksheets())


def _escape_formulas(column: pa.Array) -> pa.Array:
    if column.type != pa.string():
        return column
    column = pc.replace_substring_regex(column, _LEADING_FORMULA, r"'\1")
    return pc.replace_substring_regex(column, _EMBEDDED_FORMULA, r"\1'\2")


def _add_sheet(workbook: Any, sheet_name: str, column_names: Sequence[str]) -> Any:
    sheet = workbook.add_worksheet(sheet_name)
    sheet.freeze_panes(1, 0)
    sheet.set_column(0, len(column_names) - 1, 14)  # Excel shows a date wider than its column as ###
    _write_row(sheet, 0, column_names)
    return sheet


def _write_row(sheet: Any, row_index: int, values: Sequence[object]) -> None:
    for column_index, value in enumerate(values):
        if isinstance(value, date) and value < _MIN_EXCEL_DATE:
            value = value.isoformat()
        if not isinstance(value, str):
            sheet.write(row_index, column_index, value)
        elif len(value.encode("utf-16-le")) > 2 * _MAX_CELL_UTF16_UNITS:
            raise InputError(
                f"The text that starts with {value[:40]!r} has {len(value):,} characters, and an XLSX cell "
                f"is limited to {_MAX_CELL_UTF16_UNITS:,} UTF-16 code units. Export as .jsonl or .csv."
            )
        else:
            sheet.write_string(row_index, column_index, value)


def _iterate_rows(batches: Batches) -> Iterator[tuple[object, ...]]:
    for batch in batches:
        yield from zip(*(column.to_pylist() for column in _join_list_columns(batch)), strict=True)


def _join_list_columns(batch: pa.RecordBatch) -> list[pa.Array]:
    """Return the columns of `batch`, with each list value joined into a comma-separated string."""
    return [
        pc.binary_join(column, ", ") if pa.types.is_list(column.type) else column for column in batch.columns
    ]


WRITERS_BY_EXTENSION: dict[str, Callable[[IO[bytes], str, Sequence[str], Batches], int]] = {
    ".csv": write_csv,
    ".xlsx": write_xlsx,
    ".jsonl": write_jsonl,
}
