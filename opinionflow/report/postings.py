"""Build posting lists: for each key, such as a theme, the ascending indices of the reviews that have it."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from opinionflow.report.encoding import Integers, JsonObject


class Postings(NamedTuple):
    """Concatenated posting lists."""

    lists: list[JsonObject]  # the attributes and the `length` of each list
    columns: dict[str, Integers]  # a value per entry; `reviews` is delta-encoded within each list


def combine_keys(*columns: Integers) -> NDArray[np.intp]:
    """Combine non-negative integer columns into one that has the same order, and sorts much faster."""
    return np.ravel_multi_index(columns, [int(column.max(initial=0)) + 1 for column in columns])


def build_postings(keys: Mapping[str, Integers], reviews: Integers, **values: Integers) -> Postings:
    """Build a posting list for each distinct combination of `keys`.

    Args:
        keys: The key columns by name. They become the attributes of the lists.
        reviews: Each row's review index.
        **values: Other columns. A review with several rows for one key gets the minimum of each.
    """
    list_keys = combine_keys(*keys.values())
    entry_keys = combine_keys(list_keys, reviews)
    order = np.argsort(entry_keys)
    entry_starts = np.flatnonzero(np.diff(entry_keys[order], prepend=-1))
    rows = order[entry_starts]
    list_starts = np.flatnonzero(np.diff(list_keys[rows], prepend=-1))
    deltas = np.diff(reviews[rows], prepend=0)
    deltas[list_starts] = reviews[rows[list_starts]]
    attributes = {name: column[rows[list_starts]] for name, column in keys.items()}
    lists = pa.table(attributes | {"length": np.diff(list_starts, append=len(rows))}).to_pylist()
    minimums = {name: np.minimum.reduceat(column[order], entry_starts) for name, column in values.items()}
    return Postings(lists, {"reviews": deltas, **minimums})


def rank_within_groups(group_keys: Integers) -> tuple[Integers, Integers]:
    """Return each row's index among the rows with the same key, and the number of those rows."""
    # Including the row index makes the keys distinct, which permits the faster unstable sort.
    order = np.argsort(combine_keys(group_keys, np.arange(len(group_keys))))
    starts = np.flatnonzero(np.diff(group_keys[order], prepend=-1))
    sizes = np.diff(starts, append=len(order))
    ranks, row_counts = np.empty((2, len(order)), np.int32)
    ranks[order] = np.arange(len(order)) - np.repeat(starts, sizes)
    row_counts[order] = np.repeat(sizes, sizes)
    return ranks, row_counts


def rank_by_frequency(group_keys: Integers, items: Integers) -> tuple[Integers, Integers]:
    """Return the rank from 0 of each row's item by its frequency within its group, and that frequency.

    Of two equally frequent items, the smaller one ranks first.
    """
    _, rows, inverse, counts = np.unique(
        combine_keys(group_keys, items), return_index=True, return_inverse=True, return_counts=True
    )
    order, ranks = np.argsort(-counts, kind="stable"), np.empty(len(rows), np.int32)
    ranks[order], _ = rank_within_groups(group_keys[rows][order])
    return ranks[inverse], counts[inverse]
