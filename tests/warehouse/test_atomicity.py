"""Test that killed, failed and concurrent loads are atomic."""

import signal

import pytest

from opinionflow import OpinionflowError
from opinionflow.results.schemas import TABLE_COLUMNS
from tests.stored_results import make_review, store_result
from tests.warehouse.clients import read_result_tables
from tests.warehouse.load_process import KillPoint, get_database_class, start_load

INITIAL_REVIEWS = [make_review(1), make_review(2), make_review(3)]
UPDATED_REVIEWS = [make_review(1), make_review(2, polarity=-1.0), make_review(4)]
KILL_POINTS = {
    "comparing": KillPoint("fetch_table", "review_id"),
    "staging": KillPoint("stage_rows", "polarities"),
    "staged": KillPoint("commit", ""),
    "deleting": KillPoint("execute", "trends"),
    "committing": KillPoint("execute", "COMMIT"),
}


def kill_load(warehouse, result_directory, kill_point):
    process = start_load(warehouse, result_directory, kill_point)
    process.join()
    assert process.exitcode == -signal.SIGKILL, kill_point


def test_load_killed_at_any_stage_preserves_previous_tables(warehouse, result_directory):
    warehouse.load(store_result(result_directory, INITIAL_REVIEWS))
    previous_tables, table_names = read_result_tables(result_directory), warehouse.list_table_names()
    store_result(result_directory, UPDATED_REVIEWS)
    for name, kill_point in KILL_POINTS.items():
        kill_load(warehouse, result_directory, kill_point)
        assert warehouse.read_tables() == previous_tables, name
    summary = warehouse.load(result_directory)
    assert (summary.number, summary.reviews_sent, summary.reviews_removed) == (2, 2, 1)
    warehouse.assert_matches_result(result_directory)
    assert warehouse.list_table_names() == table_names


def test_load_recovers_from_killed_first_load_or_schema_change(warehouse, result_directory):
    kill_load(warehouse, store_result(result_directory, INITIAL_REVIEWS), KILL_POINTS["committing"])
    assert not any(warehouse.read_table(name) for name in warehouse.list_table_names() & set(TABLE_COLUMNS))
    warehouse.load(result_directory)
    previous_tables = read_result_tables(result_directory)

    store_result(
        result_directory,
        [make_review(1, group="a", brand="x"), make_review(2, group="b")],
        keep=["brand"],
        grouped=True,
    )
    kill_load(warehouse, result_directory, KILL_POINTS["committing"])
    assert warehouse.read_tables() == previous_tables
    warehouse.load(result_directory)
    warehouse.assert_matches_result(result_directory)


def test_load_killed_after_commit_is_not_repeated(warehouse, result_directory):
    kill_load(warehouse, store_result(result_directory, INITIAL_REVIEWS), KillPoint("commit", None))
    assert not warehouse.load(result_directory).changed
    warehouse.assert_matches_result(result_directory)


def test_load_rolls_back_on_error_in_last_statement(warehouse, result_directory, monkeypatch):
    warehouse.load(store_result(result_directory, INITIAL_REVIEWS))
    previous_tables, table_names = read_result_tables(result_directory), warehouse.list_table_names()
    database_class = get_database_class(warehouse.backend)
    commit = database_class.commit

    def commit_with_invalid_statement(self, changes, statements, load_number):
        commit(
            self, changes, [*statements, f"DELETE FROM {self.qualify_name('absent')} WHERE TRUE"], load_number
        )

    monkeypatch.setattr(database_class, "commit", commit_with_invalid_statement)
    with pytest.raises(OpinionflowError, match=r"(?s)The load into .* failed: .*absent"):
        warehouse.load(store_result(result_directory, UPDATED_REVIEWS))
    assert (warehouse.read_tables(), warehouse.list_table_names()) == (previous_tables, table_names)


@pytest.mark.parametrize("backend", ["duckdb", pytest.param("postgresql", marks=pytest.mark.servers)])
def test_load_serializes_concurrent_loads(backend, request, result_directory):
    warehouse = request.getfixturevalue(backend)
    store_result(result_directory, INITIAL_REVIEWS)
    processes = [start_load(warehouse, result_directory) for _ in range(3)]
    assert [process.join() or process.exitcode for process in processes] == [0, 0, 0]
    warehouse.assert_matches_result(result_directory)
    assert warehouse.query("SELECT number FROM $.opinionflow_loads") == [{"number": 1}]
