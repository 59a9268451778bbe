"""Tests of appends that fail partway, and of the recovery by the next append."""

import errno
import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest

import opinionflow
from opinionflow import storage
from tests.append_scenarios import ReviewRow, find_unreferenced_files, read_sorted_rows, write_rows

NEW_ROW = ReviewRow("f", text="A bad bed.")
# An append that blocks after it has mined its input and written one table part.
BLOCKING_APPEND_SCRIPT = """
import time, pytest, opinionflow, tests.append_scenarios
from opinionflow.results.store import ResultStore

def write_part_and_block(*arguments, write_part=ResultStore.write_part):
    print(write_part(*arguments), flush=True)
    time.sleep(600)

tests.append_scenarios.use_stub_executor(pytest.MonkeyPatch())
ResultStore.write_part = write_part_and_block
opinionflow.run("in/*.csv", "out", append=True)
"""


@pytest.fixture(autouse=True)
def new_input_file(workspace):
    write_rows(Path("in/2.csv"), [NEW_ROW])


def list_unreferenced_file_roots(workspace):
    """Return the top-level directory of each file that the initial manifest does not reference."""
    return [path.split("/")[0] for path in find_unreferenced_files(workspace.initial_results)]


def assert_result_intact_and_retry_succeeds(workspace, expected_mined_texts=()):
    results = opinionflow.open("out")
    assert results.manifest == workspace.initial_results.manifest
    row_counts = {name: len(results.table(name)) for name in results.manifest["tables"]}
    assert row_counts == results.manifest["counts"]["rows"]
    retry = workspace.run_append()
    assert (retry.exit_code, retry.mined_texts) == (0, list(expected_mined_texts))
    assert ("f", "bed") in read_sorted_rows("triplets", "review_id", "feature")
    assert not find_unreferenced_files(opinionflow.open("out"))


def test_append_holds_lock_until_killed(workspace):
    environment = os.environ | {"PYTHONPATH": str(Path(__file__).parents[3])}
    with subprocess.Popen(
        [sys.executable, "-c", BLOCKING_APPEND_SCRIPT], stdout=subprocess.PIPE, env=environment
    ) as driver:
        try:
            assert driver.stdout.readline().startswith(b"TablePart(")
            for command in (workspace.run_append(), workspace.run_command("forget", "out", "b")):
                assert (command.exit_code, "Another run is writing" in command.stderr) == (1, True)
        finally:
            driver.kill()
    assert set(list_unreferenced_file_roots(workspace)) == {"facts", "scratch", "tables"}
    assert_result_intact_and_retry_succeeds(workspace)


def test_append_does_not_reuse_interrupted_facts_for_changed_input(workspace):
    with pytest.MonkeyPatch.context() as monkeypatch:
        monkeypatch.setattr(
            "opinionflow.results.transaction.write_manifest", lambda *_: signal.raise_signal(signal.SIGTERM)
        )
        command = workspace.run_append()
    assert (command.exit_code, command.stderr.splitlines()[-1]) == (1, "opinionflow: Interrupted.")
    assert list_unreferenced_file_roots(workspace) == ["facts"]
    write_rows(Path("in/2.csv"), [NEW_ROW._replace(text="A good bed.")])
    assert_result_intact_and_retry_succeeds(workspace, expected_mined_texts=["A good bed."])


@pytest.mark.parametrize("failing_path", ["tables/summary", "manifest.json"])
def test_append_recovers_from_full_disk(workspace, monkeypatch, failing_path):
    original_replace = os.replace

    def replace_or_fail(source, destination):
        if failing_path in destination:
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
        original_replace(source, destination)

    with monkeypatch.context() as patch:
        patch.setattr(storage.os, "replace", replace_or_fail)
        with pytest.raises(Exception, match="No space left"):
            opinionflow.run("in/*.csv", "out", append=True)
    assert list_unreferenced_file_roots(workspace) == ["facts"]
    assert_result_intact_and_retry_succeeds(workspace)
