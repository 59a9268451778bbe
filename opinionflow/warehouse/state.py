"""Inspect the tables in a warehouse, and decide whether a result may replace them."""

import json
from collections.abc import Sequence
from typing import Any

import pyarrow as pa

from opinionflow.errors import InputError
from opinionflow.results.manifest import Manifest
from opinionflow.results.schemas import TABLE_COLUMNS
from opinionflow.warehouse.backends.base import Database, SchemaChange
from opinionflow.warehouse.tables import DIGESTS_TABLE, LOADS_TABLE, TableSpec


class WarehouseState:
    """A snapshot of the tables `table_names` in `database`, and of the last load's record of them."""

    def __init__(self, database: Database, table_names: Sequence[str]) -> None:
        self._database = database
        self._columns_by_table = database.list_columns([LOADS_TABLE.name, *table_names])
        self._has_loads_table = not database.find_missing_columns(
            LOADS_TABLE.schema.names, self._columns_by_table.get(LOADS_TABLE.name, [])
        )
        query = f"SELECT * FROM {database.qualify_name(LOADS_TABLE.name)} ORDER BY number DESC LIMIT 1"
        last_loads = database.fetch_table(query).to_pylist() if self._has_loads_table else []
        # The latest row of `opinionflow_loads`; empty before the first load.
        self.last_load: dict[str, Any] = last_loads[0] if last_loads else {}
        self._recorded_tables = json.loads(self.last_load.get("contents", "{}"))
        self._row_counts = self._count_rows()

    def validate_target(self, manifest: Manifest, display_url: str) -> None:
        """Raise `InputError` unless the warehouse is empty or has this commit or an earlier one."""
        last_load, remedy = self.last_load, "Choose"
        if unmanaged_tables := [name for name in self._columns_by_table if not self._is_managed(name)]:
            conflict = f"has tables that opinionflow did not load: {', '.join(unmanaged_tables)}"
            remedy = "Rename those tables, choose"
        elif not last_load or last_load["result_commit"] == manifest.commit_id:
            return
        elif last_load["result_id"] != manifest.result_id:
            conflict = f"contains another result, loaded on {last_load['loaded_at']:%Y-%m-%d}"
        elif last_load["result_sequence"] >= manifest.sequence:
            conflict = "contains a later version of this result, or one from another copy of its directory"
        else:
            return
        raise InputError(
            f"The schema {self._database.schema_name} of {display_url} {conflict}. "
            f"{remedy} another schema, or add --overwrite to replace the tables."
        )

    def plan_schema_change(self, table: TableSpec) -> SchemaChange | None:
        """Return the change that `table` needs before rows can be inserted, or None."""
        if table.name not in self._columns_by_table:
            return SchemaChange(table, "create")
        if not self._is_managed(table.name):
            return SchemaChange(table, "replace")
        recorded_columns = self._recorded_tables.get(table.name, {}).get("columns")
        if table is LOADS_TABLE or recorded_columns == table.schema.names:
            return None
        return SchemaChange(table, "alter")

    def is_intact(self, table: TableSpec) -> bool:
        """Return whether `table` needs no schema change and has the row count that the last load recorded."""
        return (
            self.plan_schema_change(table) is None
            and self._row_counts[table.name] == self._recorded_tables[table.name]["rows"]
        )

    def find_occupied_names(self) -> list[str]:
        """Return the non-text columns of `reviews` whose name an earlier release gave to a kept column."""
        if "reviews" not in self._recorded_tables or "reviews" not in self._columns_by_table:
            return []
        names = [name for name, data_type in TABLE_COLUMNS["reviews"].items() if data_type != pa.string()]
        missing_names = self._database.find_missing_columns(names, self._columns_by_table["reviews"])
        names = [name for name in names if name not in missing_names]
        if not (names and self._is_managed("reviews")):
            return []
        columns, table = self._database.format_column_list(names), self._database.qualify_name("reviews")
        types = self._database.fetch_table(f"SELECT {columns} FROM {table} LIMIT 0").schema.types
        return [name for name, data_type in zip(names, types, strict=True) if data_type == pa.string()]

    def read_digests(self) -> pa.Table:
        """Read the digests that the last load stored. The result is empty if their table is not intact."""
        if not self.is_intact(DIGESTS_TABLE):
            return DIGESTS_TABLE.schema.empty_table()
        columns = self._database.format_column_list(DIGESTS_TABLE.schema.names)
        query = f"SELECT {columns} FROM {self._database.qualify_name(DIGESTS_TABLE.name)}"
        return self._database.fetch_table(query).cast(DIGESTS_TABLE.schema)

    def _count_rows(self) -> dict[str, int]:
        query = " UNION ALL ".join(
            f"SELECT '{name}' AS name, COUNT(*) AS row_count FROM {self._database.qualify_name(name)}"
            for name in self._columns_by_table
        )
        rows = self._database.fetch_table(query).to_pylist() if query else []
        return {row["name"]: row["row_count"] for row in rows}

    def _is_managed(self, table_name: str) -> bool:
        """Return whether a load created the existing table `table_name`."""
        if table_name == LOADS_TABLE.name:
            return self._has_loads_table
        if table_name in self._recorded_tables:
            recorded_columns = self._recorded_tables[table_name]["columns"]
            actual_columns = self._columns_by_table[table_name]
            return not self._database.find_missing_columns(recorded_columns, actual_columns)
        # If the first load into BigQuery is killed, the loads table and result tables exist but are empty.
        if not self._has_loads_table or self._row_counts[table_name]:
            return False
        # After a committed load, this is a table that a later release added, or a user's table of that name.
        return not self.last_load or not self._database.find_missing_columns(
            self._columns_by_table[table_name], list(TABLE_COLUMNS.get(table_name, ()))
        )
