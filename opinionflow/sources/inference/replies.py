"""Recognition of the rows of a review file that are replies to its reviews."""

import re
from dataclasses import dataclass

from opinionflow.sources.inference.column_aliases import PARENT_PREFIX
from opinionflow.sources.inference.profile import ColumnProfile, FileProfile
from opinionflow.sources.values.identifiers import MISSING_VALUE_PATTERN

_BUSINESS_WORDS = ("owner", "business", "developer", "merchant", "seller", "management", "store", "admin")
_BUSINESS = f"(?:{'|'.join(_BUSINESS_WORDS)})[ _-]"
_REPLY_TYPE = re.compile(rf"(?:{_BUSINESS})?reply|{_BUSINESS}response", re.IGNORECASE)
_TRUE = re.compile(r"true|yes|[1ty]", re.IGNORECASE)
_ABSENT_VALUE = re.compile(rf"(?:0(?:\.0)?|{MISSING_VALUE_PATTERN})?", re.IGNORECASE)
_REFERENCE_WORDS = frozenset(("parent", "comment", "review", "id", "in", "reply", "to"))


@dataclass(frozen=True)
class ReplyMarker:
    """The column that distinguishes replies from reviews."""

    column: str
    pattern: re.Pattern[str] | None  # matches a reply's value; None if that value is its review's id

    def is_reply(self, cells: dict[str, str], rating: str) -> bool:
        """Return whether the row with `cells` is a reply. `rating` is the text of its rating cell."""
        value = cells.get(self.column, "").strip()
        if self.pattern:
            return bool(self.pattern.fullmatch(value))
        return _is_present(value) and not _is_present(rating)


def find_reply_marker(profile: FileProfile, columns: dict[str, str]) -> ReplyMarker | None:
    """Return the marker of the replies in a file, given its column name by role, or None if it has none."""
    rating_column = profile.columns.get(columns.get("rating", ""))
    for column in profile.columns.values():
        words = column.words
        if column.name in columns.values() or column.name.startswith(PARENT_PREFIX):
            continue
        if words - set(_BUSINESS_WORDS) in ({"is", "reply"}, {"is", "response"}):
            return ReplyMarker(column.name, _TRUE)
        if words & {"type", "kind"} and any(map(_REPLY_TYPE.fullmatch, column.sample.values())):
            return ReplyMarker(column.name, _REPLY_TYPE)
        # Without ratings, the file is a discussion, whose replies are opinions too.
        if rating_column and _refers_to_reviews(column, rating_column):
            return ReplyMarker(column.name, None)
    return None


def _refers_to_reviews(column: ColumnProfile, rating_column: ColumnProfile) -> bool:
    words = column.words
    if not words <= _REFERENCE_WORDS or not ("parent" in words or {"reply", "to"} <= words):
        return False
    if words & {"comment", "review", "reply"}:
        return True
    # A bare `parent_id` can be that of a product's variant, which rated rows have too.
    rated_indexes = [index for index, value in rating_column.sample.items() if _is_present(value)]
    return bool(rated_indexes) and not any(_is_present(column.sample.get(i, "")) for i in rated_indexes)


def _is_present(value: str) -> bool:
    return not _ABSENT_VALUE.fullmatch(value)
