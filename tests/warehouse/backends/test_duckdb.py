import subprocess
import sys
from contextlib import contextmanager

import pytest
from duckdb import ConstraintException

import opinionflow
from opinionflow import InputError, OpinionflowError
from opinionflow.cli import main
from opinionflow.warehouse.backends import duckdb as duckdb_backend
from tests.stored_results import make_review, store_result


@contextmanager
def hold_file_lock(path):
    """Start a process that locks the database at `path` until its standard input is closed."""
    program = (
        "import duckdb, sys; db = duckdb.connect(sys.argv[1], True); print(flush=True); sys.stdin.read()"
    )
    with subprocess.Popen(
        [sys.executable, "-c", program, path], stdin=subprocess.PIPE, stdout=subprocess.PIPE
    ) as process:
        process.stdout.readline()
        yield process


def test_load_waits_for_file_lock_and_names_holder_on_timeout(duckdb, result_directory, monkeypatch):
    duckdb.load(store_result(result_directory, [make_review(1)]))
    store_result(result_directory, [make_review(2)])
    with hold_file_lock(duckdb.path) as lock_holder:
        with monkeypatch.context() as patch:
            patch.setattr(duckdb_backend, "LOCK_TIMEOUT_SECONDS", 0)
            with pytest.raises(
                OpinionflowError, match=rf"(?s)waiting for the file lock.*PID {lock_holder.pid}"
            ):
                duckdb.load(result_directory)
        monkeypatch.setattr(duckdb_backend.time, "sleep", lambda seconds: lock_holder.stdin.close())
        assert duckdb.load(result_directory).reviews_sent == 1


@pytest.mark.parametrize("name", ["reviews.csv", "reviews.db"])
def test_load_rejects_non_database_file_without_modifying_it(name, result_directory, tmp_path):
    (tmp_path / name).write_text("text\nhello\n")
    with pytest.raises(InputError, match="not a DuckDB database"):
        opinionflow.load(store_result(result_directory, [make_review(1)]), f"duckdb:///{tmp_path / name}")
    assert (tmp_path / name).read_text() == "text\nhello\n"


def test_load_creates_column_types_and_primary_keys(duckdb, result_directory):
    duckdb.load(store_result(result_directory, [make_review(1)]))
    types = {row["column_name"]: row["column_type"] for row in duckdb.query("DESCRIBE $.reviews")}
    assert [types[name] for name in ("date", "rating", "copy")] == ["DATE", "DOUBLE", "BOOLEAN"]
    with pytest.raises(ConstraintException):
        duckdb.query("INSERT INTO $.summary SELECT * FROM $.summary")


def test_load_quotes_schema_name_and_preserves_user_column(duckdb, result_directory):
    duckdb.schema = 'My "own" schema'
    duckdb.load(store_result(result_directory, [make_review(1)]))
    table = '"My ""own"" schema".reviews'
    duckdb.execute(f"ALTER TABLE {table} ADD COLUMN seen DATE")
    duckdb.load(store_result(result_directory, [make_review(1, brand="x")], keep=["brand"]))
    assert duckdb.execute(f"SELECT brand, seen FROM {table}") == [{"brand": "x", "seen": None}]


@pytest.mark.parametrize("grouped", [False, True], ids=["same columns", "new key column"])
def test_load_preserves_user_index_and_comments(grouped, duckdb, result_directory):
    duckdb.load(store_result(result_directory, [make_review(1)]))
    duckdb.query("""CREATE INDEX user_index ON $.summary (feature); COMMENT ON TABLE $.summary IS 'Ann''s';
        COMMENT ON COLUMN $.summary.reviews IS 'votes'""")
    duckdb.load(store_result(result_directory, [make_review(2)], grouped=grouped))
    rows = duckdb.query("""SELECT index_name AS value FROM duckdb_indexes()
        UNION SELECT comment FROM duckdb_tables() UNION SELECT comment FROM duckdb_columns()""")
    assert {row["value"] for row in rows} == {"user_index", "Ann's", "votes", None}
    with pytest.raises(ConstraintException):
        duckdb.query("INSERT INTO $.summary SELECT * FROM $.summary")


def test_load_reports_interrupted_query_as_interruption(duckdb, result_directory, monkeypatch, capsys):
    def raise_interrupted(self, statement):
        raise RuntimeError("Query interrupted")

    monkeypatch.setattr(duckdb_backend.DuckDBDatabase, "execute", raise_interrupted)
    assert main(["load", str(store_result(result_directory, [make_review(1)])), "--to", duckdb.url]) == 1
    assert capsys.readouterr().err == "opinionflow: Interrupted.\n"


@pytest.mark.parametrize("review_count", [3, 300, 6000])
@pytest.mark.parametrize("overwrite", [False, True])
def test_load_overwrites_removed_review_in_file(
    result_directory, tmp_path, monkeypatch, review_count, overwrite
):
    # Without compression, a search of the file's bytes finds any text that remains.
    monkeypatch.setitem(duckdb_backend._CONNECTION_CONFIG, "force_compression", "uncompressed")
    path, reviews = tmp_path / "reviews.db", [make_review(number) for number in range(review_count)]
    erased_review = make_review("erased", text="The room was SECRET-TEXT.")
    for stored_reviews in ([erased_review], [erased_review, *reviews]):
        opinionflow.load(store_result(result_directory, stored_reviews), f"duckdb:///{path}")
    assert b"SECRET-TEXT" in path.read_bytes()

    summary = opinionflow.load(
        store_result(result_directory, reviews), f"duckdb:///{path}", overwrite=overwrite
    )
    assert (summary.reviews, summary.reviews_removed) == (review_count, 1)
    assert b"SECRET-TEXT" not in path.read_bytes()
    assert not opinionflow.load(result_directory, f"duckdb:///{path}").changed
