"""Test a warehouse that has the tables and columns of release 0.1.0."""

from pathlib import Path

import pyarrow.parquet as pq
import pytest

import opinionflow
from opinionflow import InputError
from opinionflow.results.schemas import TABLE_COLUMNS
from tests.stored_results import make_review, store_result

RELEASED_RESULT = Path(__file__).parents[1] / "results" / "format-1" / "result"


@pytest.fixture
def released_warehouse(warehouse, result_directory):
    """Load `result_directory` with only the tables and columns that the released result has."""
    store_result(result_directory, [make_review(1), make_review(2)])
    released_paths = opinionflow.open(RELEASED_RESULT).typed_manifest.table_paths
    current_columns = dict(TABLE_COLUMNS)
    try:
        TABLE_COLUMNS.clear()
        for name, paths in released_paths.items():
            stored_names = pq.read_schema(RELEASED_RESULT / paths[0]).names
            TABLE_COLUMNS[name] = {
                column: data_type
                for column, data_type in current_columns[name].items()
                if column in stored_names
            }
        warehouse.load(result_directory)
    finally:
        TABLE_COLUMNS.clear()
        TABLE_COLUMNS.update(current_columns)
    return warehouse


def test_load_adds_new_columns_and_preserves_user_objects(released_warehouse, result_directory):
    warehouse = released_warehouse
    assert "topic" not in warehouse.read_table("triplets")[0]
    warehouse.query("CREATE VIEW $.opinions AS SELECT * FROM $.triplets WHERE review_id = '1'")
    index_queries = {
        "duckdb": "SELECT 1 AS found FROM duckdb_indexes() WHERE index_name = 'user_index'",
        "postgresql": f"""SELECT 1 AS found FROM pg_indexes
            WHERE schemaname = '{warehouse.schema}' AND indexname = 'user_index'
            AND has_table_privilege('pg_monitor', '$.summary', 'SELECT')""",
    }
    if warehouse.backend in index_queries:
        warehouse.query("CREATE INDEX user_index ON $.summary (feature)")
    if warehouse.backend == "postgresql":
        warehouse.query("GRANT SELECT ON $.summary TO pg_monitor")

    assert warehouse.load(result_directory).changed
    warehouse.assert_matches_result(result_directory)
    assert [row["opinion"] for row in warehouse.read_table("opinions")] == ["clean"]
    if warehouse.backend in index_queries:
        assert warehouse.query(index_queries[warehouse.backend]) == [{"found": 1}]

    reviews = [make_review(1, theme="room clean"), make_review(2)]
    assert warehouse.load(store_result(result_directory, reviews)).reviews_sent == 1
    warehouse.assert_matches_result(result_directory)


@pytest.mark.parametrize("warehouse", ["duckdb"], indirect=True)
def test_load_refuses_empty_user_table_with_new_table_name(released_warehouse, result_directory):
    released_warehouse.query("CREATE TABLE $.themes AS SELECT 'dark' AS colour LIMIT 0")
    with pytest.raises(InputError, match=r"did not load: themes\. Rename"):
        released_warehouse.load(result_directory)


@pytest.mark.parametrize("name", ["row_index", "Row_Index"])
def test_load_preserves_kept_column_named_like_new_column(warehouse, result_directory, monkeypatch, name):
    with monkeypatch.context() as patch:
        released_columns = dict(TABLE_COLUMNS["reviews"])
        del released_columns["row_index"]
        patch.setitem(TABLE_COLUMNS, "reviews", released_columns)
        warehouse.load(store_result(result_directory, [make_review(1, **{name: "row 1"})], keep=[name]))

    assert warehouse.load(result_directory).changed
    reviews = [make_review(review_id, **{f"kept_{name}": f"row {review_id}"}) for review_id in (1, 2)]
    assert warehouse.load(store_result(result_directory, reviews, keep=[name])).reviews_sent == 1
    # PostgreSQL's quoted names are case-sensitive, so there "Row_Index" does not collide.
    collides = name == "row_index" or warehouse.backend != "postgresql"
    rows = warehouse.read_table("reviews")
    assert sorted(row[name if collides else f"kept_{name}"] for row in rows) == ["row 1", "row 2"]
    assert ("opinionflow_row_index" in rows[0]) == collides


def test_load_accepts_released_result(warehouse):
    assert warehouse.load(RELEASED_RESULT).rows_sent["themes"] == 0
    warehouse.assert_matches_result(RELEASED_RESULT)
    assert not warehouse.load(RELEASED_RESULT).changed
