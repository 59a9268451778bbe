"""The reader for Excel workbooks. Each worksheet is read as a separate table."""

import re
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import chain, islice
from typing import IO, BinaryIO, ClassVar

from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum

from opinionflow.errors import InputError
from opinionflow.sources.formats.flatten import format_cell_value
from opinionflow.sources.formats.headers import (
    HEADER_SEARCH_ROWS,
    build_column_names,
    find_header,
    find_label_rows,
)
from opinionflow.sources.inference.column_aliases import is_text_column_name
from opinionflow.sources.limits import MAX_SHEET_CELLS, MAX_WORKBOOK_BYTES
from opinionflow.sources.options import ReadOptions
from opinionflow.sources.rows import Row, SplitPoint

# The start tag of a non-empty cell. The groups are its column letters and its row number.
_CELL_TAG = re.compile(rb"""[<:]c (?:[^<>]*? )?r=["']([A-Z]{1,3})(\d{1,9})["'][^<>/]*>""")


@dataclass(frozen=True)
class SheetReader:
    """A `RowReader` for one worksheet."""

    format: ClassVar[str] = "xlsx"
    seek_interval_rows: ClassVar[None] = None

    sheet_name: str
    options: ReadOptions  # header detection uses the --column names

    def read_rows(self, stream: BinaryIO, start: SplitPoint) -> Iterator[Row]:
        with _open_workbook(stream) as workbook:
            sheet = workbook.get_sheet_by_name(self.sheet_name, load_merged_cells=True)
        if sheet.start is None:
            return
        row_offset, column_offset = sheet.start
        rows = enumerate(sheet.iter_rows())
        head_rows = list(islice(rows, row_offset, row_offset + HEADER_SEARCH_ROWS))
        head_fields = [list(map(format_cell_value, row)) for _, row in head_rows]
        header_index = find_header(head_fields, self.options).row_index
        header = head_fields[header_index]
        header_rows = [header, *find_label_rows(head_fields, header_index)]
        column_names = build_column_names(header)
        # A value such as an entity name is often merged vertically over its reviews, and applies to all.
        last_rows_by_merge_start = {
            (first_row, column - column_offset): last_row
            for (first_row, column), (last_row, _) in sheet.merged_cell_ranges or ()
            if 0 <= column - column_offset < len(column_names)
        }
        merged_columns = {
            column for _, column in last_rows_by_merge_start if not is_text_column_name(column_names[column])
        }
        latest_merges: dict[int, tuple[int, str]] = {}  # column index -> (last row, value)
        for position, row in chain(head_rows[header_index + 1 :], rows):
            for column in merged_columns:
                if (last_row := last_rows_by_merge_start.get((position, column))) is not None:
                    latest_merges[column] = last_row, format_cell_value(row[column])
            if position < start.position:
                continue
            fields = list(map(format_cell_value, row))
            if fields not in header_rows and any(map(str.strip, fields)):
                cells = dict(zip(column_names, fields, strict=True))
                for column, (last_row, value) in latest_merges.items():
                    if position <= last_row:
                        cells[column_names[column]] = value
                yield Row(position, position + 1, cells)


def create_sheet_readers(
    stream: BinaryIO, archive: zipfile.ZipFile, options: ReadOptions
) -> list[SheetReader]:
    """Create a reader for each worksheet of the workbook in `stream`, which is also open as `archive`.

    Raises:
        InputError: The workbook exceeds `MAX_WORKBOOK_BYTES`, or a sheet exceeds `MAX_SHEET_CELLS`.
    """
    members = [member for member in archive.infolist() if not member.filename.startswith("xl/media/")]
    if sum(member.file_size for member in members) > MAX_WORKBOOK_BYTES:
        raise InputError(
            f"the workbook exceeds the limit of {MAX_WORKBOOK_BYTES >> 20} MB uncompressed. Save it as CSV."
        )
    for member in members:
        with archive.open(member) as xml:
            _validate_sheet_dimensions(xml)
    with _open_workbook(stream) as workbook:
        sheets = workbook.sheets_metadata
    return [SheetReader(sheet.name, options) for sheet in sheets if sheet.typ == SheetTypeEnum.WorkSheet]


@contextmanager
def _open_workbook(stream: BinaryIO) -> Iterator[CalamineWorkbook]:
    stream.seek(0)
    try:
        with CalamineWorkbook.from_filelike(stream) as workbook:
            yield workbook
    except CalamineError as error:
        raise zipfile.BadZipFile(error) from error


def _validate_sheet_dimensions(xml: IO[bytes]) -> None:
    """Enforce `MAX_SHEET_CELLS`. Calamine allocates a dense grid, so one distant cell can exhaust memory."""
    row_count = column_count = 0
    overlap = b""  # so that a tag can span two blocks
    while block := xml.read(2**20):
        if references := _CELL_TAG.findall(overlap + block):
            column_letters, row_numbers = map(set, zip(*references, strict=True))
            row_count = max(row_count, *map(int, row_numbers))
            column_count = max(column_count, *map(_parse_column_number, column_letters))
        if row_count * column_count > MAX_SHEET_CELLS:
            raise InputError(
                f"a sheet spans at least {row_count:,} rows and {column_count:,} columns, over the limit of "
                f"{MAX_SHEET_CELLS:,} cells. Delete any cells outside the table, or save it as CSV."
            )
        overlap = block[-200:]


def _parse_column_number(letters: bytes) -> int:
    """Convert column letters to a 1-based number: A is 1, and AA is 27."""
    return sum((letter - ord("A") + 1) * 26**power for power, letter in enumerate(reversed(letters)))
