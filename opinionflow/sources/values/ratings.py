"""Rating parsing, and inference of a column's rating scale."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

_DIGITS_BY_WORD = {"one": "1", "two": "2", "three": "3", "four": "4", "five": "5", "ten": "10"}
_NUMBER_WORD = re.compile(rf"\b(?:{'|'.join(_DIGITS_BY_WORD)})\b")
_NUMBER = r"\d+(?:[.,]\d+)?"
_RATING = re.compile(
    rf"(?:(?:rated|rating|scored?):? ?)?(?P<value>{_NUMBER}(?:e[+-]?\d\d?)?)(?:[ -]?stars?)?"
    rf"(?: ?(?:/|out of|of|von|sur|de|su|van) ?(?P<scale>{_NUMBER})| ?(?P<percent>%))?"
    r"(?:[ -]?(?:stars?|bubbles?|points?|sternen?|stern|étoiles?|estrellas?|stelle|[*★⭐]))?(?: rating)?\.?"
)
# One number with a label before or after it: "Overall5", "5 - Excellent" or "Very good (4)".
_LABEL = r"[a-z]{2,}(?: [a-z]+){0,4}"
_LABELED_RATING = re.compile(
    rf"{_LABEL} ?[:=(]? ?(?P<trailing>[^a-z ].*?)\)?|(?P<leading>{_NUMBER})(?: ?[-–:=(] ?| ){_LABEL}\)?"
)
# The mapping is fixed, so that a label has one value in all files, whichever other labels they contain.
_LABELS_BY_VALUE = {
    1: "terrible|awful|horrible|unacceptable|(?:very|extremely) (?:poor|bad|(?:dis|un)satisfied|unhappy)",
    2: "poor|bad|below average|unsatisfactory|(?:somewhat |slightly )?(?:(?:dis|un)satisfied|unhappy)",
    3: "average|fair|ok|okay|neutral|acceptable|satisfactory|neither \\w+ nor \\w+",
    4: "good|very good|great|above average|(?:somewhat |slightly )?(?:satisfied|happy)",
    5: "excellent|outstanding|exceptional|superb|amazing|(?:very|extremely) (?:satisfied|happy)",
}
_VERBAL_RATING = re.compile("|".join(f"({labels})" for labels in _LABELS_BY_VALUE.values()), re.IGNORECASE)
_BUBBLE_CLASS = re.compile(r"(?:ui_bubble_rating )?bubble_([1-5])([05])")  # TripAdvisor's CSS class
_RELATIVE_DATE = re.compile(r"\bago\b")
_STARS = re.compile(r"([★⭐*]+)(☆*)")
_SCALE_IN_COLUMN_NAME = re.compile(r"(?:/|out[ _]of|\b[01] ?(?:-|–|to))[ _]?(\d{1,3})\b", re.IGNORECASE)
_MAX_RATING_CHARACTERS = 60
_COMMON_SCALES = (5, 10, 20, 100)
# With fewer ratings, a sample from a larger scale can be at most 5 by chance.
MIN_CONCLUSIVE_RATING_COUNT = 20
MAX_TINY_RATING_COUNT = 4


class Rating(NamedTuple):
    value: float
    scale: float | None  # the maximum rating, if explicit as in "4/5"


def parse_rating(value: str) -> Rating | None:
    """Parse a rating such as "4", "4,5 von 5", "80%", "Overall4", "Poor" or "★★★★☆", or return None."""
    return _parse_rating_cached(value) if len(value) <= _MAX_RATING_CHARACTERS else None


def is_verbal_rating(value: str) -> bool:
    """Return whether `value` is a label without a number, such as "Excellent"."""
    return bool(_VERBAL_RATING.fullmatch(value))


@lru_cache(maxsize=4096)
def _parse_rating_cached(value: str) -> Rating | None:
    value = " ".join(unicodedata.normalize("NFKC", value).replace("\ufe0f", "").lower().split())
    if stars := _STARS.fullmatch(value):
        return Rating(float(len(stars[1])), float(len(value)) if stars[2] else None)
    if label := _VERBAL_RATING.fullmatch(value.replace("_", " ")):
        return Rating(float(label.lastindex or 0), 5.0)  # the groups are in the order of their values
    if bubbles := _BUBBLE_CLASS.fullmatch(value):
        return Rating(float(f"{bubbles[1]}.{bubbles[2]}"), 5.0)
    match = _RATING.fullmatch(_NUMBER_WORD.sub(lambda word: _DIGITS_BY_WORD[word[0]], value))
    if not match and not _RELATIVE_DATE.search(value) and (labeled := _LABELED_RATING.fullmatch(value)):
        match = _RATING.fullmatch(labeled["trailing"] or labeled["leading"])
    if match is None:
        return None
    scale = "100" if match["percent"] else match["scale"]
    return Rating(float(match["value"].replace(",", ".")), float(scale.replace(",", ".")) if scale else None)


def parse_scale_from_column_name(column_name: str) -> float | None:
    """Return the maximum rating in a name such as "Score (1-10)", or None."""
    match = _SCALE_IN_COLUMN_NAME.search(column_name)
    return float(match[1]) if match else None


class RatingScaleCounter:
    """Counts of a column's ratings, by the smallest common scale that contains each."""

    def __init__(self) -> None:
        self._counts_by_scale: Counter[int] = Counter()

    def add_values(self, values: Iterable[str]) -> None:
        """Count the `values` that are ratings without an explicit scale."""
        for value, count in Counter(values).items():
            rating = parse_rating(value)
            if rating and rating.scale is None and rating.value <= _COMMON_SCALES[-1]:
                smallest_scale = next(scale for scale in _COMMON_SCALES if rating.value <= scale)
                self._counts_by_scale[smallest_scale] += count

    @property
    def rating_count(self) -> int:
        return self._counts_by_scale.total()

    @property
    def is_too_small(self) -> bool:
        """Whether there are so few ratings that none can be called an outlier."""
        return self.rating_count <= MAX_TINY_RATING_COUNT

    def infer_scale(self, previous_scale: float | None) -> float:
        """Return the maximum rating. Outliers do not raise it: they are flagged as `bad_rating`.

        Args:
            previous_scale: The scale of the same source in previous files, if known.
        """
        counts, total_count = self._counts_by_scale, self.rating_count
        if previous_scale:
            excess_count = sum(count for scale, count in counts.items() if scale > previous_scale)
            is_smaller = total_count >= MIN_CONCLUSIVE_RATING_COUNT and counts[5] == total_count
            if excess_count < max(2, total_count / 4) and not is_smaller:
                return previous_scale
        if counts[20] + counts[100] > total_count / 2:
            return 100.0 if counts[100] > total_count / 20 else 20.0
        is_outlier = counts[10] <= total_count / 20 or (counts[10] == 1 and not self.is_too_small)
        return 5.0 if is_outlier else 10.0
