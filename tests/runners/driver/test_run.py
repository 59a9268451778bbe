"""Tests of `opinionflow run --append`."""

import gzip
import json
import shutil
from datetime import date
from pathlib import Path

import pytest

import opinionflow
from opinionflow.mining.methods import Method
from tests.append_scenarios import (
    ReviewRow,
    get_salient_features,
    read_sorted_rows,
    use_stub_executor,
    write_rows,
)

PARKING_ROWS = [ReviewRow(f"p{day}", text=f"Such bad parking on day {day}.") for day in range(9)]


def is_result_unchanged(workspace):
    return opinionflow.open("out").manifest == workspace.initial_results.manifest


def test_append_mines_only_new_and_changed_reviews_with_stored_settings(workspace):
    edited_row = ReviewRow("b", date="01/04/2024", text="A good room.")
    new_row = ReviewRow("f", date="02/04/2024", text="Bad bed")
    write_rows(Path("in/2.csv"), [edited_row, new_row])
    command = workspace.run_append("--json")
    summary, results = json.loads(command.stdout), opinionflow.open("out")
    assert command.mined_texts == [edited_row.text, new_row.text]
    assert [summary[key] for key in ("committed", "records", "new", "updated", "known")] == [True, 8, 1, 1, 6]
    assert (summary["commit"], summary["counts"]["reviews"]) == (results.manifest["commit"], 6)
    assert results.manifest["settings"] == workspace.initial_results.manifest["settings"]
    assert ("f", date(2024, 4, 2), "4") in read_sorted_rows("reviews", "review_id", "date", "kept_rating")
    triplets = read_sorted_rows("triplets", "review_id", "feature", "opinion")
    assert [row for row in triplets if row[0] == "b"] == [("b", "room", "good")]
    assert len(workspace.initial_results.table("reviews")) == 5  # the previous tables are still readable

    with pytest.MonkeyPatch.context() as monkeypatch:  # known files must not start a job
        monkeypatch.setattr("tests.append_scenarios.InProcessExecutor.run_job", None)
        command = workspace.run_append()
    assert command.exit_code == 0
    assert command.stdout.splitlines()[0] == "Nothing new: 8 records in 2 files: 8 known."
    assert opinionflow.open("out").manifest == results.manifest


def test_append_known_reviews_in_renamed_file_commits_nothing(workspace):
    Path("in/1.csv").rename("in/renamed.csv")
    command = workspace.run_append("--json")
    summary = json.loads(command.stdout)
    assert (command.exit_code, command.mined_texts) == (0, [])
    assert (summary["committed"], summary["known"], summary["timings"]) == (False, 6, None)
    assert is_result_unchanged(workspace)


def test_append_without_input_files_succeeds(workspace):
    shutil.rmtree("in")
    command = workspace.run_append()
    assert (command.exit_code, command.stdout.startswith("Nothing new: there is no file")) == (0, True)
    assert is_result_unchanged(workspace)

    shutil.rmtree("out")
    assert workspace.run_append().exit_code == 0
    assert read_sorted_rows("summary", "feature") == []
    write_rows(Path("in/1.csv"), PARKING_ROWS)
    assert workspace.run_append().stdout.startswith("Read 9 records in 1 file: 9 new.")
    assert read_sorted_rows("summary", "feature", "negative") == [("parking", 9)]


@pytest.mark.parametrize("content", [b"\0\1\2" * 99, gzip.compress(b"text\nA good room.\n" * 99)[:-12]])
def test_append_fails_on_unreadable_file(workspace, content):
    write_rows(Path("in/2.csv"), PARKING_ROWS)
    Path("in/3.csv").write_bytes(content)
    command = workspace.run_append()
    assert (command.exit_code, "in/3.csv" in command.stderr) == (2, True)
    assert is_result_unchanged(workspace)


def test_append_freezes_features_and_changes_them_without_extraction(workspace, monkeypatch):
    assert get_salient_features(workspace.initial_results) == ["room"]
    write_rows(Path("in/2.csv"), [*PARKING_ROWS, ReviewRow("f", text="A bad bed.")])
    frozen_mapping = dict(read_sorted_rows("triplets", "feature", "salient_feature"))
    with monkeypatch.context() as patch:  # simulate an upgrade that maps terms differently
        patch.setattr("opinionflow.mining.mapping.tables.map_terms", lambda terms, _: [None] * len(terms))
        assert "New candidates, which --rediscover would add: parking." in workspace.run_append().stdout
    assert get_salient_features(opinionflow.open("out")) == ["room"]
    mapping = dict(read_sorted_rows("triplets", "feature", "salient_feature"))
    assert mapping == frozen_mapping | {"parking": None}

    shutil.rmtree("in")
    assert workspace.run_append("--rediscover").mined_texts == []
    assert ("parking", 9) in read_sorted_rows("summary", "feature", "negative")
    assert opinionflow.open("out").manifest["candidates"] == []

    Path("features.txt").write_text("comfort: bed, room")
    assert workspace.run_append("--features", "features.txt").mined_texts == []
    assert set(read_sorted_rows("summary", "feature")) == {("comfort",)}
    assert workspace.run_append("--features", "features.txt").stdout.startswith("Nothing new")


def test_append_with_new_model_remines_stored_texts_without_input_files(workspace, monkeypatch):
    shutil.rmtree("in")
    write_rows(Path("in/2.csv"), PARKING_ROWS[:1])
    original_extractor = Method().load()

    def extract_with_new_rule(texts):
        return [
            result._replace(triplets=[triplet._replace(rule="new") for triplet in result.triplets])
            for result in original_extractor(texts)
        ]

    use_stub_executor(monkeypatch, extract_with_new_rule, model="upgraded")
    command = workspace.run_append()
    assert "Mined 6 stored records again, because the model has changed." in command.stdout
    assert len(command.mined_texts) == 7
    assert set(read_sorted_rows("triplets", "rule")) == {("new",)}
    assert opinionflow.open("out").manifest["model"] == {"method": "rules", "sha256": "upgraded"}


@pytest.mark.parametrize(
    ("options", "expected_message"),
    [
        (["--overwrite"], "Choose one"),
        (["--keep", "entity"], "made with --keep rating"),
        (["--group", "entity"], "made without --group"),
        (["--min-features", "5"], "Add --rediscover"),
        (["--rediscover", "--features", "in/1.csv"], "Choose one"),
    ],
)
def test_append_rejects_conflicting_options(workspace, options, expected_message):
    command = workspace.run_append(*options)
    assert (command.exit_code, expected_message in command.stderr) == (2, True)
    assert is_result_unchanged(workspace)


def test_append_and_forget_reject_newer_format(workspace):
    manifest_json = json.dumps(workspace.initial_results.manifest | {"format": 2})
    Path("out/manifest.json").write_text(manifest_json)
    for command in (workspace.run_append(), workspace.run_command("forget", "out", "b")):
        assert (command.exit_code, "format 2" in command.stderr, "Upgrade" in command.stderr) == (
            2,
            True,
            True,
        )
    assert Path("out/manifest.json").read_text() == manifest_json
