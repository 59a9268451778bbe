"""Test incremental loads over a random sequence of appends, edits and erasures."""

import shutil

import pytest

import opinionflow
from opinionflow.warehouse.tables import INCREMENTAL_TABLE_NAMES
from tests.append_scenarios import assert_matches_full_run, generate_scenario, run_scenario, use_stub_executor
from tests.warehouse.clients import read_result_tables


def find_scenario_that_erases_loaded_reviews():
    """Return the first seeded scenario whose last step forgets only reviews present after its second."""
    for seed in range(1000):
        steps = list(generate_scenario(seed))
        if set(steps[-1].forget_keys) <= {(row.entity, row.review_id) for row in steps[1].expected_rows}:
            return steps
    raise AssertionError("No seed erases a loaded review")


@pytest.fixture(scope="module")
def snapshots(tmp_path_factory):
    """Provide each step with a copy of its result. The last result must match a full run."""
    directory = tmp_path_factory.mktemp("scenario")
    with pytest.MonkeyPatch.context() as patch:
        use_stub_executor(patch)
        step_snapshots = [
            (step, shutil.copytree(results.directory, directory / f"step-{step_index}"))
            for step_index, (step, results) in enumerate(
                run_scenario(find_scenario_that_erases_loaded_reviews(), directory)
            )
        ]
        assert_matches_full_run(step_snapshots[-1][0], opinionflow.open(step_snapshots[-1][1]), directory)
    return step_snapshots


def group_rows_by_review(result_directory):
    reviews, tables = {}, read_result_tables(result_directory)
    for name in INCREMENTAL_TABLE_NAMES:
        for row in tables[name]:
            reviews.setdefault((row["entity"], row["review_id"]), []).append(row)
    return reviews


def test_load_sends_only_changes_across_random_appends(warehouse, snapshots):
    previous_rows, forgotten_keys, covered_statuses = {}, set(), set()
    for step_index, (step, result_directory) in enumerate(snapshots):
        forgotten_keys.update(step.forget_keys)
        if step_index == 2:  # simulate a missed load
            continue
        summary, current_rows = warehouse.load(result_directory), group_rows_by_review(result_directory)
        warehouse.assert_matches_result(result_directory)
        changed_keys = {key for key in current_rows if current_rows[key] != previous_rows.get(key)}
        assert (summary.reviews_sent, summary.reviews_removed) == (
            len(changed_keys),
            len(previous_rows.keys() - current_rows.keys()),
        )
        for name in ("reviews", "rejects", "opinionflow_digests"):
            assert not forgotten_keys & {
                (row["entity"], row["review_id"]) for row in warehouse.read_table(name)
            }
        keys_by_status = {
            "edited": changed_keys,
            "unchanged": current_rows.keys() - changed_keys,
            "erased": forgotten_keys,
        }
        covered_statuses |= {status for status, keys in keys_by_status.items() if keys & previous_rows.keys()}
        previous_rows = current_rows
    assert covered_statuses == {"edited", "unchanged", "erased"}
