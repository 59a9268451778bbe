"""Regroup shuffled rows by `source_path`, and restore their original row order."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

import apache_beam as beam
import numpy as np
import pyarrow as pa

from opinionflow.columnar import find_group_starts, with_columns
from opinionflow.results.store import ResultStore
from opinionflow.transforms.shuffle.partition import CoalesceTables, SpillSlice, read_spill_slices


def add_source_position(table: pa.Table, source_path: str) -> pa.Table:
    """Add the columns `source_path` and `source_index`, which `RegroupBySourceFile` requires."""
    return with_columns(
        table, source_path=pa.repeat(source_path, len(table)), source_index=np.arange(len(table))
    )


@dataclass
class RegroupBySourceFile(beam.PTransform):
    """Output one `(source_path, table)` per source file, with `columns` in the file's row order."""

    store: ResultStore
    columns: Sequence[str]

    def expand(self, tables: beam.PCollection) -> beam.PCollection:
        return (
            tables
            | beam.Map(
                lambda table, names: table.select(names), ["source_path", "source_index", *self.columns]
            )
            | beam.ParDo(CoalesceTables())
            | beam.FlatMap(_write_slices, self.store)
            | beam.GroupByKey()
            # Flink assigns groups to workers by hash and has no work stealing, so rebalance them.
            | beam.MapTuple(lambda source_path, slices: (source_path, list(slices)))
            | beam.Reshuffle()
            | beam.Map(_read_in_source_order, self.store)
        )


def _write_slices(table: pa.Table, store: ResultStore) -> Iterator[tuple[str, SpillSlice]]:
    if len(table):
        table = table.sort_by("source_path")
        starts, row_counts = np.unique(find_group_starts(table, ["source_path"]), return_counts=True)
        spill_path = store.write_spill(
            *map(table.drop_columns("source_path").slice, starts, row_counts, strict=True)
        )
        for index, source_path in enumerate(table["source_path"].take(starts).to_pylist()):
            yield source_path, (spill_path, index)


def _read_in_source_order(
    group: tuple[str, Iterable[SpillSlice]], store: ResultStore
) -> tuple[str, pa.Table]:
    source_path, slices = group
    return source_path, read_spill_slices(store, slices).sort_by("source_index").drop_columns("source_index")
