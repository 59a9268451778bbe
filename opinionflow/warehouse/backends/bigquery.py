"""Load into BigQuery: Parquet load jobs fill expiring staging tables, then one transaction applies them.

A BigQuery transaction cannot create or alter a table, so tables and columns are added before it. They
remain empty unless it commits.
"""

import os
import re
import uuid
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager, suppress
from datetime import UTC, datetime, timedelta
from typing import ClassVar

import pyarrow as pa
import pyarrow.parquet as pq
from google.api_core.exceptions import GoogleAPIError, NotFound
from google.auth.credentials import AnonymousCredentials
from google.auth.exceptions import GoogleAuthError
from google.cloud import bigquery
from google.cloud.bigquery.table import PrimaryKey, TableConstraints
from requests import RequestException

from opinionflow.warehouse.backends.base import Database, SchemaChange, write_temporary_parquet
from opinionflow.warehouse.tables import LOADS_TABLE, TableSpec
from opinionflow.warehouse.url import DatabaseUrl

DRIVER_ERRORS = (GoogleAPIError, GoogleAuthError, RequestException)
_LOCK_TABLE_NAME = "opinionflow_lock"
_STAGING_TABLE_NAME = re.compile(r"opinionflow_staged_[0-9a-f]{32}")
_STAGING_TABLE_TTL = timedelta(hours=12)
_RESERVED_COLUMN_PREFIX = re.compile(
    r"\d|_(table_|file_|partition|row_timestamp|_root__|colidentifier|change_)", re.I
)


@contextmanager
def connect(url: DatabaseUrl) -> Iterator[Database]:
    """Connect to the dataset in `url`, and drop the staging tables on exit."""
    # The client sends its requests to this host if it is set. Never send real credentials to an emulator.
    credentials = AnonymousCredentials() if os.environ.get("BIGQUERY_EMULATOR_HOST") else None
    with closing(bigquery.Client(url.target, credentials)) as client:
        database = BigQueryDatabase(client, str(url.schema))
        try:
            yield database
        finally:
            with suppress(*DRIVER_ERRORS):  # staging tables expire if this fails
                database.drop_tables(database.staging_table_names)


class BigQueryDatabase(Database):
    """A BigQuery dataset, which is created if it does not exist."""

    SQL_TYPES: ClassVar[Mapping[pa.DataType, str]] = {
        pa.string(): "STRING",
        pa.float64(): "FLOAT",
        pa.int64(): "INTEGER",
        pa.int32(): "INTEGER",
        pa.bool_(): "BOOLEAN",
        pa.date32(): "DATE",
        pa.timestamp("us", "UTC"): "TIMESTAMP",
    }

    def __init__(self, client: bigquery.Client, dataset: str) -> None:
        self.client, self.namespace = client, (client.project, dataset)
        self.dataset = bigquery.DatasetReference(*self.namespace)
        self.staging_table_names: list[str] = []
        try:
            client.get_dataset(self.dataset)  # create_dataset needs more permissions, even with exists_ok
        except NotFound:
            client.create_dataset(self.dataset, exists_ok=True)
        self.existing_table_names = [table.table_id for table in client.list_tables(self.dataset)]

    def list_columns(self, table_names: Sequence[str]) -> dict[str, list[str]]:
        return {
            name: [field.name for field in self._get_table(name).schema]
            for name in table_names
            if name in self.existing_table_names
        }

    def fetch_table(self, query: str) -> pa.Table:
        return self.client.query(query).result().to_arrow(create_bqstorage_client=False)

    def stage_rows(self, table: TableSpec, parts: Iterable[pa.Table]) -> str:
        name = f"opinionflow_staged_{uuid.uuid4().hex}"
        staging_table = bigquery.Table(self.dataset.table(name), self._convert_fields(table.schema))
        staging_table.expires = datetime.now(UTC) + _STAGING_TABLE_TTL
        self.staging_table_names.append(name)
        self.client.create_table(staging_table, exists_ok=True)
        parquet_options = bigquery.ParquetOptions()
        parquet_options.enable_list_inference = True
        job_config = bigquery.LoadJobConfig(
            source_format="PARQUET",
            parquet_options=parquet_options,
            schema=staging_table.schema,
            create_disposition="CREATE_NEVER",
        )
        with write_temporary_parquet(table.schema, parts) as file:
            if pq.read_metadata(file).num_rows:
                self.client.load_table_from_file(
                    file, staging_table, rewind=True, job_config=job_config
                ).result()
        return self.qualify_name(name)

    def commit(self, changes: Sequence[SchemaChange], statements: Sequence[str], load_number: int) -> None:
        for change in changes:
            self._apply_schema_change(change)
        lock_table, loads_table = self.qualify_name(_LOCK_TABLE_NAME), self.qualify_name(LOADS_TABLE.name)
        self.execute(f"CREATE TABLE IF NOT EXISTS {lock_table} AS SELECT 0 AS number")
        guard_statements = (
            # BigQuery cancels one of two concurrent transactions that update the same row.
            f"UPDATE {lock_table} SET number = {load_number} WHERE TRUE",
            f"SELECT IF(COALESCE(MAX(number), 0) = {load_number - 1}, TRUE, "
            f"ERROR('A concurrent load committed first. Retry the command.')) FROM {loads_table}",
        )
        altered_tables = [change.table for change in changes if change.action == "alter"]
        statements = [*(self.build_delete_sql(table.name) for table in altered_tables), *statements]
        self.execute(";\n".join(("BEGIN TRANSACTION", *guard_statements, *statements, "COMMIT TRANSACTION")))
        # Staging tables that predate this load belong to a load that was killed or can no longer commit.
        self.staging_table_names += filter(_STAGING_TABLE_NAME.fullmatch, self.existing_table_names)
        for table in altered_tables:
            altered_table = self._get_table(table.name)
            altered_table.table_constraints = _build_constraints(table)
            self.client.update_table(altered_table, ["table_constraints"])

    def execute(self, statement: str) -> None:
        self.client.query(statement).result()

    def drop_tables(self, table_names: Iterable[str]) -> None:
        for name in table_names:
            self.client.delete_table(self.dataset.table(name), not_found_ok=True)

    def sanitize_column_name(self, name: str) -> str:
        """Restrict `name` to ASCII letters, digits and underscores, as Parquet load jobs require."""
        name = re.sub(r"\W", "_", name, flags=re.ASCII)
        return (f"kept_{name}" if _RESERVED_COLUMN_PREFIX.match(name) else name)[:300]

    def quote_identifier(self, name: str) -> str:
        # `parse_database_url` and `sanitize_column_name` allow no character that needs escaping.
        return f"`{name}`"

    def _apply_schema_change(self, change: SchemaChange) -> None:
        table = change.table
        if change.action == "alter":
            existing_table = self._get_table(table.name)
            added_columns = self.find_missing_columns(
                table.schema.names, [field.name for field in existing_table.schema]
            )
            existing_table.schema = [
                *existing_table.schema,
                *self._convert_fields(map(table.schema.field, added_columns)),
            ]
            # The optimiser relies on unenforced keys, so remove the key until the new rows are committed.
            existing_table.table_constraints = None
            self.client.update_table(existing_table, ["schema", "table_constraints"])
            return
        if change.action == "replace":
            self.drop_tables([table.name])
        new_table = bigquery.Table(self.dataset.table(table.name), self._convert_fields(table.schema))
        new_table.table_constraints = _build_constraints(table)
        self.client.create_table(new_table, exists_ok=True)

    def _get_table(self, table_name: str) -> bigquery.Table:
        return self.client.get_table(self.dataset.table(table_name))

    def _convert_fields(self, columns: Iterable[pa.Field]) -> list[bigquery.SchemaField]:
        return [
            bigquery.SchemaField(column.name, self.SQL_TYPES[column.type.value_type], "REPEATED")
            if pa.types.is_list(column.type)
            else bigquery.SchemaField(column.name, self.SQL_TYPES[column.type])
            for column in columns
        ]


def _build_constraints(table: TableSpec) -> TableConstraints | None:
    return TableConstraints(PrimaryKey(list(table.primary_key)), None) if table.primary_key else None
