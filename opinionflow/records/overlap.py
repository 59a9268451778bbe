"""Measure how many records two sets, such as two files or two entities, have in common."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from datetime import date

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy import sparse

from opinionflow.columnar import aggregate_by_key
from opinionflow.records.hashing import Column

PairCounts = Counter[tuple[str, str]]
DateCounts = Counter[date | None]
# A token in more pairs of sets is no evidence about any of them, and would take quadratic time.
_MAX_PAIRS_PER_TOKEN = 1_000_000


def encode_values(values: Column) -> tuple[np.ndarray, pa.Array]:
    """Return the index of each of `values` among the distinct values, and the distinct values."""
    distinct_values = pc.unique(values)
    return pc.index_in(values, distinct_values).to_numpy(), distinct_values


def count_shared_tokens(members: pa.Table, set_column: str) -> PairCounts:
    """Count the distinct tokens that each pair of sets shares.

    Args:
        members: `token`, `is_stored` and `set_column`, which names the set that has the token.
        set_column: The name of a string column.

    Returns:
        The count for each `(input set, other set)`. Two sets that both have input rows occur in both orders.
    """
    members = aggregate_by_key(members, [set_column, "token"], is_stored=("is_stored", "all"))
    set_indices, set_names = encode_values(members[set_column])
    if len(set_names) < 2:
        return Counter()
    token_indices, tokens = encode_values(members["token"])
    is_input = ~members["is_stored"].to_numpy()
    pair_counts = np.bincount(token_indices) * np.bincount(token_indices, is_input)
    is_evidence = (pair_counts <= _MAX_PAIRS_PER_TOKEN)[token_indices]
    input_matrix, matrix = (
        sparse.csr_array(
            (np.ones(mask.sum(), np.int64), (set_indices[mask], token_indices[mask])),
            shape=(len(set_names), len(tokens)),
        )
        for mask in (is_evidence & is_input, is_evidence)
    )
    product, names = (input_matrix @ matrix.T).tocoo(), set_names.to_pylist()
    entries = zip(product.row.tolist(), product.col.tolist(), product.data.tolist(), strict=True)
    return Counter({(names[row], names[column]): count for row, column, count in entries if row != column})


def count_by_date(keys: pa.Table, set_column: str) -> Counter[tuple[str, date | None]]:
    """Count the rows of `keys` by `set_column` and `date`."""
    counts = aggregate_by_key(keys, [set_column, "date"], count=(set_column, "count"))
    return Counter({(row[set_column], row["date"]): row["count"] for row in counts.to_pylist()})


def sum_counters[K](summaries: Iterable[Sequence[Counter[K]]], length: int) -> list[Counter[K]]:
    """Sum `summaries`, each a sequence of `length` counters, element by element."""
    totals: list[Counter[K]] = [Counter() for _ in range(length)]
    for summary in summaries:
        for total, counter in zip(totals, summary, strict=True):
            total.update(counter)
    return totals


def split_by_set(counts: Counter[tuple[str, date | None]]) -> defaultdict[str, DateCounts]:
    """Convert the output of `count_by_date` to a histogram for each set."""
    histograms: defaultdict[str, DateCounts] = defaultdict(Counter)
    for (name, day), count in counts.items():
        histograms[name][day] = count
    return histograms


def count_in_date_range(histogram: DateCounts, range_histogram: DateCounts) -> int:
    """Count the records of `histogram` that are undated, or within the date range of `range_histogram`."""
    days = [day for day in range_histogram if day]
    first_day, last_day = min(days, default=date.min), max(days, default=date.max)
    return sum(count for day, count in histogram.items() if day is None or first_day <= day <= last_day)
