"""Adapt the column names and values of a result to the restrictions of a database."""

from collections.abc import Iterator, Sequence

import pyarrow as pa

from opinionflow.results.reader import Results
from opinionflow.results.schemas import TABLE_COLUMNS
from opinionflow.warehouse.backends.base import Database
from opinionflow.warehouse.tables import TableSpec, build_table_spec


class ResultAdapter:
    """A reader of `results` that returns only column names and values that `database` can store.

    `occupied_names` are built-in columns of `reviews` that the warehouse already has as kept columns. The
    kept column retains the name, so that queries continue to work, and the built-in one gets a prefix.
    """

    def __init__(self, results: Results, database: Database, occupied_names: Sequence[str] = ()) -> None:
        self._results, self._database, self._occupied_names = results, database, occupied_names
        self.manifest = results.typed_manifest
        self.tables = {name: self._build_table_spec(name) for name in TABLE_COLUMNS}

    def read_parts(self, table_name: str) -> Iterator[pa.Table]:
        """Read the table `table_name` one file at a time."""
        return (self._adapt_part(table_name, part) for part in self._results.parts(table_name))

    def read_part(self, table_name: str, part_index: int) -> pa.Table:
        """Read the file at `part_index` in the manifest's list for `table_name`."""
        path = self.manifest.table_paths[table_name][part_index]
        return self._adapt_part(table_name, self._results.read_file(path))

    def _adapt_part(self, table_name: str, part: pa.Table) -> pa.Table:
        return self._database.sanitize_values(pa.table(part.columns, self.tables[table_name].schema))

    def _build_table_spec(self, table_name: str) -> TableSpec:
        columns = next(self._results.parts(table_name)).column_names
        types = [TABLE_COLUMNS[table_name].get(column, pa.string()) for column in columns]
        if table_name == "reviews":
            columns = list(map(self._resolve_occupied_name, columns))
        return build_table_spec(
            table_name, pa.schema(zip(self._map_column_names(columns), types, strict=True))
        )

    def _resolve_occupied_name(self, column: str) -> str:
        if column in self._occupied_names:
            return f"opinionflow_{column}"
        input_name = column.removeprefix("kept_")
        is_free = self._database.find_missing_columns([input_name], self._occupied_names)
        return column if is_free else input_name

    def _map_column_names(self, columns: Sequence[str]) -> list[str]:
        """Map `columns` to unique, valid names. Kept columns come last, so a collision renames only them."""
        names: list[str] = []
        for column in columns:
            name, occurrence = self._database.sanitize_column_name(column), 1
            while not self._database.find_missing_columns([name], names):
                occurrence += 1
                name = self._database.sanitize_column_name(f"kept{occurrence}_{column}")
            names.append(name)
        return names
