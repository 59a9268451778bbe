"""Count what a report excludes. The page shows the descriptions verbatim, so they are non-technical."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from opinionflow.report.opinions import OpinionRows
from opinionflow.report.selection import ReviewSelection
from opinionflow.results.manifest import Manifest

_REJECT_DESCRIPTIONS = {
    "empty": "Records with no words, such as a rating or emoji alone",
    "not_english": "Reviews that are not in English",
    "unreadable": "Reviews whose text is garbled",
    "duplicate": "Repeats of another review",
    "superseded": "Earlier versions of an edited review",
    "malformed": "Records that are broken in their file",
    "too_long": "Records too long to be a review",
    "reply": "Replies to reviews",
    "failed": "Reviews that the analysis failed on",
}


class Exclusion(NamedTuple):
    """The number of items excluded for one reason."""

    item_count: int
    description: str


def list_exclusions(
    manifest: Manifest, selection: ReviewSelection, opinions: OpinionRows
) -> dict[str, list[Exclusion]]:
    """Return the exclusions with a non-zero count, by section heading."""
    reject_counts = sorted(manifest.counts.rejects_by_reason.items(), key=lambda item: -item[1])
    unanalysed = [
        Exclusion(count, _REJECT_DESCRIPTIONS.get(reason, reason)) for reason, count in reject_counts
    ]
    unanalysed.append(Exclusion(len(manifest.skipped_files), "Files that held no reviews"))
    selected_reviews = selection.selected_reviews
    analysed_reviews = selected_reviews.filter(pc.field("omission").is_null())
    sections = {
        "Not analysed, among all that was read": unanalysed,
        "Analysed, but not in every figure": list(_iter_partial_exclusions(analysed_reviews, opinions)),
        "Not in this file": [
            Exclusion(
                len(selection.reviews) - len(selected_reviews), "Records of other listings, bar their totals"
            ),
            Exclusion(selection.out_of_range_count, "Records outside this report's dates, or with no date"),
        ],
    }
    non_zero = {heading: [item for item in items if item.item_count] for heading, items in sections.items()}
    return {heading: items for heading, items in non_zero.items() if items}


def _iter_partial_exclusions(reviews: pa.Table, opinions: OpinionRows) -> Iterator[Exclusion]:
    """Count the analysed reviews that only some of the statistics include."""
    counted_reviews = reviews.filter(pc.field("is_counted"))
    yield Exclusion(
        len(reviews) - len(counted_reviews), "Reviews also posted under another name: totals count them once"
    )
    has_opinion = np.isin(counted_reviews["review"].to_numpy(), opinions.get_column("review"))
    yield Exclusion(int((~has_opinion).sum()), "Reviews in which no opinion was found")
    for column, statistics in (
        ("date", "trends and date filters"),
        ("rating", "averages and rating filters"),
    ):
        if (null_count := counted_reviews[column].null_count) < len(counted_reviews):
            yield Exclusion(null_count, f"Reviews with no readable {column}, which {statistics} leave out")
