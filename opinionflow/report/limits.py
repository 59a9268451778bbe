"""Define how much detail a report has, so that the file stays small enough to mail."""

from typing import NamedTuple

MAX_REPORT_BYTES = 14_500_000
MIN_QUOTES = 10_000  # retained even if the file then exceeds MAX_REPORT_BYTES
_MAX_FULL_DETAIL_REVIEWS = 100_000


class ReportLimits(NamedTuple):
    """The limits of the optional data. The most reviewed items are retained."""

    max_quotes: int = 100_000
    max_praise_themes: int = 10_000  # per group
    max_pairs: int = 12  # per feature and sign
    polarity_decimals: int = 6


def choose_limits(review_count: int) -> ReportLimits:
    """Return the limits for a report on `review_count` reviews."""
    if review_count <= _MAX_FULL_DETAIL_REVIEWS:
        return ReportLimits()
    return ReportLimits(max_quotes=70_000, max_praise_themes=50, max_pairs=6, polarity_decimals=3)
