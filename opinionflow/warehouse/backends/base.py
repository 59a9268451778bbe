"""Define the database interface of a load, and the SQL that all backends share."""

import tempfile
from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from typing import IO, ClassVar, Literal, NamedTuple

import pyarrow as pa
import pyarrow.parquet as pq

from opinionflow.warehouse.tables import TableSpec


class SchemaChange(NamedTuple):
    """A request to create a table, to replace an unmanaged table, or to alter a table's columns.

    The change removes every row of the table. No column is dropped, because a view may reference it.
    """

    table: TableSpec
    action: Literal["create", "replace", "alter"]


class Database(ABC):
    """A connection to one schema of a database. No change is visible to readers before `commit`."""

    SQL_TYPES: ClassVar[Mapping[pa.DataType, str]] = {
        pa.string(): "TEXT",
        pa.float64(): "DOUBLE PRECISION",
        pa.int64(): "BIGINT",
        pa.int32(): "INTEGER",
        pa.bool_(): "BOOLEAN",
        pa.date32(): "DATE",
        pa.timestamp("us", "UTC"): "TIMESTAMPTZ",
        pa.list_(pa.string()): "TEXT[]",
    }
    namespace: tuple[str, ...]
    """The identifiers that qualify a table name, ending with the schema."""

    @property
    def schema_name(self) -> str:
        return self.namespace[-1]

    @abstractmethod
    def list_columns(self, table_names: Sequence[str]) -> dict[str, list[str]]:
        """Return the column names of each table or view in `table_names` that exists."""

    @abstractmethod
    def fetch_table(self, query: str) -> pa.Table:
        """Run `query` and return its rows."""

    @abstractmethod
    def stage_rows(self, table: TableSpec, parts: Iterable[pa.Table]) -> str:
        """Bulk-load `parts` into temporary storage, and return the SQL relation that reads them."""

    @abstractmethod
    def commit(self, changes: Sequence[SchemaChange], statements: Sequence[str], load_number: int) -> None:
        """Apply `changes`, then run `statements` in one transaction as the load `load_number`."""

    def purge_deleted_rows(self, table_names: Sequence[str]) -> None:  # noqa: B027
        """Overwrite the storage of the committed deletions from `table_names`, where a client can."""

    def build_delete_sql(self, table_name: str, condition: str = "TRUE") -> str:
        """Build a DELETE statement. `condition` refers to the table by the alias `target`."""
        return f"DELETE FROM {self.qualify_name(table_name)} AS target WHERE {condition}"

    def build_truncate_sql(self, table_name: str) -> list[str]:
        """Build the statements that remove every row of a table that has no `SchemaChange`."""
        # Unlike TRUNCATE or a table swap, DELETE preserves views and grants and never blocks a reader.
        return [self.build_delete_sql(table_name)]

    def sanitize_column_name(self, name: str) -> str:
        """Return the closest column name to `name` that is valid in this database."""
        return name

    def sanitize_values(self, rows: pa.Table) -> pa.Table:
        """Replace each value in `rows` that this database cannot store with the closest one that it can."""
        return rows

    def is_same_identifier(self, first: str, second: str) -> bool:
        return first.lower() == second.lower()

    def quote_identifier(self, name: str) -> str:
        return '"' + name.replace('"', '""') + '"'

    def qualify_name(self, table_name: str) -> str:
        return ".".join(map(self.quote_identifier, (*self.namespace, table_name)))

    def format_column_list(self, column_names: Iterable[str]) -> str:
        return ", ".join(map(self.quote_identifier, column_names))

    def format_column_definitions(self, fields: Iterable[pa.Field]) -> list[str]:
        return [f"{self.quote_identifier(field.name)} {self.SQL_TYPES[field.type]}" for field in fields]

    def find_missing_columns(self, expected: Iterable[str], actual: Sequence[str]) -> list[str]:
        """Return the names in `expected` that are not in `actual`, under this database's case rules."""
        return [
            name for name in expected if not any(self.is_same_identifier(name, other) for other in actual)
        ]


def write_temporary_parquet(schema: pa.Schema, parts: Iterable[pa.Table]) -> IO[bytes]:
    """Write `parts` to an unlinked temporary file, so that even a killed load leaves no reviews on disk."""
    file = tempfile.TemporaryFile()  # noqa: SIM115
    with pq.ParquetWriter(file, schema, write_statistics=False) as writer:
        for part in parts:
            writer.write_table(part)
    file.seek(0)
    return file
