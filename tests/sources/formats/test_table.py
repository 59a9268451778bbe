import datetime
import pickle

import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import opinionflow
from opinionflow.errors import InputError
from opinionflow.sources.formats.table import TableReader, convert_to_arrow
from opinionflow.sources.options import ReadOptions
from opinionflow.sources.planner import plan_input
from opinionflow.sources.reader import read_work_unit

COLUMNS = {
    "review_id": [9001, None, None, 9004],
    "hotel": ["Inn", None, "Inn", "Lodge"],
    "date": [datetime.datetime(2024, 3, day, 23) if day else None for day in (1, 0, 3, 4)],
    "rating": [4.1, None, 2.0, 5.0],
    "text": ["The room was lovely.", None, "The wifi was slow.", "The staff were kind."],
}
FIELDS = ("review_id", "entity", "date", "rating", "text")


def plan_table(table, worker_count=1):
    return plan_input(["<table 1>"], ReadOptions(), worker_count, table=TableReader(convert_to_arrow(table)))


def read_plan(plan, *fields):
    tables = [table for unit in plan.units for table in read_work_unit(unit)]
    return [tuple(record.values()) for record in pa.concat_tables(tables).select(fields).to_pylist()]


@pytest.mark.parametrize(
    "table",
    [
        pd.DataFrame(COLUMNS, index=[7, 5, 3, 1]).astype({"hotel": "category", "rating": "float32"}),
        pd.DataFrame(COLUMNS).set_index(["hotel", "review_id"]),
        pd.DataFrame(COLUMNS | {"review_id": [9001, None, None, "9004"]}).assign(
            date=lambda frame: frame["date"].dt.to_period("D")
        ),
        pd.DataFrame(COLUMNS).assign(date=lambda frame: frame["date"].dt.tz_localize("America/Denver")),
        pd.DataFrame(COLUMNS).assign(band=lambda frame: pd.cut(frame["rating"], 2)),
        pl.DataFrame(COLUMNS).cast({"hotel": pl.Categorical}),
        pl.DataFrame(COLUMNS).with_columns(tags=pl.lit([], pl.List(pl.Categorical))),
        pa.table(COLUMNS),
        pa.record_batch(COLUMNS),
    ],
)
def test_table_reader_matches_csv_file(table, read_records, write_file):
    path = write_file(pd.DataFrame(COLUMNS).astype({"review_id": "Int64"}).to_csv(index=False))
    plan = plan_table(table)
    assert read_plan(plan, *FIELDS) == read_records(path, fields=" ".join(FIELDS))
    assert read_plan(plan, "row") == [(1,), (3,), (4,)]


def test_work_units_carry_only_their_own_rows():
    texts = [f"Room {number} was clean, and the staff were kind to us." for number in range(8000)]
    plan = plan_table(pl.DataFrame({"text": texts}), worker_count=4)
    assert read_plan(plan, "row", "text") == list(enumerate(texts, 1))
    assert max(len(pickle.dumps(unit)) for unit in plan.units) < sum(map(len, texts)) / 3
    assert [unit.locations for unit in plan.units] == [[]] * 4


@pytest.mark.parametrize(
    ("inputs", "message"),
    [
        (pl.LazyFrame(COLUMNS), "lazy query"),
        ([pa.table(COLUMNS)], "one table"),
        (pd.DataFrame({"text": []}), "no records"),
    ],
)
def test_run_rejects_unusable_table(inputs, message, tmp_path):
    with pytest.raises(InputError, match=message):
        opinionflow.run(inputs, tmp_path / "result")
    assert not (tmp_path / "result").exists()


def test_run_sets_row_index_of_tables_only(tmp_path, write_file):
    output = tmp_path / "result"
    opinionflow.run(write_file("text\nThe bed was hard.\n"), output)
    frame = pd.DataFrame(COLUMNS | {"guest": ["Ann Example", None, None, None]})
    opinionflow.run(frame[:3], output, append=True)
    results = opinionflow.run(frame, output, append=True)
    reviews = results.table("reviews").to_pylist()
    assert {review["text"]: review["row_index"] for review in reviews} == {
        "The bed was hard.": None,
        **{text: index for index, text in enumerate(COLUMNS["text"]) if text},
    }
    sources = sorted(review["source"] for review in reviews if review["row_index"] is not None)
    assert sources == ["<table 2>:1", "<table 2>:3", "<table 3>:4"]
    assert not any(b"Ann Example" in path.read_bytes() for path in output.rglob("*") if path.is_file())
