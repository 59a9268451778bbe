"""Flattening of nested JSON and Parquet values into rows of text cells."""

import re
from collections.abc import Iterator
from datetime import date
from typing import Any

from opinionflow.sources.inference.column_aliases import PARENT_PREFIX, TEXT_ROLES, match_role

_REVIEW_LIST_PATH = re.compile(r"(?<!p)reviews(?:_?(?:data|list))?$", re.IGNORECASE)
_REPLY_LIST_PATH = re.compile(r"repl|comment|response|answer|translation", re.IGNORECASE)
# The App Store converts its feed from XML, so a page with one entry has an object in place of the list.
_FEED_ENTRY_PATH = "feed.entry"
_MAX_PARENT_FIELDS = 50
_MAX_PARENT_FIELD_CHARACTERS = 1000


def format_cell_value(value: Any) -> str:
    """Convert a typed value to the text that a CSV cell would have: the id 1001.0 becomes "1001"."""
    if isinstance(value, str):
        return value
    if value is None or value != value:  # pandas writes an empty cell as NaN
        return ""
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, float) and value.is_integer() and abs(value) < 2**53:
        return str(int(value))
    if isinstance(value, date):
        return value.isoformat()
    if isinstance(value, bytes):
        return value.decode("utf-8", "replace")
    return str(value)


def flatten_to_rows(record: dict[str, Any], is_document_root: bool = False) -> Iterator[dict[str, str]]:
    """Yield the cells of each review nested in `record`, or of `record` itself if it has none.

    Args:
        record: A review, or a container of reviews such as an entity or an API response.
        is_document_root: Whether `record` is the top-level value of a JSON document.
    """
    cells, lists = _flatten_object(record)
    review_list_paths = _find_review_list_paths(cells, lists, is_document_root) if lists else []
    if not review_list_paths:
        for path, items in lists.items():
            # Flatten only the first item, because a list such as `photos` would add unbounded columns.
            cells |= _flatten_object({f"{path}.0": items[0]})[0] if items else {}
        yield cells
        return
    # Parent cells are copied to every review, so exclude bulk data such as a map of all users.
    shallowest_paths = sorted(cells, key=lambda path: path.count("."))[:_MAX_PARENT_FIELDS]
    parent_cells = {
        PARENT_PREFIX + path: cells[path]
        for path in shallowest_paths
        if len(cells[path]) <= _MAX_PARENT_FIELD_CHARACTERS
    }
    for path in review_list_paths:
        # In {"Harbour Inn": [...], "Hôtel du Parc": [...]}, only the key distinguishes the lists.
        key_cell = {PARENT_PREFIX + "key": path} if len(review_list_paths) > 1 else {}
        for item in filter(None, lists[path]):
            for review_cells in flatten_to_rows(item if isinstance(item, dict) else {"text": item}):
                yield parent_cells | key_cell | review_cells


def _flatten_object(record: dict[str, Any], prefix: str = "") -> tuple[dict[str, str], dict[str, list[Any]]]:
    """Return the scalar cells, and the lists that may contain reviews, both keyed by dotted path."""
    cells: dict[str, str] = {}
    lists: dict[str, list[Any]] = {}
    for key, value in record.items():
        path = f"{prefix}{key}"
        if isinstance(value, str):
            cells[path] = value
        elif isinstance(value, dict) and _is_question_with_answer(path, value):
            cells[path] = format_cell_value(value["value"])
        elif isinstance(value, dict) and path == _FEED_ENTRY_PATH:
            lists[path] = [value]
        elif isinstance(value, dict):
            nested_cells, nested_lists = _flatten_object(value, path + ".")
            cells |= nested_cells
            lists |= nested_lists
        elif not isinstance(value, list):
            cells[path] = format_cell_value(value)
        elif _REVIEW_LIST_PATH.search(path) or any(isinstance(item, dict) for item in value):
            lists[path] = value
        else:
            cells[path] = "\n".join(map(format_cell_value, value))
    return cells, lists


def _is_question_with_answer(path: str, value: dict[str, Any]) -> bool:
    """Return whether `value` is like G2's {"text": "What do you dislike?", "value": "The price."}."""
    return value.keys() == {"text", "value"} and ("answers." in path or str(value["text"]).endswith("?"))


def _find_review_list_paths(
    cells: dict[str, str], lists: dict[str, list[Any]], is_document_root: bool
) -> list[str]:
    is_review = _has_review_text(cells)
    if paths := [path for path in lists if _REVIEW_LIST_PATH.search(path) and (lists[path] or not is_review)]:
        return paths
    if is_review:
        # A review's lists contain replies or photos, but a root object can have a `comment` and reviews.
        lists = {
            path: items
            for path, items in lists.items()
            if is_document_root and not _REPLY_LIST_PATH.search(path)
        }
    return [
        path
        for path, items in lists.items()
        if any(map(contains_review, items)) and not _is_comment_thread(items)
    ]


def _is_comment_thread(items: list[Any]) -> bool:
    """Return whether `items` is a Google Play API `comments` list, whose first item is the review text."""
    return isinstance(items[0], dict) and "userComment" in items[0]


def _has_review_text(cells: dict[str, str]) -> bool:
    """Return whether a key is a text alias, except ambiguous ones such as `message` or a `reviews` count."""
    matches = (match_role(path) for path, value in cells.items() if not value.isdigit())
    return any(match and match.role in TEXT_ROLES and match.priority < 2 for match in matches)


def contains_review(value: Any) -> bool:
    """Return whether `value` is a review object, or an object with reviews nested in it."""
    if not isinstance(value, dict):
        return False
    cells, lists = _flatten_object(value)
    return _has_review_text(cells) or any(
        _REVIEW_LIST_PATH.search(path) or any(map(contains_review, items)) for path, items in lists.items()
    )
