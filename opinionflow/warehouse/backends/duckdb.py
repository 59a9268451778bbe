"""Load into DuckDB: stage rows as Parquet, and commit while holding the database file's lock."""

import os
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from typing import Any

import duckdb
import pyarrow as pa

from opinionflow.errors import InputError
from opinionflow.warehouse.backends.base import Database, SchemaChange, write_temporary_parquet
from opinionflow.warehouse.tables import TableSpec
from opinionflow.warehouse.url import DatabaseUrl

DRIVER_ERRORS = (duckdb.Error,)
LOCK_TIMEOUT_SECONDS = 30.0
_CATALOG_NAME = "opinionflow_warehouse"
_CONNECTION_CONFIG: dict[str, str | bool] = {
    "autoinstall_known_extensions": False,
    "preserve_insertion_order": False,
    # Applies to a new file only. Dashboard tools often bundle an older DuckDB version.
    "storage_compatibility_version": "v1.2.0",
}


@contextmanager
def connect(url: DatabaseUrl) -> Iterator[Database]:
    """Open or create the database file, waiting up to `LOCK_TIMEOUT_SECONDS` for its lock."""
    if os.path.isdir(url.target):
        raise InputError(f"{url.target} is a directory. Specify a file, such as duckdb:///reviews.duckdb.")
    os.makedirs(os.path.dirname(url.target), exist_ok=True)
    config = {**_CONNECTION_CONFIG, "temp_directory": f"{url.target}.tmp"}
    with ExitStack() as staged_files, duckdb.connect(config=config) as connection:  # type: ignore[arg-type]
        connection.execute("SET enable_progress_bar = false")
        _attach_database(connection, url)
        connection.execute(f"USE {_CATALOG_NAME}")
        try:
            yield DuckDBDatabase(connection, url.schema or "main", staged_files)
        except RuntimeError as error:
            if str(error) == "Query interrupted":  # DuckDB's error for SIGINT or SIGTERM
                raise KeyboardInterrupt from None
            raise


def _attach_database(connection: duckdb.DuckDBPyConnection, url: DatabaseUrl) -> None:
    # Without TYPE, DuckDB opens a CSV or Parquet file as an in-memory database, and the load is discarded.
    deadline = time.monotonic() + LOCK_TIMEOUT_SECONDS
    while True:
        try:
            connection.execute(f"ATTACH {_quote_literal(url.target)} AS {_CATALOG_NAME} (TYPE duckdb)")
            return
        except duckdb.IOException as error:
            if "not a valid DuckDB database" in str(error):
                raise InputError(f"{url.target} is not a DuckDB database. Choose another file.") from None
            if "Could not set lock" not in str(error):
                raise
            if time.monotonic() >= deadline:
                raise url.build_load_error(
                    f"timed out after {LOCK_TIMEOUT_SECONDS:g} s waiting for the file lock. DuckDB needs "
                    f"exclusive access to write. Close the file in the other process, and retry.\n{error}"
                ) from None
            time.sleep(0.2)


class DuckDBDatabase(Database):
    """A schema in an attached DuckDB file."""

    def __init__(self, connection: duckdb.DuckDBPyConnection, schema: str, staged_files: ExitStack) -> None:
        self.connection, self.staged_files = connection, staged_files
        self.namespace = (_CATALOG_NAME, schema)

    def list_columns(self, table_names: Sequence[str]) -> dict[str, list[str]]:
        return {name: list(types) for name in table_names if (types := self._get_column_types(name))}

    def fetch_table(self, query: str) -> pa.Table:
        return pa.table(self.connection.sql(query))

    def stage_rows(self, table: TableSpec, parts: Iterable[pa.Table]) -> str:
        file = self.staged_files.enter_context(write_temporary_parquet(table.schema, parts))
        return f"read_parquet('/dev/fd/{file.fileno()}')"

    def commit(self, changes: Sequence[SchemaChange], statements: Sequence[str], load_number: int) -> None:
        self.execute("BEGIN")
        self.execute(f"CREATE SCHEMA IF NOT EXISTS {'.'.join(map(self.quote_identifier, self.namespace))}")
        for change in changes:
            self._apply_schema_change(change)
        for statement in (*statements, "COMMIT"):
            self.execute(statement)

    def purge_deleted_rows(self, table_names: Sequence[str]) -> None:
        """Rewrite the tables, since DELETE only masks rows, and then overwrite the file's free blocks."""
        self.execute("BEGIN")
        for table_name in table_names:
            name = self.qualify_name(table_name)
            self.execute(f"CREATE OR REPLACE TEMP TABLE retained_rows AS FROM {name}")
            for statement in (*self.build_truncate_sql(table_name), f"INSERT INTO {name} FROM retained_rows"):
                self.execute(statement)
        self.execute("COMMIT; CHECKPOINT")
        query = "SELECT (free_blocks + 1) * block_size FROM pragma_database_size() WHERE database_name = ?"
        ((free_bytes,),) = self.connection.execute(query, [_CATALOG_NAME]).fetchall()
        # Hashes are incompressible, so each row fills 8 bytes.
        filler_name = self.qualify_name("opinionflow_filler")
        self.execute(
            f"CREATE OR REPLACE TABLE {filler_name} AS SELECT hash(range) FROM range({free_bytes // 8})"
        )
        self.execute(f"CHECKPOINT; DROP TABLE {filler_name}; CHECKPOINT")

    def build_truncate_sql(self, table_name: str) -> list[str]:
        """Drop and recreate the table: reinserting the same keys after DELETE is ten times slower."""
        ((create_statement,),) = self._query_catalog("tables", "sql", table_name)
        return self._build_recreate_sql(table_name, create_statement)

    def execute(self, statement: str) -> None:
        self.connection.execute(statement)

    def _apply_schema_change(self, change: SchemaChange) -> None:
        table, name = change.table, self.qualify_name(change.table.name)
        if change.action == "alter":
            for column in self.format_column_definitions(table.schema):
                self.execute(f"ALTER TABLE {name} ADD COLUMN IF NOT EXISTS {column}")
            if set(self._get_primary_key(table.name)) == set(table.primary_key):
                statements = self.build_truncate_sql(table.name)
            else:  # DuckDB cannot alter a primary key
                columns = [
                    f"{self.quote_identifier(column)} {sql_type}"
                    for column, sql_type in self._get_column_types(table.name).items()
                ]
                statements = self._build_recreate_sql(table.name, self._build_create_sql(table, columns))
        else:
            statements = [f"DROP TABLE {name}"] if change.action == "replace" else []
            statements.append(self._build_create_sql(table, self.format_column_definitions(table.schema)))
        for statement in statements:
            self.execute(statement)

    def _build_create_sql(self, table: TableSpec, columns: list[str]) -> str:
        keys = [f"PRIMARY KEY ({self.format_column_list(table.primary_key)})"] if table.primary_key else []
        return f"CREATE TABLE {self.qualify_name(table.name)} ({', '.join(columns + keys)})"

    def _build_recreate_sql(self, table_name: str, create_statement: str) -> list[str]:
        """Replace the table, and restore its indexes and comments. Views bind by name and stay valid."""
        name = self.qualify_name(table_name)
        ((comment,),) = self._query_catalog("tables", "comment", table_name)
        comments = {f"TABLE {name}": comment} | {
            f"COLUMN {name}.{self.quote_identifier(column)}": comment
            for column, comment in self._query_catalog("columns", "column_name, comment", table_name)
        }
        comment_statements = [
            f"COMMENT ON {target} IS {_quote_literal(text)}" for target, text in comments.items() if text
        ]
        index_statements = [statement for (statement,) in self._query_catalog("indexes", "sql", table_name)]
        return [f"DROP TABLE {name}", create_statement, *index_statements, *comment_statements]

    def _get_primary_key(self, table_name: str) -> list[str]:
        constraints = self._query_catalog(
            "constraints", "constraint_type, constraint_column_names", table_name
        )
        return next((columns for kind, columns in constraints if kind == "PRIMARY KEY"), [])

    def _get_column_types(self, table_name: str) -> dict[str, str]:
        return dict(self._query_catalog("columns", "column_name, data_type", table_name))

    def _query_catalog(self, catalog_view: str, columns: str, table_name: str) -> list[Any]:
        query = f"""SELECT {columns} FROM duckdb_{catalog_view}()
            WHERE database_name = ? AND lower(schema_name) = lower(?) AND lower(table_name) = ?"""
        return self.connection.execute(query, [*self.namespace, table_name]).fetchall()


def _quote_literal(text: str) -> str:
    return "'" + text.replace("'", "''") + "'"
