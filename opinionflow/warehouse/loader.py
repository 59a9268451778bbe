"""Run one load: compute the changes, stage their rows, and commit them together with a load record."""

import json
import os
import time
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime

import pyarrow as pa
from msgspec import Struct, field

from opinionflow.errors import InputError
from opinionflow.keys import REVIEW_KEY
from opinionflow.results.reader import Results
from opinionflow.results.schemas import TABLE_COLUMNS
from opinionflow.warehouse.adapter import ResultAdapter
from opinionflow.warehouse.backends.base import Database
from opinionflow.warehouse.digests import (
    compute_part_digests,
    diff_digests,
    group_keys_by_part,
    merge_part_digests,
    select_review_rows,
)
from opinionflow.warehouse.state import WarehouseState
from opinionflow.warehouse.tables import (
    DIGESTS_TABLE,
    INCREMENTAL_TABLE_NAMES,
    LOADS_TABLE,
    STALE_KEYS_TABLE,
    TableSpec,
)
from opinionflow.warehouse.url import POSTGRESQL_SCHEMES, open_database, parse_database_url


class LoadSummary(Struct, frozen=True, kw_only=True):
    """The effect of one load. Each attribute and its `load --json` key are public."""

    warehouse: str = field(name="warehouse")  # the URL without credentials
    schema: str = field(name="schema")
    number: int = field(name="number")  # of the latest row in `opinionflow_loads`
    changed: bool = field(name="changed")
    reviews: int = field(name="reviews")  # the review count after the load
    reviews_sent: int = field(name="reviews_sent")
    reviews_removed: int = field(name="reviews_removed")
    rows_sent: dict[str, int] = field(name="rows_sent")  # by table name
    seconds: float = field(name="seconds")


def load(
    folder: str | os.PathLike[str],
    to: str | None = None,
    *,
    schema: str | None = None,
    overwrite: bool = False,
) -> LoadSummary:
    """Synchronise a warehouse with a result, in one transaction.

    Args:
        folder: The result directory.
        to: A `duckdb://`, `postgresql://` or `bigquery://` URL. Defaults to `$OPINIONFLOW_WAREHOUSE_URL`.
        schema: The target schema, which is created if missing. Defaults to the database's default schema.
        overwrite: Whether to send every row, and replace tables that were not loaded from this result.

    Returns:
        The numbers of reviews and rows that were sent or removed.

    Raises:
        InputError: `folder` has no result, `to` is missing, `to` or `schema` is invalid, or `overwrite` is
            false and the schema has unmanaged tables, another result or a later version of this one.
        OpinionflowError: The database driver is not installed or reports an error.
    """
    start_time, url = time.monotonic(), parse_database_url(to, schema)
    if os.fspath(folder).startswith(POSTGRESQL_SCHEMES):  # a path error would quote the password
        raise InputError("DIR is a database URL. It must be the output directory of a finished run.")
    Results(folder)  # validate the directory first, so that a typo does not create a database
    with open_database(url) as database:
        state = WarehouseState(database, [*TABLE_COLUMNS, DIGESTS_TABLE.name])
        # Reopen the result: a run may have committed while this load waited for the database lock.
        adapter = ResultAdapter(Results(folder), database, state.find_occupied_names())
        manifest, tables = adapter.manifest, [*adapter.tables.values(), DIGESTS_TABLE]
        if not overwrite:
            state.validate_target(manifest, url.display_url)
        load_number, removed_count = state.last_load.get("number", 0), 0
        staging = _StagingArea(database, state)
        is_same_commit = state.last_load.get("result_commit") == manifest.commit_id
        needs_load = overwrite or not (is_same_commit and all(map(state.is_intact, tables)))
        if needs_load:
            load_number += 1
            removed_count = _stage_changes(adapter, state, staging, overwrite)
            record = _build_load_record(adapter, load_number, staging.row_counts["reviews"], removed_count)
            staging.insert_rows(LOADS_TABLE, [record])
            schema_changes = list(filter(None, map(state.plan_schema_change, [LOADS_TABLE, *tables])))
            database.commit(schema_changes, staging.statements, load_number)
            if removed_count:
                database.purge_deleted_rows([table.name for table in tables])
    sent_row_counts = {name: staging.row_counts.get(name, 0) for name in TABLE_COLUMNS}
    return LoadSummary(
        warehouse=url.display_url,
        schema=database.schema_name,
        number=load_number,
        changed=needs_load,
        reviews=manifest.counts.row_counts["reviews"],
        reviews_sent=sent_row_counts["reviews"],
        reviews_removed=removed_count,
        rows_sent=sent_row_counts,
        seconds=round(time.monotonic() - start_time, 2),
    )


class _StagingArea:
    """The rows staged in the database, and the SQL statements that apply them at commit."""

    def __init__(self, database: Database, state: WarehouseState) -> None:
        self._database, self._state = database, state
        self.row_counts: dict[str, int] = {}
        self.statements: list[str] = []

    def replace_rows(self, table: TableSpec, parts: Iterable[pa.Table]) -> None:
        if not self._state.plan_schema_change(table):  # a schema change leaves the table empty
            self.statements += self._database.build_truncate_sql(table.name)
        self.insert_rows(table, parts)

    def insert_rows(self, table: TableSpec, parts: Iterable[pa.Table]) -> None:
        def iterate_counted_parts() -> Iterator[pa.Table]:
            for part in filter(len, parts):
                self.row_counts[table.name] += len(part)
                yield part

        self.row_counts[table.name] = 0
        target = self._database.qualify_name(table.name)
        columns = self._database.format_column_list(table.schema.names)
        staged_relation = self._database.stage_rows(table, iterate_counted_parts())
        self.statements.append(f"INSERT INTO {target} ({columns}) SELECT * FROM {staged_relation}")

    def delete_reviews(self, tables: Iterable[TableSpec], review_keys: pa.Table) -> None:
        staged_relation = self._database.stage_rows(STALE_KEYS_TABLE, [review_keys])
        keys_match = " AND ".join(f"stale.{column} = target.{column}" for column in REVIEW_KEY)
        condition = f"EXISTS (SELECT 1 FROM {staged_relation} AS stale WHERE {keys_match})"
        self.statements += [self._database.build_delete_sql(table.name, condition) for table in tables]


def _stage_changes(
    adapter: ResultAdapter, state: WarehouseState, staging: _StagingArea, overwrite: bool
) -> int:
    """Stage every insertion and deletion, and return the number of reviews removed from the warehouse."""
    incremental_tables = [*(adapter.tables[name] for name in INCREMENTAL_TABLE_NAMES), DIGESTS_TABLE]
    is_incremental = not overwrite and all(map(state.is_intact, incremental_tables))
    with ThreadPoolExecutor(1) as executor:
        digest_results = executor.map(compute_part_digests, map(adapter.read_parts, INCREMENTAL_TABLE_NAMES))
        for name, table in adapter.tables.items():
            if not (is_incremental and name in INCREMENTAL_TABLE_NAMES):
                staging.replace_rows(table, adapter.read_parts(name))
    part_digests = dict(zip(INCREMENTAL_TABLE_NAMES, digest_results, strict=True))
    digests = merge_part_digests(part_digests.values())
    diff = diff_digests(digests, state.read_digests())
    if not is_incremental:
        staging.replace_rows(DIGESTS_TABLE, [digests])
        return diff.removed_count

    staging.delete_reviews(incremental_tables, diff.stale_keys)
    for name in INCREMENTAL_TABLE_NAMES:
        parts = (
            select_review_rows(adapter.read_part(name, part_index), review_keys)
            for part_index, review_keys in group_keys_by_part(diff.new_digests, part_digests[name])
        )
        staging.insert_rows(adapter.tables[name], parts)
    staging.insert_rows(DIGESTS_TABLE, [diff.new_digests])
    return diff.removed_count


def _build_load_record(
    adapter: ResultAdapter, load_number: int, sent_count: int, removed_count: int
) -> pa.Table:
    """Build this load's row of `opinionflow_loads`."""
    manifest = adapter.manifest
    row_counts = manifest.counts.row_counts | {DIGESTS_TABLE.name: manifest.counts.row_counts["reviews"]}
    # A result of an earlier release has no row count for the tables that were added since.
    contents = {
        table.name: {"columns": table.schema.names, "rows": row_counts.get(table.name, 0)}
        for table in (*adapter.tables.values(), DIGESTS_TABLE)
    }
    record = {
        "number": load_number,
        "loaded_at": datetime.now(UTC),
        "result_id": manifest.result_id,
        "result_commit": manifest.commit_id,
        "result_sequence": manifest.sequence,
        "reviews_sent": sent_count,
        "reviews_removed": removed_count,
        "contents": json.dumps(contents),
    }
    return pa.Table.from_pylist([record], LOADS_TABLE.schema)
