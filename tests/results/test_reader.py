from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import opinionflow
from opinionflow.errors import InputError, OpinionflowError
from opinionflow.results.schemas import TABLE_COLUMNS
from opinionflow.results.store import ResultStore
from opinionflow.results.transaction import begin_transaction, validate_output_directory
from tests.manifests import write_test_manifest
from tests.results.helpers import commit_text, list_file_categories


def test_results_snapshot_is_readable_until_second_append(tmp_path):
    commit_text(tmp_path, "first")
    snapshot = opinionflow.open(tmp_path)
    commit_text(tmp_path, "second", retain_previous_tables=True)
    with begin_transaction(str(tmp_path), validate_output_directory(str(tmp_path), may_exist=True)):
        pass  # an append with no new records does not commit
    assert snapshot.table("rejects")["text"].to_pylist() == ["first"]
    assert pq.read_table(tmp_path / "latest/rejects")["text"].to_pylist() == ["second"]
    commit_text(tmp_path, "third", retain_previous_tables=True)
    assert list_file_categories(tmp_path) == ["facts", "latest", "tables", "tables"]
    with pytest.raises(OpinionflowError, match="changed while being read"):
        snapshot.table("rejects")


def test_open_rejects_directory_without_manifest(tmp_path):
    with pytest.raises(InputError, match="no finished run"):
        opinionflow.open(tmp_path)


def test_table_lists_valid_names_for_unknown_table(tmp_path):
    commit_text(tmp_path, "text")
    with pytest.raises(InputError, match="choose from reviews, rejects"):
        opinionflow.open(tmp_path).table("reject")


def test_table_fills_columns_and_tables_that_result_predates():
    results = opinionflow.open(Path(__file__).with_name("format-1") / "result")
    triplet_count = results.manifest["counts"]["rows"]["triplets"]
    assert results.table("triplets", ["theme"])["theme"].to_pylist() == [None] * triplet_count
    assert results.table("triplets").column_names == list(TABLE_COLUMNS["triplets"])
    assert results.table("reviews").column_names == [*TABLE_COLUMNS["reviews"], "country"]
    assert results.table("themes").shape == (0, len(TABLE_COLUMNS["themes"]))


def test_table_renames_kept_column_whose_name_is_now_reserved(tmp_path):
    path = "tables/reviews/of-1.parquet"
    ResultStore(str(tmp_path)).write_table(path, pa.table({"review_id": ["a"], "row_index": ["first"]}))
    write_test_manifest(str(tmp_path), {"reviews": [path]}, keep=["row_index"])
    rows = opinionflow.open(tmp_path).table("reviews", ["row_index", "kept_row_index"]).to_pylist()
    assert rows == [{"row_index": None, "kept_row_index": "first"}]
