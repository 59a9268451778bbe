"""Agreement between the files of one run that have the same header."""

from collections.abc import Sequence
from typing import NamedTuple

from opinionflow.sources.inference.history import HeaderChoices
from opinionflow.sources.values.ratings import MAX_TINY_RATING_COUNT


class FileChoices(NamedTuple):
    """The choices that were inferred from one file."""

    header_digest: str
    record_count: int
    choices: HeaderChoices


def find_inconsistent_files(files: Sequence[FileChoices]) -> dict[int, HeaderChoices]:
    """Find the files whose choices differ from those of the largest file with their header.

    A small file can have too few values to show a role or the rating scale.

    Returns:
        For the index of each such file, the choices of the largest file.
    """
    largest_by_header = {
        file.header_digest: file.choices for file in sorted(files, key=lambda file: file.record_count)
    }
    return {
        index: largest
        for index, (header_digest, record_count, choices) in enumerate(files)
        if (largest := largest_by_header[header_digest]).column_mapping != choices.column_mapping
        or (record_count <= MAX_TINY_RATING_COUNT and largest.rating_scale != choices.rating_scale)
    }
