import json
from pathlib import Path

import msgspec

from opinionflow.sources.inference.history import SchemaHistory
from opinionflow.sources.inference.schema_groups import group_files_by_schema
from opinionflow.sources.options import ReadOptions
from opinionflow.sources.planner import PreviousInputs, plan_input

FORMAT_1_MANIFEST = json.loads(
    (Path(__file__).parents[2] / "results/format-1/result/manifest.json").read_text()
)


def serialize(value):
    return json.loads(msgspec.json.encode(value))


def test_schema_history_round_trips_format_1():
    stored = FORMAT_1_MANIFEST["habits"]
    assert stored["headers"]
    assert serialize(msgspec.convert(stored, SchemaHistory)) == stored


def test_read_options_round_trips_format_1():
    settings = FORMAT_1_MANIFEST["settings"]
    expected = {key: settings[key] for key in ("columns", "keep", "group", "date_order", "rating_scale")}
    assert serialize(msgspec.convert(settings, ReadOptions)).items() >= expected.items()


def test_plan_records_serialize_with_format_1_keys(write_file, tmp_path):
    path = write_file("Review,Guest,Date,Score\nGood room.,Sam,13/01/2024,9\n")
    empty_path = write_file("", "empty.csv")
    plan = plan_input([str(tmp_path)], ReadOptions(), 1)
    used_columns = {"text": ["Review"], "date": ["Date"], "rating": ["Score"]}
    assert serialize(group_files_by_schema(plan)) == [
        {
            "example": str(path),
            "files": 1,
            "format": "csv",
            "used": used_columns,
            "unused": ["Guest"],
            "encoding": None,
        }
    ]
    assert serialize(plan.skipped_files) == [{"file": str(empty_path), "reason": "an empty file"}]
    assert list(serialize(plan.schema_history)["headers"].values()) == [
        {
            "columns": [{"text": "Review", "date": "Date", "rating": "Score"}],
            "date_order": ["dmy"],
            "rating_scale": [10],
            "names": ["Review", "Guest", "Date", "Score"],
            "provisional": True,
        }
    ]


def test_plan_input_reuses_previous_date_order_and_rating_scale(write_file):
    first_path = write_file("text,date,rating\nGood room.,01/13/2024,9\n", "first.csv")
    second_path = write_file("text,date,rating\nBad room.,01/02/2024,2\n", "second.csv")
    history = plan_input([str(first_path)], ReadOptions(), 1).schema_history
    (file,) = plan_input([str(second_path)], ReadOptions(), 1, PreviousInputs(schema_history=history)).files
    assert (file.schema.date_order, file.schema.rating_scale) == ("mdy", 10)
