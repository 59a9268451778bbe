"""Distinguish a quoted multi-line field from separate rows that lie between two unbalanced quotes."""

import re

# A rating, a date or an id such as R-17. A leading space does not match, as prose has one after a comma.
_NUMERIC_FIELD = re.compile(r"[A-Za-z]{0,3}[-_]?\d[\d.,/:TZ+-]*+(?: [\d:]++)?(?<=[\dZ])")
# A number, an identifier, or a few words without a full stop.
_NAME_FIELD = re.compile(r"(?:\w[\w./@-]*+|\w[^\s!?]*+(?: [^\s!?]++){0,6})(?<![.:])")
_INCH_COUNT = re.compile(r"[a-z] \d\d?(?:\.\d)?\Z")


def are_separate_rows(lines: list[str], fields: list[str], delimiter: str, field_count: int) -> bool:
    """Return whether the `lines` that were parsed as one record of `fields` are really separate rows.

    Args:
        lines: The record's lines, at least two.
        fields: The parsed fields, of which one spans several lines.
        delimiter: The field delimiter.
        field_count: The number of fields in a regular row.
    """
    rows = [line.rstrip("\r\n").split(delimiter) for line in lines if line.strip()]
    if field_count < 2 or len(rows) < 2:
        return False
    if len(fields) != field_count:  # The record is malformed in any case, so recover any rows in it.
        return any(len(row) == field_count for row in rows[1:])
    if any(len(row) < field_count for row in rows):
        return False
    text_index = next(index for index, field in enumerate(fields) if "\n" in field or "\r" in field)
    if delimiter == "\t" and all(len(row) == field_count for row in rows):
        return True
    texts = [row[text_index] for row in rows[1:]]
    if text_index and any(text.startswith(" ") for text in texts):
        return False
    # Skip the first line's leading and the last line's trailing fields, which may be quoted.
    columns = [[fields[index], *(row[index] for row in rows[1:])] for index in range(text_index)]
    columns += [
        [fields[index], *(row[index] for row in rows[:-1])]
        for index in range(text_index + 1 - field_count, 0)
    ]
    if _count_matching_fields(columns, _NUMERIC_FIELD) > 1:
        return True
    # Without numbers the evidence is weaker, so every sign of prose counts.
    if len(rows) < len(lines) or any(field.startswith(" ") for column in columns for field in column):
        return False
    # Lower-case phrases between extra commas are a list in prose.
    if any(len(row) > field_count for row in rows[1:]):
        columns = [column for column in columns if not any(field[:1].islower() for field in column)]
    uniform_columns = [
        column for column in columns if len({field[0].islower() for field in column if field}) == 1
    ]
    evidence_count = _count_matching_fields(uniform_columns, _NAME_FIELD)
    is_closed_by_inch_mark = bool(_INCH_COUNT.search(fields[text_index][-6:]))
    has_repeated_value = any(column[0] and column[0] in column[1:] for column in columns)
    # Prose continues in lower case after a comma.
    has_regular_case = all(text[:1].islower() == fields[text_index][:1].islower() for text in texts)
    return evidence_count > 0 and evidence_count + is_closed_by_inch_mark + has_repeated_value > (
        1 if has_regular_case else 2
    )


def _count_matching_fields(columns: list[list[str]], pattern: re.Pattern[str]) -> int:
    """Count the fields after the first in the columns whose non-empty fields all match `pattern`."""
    non_empty_columns = (list(filter(None, column)) for column in columns)
    return sum(
        len(column) - 1 for column in non_empty_columns if column and all(map(pattern.fullmatch, column))
    )
