"""Decoding of byte streams, with the byte offset of each line for splitting."""

import codecs
import io
import math
import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice
from typing import BinaryIO, NamedTuple

from opinionflow import storage
from opinionflow.errors import InputError
from opinionflow.sources.limits import MAX_ROW_CHARACTERS
from opinionflow.sources.rows import RowError, SplitPoint, build_malformed_error, build_too_long_error

# A work unit that starts after the byte-order mark needs an explicit byte order.
UTF16_ENCODINGS_BY_MARK = {codecs.BOM_UTF16_LE: "utf-16-le", codecs.BOM_UTF16_BE: "utf-16-be"}

_HEAD_BYTES = 4096
_BLOCK_BYTES = 2**20
# The second byte of a Shift JIS or GBK character can be in the ASCII range.
_NON_ASCII_RUN = re.compile(rb"[\x80-\xff](?:[@-~]?[\x80-\xff])*+")
_MAX_COUNTED_RUNS, _MAX_SAMPLED_RUNS = 100, 16
_CONTEXT_BYTES = 100
_MAX_ACCENT_RUN_BYTES = 3


def is_utf16(encoding: str | None) -> bool:
    """Return whether the normalised codec name `encoding` is a variant of UTF-16."""
    return encoding in UTF16_ENCODINGS_BY_MARK.values()


def detect_stream_encoding(stream: BinaryIO, requested_encoding: str | None = None) -> str:
    """Return the codec name of `stream`.

    Args:
        stream: The content of a text file.
        requested_encoding: The user's `--encoding`. It does not apply to a file that is evidently Unicode,
            because appends reuse it.

    Raises:
        InputError: The file seems to be in an encoding that must be requested.
    """
    stream.seek(0)
    head = stream.read(_HEAD_BYTES)
    if head[:2] in UTF16_ENCODINGS_BY_MARK:
        return UTF16_ENCODINGS_BY_MARK[head[:2]]
    if requested_encoding and is_utf16(requested_encoding):
        if b"\0" in head:
            return requested_encoding
        requested_encoding = None
    if head.startswith(codecs.BOM_UTF8) or not (sample := _sample_non_ascii_text(stream)):
        return "utf-8"
    try:
        encoding = storage.detect_encoding(sample)
    except InputError as error:
        if requested_encoding:
            return requested_encoding
        raise InputError(f"{error} Alternatively, name its encoding with --encoding.") from None
    return "utf-8" if encoding.startswith("utf-") else requested_encoding or encoding


def _sample_non_ascii_text(stream: BinaryIO) -> bytes:
    """Return the first non-ASCII sequences in `stream`, except the rarest third, with ASCII context.

    The first such sequence can be megabytes into the file, and a stray one must not decide for all rows.
    """
    stream.seek(0)
    runs = list(islice(_find_non_ascii_runs(stream), _MAX_COUNTED_RUNS))
    counts = Counter(run[0] for run in runs)
    runs.sort(key=lambda run: (counts[run[0]], len(run[0])), reverse=True)
    frequent_runs = runs[: math.ceil(len(runs) * 2 / 3)]
    return b"".join(map(_add_context, frequent_runs[:: 1 + len(frequent_runs) // _MAX_SAMPLED_RUNS]))


def _find_non_ascii_runs(stream: BinaryIO) -> Iterator[re.Match[bytes]]:
    while block := stream.read(_BLOCK_BYTES) + stream.readline(MAX_ROW_CHARACTERS):
        if not block.isascii():
            # Searching only the lines that are not ASCII is several times faster.
            start = 0
            for line in block.split(b"\n"):
                if not line.isascii():
                    yield from _NON_ASCII_RUN.finditer(block, start, start + len(line))
                start += len(line) + 1


def _add_context(run: re.Match[bytes]) -> bytes:
    """Return `run` with the adjacent ASCII text, from which the detector infers the language."""
    # A longer run is a word in another script, which English context would outweigh.
    context_bytes = _CONTEXT_BYTES if len(run[0]) <= _MAX_ACCENT_RUN_BYTES else 1
    before = run.string[max(0, run.start() - context_bytes) : run.start()]
    after = run.string[run.end() : run.end() + context_bytes]
    return _NON_ASCII_RUN.split(before)[-1] + run[0] + _NON_ASCII_RUN.split(after)[0] + b"\n"


def read_all_text(stream: BinaryIO, encoding: str, max_bytes: int, size_error_message: str) -> str:
    """Decode all of `stream`, and strip any byte-order mark.

    Raises:
        InputError: `stream` is larger than `max_bytes`, or is invalid in `encoding`.
    """
    stream.seek(0)
    data = stream.read(max_bytes + 1)
    if len(data) > max_bytes:
        raise InputError(size_error_message)
    try:
        return data.decode(encoding).removeprefix(storage.BYTE_ORDER_MARK)
    except UnicodeDecodeError as error:
        line_number = data.count(b"\n", 0, error.start) + 1
        raise InputError(
            f"line {line_number} has bytes that are not {encoding.upper()}. Save the file as UTF-8."
        ) from None


class Line(NamedTuple):
    """A decoded line. `error` is set if it has invalid bytes or exceeds `MAX_ROW_CHARACTERS`."""

    position: int  # byte offset
    number: int  # 1-based
    text: str  # including the line terminator
    error: RowError | None


class _NonClosingTextWrapper(io.TextIOWrapper):
    def close(self) -> None:
        """Leave the underlying stream open, because the caller owns it."""


def read_lines(stream: BinaryIO, encoding: str, start: SplitPoint) -> Iterator[Line]:
    """Yield the lines of `stream` from `start`. Lines may end in LF, CRLF or CR."""
    # Both handlers round-trip invalid bytes as lone surrogates, so byte offsets remain exact.
    error_handler = "surrogatepass" if is_utf16(encoding) else "surrogateescape"
    encode = codecs.getencoder(encoding)
    stream.seek(start.position)
    readline = _NonClosingTextWrapper(stream, encoding, error_handler, newline="").readline
    position, number = start
    while text := readline(MAX_ROW_CHARACTERS):
        error = None
        try:
            byte_count = len(encode(text)[0])
        except UnicodeEncodeError:
            byte_count = len(encode(text, error_handler)[0])
            detail = f"bytes that are not {encoding.upper()}, unlike the rest of the file"
            error = build_malformed_error(detail, text)
        chunk = text
        while len(chunk) == MAX_ROW_CHARACTERS and chunk[-1] not in "\r\n":
            error = build_too_long_error(text)
            chunk = readline(MAX_ROW_CHARACTERS)
            byte_count += len(encode(chunk, error_handler)[0])
        # In concatenated files, a byte-order mark can start any line.
        yield Line(position, number, text.removeprefix(storage.BYTE_ORDER_MARK), error)
        position += byte_count
        number += 1
