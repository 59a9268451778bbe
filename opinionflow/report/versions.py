"""Find the kept column that holds a product's version, and order its values."""

import re

import pyarrow as pa
import pyarrow.compute as pc

_VERSION_NAME = re.compile(r"version|release|firmware|(?<![a-z])build(?![a-z])", re.IGNORECASE)
_PLATFORM_NAME = re.compile(r"(?<![a-z])(os|ios|android|sdk|browser)(?![a-z])|date", re.IGNORECASE)
_DOTTED_VERSION = r"^[vV]?\d+\.\d+"
_UNAMBIGUOUS_VERSION = r"^([vV]\d+\.\d+|\d+\.\d+\.\d{1,3}\b)"  # not a price, nor a date such as 1.2.2024
_PRERELEASE = re.compile(r"[-_. ]?(?<![a-z])(?=(alpha|beta|dev|pre|preview|rc)(?![a-z]))")

VersionKey = list[tuple[int, int, str]]


def find_version_column(kept_columns: pa.Table, segment_column: str | None) -> str | None:
    """Return the name of the column of `kept_columns` that is most likely a version, or None.

    `segment_column`, the value of `--by`, takes precedence if it is a version.
    """

    def has_mostly(name: str, pattern: str) -> bool:
        return (pc.mean(pc.match_substring_regex(kept_columns[name], pattern)).as_py() or 0) > 0.5

    names = [
        name
        for name in kept_columns.column_names
        if (_VERSION_NAME.search(name) or has_mostly(name, _UNAMBIGUOUS_VERSION))
        and (name == segment_column or not _PLATFORM_NAME.search(name))
    ]
    return max(
        names, key=lambda name: (name == segment_column, has_mostly(name, _DOTTED_VERSION)), default=None
    )


def build_version_key(version: str) -> VersionKey:
    """Return a key for the natural order, in which 4.9 precedes v4.10, and 5.0-beta precedes 5.0."""
    text = _PRERELEASE.sub("~", re.sub(r"^v(?=\d)", "", version.strip().lower()))
    # The first item orders a pre-release marker before the end of a version, and the end before a number.
    tokens = [
        (2, int(token), "") if token.isdecimal() else (0 if token == "~" else 3, 0, token)
        for token in re.findall(r"\d{1,18}|~|[^\W\d_]+", text)
    ]
    return [*tokens, (1, 0, version)]
