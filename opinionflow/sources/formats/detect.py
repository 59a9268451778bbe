"""Format detection from file content. The file name is used only if the content is ambiguous."""

import posixpath
import re
import zipfile
from itertools import islice
from typing import BinaryIO

from opinionflow.errors import InputError
from opinionflow.sources.decoding import UTF16_ENCODINGS_BY_MARK, detect_stream_encoding, is_utf16, read_lines
from opinionflow.sources.formats.delimited import DialectCandidate, detect_dialect
from opinionflow.sources.formats.headers import HEADER_SEARCH_ROWS
from opinionflow.sources.formats.html import HtmlReader
from opinionflow.sources.formats.json_files import JsonDocumentReader, JsonLinesReader, is_json_lines
from opinionflow.sources.formats.text_files import create_text_file_reader
from opinionflow.sources.formats.tripadvisor import detect_tripadvisor_format
from opinionflow.sources.inference.column_aliases import is_text_column_name
from opinionflow.sources.opener import FileSource
from opinionflow.sources.options import ReadOptions
from opinionflow.sources.rows import FILE_START, NoReviewsError, RowReader

_DELIMITED_SUFFIXES = (".csv", ".tsv", ".tab", ".psv")
_JSON_LINES_SUFFIXES = (".jsonl", ".ndjson")
_HTML_SUFFIXES = (".html", ".htm", ".xhtml")
_BINARY_SUFFIXES = (".xlsx", ".xlsm", ".parquet", ".zip", ".gz", ".xz", ".bz2", ".tar", ".tgz")
UNSUPPORTED_SPREADSHEET_SUFFIXES = (".xls", ".ods", ".numbers")
_SKIP_REASONS_BY_SUFFIX = {
    **dict.fromkeys(
        (".rar", ".7z", ".zst"), "an archive in an unsupported format; extract it if it contains reviews"
    ),
    **dict.fromkeys(
        UNSUPPORTED_SPREADSHEET_SUFFIXES, "a spreadsheet in an unsupported format; save any reviews as XLSX"
    ),
}
_DOCUMENTATION_OR_CODE_NAME = re.compile(
    r"(?:read_?me|licen[cs]e|copying|notice|change(?:log|s)|citation|requirements|robots)(?:\.txt)?"
    r"|.*\.(?:md|rst|py|ipynb|r|js|css|sh|sql|ya?ml|toml|ini|log|svg|rtf|pdf)"
)
_CONTROL_BYTES = bytes(set(range(32)) - set(b"\t\n\r\f\x1b"))
_JSON_START = re.compile(r'\s*(?:\{\s*(?:["\'}]|$)|\[\s*(?:[\[{\]"]|$))')
_HTML_TAG = re.compile(
    r"<(?:!doctype html|html|head|body|meta|script|div|article|section|span)\b", re.IGNORECASE
)
_HEAD_CHARACTERS = 2**16


def create_readers(source: FileSource, stream: BinaryIO, options: ReadOptions) -> dict[str, RowReader]:
    """Detect the format of `stream`, the content of `source`, and create its readers.

    Returns:
        For a workbook, a reader for each worksheet name. Otherwise one reader, with the key "".

    Raises:
        NoReviewsError: The file is empty, or is not in a review format.
        InputError: The content contradicts the file's suffix, or exceeds a limit.
    """
    suffix = posixpath.splitext(source.base_name)[1].lower()
    stream.seek(0)
    head = stream.read(4096)
    if head.startswith((b"PK\x03\x04", b"PK\x05\x06")):
        archive = zipfile.ZipFile(stream)
        if not any(name.startswith("xl/workbook") for name in archive.namelist()):
            raise NoReviewsError(
                _SKIP_REASONS_BY_SUFFIX.get(suffix, "a document or an archive without reviews")
            )
        from opinionflow.sources.formats.xlsx import create_sheet_readers

        return {reader.sheet_name: reader for reader in create_sheet_readers(stream, archive, options)}
    if head.startswith(b"PAR1") and (suffix == ".parquet" or not head[4:5].isalnum()):
        from opinionflow.sources.formats.parquet import create_parquet_reader

        return {"": create_parquet_reader(stream, source.name)}
    if _DOCUMENTATION_OR_CODE_NAME.fullmatch(source.base_name.lower()):
        raise NoReviewsError("documentation or code")
    has_text_suffix = suffix in (*_DELIMITED_SUFFIXES, *_JSON_LINES_SUFFIXES, ".json", ".txt")
    if _is_binary(head) and not (has_text_suffix and is_utf16(options.encoding)):
        if has_text_suffix or suffix in _BINARY_SUFFIXES:
            cause = "UTF-16 without a byte-order mark" if has_text_suffix else "password-protected"
            remedy = ", or add --encoding utf-16-le" if has_text_suffix else ""
            raise InputError(
                f"the content does not match the suffix {suffix}. "
                f"The file is corrupt, or {cause}. Save it again{remedy}."
            )
        raise NoReviewsError(_SKIP_REASONS_BY_SUFFIX.get(suffix, "a binary file in an unsupported format"))
    return {"": _create_text_format_reader(source, suffix, stream, options)}


def _is_binary(head: bytes) -> bool:
    control_byte_count = len(head) - len(head.translate(None, _CONTROL_BYTES))
    return control_byte_count > 2 + len(head) / 20 and head[:2] not in UTF16_ENCODINGS_BY_MARK


def _create_text_format_reader(
    source: FileSource, suffix: str, stream: BinaryIO, options: ReadOptions
) -> RowReader:
    encoding = detect_stream_encoding(stream, options.encoding)
    head_lines = _read_head_lines(stream, encoding)
    non_blank_lines = [line.rstrip("\r\n") for line in head_lines if line.strip()]
    if not non_blank_lines:
        raise NoReviewsError("an empty file")
    head = "".join(head_lines)
    has_multiple_lines = len(non_blank_lines) > 1
    if is_json_lines(non_blank_lines) or (
        suffix in _JSON_LINES_SUFFIXES and has_multiple_lines and non_blank_lines[0].strip() not in "[{"
    ):
        return JsonLinesReader(encoding)
    if _JSON_START.match(head):
        return JsonDocumentReader(encoding)
    if tripadvisor_reader := detect_tripadvisor_format(non_blank_lines, encoding, source.base_name):
        return tripadvisor_reader
    if suffix != ".txt" and head.lstrip()[:1] == "<" and (suffix in _HTML_SUFFIXES or _HTML_TAG.search(head)):
        return HtmlReader(encoding)
    if suffix in _DELIMITED_SUFFIXES and len(non_blank_lines[0]) > _HEAD_CHARACTERS:
        raise InputError(f"the first line has over {_HEAD_CHARACTERS:,} characters, the limit for a header.")
    # A single-line text file cannot be a table, and an input can have thousands, so skip the detection.
    if suffix != ".txt" or has_multiple_lines:
        candidate = detect_dialect(head[: 2 * _HEAD_CHARACTERS], encoding, options)
        if suffix in _DELIMITED_SUFFIXES or _is_table(candidate):
            return candidate.reader
    if suffix in (".json", *_JSON_LINES_SUFFIXES):
        return JsonDocumentReader(encoding)  # reports the position of the syntax error
    if suffix in _HTML_SUFFIXES or head.lstrip()[:14].lower().startswith(("<!doctype html", "<html")):
        return HtmlReader(encoding)
    if suffix == ".txt":
        return create_text_file_reader(head_lines, encoding, review_id=source.base_name[: -len(suffix)])
    if suffix in _BINARY_SUFFIXES:
        raise InputError(
            f"the content does not match the suffix {suffix}. Export or download the file again."
        )
    raise NoReviewsError(
        _SKIP_REASONS_BY_SUFFIX.get(suffix, "text, but neither a table of reviews nor a .txt file")
    )


def _read_head_lines(stream: BinaryIO, encoding: str) -> list[str]:
    """Read lines up to about `_HEAD_CHARACTERS`, but at least two if the file has that many."""
    lines: list[str] = []
    character_count = 0
    for line in islice(read_lines(stream, encoding, FILE_START), 20 * HEADER_SEARCH_ROWS):
        if lines or line.text.strip():
            character_count += len(line.text)
        lines.append(line.text)
        if character_count > _HEAD_CHARACTERS and len(lines) > 1:
            break
    return lines


def _is_table(candidate: DialectCandidate) -> bool:
    """Return whether a file without a delimited suffix is a table, rather than prose with commas."""
    header, known_name_count = candidate.reader.header, candidate.known_name_count
    if len(header) == 1:
        return header[0].strip() == "text"
    has_text_column = any(map(is_text_column_name, header))
    if candidate.regular_row_fraction < 0.5 or any(name.rstrip().endswith((".", "!")) for name in header):
        # Irregular rows or sentence punctuation in the header suggest prose, so require more known names.
        return known_name_count > 2 and has_text_column
    if candidate.reader.delimiter == "\t":
        return known_name_count > 0 or all(header)
    return known_name_count > 1 or (has_text_column and max(map(len, header)) < 25)
