import shutil
from pathlib import Path

import pytest

import opinionflow
from opinionflow.cli import main
from opinionflow.mining.mapping import map_terms, parse_feature_list
from opinionflow.mining.mapping.feature_list import select_group_features
from tests.append_scenarios import ReviewRow, use_stub_executor, write_rows
from tests.tables import assert_same_tables


def print_features(directory, capsys):
    assert main(["features", str(directory)]) == 0
    return capsys.readouterr().out


@pytest.mark.parametrize("group", [None, "entity"])
def test_features_output_reproduces_result(group, tmp_path, monkeypatch, capsys):
    use_stub_executor(monkeypatch)
    texts = ["A good room. A bad bed.", "A bad room.", "A good breakfast."]
    rows = [
        ReviewRow(f"r{index}", "Inn: #1" if index < 2 else "Ritz", text=text)
        for index, text in enumerate(texts)
    ]
    path = write_rows(tmp_path / "reviews.csv", rows)
    discovered = opinionflow.run(path, tmp_path / "discovered", group=group)
    text = print_features(tmp_path / "discovered", capsys)
    assert f"# 2 opinions: room 2\n{'[Inn: #1] ' if group else ''}room\n" in text
    listed = opinionflow.run(path, tmp_path / "listed", group=group, features=text.splitlines())
    assert_same_tables(listed, discovered)
    assert print_features(tmp_path / "listed", capsys) == text


def test_features_output_reproduces_mapping_of_released_result(tmp_path, capsys):
    directory = shutil.copytree(Path(__file__).parents[1] / "results/format-1/result", tmp_path / "result")
    features = parse_feature_list(print_features(directory, capsys))
    results = opinionflow.open(directory)
    groups = {row["review_id"]: row.get("group") for row in results.table("reviews").to_pylist()}
    triplets = [row for row in results.table("triplets").to_pylist() if row["feature"]]
    assert any(row["salient_feature"] for row in triplets)
    for row in triplets:
        group_features = select_group_features(features, groups[row["review_id"]])
        assert map_terms([row["feature"]], group_features) == [row["salient_feature"]]
