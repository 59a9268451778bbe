"""Test the behaviour that all backends share."""

import json
import shutil
from datetime import date

import pytest

from opinionflow import InputError
from opinionflow.results.schemas import TABLE_COLUMNS
from opinionflow.warehouse.adapter import ResultAdapter
from opinionflow.warehouse.tables import INCREMENTAL_TABLE_NAMES
from tests.stored_results import make_review, store_result

REVIEWS = [
    make_review(1),
    make_review(2, polarity=-0.25),
    make_review(3, date=None, rating=None),
    make_review(1, "Lodge"),
]


def read_load_records(warehouse):
    return warehouse.query("SELECT * FROM $.opinionflow_loads ORDER BY number")


def test_load_copies_every_table_and_is_idempotent(warehouse, result_directory):
    text = '\'); DROP TABLE reviews; -- \\N "😀"\t`é`\n\\. ${x} %s ?'
    store_result(
        result_directory,
        [*REVIEWS, make_review(text, text, text=text), make_review("", "", date=date(1, 1, 1))],
    )
    first_summary = warehouse.load(result_directory)
    assert (
        first_summary.changed,
        first_summary.number,
        first_summary.reviews,
        first_summary.reviews_sent,
    ) == (True, 1, 6, 6)
    warehouse.assert_matches_result(result_directory)

    second_summary = warehouse.load(result_directory)
    assert (second_summary.changed, second_summary.number, sum(second_summary.rows_sent.values())) == (
        False,
        1,
        0,
    )
    (record,) = read_load_records(warehouse)
    assert json.loads(record["contents"])["rejects"]["rows"] == 2
    managed_table_names = {"opinionflow_loads", "opinionflow_digests", *TABLE_COLUMNS}
    assert warehouse.list_table_names() - {"opinionflow_lock"} == managed_table_names


def test_load_sends_only_changed_reviews_after_skipped_commit(warehouse, result_directory):
    warehouse.load(
        store_result(
            result_directory,
            [*REVIEWS, make_review(4, text="Forget me"), make_review(5)],
            rejects=["Forget me"],
        )
    )
    store_result(result_directory, [*REVIEWS, make_review(5), make_review(6)])
    edited, remapped = make_review(1, text="The room was clean!"), make_review(5, maps_to="bed")
    summary = warehouse.load(
        store_result(result_directory, [make_review(7), make_review(6), remapped, *REVIEWS[:0:-1], edited])
    )

    assert (summary.number, summary.reviews_sent, summary.reviews_removed) == (2, 4, 1)
    assert [summary.rows_sent[name] for name in (*INCREMENTAL_TABLE_NAMES, "authorities")] == [4, 4, 4, 7]
    warehouse.assert_matches_result(result_directory)
    digest_review_ids = sorted(row["review_id"] for row in warehouse.read_table("opinionflow_digests"))
    assert digest_review_ids == ["1", "1", "2", "3", "5", "6", "7"]


def test_load_rereads_only_parts_with_changed_reviews(duckdb, result_directory, monkeypatch):
    duckdb.load(store_result(result_directory, REVIEWS))
    calls, read_part = [], ResultAdapter.read_part

    def record_call(self, *arguments):
        calls.append(arguments)
        return read_part(self, *arguments)

    monkeypatch.setattr(ResultAdapter, "read_part", record_call)
    assert duckdb.load(store_result(result_directory, [*REVIEWS, make_review(9)])).reviews_sent == 1
    assert calls == [(name, 1) for name in INCREMENTAL_TABLE_NAMES]


def test_load_handles_empty_results(warehouse, result_directory):
    for reviews in ([], REVIEWS, []):
        summary = warehouse.load(store_result(result_directory, reviews, rejects=()))
        warehouse.assert_matches_result(result_directory)
    assert summary.reviews_removed == len(REVIEWS)


def test_load_updates_columns_and_preserves_views(warehouse, result_directory):
    warehouse.load(store_result(result_directory, REVIEWS))
    warehouse.query("CREATE VIEW $.rooms AS SELECT entity, reviews FROM $.summary WHERE entity = 'Inn'")
    grouped = [make_review(index, group=group, brand="Acme") for index, group in enumerate("aab")]
    warehouse.load(store_result(result_directory, grouped, keep=["brand"], grouped=True))
    warehouse.assert_matches_result(result_directory)
    assert sorted(row["reviews"] for row in warehouse.read_table("rooms")) == [1, 2]

    warehouse.query("CREATE VIEW $.brands AS SELECT DISTINCT brand FROM $.reviews")
    warehouse.load(store_result(result_directory, REVIEWS))
    warehouse.assert_matches_result(result_directory)
    assert warehouse.read_table("rooms") == [{"entity": "Inn", "reviews": 3}]
    assert warehouse.read_table("brands") == [{"brand": None}]
    assert warehouse.load(store_result(result_directory, [*REVIEWS, make_review(9)])).reviews_sent == 1


def test_load_accepts_any_kept_column_name(warehouse, result_directory):
    long_prefix = "How likely are you to recommend us to a friend or colleague, from 0 to 10? "
    keep = ["App Version", "App-Version", 'a"b`c', "select", "xmin", "digest", "2nd", "größe", ".x", "$1"]
    keep += [long_prefix + "Why?", long_prefix + "Why not?"]
    reviews = [
        make_review(review_id, **{name: f"value {index}" for index, name in enumerate(keep)})
        for review_id in range(2)
    ]
    warehouse.load(store_result(result_directory, reviews[:1], keep=keep))
    assert warehouse.load(store_result(result_directory, reviews, keep=keep)).reviews_sent == 1
    for row in warehouse.read_table("reviews"):
        assert list(row.values())[-len(keep) :] == [f"value {index}" for index in range(len(keep))]
        assert row["App_Version" if warehouse.backend == "bigquery" else "App Version"] == "value 0"


def test_load_replaces_unmanaged_table_only_with_overwrite(warehouse, result_directory):
    warehouse.create_schema()
    warehouse.query("CREATE TABLE $.reviews AS SELECT 'user data' AS note")
    with pytest.raises(InputError, match=r"did not load: reviews\..*--overwrite"):
        warehouse.load(store_result(result_directory, REVIEWS))
    assert (warehouse.list_table_names(), warehouse.read_table("reviews")) == (
        {"reviews"},
        [{"note": "user data"}],
    )
    warehouse.load(result_directory, overwrite=True)
    warehouse.assert_matches_result(result_directory)

    warehouse.query("DROP TABLE $.summary")
    warehouse.query("CREATE TABLE $.summary AS SELECT 'user data' AS note")
    with pytest.raises(InputError, match=r"did not load: summary\."):
        warehouse.load(result_directory)


def test_load_accepts_other_or_older_result_only_with_overwrite(warehouse, result_directory, tmp_path):
    backup_directory = shutil.copytree(store_result(result_directory, REVIEWS), tmp_path / "backup")
    warehouse.load(store_result(result_directory, REVIEWS[1:]))
    other_directory = store_result(tmp_path / "other", [make_review(8)])
    for conflicting_directory, expected_message in (
        (other_directory, "another result"),
        (backup_directory, "a later version"),
    ):
        with pytest.raises(InputError, match=expected_message):
            warehouse.load(conflicting_directory)
    warehouse.assert_matches_result(result_directory)
    assert warehouse.load(other_directory, overwrite=True).reviews_removed == 3
    warehouse.assert_matches_result(other_directory)


def test_load_restores_dropped_tables_and_deleted_rows(warehouse, result_directory):
    warehouse.load(store_result(result_directory, REVIEWS))
    for statement in ("DROP TABLE $.triplets", "DELETE FROM $.polarities WHERE review_id = '2'"):
        warehouse.query(statement)
        assert warehouse.load(result_directory).changed
        warehouse.assert_matches_result(result_directory)


def test_load_missing_result_creates_no_database(duckdb, result_directory):
    with pytest.raises(InputError, match="no finished run"):
        duckdb.load(result_directory)
    assert not duckdb.path.exists()
