"""The reader and dialect detection for CSV, TSV and other delimited text."""

import io
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import BinaryIO, ClassVar, NamedTuple

from opinionflow.sources.decoding import read_lines
from opinionflow.sources.formats.csv_recovery import create_csv_parser, parse_csv_records
from opinionflow.sources.formats.headers import (
    HEADER_SEARCH_ROWS,
    build_column_names,
    find_header,
    find_label_rows,
)
from opinionflow.sources.options import ReadOptions
from opinionflow.sources.rows import Row, RowError, SplitPoint, build_malformed_error

_CANDIDATE_DELIMITERS = ",;\t|"
_DELIMITER_DIRECTIVE = re.compile(r'"?sep=([,;\t|:^~])', re.IGNORECASE)
# The delimiter of a single-column file: a noncharacter, so that commas remain part of the text.
_NO_DELIMITER = "\uffff"


@dataclass(frozen=True)
class DelimitedReader:
    """A `RowReader` for delimited text with a header."""

    format: ClassVar[str] = "csv"
    seek_interval_rows: ClassVar[int] = 1

    encoding: str
    delimiter: str
    header: tuple[str, ...]
    first_data_line: int  # 1-based
    field_count: int  # per data row; differs from the header's if only one has trailing delimiters
    label_rows: tuple[Sequence[str], ...] = ()  # further header rows, which are skipped

    def read_rows(self, stream: BinaryIO, start: SplitPoint) -> Iterator[Row]:
        header, column_names = list(self.header), build_column_names(self.header)
        lines = read_lines(stream, self.encoding, start)
        data_lines = (line for line in lines if line.number >= self.first_data_line)
        for record_lines, fields in parse_csv_records(data_lines, self.delimiter, self.field_count):
            position, number = record_lines[0][:2]
            if isinstance(fields, RowError):
                yield Row(position, number, {}, fields)
            elif fields == header or fields in self.label_rows or not any(map(str.strip, fields)):
                continue  # concatenated files repeat the header
            elif len(fields) == len(header) or (
                len(fields) == self.field_count and not any(fields[len(header) :])
            ):
                yield Row(position, number, dict(zip(column_names, fields, strict=False)))
            else:
                detail = f"{len(fields)} field{'s' * (len(fields) > 1)} where the header has {len(header)}"
                raw_text = "".join(line.text for line in record_lines)
                yield Row(position, number, {}, build_malformed_error(detail, raw_text))


class DialectCandidate(NamedTuple):
    """The reader for one delimiter, with measures of how well it fits the file."""

    known_name_count: int  # the recognised column names in the header
    regular_row_fraction: float  # of rows with the expected field count; 0 for a single column
    reader: DelimitedReader
    quoted_line_numbers: set[int]  # the lines that continue a quoted field of a regular row


def detect_dialect(head: str, encoding: str, options: ReadOptions) -> DialectCandidate:
    """Parse `head`, the start of a file, with each candidate delimiter, and return the best fit."""
    directive = _DELIMITER_DIRECTIVE.match(head)
    delimiters = directive[1] if directive else _CANDIDATE_DELIMITERS
    candidates = [_evaluate_delimiter(head, encoding, delimiter, options) for delimiter in delimiters]
    # With the wrong delimiter, a line inside a review, such as "Cons:", can look like a header.
    quoted_line_numbers = set().union(*(candidate.quoted_line_numbers for candidate in candidates))
    return max(
        candidates,
        key=lambda candidate: (
            candidate.reader.first_data_line - 1 not in quoted_line_numbers,
            candidate.known_name_count,
            len(candidate.reader.header) > 1,
            candidate.regular_row_fraction,
        ),
    )


def _evaluate_delimiter(head: str, encoding: str, delimiter: str, options: ReadOptions) -> DialectCandidate:
    parser = create_csv_parser(io.StringIO(head, newline=""), delimiter)
    rows: list[list[str]] = []
    last_line_numbers = []
    for row in islice(parser, HEADER_SEARCH_ROWS):
        rows.append([] if not rows and _DELIMITER_DIRECTIVE.match(head) else row)
        last_line_numbers.append(parser.line_num)
    header_index, known_name_count = find_header(rows, options)
    header = rows[header_index]
    data_rows = [row for row in rows[header_index + 1 :] if any(map(str.strip, row))]
    field_count = _infer_field_count(header, data_rows)
    regular_row_fraction = sum(len(row) == field_count for row in data_rows) / max(len(data_rows), 1)
    if len(header) == 1:
        delimiter, field_count, regular_row_fraction = _NO_DELIMITER, 1, 0.0
    first_data_line = last_line_numbers[header_index] + 1
    label_rows = tuple(find_label_rows(rows, header_index))
    reader = DelimitedReader(encoding, delimiter, tuple(header), first_data_line, field_count, label_rows)
    quoted_line_numbers = {
        number
        for index in range(header_index + 1, len(rows))
        if len(rows[index]) == field_count and regular_row_fraction > 0.5
        for number in range(last_line_numbers[index - 1] + 2, last_line_numbers[index] + 1)
    }
    return DialectCandidate(known_name_count, regular_row_fraction, reader, quoted_line_numbers)


def _infer_field_count(header: list[str], data_rows: list[list[str]]) -> int:
    """Return the header's field count, unless most rows differ from it only by empty trailing fields."""
    for field_count, row_count in Counter(map(len, data_rows)).most_common(1):
        extra_fields = [
            header[field_count:],
            *(row[len(header) :] for row in data_rows if len(row) == field_count),
        ]
        if row_count > len(data_rows) / 2 and not any(map(any, extra_fields)):
            return field_count
    return len(header)
