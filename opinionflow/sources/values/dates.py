"""Date parsing, and inference of a column's day and month order."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable
from datetime import date, timedelta
from functools import lru_cache

from opinionflow.errors import InputError
from opinionflow.sources.inference.column_aliases import normalize_column_name

# English, German, French, Spanish, Italian, Portuguese and Dutch.
_MONTH_NAMES = (
    "january januar janner janvier enero gennaio janeiro januari",
    "february februar fevrier febrero febbraio fevereiro februari",
    "march marz mrz mars marzo marco maart mrt",
    "april avril abril aprile",
    "may mai mayo maggio maio mei",
    "june juni juin junio giugno junho",
    "july juli juillet julio luglio julho",
    "august aout agosto augustus",
    "september septembre septiembre settembre setembro",
    "october oktober octobre octubre ottobre outubro",
    "november novembre noviembre novembro",
    "december dezember decembre diciembre dicembre dezembro",
)
_MONTHS_BY_NAME = {
    name[:length]: month
    for month, names in enumerate(_MONTH_NAMES, 1)
    for name in names.split()
    for length in (3, 4, None)
}

_YEAR_FIRST = re.compile(
    r"(\d{4})(?:[-/.年년] ?|(?=\d{4}(?:$|[T ]|\d{6}$)))(\d\d?)(?:[-/.月월] ?|(?=\d\d))(\d\d?)(?!\d{1,5}\b)"
)
_YEAR_LAST = re.compile(r"(?:[^\W\d]+\.?,? )?(\d\d?)([-/.]) ?(\d\d?)\2 ?(\d{4}|\d\d)(?![\d:])")
_AMAZON_DATE = re.compile(r"(\d\d?) (\d\d?), (\d{4})$")
_YEAR_MONTH = re.compile(r"(\d{4})-(\d\d?)$")
# Scientific notation needs five decimals: a spreadsheet's 1.71E+12 covers four months of timestamps.
_NUMBER = re.compile(r"\d+(?:[.,]\d+)?$|\d[.,]\d{5,}[eE]\+?\d\d?$")
_TIME = re.compile(
    r"\d\d?:\d\d(?::\d\d(?:\.\d+)?)?(?:\s*(?:[ap]m|gmt|utc))?(?:\s*[+-]\d\d:?\d\d)?", re.IGNORECASE
)
# Excludes numbers, versions such as 3.4.10 and sentences, all of which `parse_date` may accept.
_FORMATTED_DATE = re.compile(r"(?![\d.,]+$|(?:\S+ ){9}).*(?:\b\d{4}\b|\d/\d\d?/\d)|\d\d?\.\d\d?\.\d{4}$")
_MAX_DATE_CHARACTERS = 100
_ORDER_NAMES = {"dmy": "day first", "mdy": "month first"}


def parse_date(value: str, order: str | None) -> date | None:
    """Parse the calendar date in `value`, without time zone conversion. Unix timestamps are read as UTC.

    Args:
        value: A date or timestamp in any supported format.
        order: "mdy" if a date such as 01/02/2024 has the month first. Otherwise the day is first.

    Returns:
        The date, or None if `value` is not a valid date.
    """
    return _parse_date_cached(value, order) if len(value) <= _MAX_DATE_CHARACTERS else None


def is_date(value: str) -> bool:
    """Return whether `value` is a valid date in either order."""
    return bool(parse_date(value, "dmy") or parse_date(value, "mdy"))


def is_formatted_date(value: str) -> bool:
    """Return whether `value` is evidently a date, even in a column whose name does not say so."""
    return is_date(value) and bool(_FORMATTED_DATE.match(value))


@lru_cache(maxsize=16384)
def _parse_date_cached(value: str, order: str | None) -> date | None:
    value = _normalize_text(value)
    if match := _YEAR_FIRST.match(value):
        return _build_date(*map(int, match.groups()))
    if match := _YEAR_LAST.match(value):
        first, second, year = int(match[1]), int(match[3]), _parse_year(match[4])
        return _build_date(year, first, second) if order == "mdy" else _build_date(year, second, first)
    if match := _AMAZON_DATE.match(value):
        return _build_date(int(match[3]), int(match[1]), int(match[2]))
    if match := _YEAR_MONTH.match(value):
        return _build_date(int(match[1]), int(match[2]), 1)
    if _NUMBER.match(value):
        return _convert_number_to_date(float(value.replace(",", ".")))
    return _parse_date_with_month_name(value)


def _normalize_text(value: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", value).split())


def _build_date(year: int, month: int, day: int) -> date | None:
    try:
        return date(year, month, day) if 1900 < year < 2100 else None
    except ValueError:
        return None


def _parse_year(digits: str) -> int:
    year = int(digits)
    return year if len(digits) != 2 else year + (2000 if year < 69 else 1900)


def _convert_number_to_date(number: float) -> date | None:
    if 25_569 < number < 73_051:  # a spreadsheet serial date, 1970 to 2099
        return date(1899, 12, 30) + timedelta(days=int(number))
    for ticks_per_second in (1, 1e3, 1e6, 1e9):
        if 3e8 < number / ticks_per_second < 4.1e9:  # a Unix timestamp, 1979 to 2099
            return date(1970, 1, 1) + timedelta(days=int(number / ticks_per_second // 86_400))
    return None


def _parse_date_with_month_name(value: str) -> date | None:
    value = _TIME.sub(" ", value)
    words = map(normalize_column_name, re.findall(r"[^\W\d_]+", value))
    months = [_MONTHS_BY_NAME[word] for word in words if word in _MONTHS_BY_NAME]
    if not months:
        return None
    # Use the last match, because a leading "mar." can mean Tuesday in French and Spanish.
    month = months[-1]
    match re.findall(r"\d+", value):
        case [year] if len(year) == 4:
            return _build_date(int(year), month, 1)
        case [year, day] if len(year) == 4:
            return _build_date(int(year), month, int(day[:3]))
        case [day, year] if len(day) <= 2 and len(year) in (2, 4):
            return _build_date(_parse_year(year), month, int(day))
    return None


class DateOrderCounter:
    """Counts of a column's dates that are valid only as "dmy", only as "mdy", or are "ambiguous"."""

    def __init__(self) -> None:
        self._counts: Counter[str] = Counter()
        self._examples: dict[str, str] = {}

    def add_values(self, values: Iterable[str], row_numbers: Iterable[int]) -> None:
        """Count the `values` whose meaning depends on the order. `row_numbers` are for error messages."""
        for value, row_number in zip(values, row_numbers, strict=True):
            if value[:4].isdigit():  # an ISO date or a timestamp
                continue
            if match := _YEAR_LAST.match(_normalize_text(value[:_MAX_DATE_CHARACTERS])):
                dmy_date, mdy_date = _parse_date_cached(match[0], "dmy"), _parse_date_cached(match[0], "mdy")
                if dmy_date != mdy_date:
                    category = "ambiguous" if dmy_date and mdy_date else "dmy" if dmy_date else "mdy"
                    self._counts[category] += 1
                    self._examples.setdefault(category, f"{match[0]} in row {row_number}")

    def infer_order(
        self, column_name: str, option_order: str | None, previous_order: str | None
    ) -> str | None:
        """Return "dmy" or "mdy", or None if the order affects no value and no option is set.

        Args:
            column_name: The column's name, for the error message.
            option_order: `--date-order`. It decides every date that is valid in both orders.
            previous_order: The order of this header in previous runs. One contrary date does not change it.

        Raises:
            InputError: The values are ambiguous, conflict with each other, or contradict `option_order`.
        """
        counts, examples = self._counts, self._examples
        ambiguous_count = counts["ambiguous"]
        dominant_order = next(
            (order for order in _ORDER_NAMES if 3 * counts[order] > 2 * (counts["dmy"] + counts["mdy"])), None
        )
        if dominant_order and not ambiguous_count and counts.total() == counts[dominant_order]:
            return dominant_order  # each date has only one valid reading
        is_single_outlier = counts["dmy"] + counts["mdy"] == 1
        if option_order:
            # In a file of the other order, about 60% of the dates are invalid in this one.
            if dominant_order in (None, option_order) or counts[dominant_order] < max(2, ambiguous_count / 4):
                return option_order
            raise InputError(
                f"the column {column_name!r} has the {_ORDER_NAMES[dominant_order]} "
                f"({examples[dominant_order]}), which contradicts --date-order {option_order}. "
                f"Specify --date-order {dominant_order}, or add this file with --append in a separate run."
            )
        if previous_order and (
            counts.total() == ambiguous_count or (is_single_outlier and ambiguous_count > 1)
        ):
            return previous_order
        if dominant_order and not (is_single_outlier and previous_order not in (None, dominant_order)):
            return dominant_order
        if not counts.total():
            return None
        if counts["dmy"] and counts["mdy"]:
            cause = f"has the day first ({examples['dmy']}) and the month first ({examples['mdy']})"
        else:
            cause = f"can be read day first or month first ({examples['ambiguous']})"
        raise InputError(f"the column {column_name!r} {cause}. Specify --date-order dmy or --date-order mdy.")
