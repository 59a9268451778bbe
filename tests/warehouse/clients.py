"""Clients that query each warehouse through its own driver, independently of the loader."""

import uuid

import duckdb

import opinionflow
from opinionflow.results.schemas import TABLE_COLUMNS
from tests.warehouse.servers import PASSWORD


class WarehouseClient:
    """A client for a unique schema. In `query`, `$.` expands to the schema and quoting is standard SQL."""

    def __init__(self, url):
        self.url, self.schema = url, f"s_{uuid.uuid4().hex}"

    def load(self, result_directory, **options):
        return opinionflow.load(result_directory, self.url, schema=self.schema, **options)

    def query(self, statement):
        return self.execute(statement.replace("$.", f"{self.schema}."))

    def create_schema(self):
        self.query(f"CREATE SCHEMA {self.schema}")

    def list_table_names(self):
        prefix = "SELECT table_name::text AS name FROM information_schema.tables WHERE table_schema = "
        return {row["name"] for row in self.query(f"{prefix}'{self.schema}'")}

    def read_table(self, name):
        return self.query(f"SELECT * FROM $.{name}")

    def read_tables(self):
        return {name: normalize_rows(self.read_table(name)) for name in TABLE_COLUMNS}

    def assert_matches_result(self, result_directory):
        assert self.read_tables() == read_result_tables(result_directory)


class DuckDBClient(WarehouseClient):
    backend = "duckdb"

    def __init__(self, path):
        super().__init__(f"duckdb:///{path}")
        self.path = path

    def execute(self, statement):
        with duckdb.connect(self.path, config={"autoinstall_known_extensions": False}) as connection:
            rows = connection.sql(statement)
            return [] if rows is None else rows.to_arrow_table().to_pylist()


class PostgreSQLClient(WarehouseClient):
    backend = "postgresql"

    def __init__(self, port):
        super().__init__(f"postgresql://postgres:{PASSWORD}@127.0.0.1:{port}/postgres")

    def connect(self):
        from adbc_driver_postgresql import dbapi

        return dbapi.connect(self.url, autocommit=True)

    def execute(self, statement):
        with self.connect() as connection, connection.cursor() as cursor:
            return cursor.execute(statement).fetch_arrow_table().to_pylist()


class BigQueryClient(WarehouseClient):
    backend = "bigquery"

    def __init__(self, host):
        from google.auth.credentials import AnonymousCredentials
        from google.cloud import bigquery

        super().__init__("")
        self.url = f"bigquery://test-project/{self.schema}"
        self.client = bigquery.Client(
            "test-project", AnonymousCredentials(), client_options={"api_endpoint": host}
        )

    def execute(self, statement):
        return [dict(row) for row in self.client.query(statement.replace('"', "`")).result()]

    def create_schema(self):
        self.client.create_dataset(self.schema)

    def list_table_names(self):
        return {table.table_id for table in self.client.list_tables(self.schema)}


def read_result_tables(result_directory):
    return {
        name: normalize_rows(opinionflow.open(result_directory).table(name).to_pylist())
        for name in TABLE_COLUMNS
    }


def normalize_rows(rows):
    """Sort `rows` and drop null values, so that an all-null column equals an absent one."""
    non_null_rows = [
        {name: value for name, value in sorted(row.items()) if value is not None} for row in rows
    ]
    return sorted(non_null_rows, key=repr)
