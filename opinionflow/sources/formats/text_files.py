"""Readers for .txt files, and inference of whether a file or each of its lines is one review."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import compress, pairwise
from operator import not_
from statistics import median
from typing import BinaryIO, ClassVar

from opinionflow.errors import InputError
from opinionflow.sources.decoding import read_lines
from opinionflow.sources.limits import MAX_REVIEW_CHARACTERS
from opinionflow.sources.rows import Row, RowError, SplitPoint

# Thresholds on `TextFileReader.standalone_line_count`.
_MANY_LINES = 10  # more than the paragraphs of a typical review
_TOO_MANY_LINES = 50  # more than the paragraphs of any review
_MIN_COLLECTION_FILES = 5
# A list item, a checkbox or a label such as "Pros:" is a part of a longer text.
_DEPENDENT_LINE = re.compile(r"[-+*•–·☐☑☒]|[A-Za-z]+(?: [A-Za-z]+)?:")
_TERMINATED_LINE = re.compile(r"""[.!?…]["'”’)]*\Z""")
# File names, without the suffix, of a single review: "review_17", or a number that is not a date.
_REVIEW_NAME = re.compile(r"(?:.*[ _-])?(?:review|cv)[ _-]?[\d_]*", re.IGNORECASE)
_NUMERIC_NAME = re.compile(r"(?!(?:19|20)\d\d(?:[_-]?[01]\d(?:[_-]?[0-3]\d)?)$)\d+(?:_\d+)?")
_MIN_WRAP_WIDTH, _MAX_WRAP_WIDTH = 40, 132


@dataclass(frozen=True)
class TextFileReader:
    """A `RowReader` that yields the entire file as one review."""

    format: ClassVar[str] = "text"
    seek_interval_rows: ClassVar[None] = None

    encoding: str
    review_id: str
    line_count: int  # at the start of the file, without empty lines, continuation lines or a title
    standalone_line_count: int  # those that are not list items either
    is_double_spaced: bool  # whether empty lines separate most of the other lines
    entity: str = ""

    def read_rows(self, stream: BinaryIO, start: SplitPoint) -> Iterator[Row]:
        lines, character_count = [], 0
        for line in read_lines(stream, self.encoding, start):
            lines.append(line.text)
            character_count += len(line.text)
            if character_count > 2 * MAX_REVIEW_CHARACTERS:
                detail = (
                    f"over {MAX_REVIEW_CHARACTERS:,} characters; if each line is a review, use --txt-unit"
                )
                yield Row(0, 1, {}, RowError("too_long", detail, "".join(lines)))
                return
            if line.error:
                yield Row(0, 1, {}, line.error)
                return
        yield Row(0, 1, {"review_id": self.review_id, "entity": self.entity, "text": "".join(lines)})


@dataclass(frozen=True)
class TextLinesReader:
    """A `RowReader` that yields each non-empty line as one review."""

    format: ClassVar[str] = "lines"
    seek_interval_rows: ClassVar[int] = 1

    encoding: str

    def read_rows(self, stream: BinaryIO, start: SplitPoint) -> Iterator[Row]:
        for position, number, text, error in read_lines(stream, self.encoding, start):
            if text.strip():
                yield Row(position, number, {} if error else {"text": text}, error)


def create_text_file_reader(head_lines: list[str], encoding: str, review_id: str) -> TextFileReader:
    """Create the reader of a .txt file that starts with `head_lines`."""
    lines = [stripped for line in head_lines if (stripped := line.strip())]
    paragraphs = _remove_continuation_lines(lines)
    if len(paragraphs) == 2 and not _TERMINATED_LINE.search(lines[0]) and _TERMINATED_LINE.search(lines[-1]):
        del paragraphs[0]  # a title above a text
    standalone_line_count = sum(not _DEPENDENT_LINE.match(line) for line in paragraphs)
    separator_count = sum(bool(line.strip()) for previous, line in pairwise(head_lines) if previous.isspace())
    return TextFileReader(
        encoding, review_id, len(paragraphs), standalone_line_count, 2 * separator_count >= len(lines)
    )


def _remove_continuation_lines(lines: list[str]) -> list[str]:
    """Return the first line of each paragraph if `lines` are hard-wrapped, and otherwise all of them."""
    width = max(map(len, lines))
    if not _MIN_WRAP_WIDTH <= width <= _MAX_WRAP_WIDTH or lines[0][0].islower():
        return lines
    # A line was wrapped only if the next word would not have fitted on it.
    is_wrapped = [len(line) + len(after.partition(" ")[0]) > 0.9 * width for line, after in pairwise(lines)]
    continuation_count = sum(line[0].islower() for line in compress(lines[1:], is_wrapped))
    if 2 * continuation_count < len(is_wrapped):
        return lines
    return [lines[0], *compress(lines[1:], map(not_, is_wrapped))]


def infer_txt_units(files: list[tuple[str, TextFileReader]], extends_collection: bool) -> list[str]:
    """Return the unit of each file, "file" or "line". The typical file decides for all but huge ones.

    Args:
        files: The name and the reader of each .txt file of a run.
        extends_collection: Whether previous runs read one review from each .txt file.

    Raises:
        InputError: The typical file has a few lines, which can be either paragraphs or reviews.
    """
    readers = [reader for _, reader in files]
    if not readers:
        return []
    unit = _infer_typical_unit(readers)
    if extends_collection:
        unit = None if unit == "line" else "file"
    if unit is None:
        name, _ = max(files, key=lambda file: file[1].standalone_line_count)
        raise InputError(
            f"Cannot read {name}: its lines can be either the paragraphs of one review or separate reviews. "
            "Add `--txt-unit line` if each line is a review, or `--txt-unit file` if each file is one."
        )
    is_list_of_reviews = (
        reader.standalone_line_count >= _TOO_MANY_LINES and not _have_names([reader], _REVIEW_NAME)
        for reader in readers
    )
    return ["line" if is_list else unit for is_list in is_list_of_reviews]


def _have_names(readers: Sequence[TextFileReader], pattern: re.Pattern[str]) -> bool:
    """Return whether the names of most files match `pattern`."""
    return 2 * sum(bool(pattern.fullmatch(reader.review_id)) for reader in readers) > len(readers)


def _infer_typical_unit(readers: Sequence[TextFileReader]) -> str | None:
    line_count = median(reader.standalone_line_count for reader in readers)
    is_double_spaced = 2 * sum(reader.is_double_spaced for reader in readers) >= len(readers)
    has_many_lines = line_count >= (_TOO_MANY_LINES if is_double_spaced else _MANY_LINES)
    if line_count < _TOO_MANY_LINES and _have_names(readers, _REVIEW_NAME):
        if len(readers) > 1 or (is_double_spaced and line_count <= _MANY_LINES):
            return "file"
    elif line_count < _TOO_MANY_LINES and len(readers) > 2 and _have_names(readers, _NUMERIC_NAME):
        return None if has_many_lines else "file"  # the number can also be a product's id
    if has_many_lines:
        return "line"
    if len(readers) == 1:
        max_paragraph_count = 1
    elif is_double_spaced:
        max_paragraph_count = _MANY_LINES
    else:
        max_paragraph_count = 3 if len(readers) >= _MIN_COLLECTION_FILES else 2
    # A long list of items can be a list of reviews.
    max_item_count = 2 if len(readers) == 1 else _TOO_MANY_LINES
    has_few_items = median(reader.line_count for reader in readers) <= max_item_count
    return "file" if line_count <= max_paragraph_count and has_few_items else None
