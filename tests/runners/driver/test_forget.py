import json
from pathlib import Path

import pytest

import opinionflow
from tests.append_scenarios import INITIAL_ROWS, LONG_TEXT, ReviewRow, read_sorted_rows, write_rows
from tests.identity_jobs import find_files_containing


def test_forget_erases_review_from_all_files_and_blocks_reingestion(workspace):
    versions = [
        ReviewRow("secret-id", date=f"2024-05-0{day}", text=f"A bad room, says Quentin {day}.")
        for day in (1, 2, 3)
    ]
    french_row = ReviewRow("reject", text="Quentin est très déçu de la chambre et du lit.")
    write_rows(Path("in/2.csv"), [*versions[:2], french_row])
    workspace.run_append()
    # Simulate the unreferenced files of an earlier or killed append.
    for directory in ("facts", "tables/reviews"):
        content = find_files_containing("Quentin")[0].read_bytes()
        Path(f"out/{directory}/of-{'0' * 32}.parquet").write_bytes(content)

    command = workspace.run_command("forget", "out", "secret-id", "reject")
    assert (command.exit_code, command.mined_texts) == (0, [])
    assert command.stdout.startswith("Erased 2 reviews.")
    assert find_files_containing("Quentin") == find_files_containing("secret-id") == []
    expected_row_counts = workspace.initial_results.manifest["counts"]["rows"]
    assert opinionflow.open("out").manifest["counts"]["rows"] == expected_row_counts
    assert workspace.run_command("forget", "out", "secret-id").stdout.startswith("Already forgotten.")

    write_rows(Path("in/3.csv"), versions)
    command = workspace.run_command("run", "in", "--output", "out", "--overwrite", "--json")
    assert (json.loads(command.stdout)["forgotten"], find_files_containing("Quentin")) == (6, [])


def test_forget_erases_duplicates_and_reports_copies(workspace):
    command = workspace.run_command("forget", "out", "c")
    assert "Erased 2 reviews." in command.stdout
    assert "The same text stays in 1 other review:\n  e of Ritz" in command.stdout
    reviews = read_sorted_rows("reviews", "text", "entity", "copy")
    assert [row for row in reviews if row[0] == LONG_TEXT] == [(LONG_TEXT, "Ritz", False)]
    assert read_sorted_rows("rejects", "review_id") == []


def test_forget_json_reports_same_text_without_storing_it(workspace):
    summary = json.loads(workspace.run_command("forget", "out", "c", "--json").stdout)
    assert (summary["erased"], summary["same_text"]) == (2, [{"entity": "Ritz", "review_id": "e"}])
    stored_changes = json.loads(Path("out/manifest.json").read_text())["changes"]
    assert (stored_changes["erased"], "same_text" in stored_changes) == (2, False)


def test_forget_all_reviews_leaves_empty_tables(workspace):
    for entity in ("Ritz", "Inn"):
        review_ids = [row.review_id for row in INITIAL_ROWS if row.entity == entity]
        results = opinionflow.forget("out", review_ids, entity=entity)
    assert set(results.manifest["counts"]["rows"].values()) == {0}
    assert find_files_containing("room") == []


@pytest.mark.parametrize(
    ("arguments", "expected_message"),
    [
        (["out", "b", "nobody"], "No review has the id 'nobody'"),
        (["out", "a"], "'Inn', 'Ritz'"),
        (["out", "b", "--entity", "Ritz"], "No review of 'Ritz'"),
        (["in", "b"], "no finished run"),
    ],
)
def test_forget_invalid_request_erases_nothing(workspace, arguments, expected_message):
    command = workspace.run_command("forget", *arguments)
    assert (command.exit_code, expected_message in command.stderr) == (2, True)
    assert opinionflow.open("out").manifest == workspace.initial_results.manifest
