"""Readers for JSON Lines and for JSON documents."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from typing import Any, BinaryIO, ClassVar

from opinionflow.errors import InputError
from opinionflow.sources.decoding import read_all_text, read_lines
from opinionflow.sources.formats.error_responses import is_error_response
from opinionflow.sources.formats.flatten import contains_review, flatten_to_rows
from opinionflow.sources.inference.column_aliases import is_text_column_name
from opinionflow.sources.limits import MAX_JSON_BYTES, MAX_JSON_DEPTH
from opinionflow.sources.rows import Row, RowError, SplitPoint, build_malformed_error

# Numbers are decoded as strings, because an id can have more digits than a float preserves.
_DECODER = json.JSONDecoder(
    parse_int=str,
    parse_float=lambda digits: digits.removesuffix(".0"),
    parse_constant=lambda constant: "" if constant == "NaN" else constant,
    strict=False,
)
_VALUE_START = re.compile(r"[^\s,]")
_ROW_DEPTH_DETAIL = f"JSON nested over {MAX_JSON_DEPTH} deep"
_ERROR_RESPONSE_DETAIL = "an error response"
_DOCUMENT_DEPTH_MESSAGE = f"the JSON is nested over {MAX_JSON_DEPTH} levels deep, which is the limit."

type _CellsOrError = dict[str, str] | RowError


@dataclass(frozen=True)
class JsonLinesReader:
    """A `RowReader` for one JSON value per line. An invalid line is rejected individually."""

    format: ClassVar[str] = "jsonl"
    seek_interval_rows: ClassVar[int] = 1

    encoding: str

    def read_rows(self, stream: BinaryIO, start: SplitPoint) -> Iterator[Row]:
        for position, number, text, error in read_lines(stream, self.encoding, start):
            if text.strip():
                for content in [error] if error else _parse_line(text):
                    yield _build_row(position, number, content)


@dataclass(frozen=True)
class JsonDocumentReader:
    """A `RowReader` for a JSON document, which is loaded into memory."""

    format: ClassVar[str] = "json"
    seek_interval_rows: ClassVar[None] = None

    encoding: str

    def read_rows(self, stream: BinaryIO, start: SplitPoint) -> Iterator[Row]:
        size_error_message = (
            f"the JSON document exceeds the limit of {MAX_JSON_BYTES >> 20} MB. Save it as JSON Lines."
        )
        values = _parse_document(read_all_text(stream, self.encoding, MAX_JSON_BYTES, size_error_message))
        if len(values) == 1 and is_error_response(values[0], is_document_root=True):
            raise InputError(
                f"the file is {_ERROR_RESPONSE_DETAIL}: {json.dumps(values[0]):.200}. "
                "Download it again, or delete it."
            )
        items = _extract_items(values[0]) if len(values) == 1 else values
        contents = (content for item in items for content in _flatten_item(item))
        for position, content in islice(enumerate(contents), start.position, None):
            yield _build_row(position, position + 1, content)


def is_json_lines(head_lines: list[str]) -> bool:
    """Return whether the first of `head_lines`, or half of the first ten, are complete JSON objects."""
    is_object = []
    for line in head_lines[:10]:
        try:
            is_object.append(isinstance(_DECODER.decode(line), dict))
        except ValueError, RecursionError:
            is_object.append(False)
    opens_array = head_lines[0].rpartition(":")[2].strip() == "["
    return len(head_lines) > 1 and not opens_array and (is_object[0] or 2 * sum(is_object) >= len(is_object))


def _build_row(position: int, number: int, content: _CellsOrError) -> Row:
    if isinstance(content, RowError):
        return Row(position, number, {}, content)
    return Row(position, number, content)


def _parse_line(text: str) -> Iterator[_CellsOrError]:
    try:
        value = _DECODER.decode(text.rstrip().removesuffix(","))
    except json.JSONDecodeError as error:
        detail = f"broken JSON at column {error.colno}: {error.msg.removesuffix(' at')}"
        yield build_malformed_error(detail, text)
    except RecursionError:
        yield build_malformed_error(_ROW_DEPTH_DETAIL, text)
    else:
        if isinstance(value, dict | list):
            yield from _flatten_item(value)
        else:
            yield build_malformed_error("not a JSON object", text)


def _parse_document(text: str) -> list[Any]:
    """Return the top-level values of `text`. Concatenated API responses have more than one."""
    values, end = [], 0
    try:
        while match := _VALUE_START.search(text, end):
            value, end = _DECODER.raw_decode(text, match.start())
            values.append(value)
    except json.JSONDecodeError as error:
        raise InputError(
            f"invalid or truncated JSON at line {error.lineno}, column {error.colno} "
            f"({error.msg.removesuffix(' at')}). Correct the file or export it again."
        ) from None
    except RecursionError:
        raise InputError(_DOCUMENT_DEPTH_MESSAGE) from None
    return values


def _extract_items(document: Any) -> list[Any]:
    """Return the review items of `document`, handling the layouts that occur only at the top level."""
    if isinstance(document, list):
        if any(isinstance(item, dict | list) for item in document):
            return document
        is_prose = 2 * sum(" " in str(item) for item in document) > len(document)
        return [{"text": item} for item in document] if is_prose else []
    if _exceeds_max_depth(document):
        raise InputError(_DOCUMENT_DEPTH_MESSAGE)
    if not isinstance(document, dict) or not document:
        return []
    if columns := _extract_columns(document):
        return [dict(zip(document, row, strict=True)) for row in zip(*columns, strict=True)]
    values = list(document.values())
    if (
        len(values) > 1
        and all(isinstance(value, dict) for value in values)
        and all(map(contains_review, values))
    ):
        return values  # keyed by id or by row index
    if all(isinstance(document.get(key), list) for key in ("columns", "data")):  # pandas' orient="split"
        header = list(map(str, document["columns"]))
        return [
            dict(zip(header, row, strict=False)) if isinstance(row, list) else row for row in document["data"]
        ]
    object_lists = [
        value for value in values if isinstance(value, list) and value and isinstance(value[0], dict)
    ]
    if object_lists and not contains_review(document):
        # No key is recognised, but --column can still select a field of the longest list.
        return max(object_lists, key=len)
    return list(flatten_to_rows(document, is_document_root=True))


def _extract_columns(document: dict[str, Any]) -> list[list[Any]]:
    """Return the columns of {"text": [...], ...} or pandas' {"text": {"0": ...}, ...}, or else []."""
    columns = list(document.values())
    first = columns[0]
    if all(
        isinstance(column, dict) and column.keys() == first.keys() and all(map(str.isdigit, column))
        for column in columns
    ):
        return [[column[key] for key in first] for column in columns]
    if all(isinstance(column, list) and len(column) == len(first) for column in columns):
        text_columns = [column for name, column in document.items() if is_text_column_name(name)]
        if text_columns and not any(isinstance(item, dict) for column in text_columns for item in column):
            return columns
    return []


def _flatten_item(value: Any) -> Iterator[_CellsOrError]:
    if _exceeds_max_depth(value):
        yield build_malformed_error(_ROW_DEPTH_DETAIL, "")
    elif is_error_response(value):
        yield build_malformed_error(_ERROR_RESPONSE_DETAIL, json.dumps(value, ensure_ascii=False))
    elif isinstance(value, dict):
        yield from (cells for cells in flatten_to_rows(value) if any(cells.values()))
    elif isinstance(value, list) and all(isinstance(item, dict) for item in value):
        for item in value:  # one page of a paginated response
            yield from _flatten_item(item)
    elif value is not None:
        yield build_malformed_error("not a JSON object", json.dumps(value, ensure_ascii=False))


def _exceeds_max_depth(value: Any) -> bool:
    containers = [value] if isinstance(value, dict | list) else []
    for _ in range(MAX_JSON_DEPTH):
        children = (
            child
            for container in containers
            for child in (container.values() if isinstance(container, dict) else container)
        )
        containers = [child for child in children if isinstance(child, (dict, list))]
        if not containers:
            return False
    return True
