"""Merge partial sums over the corpus."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import apache_beam as beam

from opinionflow.columnar import sum_by_key
from opinionflow.results.store import ResultStore
from opinionflow.transforms.shuffle.partition import CoalesceTables


@dataclass
class SumByKey(beam.PTransform):
    """Reduce tables of partial sums to one table with a row per key.

    The sums grow with the vocabulary, and Flink requires each grouped element to fit in a sort buffer of a
    few megabytes. The accumulators are therefore paths of spill files.
    """

    store: ResultStore
    key_columns: Sequence[str]

    def expand(self, partial_sums: beam.PCollection) -> beam.PCollection:
        store, key_columns = self.store, self.key_columns
        return (
            partial_sums
            | beam.ParDo(CoalesceTables())
            | "Spill" >> beam.Map(lambda table: store.write_spill(sum_by_key([table], key_columns)))
            | beam.CombineGlobally(_sum_spill_files, store, key_columns).without_defaults()
            | beam.Map(store.read_spill)
        )


def _sum_spill_files(paths: Iterable[str], store: ResultStore, key_columns: Sequence[str]) -> str:
    paths = list(paths)
    if len(paths) == 1:
        return paths[0]
    return store.write_spill(sum_by_key(map(store.read_spill, paths), key_columns))
