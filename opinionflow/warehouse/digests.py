"""Detect changed reviews with a per-review digest of their rows that is independent of row order."""

import hashlib
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from opinionflow.columnar import sum_by_key, with_columns
from opinionflow.keys import REVIEW_KEY
from opinionflow.warehouse.tables import DIGESTS_TABLE


class DigestDiff(NamedTuple):
    """The difference between the reviews of a result and those in the warehouse."""

    new_digests: pa.Table
    """The digests of new and changed reviews, whose rows must be inserted."""
    stale_keys: pa.Table
    """The keys of changed and removed reviews, whose rows must be deleted."""
    removed_count: int


def compute_part_digests(parts: Iterable[pa.Table]) -> pa.Table:
    """Sum the row hashes of each review within each of one table's `parts`.

    Returns:
        The `REVIEW_KEY` columns, `digest` and `part_index`, the index of the part in `parts`.
    """
    part_digests = (
        sum_by_key([with_columns(part.select(REVIEW_KEY), digest=_hash_non_key_columns(part))], REVIEW_KEY)
        for part in parts
    )
    return pa.concat_tables(
        with_columns(digests, part_index=np.full(len(digests), index, np.int32))
        for index, digests in enumerate(part_digests)
    )


def merge_part_digests(part_digests: Iterable[pa.Table]) -> pa.Table:
    """Sum the outputs of `compute_part_digests` into one digest per review."""
    digests = sum_by_key((table.drop_columns("part_index") for table in part_digests), REVIEW_KEY)
    return digests.cast(DIGESTS_TABLE.schema)


def group_keys_by_part(review_keys: pa.Table, part_digests: pa.Table) -> Iterator[tuple[int, pa.Table]]:
    """Yield the index of each part that has rows for any of `review_keys`, with the matching keys."""
    matches = part_digests.join(review_keys, REVIEW_KEY, join_type="left semi").sort_by("part_index")
    for part_index, start, row_count in zip(
        *np.unique(matches["part_index"], return_index=True, return_counts=True), strict=True
    ):
        yield int(part_index), matches.slice(start, row_count).select(REVIEW_KEY)


def diff_digests(result_digests: pa.Table, loaded_digests: pa.Table) -> DigestDiff:
    """Compare the digests of a result with those that the last load stored."""
    columns = DIGESTS_TABLE.schema.names
    new_digests = result_digests.join(loaded_digests, columns, join_type="left anti")
    stale_keys = loaded_digests.join(result_digests, columns, join_type="left anti").select(REVIEW_KEY)
    removed_keys = stale_keys.join(result_digests, REVIEW_KEY, join_type="left anti")
    return DigestDiff(new_digests, stale_keys, len(removed_keys))


def select_review_rows(rows: pa.Table, review_keys: pa.Table) -> pa.Table:
    """Return the `rows` whose review key is in `review_keys`."""
    # Join only the key columns: Arrow parses a kept column's name as a path if it starts with a dot.
    indexed_keys = with_columns(rows.select(REVIEW_KEY), row_index=np.arange(len(rows)))
    return rows.take(review_keys.join(indexed_keys, REVIEW_KEY, join_type="right semi")["row_index"])


def _hash_non_key_columns(rows: pa.Table) -> NDArray[np.int64]:
    hashes = np.zeros(len(rows), np.uint64)
    for name in rows.column_names:
        if name not in REVIEW_KEY:
            column = rows[name].combine_chunks()
            is_null = column.is_null().to_numpy(zero_copy_only=False)
            # Mix after each column, so that swapping values between rows changes the sum.
            hashes = _mix_bits(hashes ^ _encode_as_uint64(column)) + is_null
            hashes = _mix_bits(hashes ^ _hash_strings([name.encode()]))
    return hashes.view(np.int64)


def _encode_as_uint64(column: pa.Array) -> NDArray[np.uint64]:
    if column.type == pa.string():
        strings = pc.fill_null(column, "").cast(pa.binary()).dictionary_encode()
        return _hash_strings(strings.dictionary.to_pylist())[strings.indices.to_numpy()]
    numbers = column.cast(pa.int32()) if column.type == pa.date32() else column
    return pc.fill_null(numbers.cast(pa.float64()), 0).to_numpy().view(np.uint64)


def _hash_strings(strings: Iterable[bytes]) -> NDArray[np.uint64]:
    hashes = b"".join(hashlib.blake2b(string, digest_size=8).digest() for string in strings)
    return np.frombuffer(hashes, "<u8")


def _mix_bits(values: NDArray[np.uint64]) -> NDArray[np.uint64]:
    """Apply the SplitMix64 finaliser to `values`."""
    values = (values ^ (values >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    values = (values ^ (values >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return values ^ (values >> np.uint64(31))
