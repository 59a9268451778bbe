import os
from pathlib import Path

import pytest

import opinionflow
from opinionflow.errors import InputError
from tests.append_scenarios import (
    assert_matches_full_run,
    find_unreferenced_files,
    generate_scenario,
    get_salient_features,
    run_scenario,
    use_stub_executor,
)
from tests.identity_jobs import find_files_containing, use_identity_executor
from tests.runners.driver.identity_model import IdentityModel, Review


@pytest.mark.parametrize("seed", range(int(os.environ.get("SEEDS", 1))))
def test_append_random_scenario_matches_full_run(tmp_path, monkeypatch, seed):
    use_stub_executor(monkeypatch)
    feature_lists, changes_by_step, facts_file_counts = [], [], []
    steps = generate_scenario(seed, step_count=5)
    for step_number, (step, results) in enumerate(run_scenario(steps, tmp_path), 1):
        feature_lists.append(get_salient_features(results))
        changes_by_step.append(results.changes)
        facts_file_counts.append(len(results.manifest["facts"]))
        assert not find_unreferenced_files(results)
        if step_number == 2:
            use_stub_executor(monkeypatch, model="upgraded")
        if step_number == 5:
            assert_matches_full_run(step, results, tmp_path)
    assert feature_lists == [feature_lists[0]] * 5
    assert facts_file_counts[-1] < 5  # small files were compacted
    for key in ("new", "updated", "known", "erased", "remined"):
        assert any(changes[key] for changes in changes_by_step), key


@pytest.mark.parametrize("seed", range(int(os.environ.get("SEEDS", 3))))
def test_random_exports_match_identity_model(tmp_path, monkeypatch, seed):
    monkeypatch.chdir(tmp_path)
    use_identity_executor(monkeypatch, partition_count=3 if seed % 3 == 2 else 1)
    model = IdentityModel(seed)
    for number, operation in enumerate(model.generate_operations(7)):
        if operation.forget_key:
            entity, review_id = operation.forget_key
            results = opinionflow.forget("out", review_id, entity=entity)
        else:
            path = Path(operation.name.format(number))
            path.write_text(operation.content)
            if operation.id_prefix:
                with pytest.raises(InputError, match="--id-prefix"):
                    opinionflow.run(path, "out", append=True)
            results = opinionflow.run(path, "out", append=True, id_prefix=operation.id_prefix)
        reviews = [
            Review(**row)._replace(
                date=str(row["date"]), review_id="" if row["entity"] == "Acme" else row["review_id"]
            )
            for row in results.table("reviews", Review._fields).to_pylist()
        ]
        assert sorted(reviews) == model.list_expected_reviews()
    assert [path for word in model.erased_words for path in find_files_containing(word)] == []
