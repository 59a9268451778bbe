"""Compatibility with a result that release 0.1.0 stored. Never regenerate it: users have such results.

It was built by appending 1.csv with `--group kind --keep country`, forgetting h-three and appending 2.csv.
"""

import shutil
from datetime import date
from pathlib import Path

import pytest

import opinionflow
from opinionflow.results.schemas import TABLE_COLUMNS
from tests.append_scenarios import (
    find_unreferenced_files,
    get_salient_features,
    read_sorted_rows,
    use_stub_executor,
)

FIXTURE_DIRECTORY = Path(__file__).parent / "format-1"
THIRD_FILE_CONTENT = """review_id,hotel,kind,country,date,rating,title,text
h-four,Harbour Inn,inn,IT,03/05/2024,2,,A bad room and bad parking.
"""
REVIEW_COLUMNS = ("review_id", "date", "country", "group", "text")


@pytest.fixture(autouse=True)
def fixture_copy(tmp_path, monkeypatch):
    shutil.copytree(FIXTURE_DIRECTORY / "result", tmp_path / "out")
    # The input paths differ from the stored ones, so an append reads the files and compares the records.
    shutil.copytree(FIXTURE_DIRECTORY / "incoming", tmp_path / "in")
    monkeypatch.chdir(tmp_path)


def test_format_1_result_opens():
    results = opinionflow.open("out")
    row_counts = {name: len(results.table(name)) for name in results.manifest["tables"]}
    assert row_counts == results.manifest["counts"]["rows"]
    assert ("h-two", "They moved us to a good room.") in read_sorted_rows("reviews", "review_id", "text")


def test_format_1_result_accepts_append_with_another_model(monkeypatch):
    use_stub_executor(monkeypatch)
    previous = opinionflow.open("out")
    previous_features = get_salient_features(previous)
    previous_reviews = read_sorted_rows("reviews", *REVIEW_COLUMNS)
    Path("in/3.csv").write_text(THIRD_FILE_CONTENT)
    results = opinionflow.run("in", "out", append=True)

    counts = [results.changes[key] for key in ("new", "updated", "known", "forgotten", "remined")]
    assert counts == [1, 0, 5, 1, 5]
    new_review = ("h-four", date(2024, 5, 3), "IT", "inn", "A bad room and bad parking.")
    assert read_sorted_rows("reviews", *REVIEW_COLUMNS) == sorted([*previous_reviews, new_review])
    assert read_sorted_rows("rejects", "review_id", "reason") == [
        ("h-blank", "empty"),
        ("h-two", "superseded"),
    ]
    assert ("inn", "room", 2, 1) in read_sorted_rows("summary", "group", "feature", "positive", "negative")
    assert get_salient_features(results) == previous_features
    assert results.manifest["id"] == previous.manifest["id"]
    assert results.manifest["tables"].keys() == TABLE_COLUMNS.keys()
    assert not find_unreferenced_files(results)
