import gzip
import json
import pickle

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from pyarrow import csv

from opinionflow.errors import InputError
from opinionflow.sources import splitting
from opinionflow.sources.options import ReadOptions
from opinionflow.sources.planner import PreviousInputs, plan_input
from opinionflow.sources.reader import read_work_unit

TEXTS = [f'Room {index} was "très" good,\nand {"very " * (index % 40)}quiet.' for index in range(2000)]


def write_large_file(path):
    table = pa.table({"text": TEXTS, "rating": [4] * len(TEXTS)})
    if path.suffix == ".parquet":
        pq.write_table(table, path, row_group_size=700)
    elif path.suffix == ".jsonl":
        path.write_text("".join(json.dumps(row) + "\n" for row in table.to_pylist()))
    elif path.suffix == ".json":
        path.write_text(json.dumps({"reviews": table.to_pylist()}))
    else:
        csv.write_csv(table, path)
        if path.suffix == ".gz":
            path.write_bytes(gzip.compress(path.read_bytes()))
        if path.stem == "utf16":
            path.write_bytes(path.read_bytes().decode().encode("utf-16"))


@pytest.mark.parametrize("name", ["a.csv", "utf16.csv", "a.jsonl", "a.json", "a.parquet", "a.gz"])
def test_plan_input_splits_large_file_evenly_without_loss(tmp_path, monkeypatch, name):
    monkeypatch.setattr(splitting, "TARGET_UNIT_SIZE", 60_000)
    write_large_file(tmp_path / name)
    plan = plan_input([str(tmp_path / name)], ReadOptions(), 3)
    tables = [pa.concat_tables(read_work_unit(pickle.loads(pickle.dumps(unit)))) for unit in plan.units]
    assert len(tables) == 6
    assert max(map(len, tables)) < 1.2 * min(map(len, tables))
    combined_table = pa.concat_tables(tables)
    assert combined_table["text"].to_pylist() == TEXTS
    assert combined_table["row"][-1].as_py() == (
        2000 if name.endswith(("json", "jsonl", "parquet")) else 4000
    )


def test_plan_input_combines_small_files_into_one_unit(write_file, tmp_path):
    for index in range(20):
        write_file(f"text\nRoom {index} was good.\n", f"{index}.csv")
    (unit,) = plan_input([str(tmp_path)], ReadOptions(), 4).units
    assert [len(table) for table in read_work_unit(unit)] == [20]


def test_plan_input_lists_files_without_reviews_as_skipped(write_file, tmp_path):
    non_review_files = {
        "README.txt": "These are our reviews. They are very good.",
        "hotel.rar": b"Rar!\x1a\x07\0" + bytes(range(256)),
        "logo.png": b"\x89PNG\r\n\x1a\n" + bytes(range(256)),
        "empty.csv": "",
        "header.csv": "text,rating\n",
        "hotels.csv": "name,city,stars,reviews\nInn,Leeds,3,120\n",
        "products.csv": "name,description\nA,It is a kettle.\nB,This is a pan.\n",
        "labels.json": '["a", "b"]',
        "index.html": "<html><p>Welcome</p></html>",
    }
    for name, content in {**non_review_files, "reviews.csv": "text\nGood room.\n"}.items():
        write_file(content, name)
    plan = plan_input([str(tmp_path)], ReadOptions(), 1)
    assert {file.name for file in plan.skipped_files} == {str(tmp_path / name) for name in non_review_files}
    assert plan.record_count == 1


def test_plan_input_rejects_file_with_unrecognized_prose_column(read_records, write_file, tmp_path):
    write_file("text\nGood room.\n", "a.csv")
    write_file("guest,said\nAnn,The room was good.\nBo,The bed was not.\n", "b.csv")
    with pytest.raises(InputError, match=r"b\.csv.*Candidates: 'said'"):
        read_records(tmp_path)


def test_plan_input_reports_cause_of_empty_input(read_records, write_file, tmp_path):
    with pytest.raises(InputError, match="no files to read"):
        read_records(tmp_path)
    with pytest.raises(InputError, match=r"reviews\.csv: an empty file"):
        read_records(write_file(""))


def test_read_work_unit_rejects_file_changed_after_planning(write_file):
    (unit,) = plan_input([str(write_file("text\nGood room.\n"))], ReadOptions(), 1).units
    write_file("text\n")
    with pytest.raises(InputError, match="changed while"):
        list(read_work_unit(unit))


def test_plan_input_rejects_unsupported_spreadsheet(tmp_path):
    (tmp_path / "monday.csv").write_text("text\nThe room was clean.\n")
    (tmp_path / "tuesday.XLS").write_bytes(b"\xd0\xcf\x11\xe0" + bytes(500))
    with pytest.raises(InputError, match=r"tuesday\.XLS.*save any reviews as XLSX"):
        plan_input([str(tmp_path)], ReadOptions(), 1)


@pytest.mark.parametrize(("name", "signature"), [("a.rar", b"Rar!\x1a\x07\0"), ("a", b"7z\xbc\xaf'\x1c\0\4")])
def test_plan_input_rejects_unsupported_archive_on_append(write_file, name, signature):
    with pytest.raises(InputError, match="archive's format is unsupported"):
        plan_input([str(write_file(signature + bytes(100), name))], ReadOptions(), 1, PreviousInputs())
