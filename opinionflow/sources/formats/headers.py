"""Detection of a table's header row, which may follow title rows."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from opinionflow.sources.inference.column_aliases import (
    is_text_column_name,
    match_role,
    normalize_column_name,
)
from opinionflow.sources.options import ReadOptions

HEADER_SEARCH_ROWS = 60

_QUALTRICS_IMPORT_ID = re.compile(r"""\{["']ImportId["']:""")
_QUALTRICS_COLUMN_NAME = re.compile(r"ResponseI[Dd]|Q(?:ID)?\d+\w*|V\d+")
_SURVEYMONKEY_LABELS = frozenset({"Response", "Open-Ended Response"})


class HeaderMatch(NamedTuple):
    row_index: int
    known_name_count: int  # the cells that are aliases of a role, or are named by --column


def find_header(rows: Sequence[Sequence[str]], options: ReadOptions) -> HeaderMatch:
    """Find the row with the most known names, or else the first with the typical count of non-empty cells."""
    if rows and find_label_rows(rows, 0):
        # A row of labels can have more known names than the header above it.
        return HeaderMatch(0, len(rows[0]))
    requested_names = {normalize_column_name(name) for name in options.columns.values()} - {""}
    cell_counts = [sum(bool(cell.strip()) for cell in row) for row in rows]
    best_match = HeaderMatch(0, 0)
    for index, row in enumerate(rows):
        known_name_count = len(
            {cell for cell in map(str.strip, row) if _is_known_name(cell, requested_names)}
        )
        # Inside a table, a known name can be a value, such as "Review" in a column of categories.
        starts_table = (
            index == 0 or not cell_counts[index - 1] or cell_counts[index] > max(cell_counts[:index])
        )
        if known_name_count > best_match.known_name_count and (
            starts_table or (known_name_count > 1 and any(map(is_text_column_name, row)))
        ):
            best_match = HeaderMatch(index, known_name_count)
            if known_name_count > 1 and cell_counts[index] == max(cell_counts):
                break
    if best_match.known_name_count or not any(cell_counts):
        return best_match
    typical_count = Counter(filter(None, cell_counts)).most_common(1)[0][0]
    return HeaderMatch(next(index for index, count in enumerate(cell_counts) if count >= typical_count), 0)


def find_label_rows(rows: Sequence[Sequence[str]], header_index: int) -> list[Sequence[str]]:
    """Return the rows of question texts and ids that survey tools put below the header at `header_index`."""
    header, *next_rows = rows[header_index : header_index + 3]
    if len(header) < 2 or not next_rows or len(next_rows[0]) != len(header):
        return []
    for index, row in enumerate(next_rows):
        if row and _QUALTRICS_IMPORT_ID.match(row[0]):
            return next_rows[: index + 1]
    labels = next_rows[0]
    is_surveymonkey = header[0] == "Respondent ID" or not _SURVEYMONKEY_LABELS.isdisjoint(labels)
    if is_surveymonkey and header[0] and not labels[0]:
        return [labels]
    # Qualtrics' workbooks have no row of ids. The label of its `StartDate` column is "Start Date".
    is_qualtrics = labels != header and any(map(_QUALTRICS_COLUMN_NAME.fullmatch, header))
    names, label_names = (
        list(map(normalize_column_name, row)) if is_qualtrics else [] for row in (header, labels)
    )
    repeats_name = any(name and name == label for name, label in zip(names, label_names, strict=True))
    return [labels] if repeats_name or "responseid" in label_names else []


def _is_known_name(cell: str, requested_names: set[str]) -> bool:
    return bool(match_role(cell) or (requested_names and normalize_column_name(cell) in requested_names))


def build_column_names(header: Sequence[str]) -> tuple[str, ...]:
    """Return a unique name for each cell of `header`, numbering empty and duplicate names."""
    name_counts: Counter[str] = Counter()
    unique_names = []
    for number, cell in enumerate(header, 1):
        name = " ".join(cell.split()) or f"column {number}"
        name_counts[name] += 1
        unique_names.append(name if name_counts[name] == 1 else f"{name} ({name_counts[name]})")
    return tuple(unique_names)
