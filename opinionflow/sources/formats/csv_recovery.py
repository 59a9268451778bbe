"""CSV record parsing with error recovery, so that an unbalanced quote rejects at most one record."""

import csv
from collections import deque
from collections.abc import Iterable, Iterator
from typing import Any

from opinionflow.errors import InputError
from opinionflow.sources.decoding import Line
from opinionflow.sources.formats.csv_row_shapes import are_separate_rows
from opinionflow.sources.limits import MAX_ROW_CHARACTERS
from opinionflow.sources.rows import RowError, build_malformed_error

# The lines after an unclosed quote are parsed again, which could take quadratic time. Backtracks of more
# than _LONG_BACKTRACK_LINES count towards _MAX_REPARSED_LINES.
_LONG_BACKTRACK_LINES = 100
_MAX_REPARSED_LINES = 2_000_000


def create_csv_parser(lines: Iterable[str], delimiter: str, **dialect: Any) -> Any:
    """Return a `csv.reader` over `lines` that accepts fields of `MAX_ROW_CHARACTERS`."""
    # The csv module has only a process-wide limit. Restoring it would race with other threads' parsers.
    csv.field_size_limit(max(csv.field_size_limit(), 2 * MAX_ROW_CHARACTERS))
    return csv.reader(lines, delimiter=delimiter, skipinitialspace=True, **dialect)


class _PushbackLineReader:
    """A line iterator for `csv.reader` that can push back the lines of the current record."""

    def __init__(self, lines: Iterator[Line]) -> None:
        self.record_lines: list[Line] = []
        self._lines = lines
        self._pushed_back: deque[Line] = deque()
        self._record_characters = 0

    def __iter__(self) -> _PushbackLineReader:
        return self

    def __next__(self) -> str:
        if self._record_characters > MAX_ROW_CHARACTERS:
            raise StopIteration
        line = self._pushed_back.popleft() if self._pushed_back else next(self._lines)
        self.record_lines.append(line)
        self._record_characters += len(line.text)
        return line.text

    def start_record(self, consumed_line_count: int) -> None:
        """Discard the first `consumed_line_count` of `record_lines`, and push back the others."""
        self._pushed_back.extendleft(reversed(self.record_lines[consumed_line_count:]))
        self.record_lines, self._record_characters = [], 0


def parse_csv_records(
    lines: Iterator[Line], delimiter: str, field_count: int
) -> Iterator[tuple[list[Line], list[str] | RowError]]:
    """Yield the lines of each record, with its fields or its error.

    Args:
        lines: The lines after the header.
        delimiter: The field delimiter.
        field_count: The expected number of fields, used to recover a line with unescaped quotes.

    Raises:
        InputError: Recovery from unclosed quotes exceeds `_MAX_REPARSED_LINES`.
    """
    line_reader = _PushbackLineReader(lines)
    standard_parser = create_csv_parser(line_reader, delimiter, strict=True)
    backslash_parser = create_csv_parser(line_reader, delimiter, strict=True, escapechar="\\")
    reparsed_line_count = 0
    while True:
        fields = _try_parse_record(standard_parser)
        # Spark and MySQL escape quotes with a backslash.
        if fields is None and any('\\"' in line.text for line in line_reader.record_lines):
            line_reader.start_record(0)
            fields = _try_parse_record(backslash_parser)
        record_lines = line_reader.record_lines
        if not record_lines:
            return
        if fields is not None and _is_plausible_record(record_lines, fields, delimiter, field_count):
            line_reader.start_record(len(record_lines))
            yield record_lines, next((line.error for line in record_lines if line.error), fields)
            continue
        first_line = record_lines[0]
        if len(record_lines) > _LONG_BACKTRACK_LINES:
            reparsed_line_count += len(record_lines)
        if reparsed_line_count > _MAX_REPARSED_LINES:
            raise InputError(
                f"too many unclosed quotes, for example in line {first_line.number}. Export the file again."
            )
        line_reader.start_record(1)
        yield [first_line], first_line.error or _split_unescaped_line(first_line.text, delimiter, field_count)


def _try_parse_record(parser: Iterator[list[str]]) -> list[str] | None:
    try:
        return next(parser, None)
    except csv.Error:
        return None


def _is_plausible_record(lines: list[Line], fields: list[str], delimiter: str, field_count: int) -> bool:
    """Return whether the quotes that the parser paired to produce `fields` belong together."""
    if len(lines) > 1:
        return not are_separate_rows([line.text for line in lines], fields, delimiter, field_count)
    return len(fields) == field_count or not _is_unquoted_tsv_row(lines[0].text, delimiter, field_count)


def _is_unquoted_tsv_row(text: str, delimiter: str, field_count: int) -> bool:
    """Return whether `text` is a complete row if quotes are ordinary characters, as in Amazon's TSV files."""
    return delimiter == "\t" and text.count("\t") == field_count - 1 and text.endswith(("\n", "\r"))


def _split_unescaped_line(text: str, delimiter: str, field_count: int) -> list[str] | RowError:
    """Split a line whose writer did not escape quotes, such as `5,"Luxury" it is not`."""
    fields = [field.strip() for field in text.split(delimiter)]
    if _is_unquoted_tsv_row(text, delimiter, field_count):
        return list(map(_strip_enclosing_quotes, fields))
    if text.count('"') % 2:
        return build_malformed_error("a quote that is never closed", text)
    if len(fields) != field_count or any(field.count('"') % 2 for field in fields):
        return build_malformed_error("a quote inside a quoted field that is not doubled", text)
    return list(map(_strip_enclosing_quotes, fields))


def _strip_enclosing_quotes(field: str) -> str:
    return field[1:-1] if field.startswith('"') and field.endswith('"') else field
