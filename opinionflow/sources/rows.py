"""The interface of all format readers: rows of text cells, keyed by column name."""

from collections.abc import Iterator
from typing import BinaryIO, ClassVar, NamedTuple, Protocol

from opinionflow.errors import InputError
from opinionflow.sources.limits import MAX_ROW_CHARACTERS

_ROW_OVERHEAD_CHARACTERS = 20


class NoReviewsError(InputError):
    """A file is valid but contains no reviews. The message is a noun phrase that describes the file."""


class RowError(NamedTuple):
    """The cause of a row's rejection. `reason` and `detail` are stored in the `rejects` table."""

    reason: str
    detail: str
    raw_text: str


def build_malformed_error(detail: str, raw_text: str) -> RowError:
    """Return the error for a row that cannot be parsed."""
    return RowError("malformed", detail, raw_text)


def build_too_long_error(raw_text: str) -> RowError:
    """Return the error for a row that exceeds `MAX_ROW_CHARACTERS`."""
    return RowError("too_long", f"a row of over {MAX_ROW_CHARACTERS:,} characters", raw_text)


class SplitPoint(NamedTuple):
    """A position at which a reader can start."""

    position: int  # a byte offset in line-based formats, otherwise a row index
    number: int  # the 1-based line or row number at `position`


FILE_START = SplitPoint(0, 1)


class Row(NamedTuple):
    """A parsed row, or its error. `position` and `number` are as in `SplitPoint`."""

    position: int
    number: int
    cells: dict[str, str]
    error: RowError | None = None

    @property
    def size(self) -> int:
        """The estimated processing cost: the character count plus a fixed overhead per cell and row."""
        return (
            sum(map(len, self.cells.values()))
            + len(self.cells)
            + (len(self.error.raw_text) if self.error else 0)
            + _ROW_OVERHEAD_CHARACTERS
        )


class RowReader(Protocol):
    """A parser for one format, configured with the detected parameters of one file."""

    format: ClassVar[str]

    @property
    def seek_interval_rows(self) -> int | None:
        """The row count between seekable positions, or None if every read parses from the file's start."""

    def read_rows(self, stream: BinaryIO, start: SplitPoint) -> Iterator[Row]:
        """Yield the non-empty rows from `start` to the end of `stream`."""
