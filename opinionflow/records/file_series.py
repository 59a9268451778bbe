"""Order the file names of a series of exports, such as "week-9.csv" and "week-10.csv"."""

import re

from opinionflow.sources.records import TABLE_NAME_PREFIX

_CALENDAR_SEQUENCES = (
    "january february march april may june july august september october november december",
    "monday tuesday wednesday thursday friday saturday sunday",
)
_NUMBERS_BY_NAME = {
    spelling: number
    for sequence in _CALENDAR_SEQUENCES
    for number, name in enumerate(sequence.split(), 1)
    for spelling in (name, name[:3])
}
_ORDINAL = re.compile(rf"(\d+|(?<![a-z])(?:{'|'.join(_NUMBERS_BY_NAME)})(?![a-z]))")


def continues_series(file_name: str, earlier_name: str) -> bool:
    """Return whether `file_name` is `earlier_name`, or differs only by a later number, month or weekday."""
    if file_name.startswith(TABLE_NAME_PREFIX):  # its number is that of the run
        return False
    parts, earlier_parts = _ORDINAL.split(file_name.lower()), _ORDINAL.split(earlier_name.lower())
    numbers, earlier_numbers = (
        [_NUMBERS_BY_NAME.get(ordinal) or int(ordinal) for ordinal in values[1::2]]
        for values in (parts, earlier_parts)
    )
    return parts[::2] == earlier_parts[::2] and numbers >= earlier_numbers
