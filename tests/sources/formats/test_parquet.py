from datetime import date

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from opinionflow.errors import InputError


def test_parquet_reader_converts_typed_and_nested_columns(read_records, tmp_path):
    moment = pa.array([1709640000123456789], pa.timestamp("ns", "UTC"))
    table = pa.table(
        {
            "review_id": [1001.0],
            "hotel": pa.array(["Inn"]).dictionary_encode(),
            "review": pa.StructArray.from_arrays([pa.array([b"Good room."]), moment], ["text", "date"]),
            "rating": pa.array([4.1], pa.float32()),
            "pros": [["The view", "The pool"]],
            "details": pa.array([[(1, "a")]], pa.map_(pa.int8(), pa.string())),
        }
    )
    pq.write_table(table, tmp_path / "export")
    records = read_records(tmp_path, fields="review_id entity text date rating pros")
    assert records == [("1001", "Inn", "Good room.", date(2024, 3, 5), 4.1, "The view\nThe pool")]


def test_parquet_reader_adds_partition_columns(read_records, tmp_path):
    pq.write_to_dataset(
        pa.table({"hotel": ["The Inn"], "text": ["Good."]}), tmp_path, partition_cols=["hotel"]
    )
    assert read_records(tmp_path, fields="entity") == ["The Inn"]


def test_parquet_reader_rejects_truncated_file(read_records, write_file, tmp_path):
    pq.write_table(pa.table({"text": ["Good."]}), tmp_path / "a.parquet")
    with pytest.raises(InputError, match="truncated or corrupt"):
        read_records(write_file((tmp_path / "a.parquet").read_bytes()[:-10], "a.parquet"))
