"""Write a result table."""

from collections.abc import Iterator
from dataclasses import dataclass

import apache_beam as beam
import pyarrow as pa

from opinionflow.results.store import ResultStore, TablePart


@dataclass
class WriteTable(beam.PTransform):
    """Write each non-empty Arrow table as a file of `table_name`, and output its `TablePart`."""

    store: ResultStore
    table_name: str

    def default_label(self) -> str:
        return f"Write {self.table_name}"

    def expand(self, tables: beam.PCollection) -> beam.PCollection:
        return tables | beam.FlatMap(_write_part, self.store, self.table_name)


def _write_part(table: pa.Table, store: ResultStore, table_name: str) -> Iterator[TablePart]:
    if len(table):
        yield store.write_part(table_name, table)
