"""Table operations that Arrow does not provide."""

import hashlib
from collections.abc import Iterable, Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray


def explode_column(table: pa.Table, column: str) -> pa.Table:
    """Expand a list-of-structs `column` to one row per item, with the struct's fields as columns."""
    lists = table[column].combine_chunks()
    items = lists.flatten()
    parent_rows = table.drop_columns(column).take(lists.value_parent_indices())
    return with_columns(parent_rows, **dict(zip(items.type.names, items.flatten(), strict=True)))


def with_columns(table: pa.Table, /, **columns: object) -> pa.Table:
    """Return a copy of `table` with `columns` added or replaced."""
    return pa.table({**dict(zip(table.column_names, table.columns, strict=True)), **columns})


def aggregate_by_key(table: pa.Table, key_columns: Sequence[str], **aggregates: tuple[str, str]) -> pa.Table:
    """Group `table` by `key_columns` and compute `aggregates`.

    Args:
        table: The rows to group.
        key_columns: The names of the columns to group by.
        **aggregates: `output_name=(input_column, arrow_function_name)`. With none, the result is the
            distinct keys.
    """
    groups = table.group_by(key_columns, use_threads=False).aggregate(list(aggregates.values()))
    output_columns = {name: groups[f"{column}_{function}"] for name, (column, function) in aggregates.items()}
    return with_columns(groups.select(key_columns), **output_columns)


def sum_by_key(tables: Iterable[pa.Table], key_columns: Sequence[str]) -> pa.Table:
    """Merge tables of partial sums by summing every column that is not in `key_columns`."""
    table = pa.concat_tables(tables)
    sums = {name: (name, "sum") for name in table.column_names if name not in key_columns}
    return aggregate_by_key(table, key_columns, **sums)


def find_group_starts(table: pa.Table, key_columns: Sequence[str]) -> NDArray[np.int64]:
    """Return, for each row, the index of the first row with the same key. Equal keys must be adjacent."""
    is_start = np.zeros(len(table), bool)
    for name in key_columns:
        is_start[1:] |= pc.not_equal(table[name][1:], table[name][:-1]).to_numpy()
    return np.maximum.accumulate(np.where(is_start, np.arange(len(table)), 0))


def hash_rows(table: pa.Table, key_columns: Sequence[str]) -> NDArray[np.uint64]:
    """Compute a 64-bit hash of each row's key that is identical in every process."""
    hashes = np.zeros(len(table), np.uint64)
    for name in key_columns:
        column = table[name].combine_chunks().dictionary_encode(null_encoding="encode")
        # The column name is a salt, so that swapping the values of two columns changes the hash.
        digests = (
            hashlib.blake2b(f"{name}\0{value}".encode(), digest_size=8).digest()
            for value in column.dictionary.to_pylist()
        )
        hashes += np.frombuffer(b"".join(digests), "<u8")[column.indices.to_numpy()]
    return hashes
