"""Load into PostgreSQL through ADBC: binary COPY into temporary tables, within one transaction."""

import hashlib
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
from adbc_driver_postgresql import dbapi

from opinionflow.errors import InputError
from opinionflow.keys import REVIEW_KEY
from opinionflow.results.schemas import TABLE_COLUMNS
from opinionflow.warehouse.backends.base import Database, SchemaChange
from opinionflow.warehouse.tables import TableSpec
from opinionflow.warehouse.url import DatabaseUrl

DRIVER_ERRORS = (dbapi.Error,)
_MAX_IDENTIFIER_BYTES = 63
_SYSTEM_COLUMNS = ("tableoid", "xmin", "cmin", "xmax", "cmax", "ctid")
# An index entry is limited to 2,704 bytes, and a primary key has up to three text columns.
_MAX_KEY_BYTES = 800
_KEY_COLUMNS = (
    *(*REVIEW_KEY, "group", "feature", "opinion", "topic", "theme"),
    *("salient_feature", "term_feature"),  # queries join these to `feature`
)


@contextmanager
def connect(url: DatabaseUrl) -> Iterator[Database]:
    """Connect to `url`, begin a transaction, and wait for the schema's advisory lock."""
    with dbapi.connect(url.target, autocommit=True) as connection:
        yield PostgreSQLDatabase(connection, url.schema)


class PostgreSQLDatabase(Database):
    """A PostgreSQL schema, with an open transaction that holds its advisory lock."""

    def __init__(self, connection: dbapi.Connection, schema: str | None) -> None:
        self.connection = connection
        # At a stricter isolation level, a load that waited for the lock would not see the previous commit.
        self.execute("BEGIN ISOLATION LEVEL READ COMMITTED")
        # A transaction pooler passes the session to other clients, so no state may outlive the transaction.
        self.execute("SET LOCAL client_encoding = 'UTF8'")
        self.execute("SET LOCAL lock_timeout = '10min'")
        schema = schema or self._fetch_column("SELECT current_schema()::text")[0]
        if schema is None:
            raise InputError(
                "The search_path of this PostgreSQL user contains no existing schema. Add --schema."
            )
        self.namespace = (schema,)
        self._fetch_column(
            "SELECT pg_advisory_xact_lock(hashtext('opinionflow'), hashtext($1))::text", schema
        )

    def list_columns(self, table_names: Sequence[str]) -> dict[str, list[str]]:
        query = """SELECT attname::text FROM pg_attribute
            WHERE attrelid = to_regclass($1) AND attnum > 0 AND NOT attisdropped"""
        return {
            name: columns
            for name in table_names
            if (columns := self._fetch_column(query, self.qualify_name(name)))
        }

    def fetch_table(self, query: str, *parameters: str) -> pa.Table:
        with self.connection.cursor() as cursor:
            cursor.execute(query, parameters or None)
            return cursor.fetch_arrow_table()

    def stage_rows(self, table: TableSpec, parts: Iterable[pa.Table]) -> str:
        name = f"staged_{table.name}"
        columns = ", ".join(self.format_column_definitions(table.schema))
        self.execute(f"DROP TABLE IF EXISTS pg_temp.{name}")  # a pooled session may not be clean
        self.execute(f"CREATE TEMP TABLE {name} ({columns}) ON COMMIT DROP")
        for part in parts:
            with self.connection.cursor() as cursor:
                cursor.adbc_ingest(name, part, mode="append", temporary=True)
        self.execute(f"ANALYZE pg_temp.{name} ({self.quote_identifier(table.schema.names[0])})")
        return f"pg_temp.{name}"

    def commit(self, changes: Sequence[SchemaChange], statements: Sequence[str], load_number: int) -> None:
        ddl_statements = self._build_replica_identity_sql()
        ddl_statements += [statement for change in changes for statement in self._build_ddl(change)]
        # CREATE SCHEMA needs the CREATE privilege on the database, even with IF NOT EXISTS.
        if not self._fetch_column(
            "SELECT nspname::text FROM pg_namespace WHERE nspname = $1", *self.namespace
        ):
            ddl_statements.insert(0, f"CREATE SCHEMA {self.quote_identifier(*self.namespace)}")
        index_statements = [statement for change in changes for statement in self._build_index_sql(change)]
        for statement in (*ddl_statements, *statements, *index_statements, "COMMIT"):
            self.execute(statement)

    def execute(self, statement: str) -> None:
        with self.connection.cursor() as cursor:
            cursor.adbc_statement.set_sql_query(statement)
            cursor.adbc_statement.execute_update()

    def sanitize_column_name(self, name: str) -> str:
        return f"kept_{name}" if name in _SYSTEM_COLUMNS else _truncate_with_hash(name, _MAX_IDENTIFIER_BYTES)

    def is_same_identifier(self, first: str, second: str) -> bool:
        return first == second

    def sanitize_values(self, rows: pa.Table) -> pa.Table:
        columns = [
            _sanitize_strings(column, name in _KEY_COLUMNS) if column.type == pa.string() else column
            for name, column in zip(rows.column_names, rows.columns, strict=True)
        ]
        return pa.table(columns, rows.schema)

    def _build_ddl(self, change: SchemaChange) -> Iterator[str]:
        table, name = change.table, self.qualify_name(change.table.name)
        if change.action == "replace":
            yield f"DROP TABLE {name}"
        if change.action != "alter":
            yield f"CREATE TABLE {name} ({', '.join(self.format_column_definitions(table.schema))})"
            return
        yield self.build_delete_sql(table.name)  # first, because a published table needs its key for this
        for column in self.format_column_definitions(table.schema):
            yield f"ALTER TABLE {name} ADD COLUMN IF NOT EXISTS {column}"
        if self._has_different_primary_key(table):
            query = (
                "SELECT conname::text FROM pg_constraint WHERE conrelid = to_regclass($1) AND contype = 'p'"
            )
            for constraint in self._fetch_column(query, name):
                yield f"ALTER TABLE {name} DROP CONSTRAINT {self.quote_identifier(constraint)}"
            for column in self._get_primary_key(table):
                yield f"ALTER TABLE {name} ALTER {self.quote_identifier(column)} DROP NOT NULL"

    def _build_replica_identity_sql(self) -> list[str]:
        """Set a replica identity, which DELETE requires, on each published table without a key."""
        query = """SELECT relname::text FROM pg_class
            WHERE relnamespace = to_regnamespace(quote_ident($1)) AND relreplident = 'd'
            AND relname IN (SELECT tablename FROM pg_publication_tables WHERE schemaname = $1)
            AND NOT EXISTS (SELECT FROM pg_constraint WHERE conrelid = pg_class.oid AND contype = 'p')"""
        return [
            f"ALTER TABLE {self.qualify_name(name)} REPLICA IDENTITY FULL"
            for name in self._fetch_column(query, self.schema_name)
            if name in TABLE_COLUMNS
        ]

    def _build_index_sql(self, change: SchemaChange) -> Iterator[str]:
        """Create indexes after the inserts, which is much faster than updating them row by row."""
        table, name = change.table, self.qualify_name(change.table.name)
        if table.primary_key and (change.action != "alter" or self._has_different_primary_key(table)):
            yield f"ALTER TABLE {name} ADD PRIMARY KEY ({self.format_column_list(table.primary_key)})"
        if table.name == "triplets" and change.action != "alter":
            yield f"CREATE INDEX ON {name} ({self.format_column_list(REVIEW_KEY)})"
        yield f"ANALYZE {name}"

    def _has_different_primary_key(self, table: TableSpec) -> bool:
        return set(self._get_primary_key(table)) != set(table.primary_key)

    def _get_primary_key(self, table: TableSpec) -> list[str]:
        query = """SELECT attname::text FROM pg_constraint JOIN pg_attribute ON attrelid = conrelid
            WHERE conrelid = to_regclass($1) AND contype = 'p' AND attnum = ANY(conkey)"""
        return self._fetch_column(query, self.qualify_name(table.name))

    def _fetch_column(self, query: str, *parameters: str) -> list[Any]:
        return self.fetch_table(query, *parameters).column(0).to_pylist()


def _sanitize_strings(strings: pa.ChunkedArray, is_key: bool) -> pa.ChunkedArray | pa.Array:
    """Replace NUL and truncate oversized keys, so that one such record cannot fail every later load."""
    strings = pc.replace_substring(strings, "\0", "\N{REPLACEMENT CHARACTER}")
    if not is_key or (pc.max(pc.binary_length(strings)).as_py() or 0) <= _MAX_KEY_BYTES:
        return strings
    return pa.array(
        [text and _truncate_with_hash(text, _MAX_KEY_BYTES) for text in strings.to_pylist()], pa.string()
    )


def _truncate_with_hash(text: str, max_bytes: int) -> str:
    """Fit `text` into `max_bytes`. A truncated value ends in a hash of the original, so it stays unique."""
    encoded = text.encode()
    if len(encoded) <= max_bytes:
        return text
    suffix = f"_{hashlib.blake2b(encoded, digest_size=8).hexdigest()}"
    return encoded[: max_bytes - len(suffix)].decode(errors="ignore") + suffix
