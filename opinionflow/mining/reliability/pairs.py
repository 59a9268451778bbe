"""Aggregate the edges of many reviews into feature-opinion pairs."""

from collections.abc import Iterable

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from opinionflow.columnar import aggregate_by_key, explode_column, hash_rows, with_columns
from opinionflow.keys import PAIR_KEY


def explode_edges(reviews: pa.Table) -> pa.Table:
    """Return one row per edge, with `pair`, the 64-bit hash that identifies its pair in HITS."""
    edges = explode_column(reviews, "edges")
    return with_columns(edges, pair=hash_rows(edges, PAIR_KEY))


def aggregate_pairs(edges: pa.Table) -> pa.Table:
    """Compute each pair's review count, mean polarity and modifiers, most frequent first.

    Args:
        edges: The output of `explode_edges`, with all edges of each pair.
    """
    pairs = aggregate_by_key(
        edges, ["pair", *PAIR_KEY], reviews=("polarity", "count"), polarity=("polarity", "mean")
    ).sort_by("pair")
    modifier_lists = edges["modifiers"].combine_chunks()
    occurrences = pa.table(
        {
            "pair": edges["pair"].take(modifier_lists.value_parent_indices()),
            "modifier": modifier_lists.flatten(),
        }
    )
    counts = aggregate_by_key(occurrences, ["pair", "modifier"], count=("modifier", "count"))
    counts = counts.sort_by([("pair", "ascending"), ("count", "descending"), ("modifier", "ascending")])
    offsets = np.append(np.searchsorted(counts["pair"].to_numpy(), pairs["pair"].to_numpy()), len(counts))
    modifiers = pa.ListArray.from_arrays(offsets.astype(np.int32), counts["modifier"].combine_chunks())
    return with_columns(pairs, modifiers=modifiers, polarity=pc.round(pairs["polarity"], 9))


def sort_pair_hashes(pair_tables: Iterable[pa.Table]) -> NDArray[np.uint64]:
    """Sort the hashes in the outputs of `aggregate_pairs`. A pair's position is the index of its hub."""
    # The copy releases the buffer that the other columns share.
    hashes = [pairs["pair"].to_numpy().copy() for pairs in pair_tables]
    return np.sort(np.concatenate([np.empty(0, np.uint64), *hashes]))
