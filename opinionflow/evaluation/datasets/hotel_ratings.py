"""Reader of guests' mean star ratings: one file per city, one row per hotel."""

import csv
import io
import math
from collections import defaultdict

from opinionflow import storage
from opinionflow.errors import InputError
from opinionflow.evaluation.datasets.discovery import find_dataset_files, get_file_stem

# Each rated aspect, and the features that predict it.
ASPECTS = {"room": ("room",), "service": ("service", "staff"), "location": ("location",), "value": ("price",)}

HotelRatings = dict[str, dict[str, float]]  # hotel -> aspect -> rating; missing ratings are omitted


def read_city_ratings(location: str) -> dict[str, HotelRatings]:
    """Read one city's CSV file, or each one in a directory, keyed by file stem.

    Raises:
        InputError: A column is missing, or a rating is not a number.
    """
    return {get_file_stem(file): _read_ratings_file(file) for file in find_dataset_files(location, "*.csv")}


def _read_ratings_file(file: str) -> HotelRatings:
    rows = csv.DictReader(io.StringIO(storage.read_text(file), newline=""), restval="")
    rows.fieldnames = [name.strip().lower() for name in rows.fieldnames or ()]
    if missing := [name for name in ("doc_id", *ASPECTS) if name not in rows.fieldnames]:
        raise InputError(
            f"{file} has no column {missing[0]!r}. Ratings need the comma-separated columns doc_id, "
            f"{', '.join(ASPECTS)}."
        )
    listings: dict[str, list[dict[str, float]]] = defaultdict(list)
    for row in rows:
        if hotel := row["doc_id"].strip():
            ratings = {
                aspect: _parse_rating(row[aspect], f"{file}, line {rows.line_num}") for aspect in ASPECTS
            }
            listings[hotel].append({aspect: value for aspect, value in ratings.items() if value > 0})
    # An id listed twice with different ratings is ambiguous, so it is dropped.
    return {
        hotel: duplicates[0]
        for hotel, duplicates in listings.items()
        if all(ratings == duplicates[0] for ratings in duplicates)
    }


def _parse_rating(cell: str, position: str) -> float:
    try:
        rating = float(cell.strip() or 0)
    except ValueError:
        rating = math.nan
    if not math.isfinite(rating):
        raise InputError(f"{position}: the rating {cell!r} is not a number. Write a missing one as 0 or -1.")
    return rating
