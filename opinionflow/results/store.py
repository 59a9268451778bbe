"""Name, read and write the files of a result directory."""

import posixpath
import uuid
from collections.abc import Sequence
from typing import NamedTuple

import pyarrow as pa
import pyarrow.parquet as pq
from msgspec import Struct

from opinionflow import storage
from opinionflow.results.schemas import OutputSchema

_FILE_PREFIX = "of-"  # part of the stored format: cleanup recognises managed files by it


class TablePart(Struct, frozen=True, order=True):
    """One file of a result table."""

    table_name: str
    path: str  # relative to the result directory
    row_count: int


class ResultStore(NamedTuple):
    """File access to a result directory. All paths are relative to `directory`.

    Every part gets a unique name, so a retried bundle cannot overwrite another bundle's file. A file
    belongs to the result only once the manifest references it.
    """

    directory: str
    output_schema: OutputSchema = OutputSchema()
    writer_id: str = ""  # a prefix of generated names that identifies the run

    def create_path(self, subdirectory: str, extension: str) -> str:
        """Generate a unique path in `subdirectory`, without creating the file."""
        return _build_path(subdirectory, extension, self.writer_id + uuid.uuid4().hex)

    def owns_path(self, path: str) -> bool:
        """Return whether `create_path` generated `path` for this `writer_id`."""
        return posixpath.basename(path).startswith(_FILE_PREFIX + self.writer_id)

    def resolve_path(self, path: str) -> str:
        """Return the absolute path or URL of `path`."""
        return f"{self.directory}/{path}"

    def read_table(self, path: str, columns: Sequence[str] | None = None) -> pa.Table:
        """Read `columns`, or all columns, from the Parquet file at `path`."""
        with storage.open_file(self.resolve_path(path)) as file:
            return pq.ParquetFile(file).read(columns, use_threads=False)

    def write_table(self, path: str, table: pa.Table) -> None:
        """Write `table` to a Parquet file at `path` atomically."""
        with storage.write_atomically(self.resolve_path(path)) as file:
            pq.write_table(table, file, compression="zstd")

    def write_part(self, table_name: str, table: pa.Table) -> TablePart:
        """Write `table` as a new file of the result table `table_name`, dropping any other columns."""
        schema = self.output_schema.get_table_schema(table_name)
        part = TablePart(table_name, self.create_path(f"tables/{table_name}", "parquet"), len(table))
        self.write_table(part.path, table.select(schema.names).cast(schema))
        return part

    def write_spill(self, *tables: pa.Table) -> str:
        """Write `tables`, which share a schema, to a scratch file that is deleted when the run ends.

        Returns:
            The path of the file, which has one record batch per table.
        """
        path = self.create_path("scratch", "arrow")
        with (
            storage.write_atomically(self.resolve_path(path), durable=False) as file,
            pa.ipc.new_file(file, tables[0].schema) as writer,
        ):
            for table in tables:
                arrays = [column.combine_chunks() for column in table.columns]
                writer.write_batch(pa.record_batch(arrays, table.schema))
        return path

    def read_spill(self, path: str, index: int = 0) -> pa.Table:
        """Read the table at `index` among those that `write_spill` wrote to `path`."""
        with storage.open_file(self.resolve_path(path)) as file:
            return pa.Table.from_batches([pa.ipc.open_file(file).get_batch(index)])


def create_writer_id() -> str:
    return uuid.uuid4().hex[:8]


def build_facts_path(digest: str) -> str:
    """Build the path of a content-addressed facts file from the hex `digest` of its inputs."""
    return _build_path("facts", "parquet", digest)


def _build_path(subdirectory: str, extension: str, name: str) -> str:
    return f"{subdirectory}/{_FILE_PREFIX}{name[:32]}.{extension}"
