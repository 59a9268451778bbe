"""Normalisation of review ids, and extraction of ids from resource paths and URLs."""

import re
from urllib.parse import unquote

# Google Business Profile identifies a review by a resource path: (location path)/reviews/(review id).
GOOGLE_REVIEW_PATH = re.compile(r"(accounts/[^/]+/locations/[^/]+)/reviews/([^/]+)")
REVIEW_LINK_ID = re.compile(r"(?:[?&]review_?id|#ReviewPlace:id)=([^&#]+)", re.IGNORECASE)
MISSING_VALUE_PATTERN = r"#?n/a|null|nan|none|-+"

# Values that do not identify a review: missing values, spreadsheet errors, and ids rounded to 1.2E+17.
_INVALID_ID = re.compile(rf"(?i:{MISSING_VALUE_PATTERN})|#[A-Z/0]+[?!]|\d(?:[.,]\d+)?[eE]\+\d+|")
# pandas writes a column of integers as floats if one value is missing.
_FLOAT_INTEGER = re.compile(r"(\d+)\.0+")


def normalize_id(value: str) -> str:
    """Return `value` without a fraction of zeros: "9002.0" becomes "9002", and "007" is unchanged."""
    match = _FLOAT_INTEGER.fullmatch(value)
    return match[1] if match else value


def parse_review_id(value: str, is_link: bool) -> str | None:
    """Return the review id in the cell `value`, which is a URL if `is_link`, or None if it has none."""
    if is_link:
        link_match = REVIEW_LINK_ID.search(value)
        return unquote(link_match[1]) if link_match else None
    if path_match := GOOGLE_REVIEW_PATH.fullmatch(value):
        return path_match[2]
    return None if _INVALID_ID.fullmatch(value) else normalize_id(value)
