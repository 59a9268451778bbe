"""Hash-partition Arrow tables by key."""

from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import apache_beam as beam
import numpy as np
import pyarrow as pa
from apache_beam.transforms.window import GlobalWindows

from opinionflow.columnar import hash_rows
from opinionflow.results.store import ResultStore

# Every partition reads from every spill file, so tables are coalesced to this size to limit the file count.
TARGET_FILE_BYTES = 32 << 20
# On an object store, request latency dominates the transfer time of one slice.
_MAX_CONCURRENT_READS = 16

SpillSlice = tuple[str, int]  # the path of a spill file, and the index of a table in it


@dataclass
class Shuffle(beam.PTransform):
    """Repartition tables so that rows with equal `key_columns` are in the same output table.

    Only file paths pass through Beam, because the local runner buffers all data that crosses a stage
    boundary in the driver's memory.
    """

    store: ResultStore
    key_columns: Sequence[str]
    partition_count: int

    def expand(self, tables: beam.PCollection) -> beam.PCollection:
        return (
            tables
            | beam.ParDo(CoalesceTables())
            | beam.FlatMap(_write_partitions, self.store, self.key_columns, self.partition_count)
            | beam.GroupByKey()
            | beam.Map(_read_partition, self.store)
        )


class CoalesceTables(beam.DoFn):
    """Concatenate the tables of a bundle into tables of about `TARGET_FILE_BYTES`."""

    def start_bundle(self) -> None:
        self._tables: list[pa.Table] = []
        self._buffered_bytes = 0

    def process(self, table: pa.Table) -> Iterator[pa.Table]:
        self._tables.append(table)
        self._buffered_bytes += table.nbytes
        if self._buffered_bytes >= TARGET_FILE_BYTES:
            yield self._flush_buffer()

    def finish_bundle(self) -> Iterator[object]:
        if self._tables:
            yield GlobalWindows.windowed_value(self._flush_buffer())

    def _flush_buffer(self) -> pa.Table:
        table = pa.concat_tables(self._tables)
        self.start_bundle()
        return table


def read_spill_slices(store: ResultStore, slices: Iterable[SpillSlice]) -> pa.Table:
    """Read `slices` concurrently, and concatenate them in order."""
    with ThreadPoolExecutor(_MAX_CONCURRENT_READS) as executor:
        return pa.concat_tables(executor.map(lambda spill_slice: store.read_spill(*spill_slice), slices))


def _write_partitions(
    table: pa.Table, store: ResultStore, key_columns: Sequence[str], partition_count: int
) -> Iterator[tuple[int, str]]:
    if not len(table):
        return
    partition_indices = hash_rows(table, key_columns) % np.uint64(partition_count)
    row_counts = np.bincount(partition_indices.astype(np.int64), minlength=partition_count)
    table = table.take(np.argsort(partition_indices, kind="stable"))
    path = store.write_spill(*map(table.slice, row_counts.cumsum() - row_counts, row_counts, strict=True))
    yield from ((int(partition_index), path) for partition_index in np.flatnonzero(row_counts))


def _read_partition(group: tuple[int, Iterable[str]], store: ResultStore) -> pa.Table:
    partition_index, paths = group
    return read_spill_slices(store, ((path, partition_index) for path in paths)).combine_chunks()
