"""A compact notation for constant sets of words, and the sets that extraction and mapping share."""

from collections.abc import Sequence


def parse_word_set(text: str) -> frozenset[str]:
    """Return the whitespace-separated words of `text` as a set."""
    return frozenset(text.split())


_RATE_QUANTITIES = parse_word_set(
    """heart pulse breathing frame refresh bit data sample sampling polling transfer download upload flow drop
    spawn fire failure error defect success response acceptance cancellation turnover"""
)


def is_measured_rate(words: Sequence[str]) -> bool:
    """Return whether `words` name a frequency or a ratio, as in "heart rate", and not a price."""
    return len(words) > 1 and words[-1] in ("rate", "rates") and words[-2] in _RATE_QUANTITIES
