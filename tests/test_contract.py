"""The documented interface. `contract.json` lists the released names: they may be extended, never removed."""

import argparse
import inspect
import json
import pkgutil
from annotationlib import Format
from pathlib import Path

import pytest

import opinionflow
from opinionflow.cli import main
from tests.evaluation_data import write_survey, write_triplets

CONTRACT = json.loads(Path(__file__).with_name("contract.json").read_text(encoding="utf-8"))
REVIEWS = Path(__file__).parents[1] / "examples" / "reviews.csv"


def list_key_paths(value, prefix=""):
    """Return the dotted path of every key in a JSON value. List items share their list's path."""
    if isinstance(value, list):
        return {path for item in value for path in list_key_paths(item, prefix)}
    if not isinstance(value, dict):
        return set()
    return {path for key in value for path in (prefix + key, *list_key_paths(value[key], f"{prefix}{key}."))}


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    return opinionflow.run(REVIEWS, tmp_path_factory.mktemp("result"))


@pytest.mark.parametrize(("name", "expected"), CONTRACT["parameters"].items())
def test_callable_accepts_documented_parameters(name, expected):
    parameters = inspect.signature(pkgutil.resolve_name(name), annotation_format=Format.STRING).parameters
    assert [parameter for parameter in parameters if parameter in expected] == expected


@pytest.mark.parametrize("name", CONTRACT["attributes"])
def test_documented_attribute_exists(name):
    assert pkgutil.resolve_name(name) is not None


@pytest.mark.parametrize(("command", "expected"), CONTRACT["flags"].items())
def test_command_accepts_documented_flags(command, expected, monkeypatch):
    flags = set()
    monkeypatch.setattr(
        argparse.ArgumentParser, "print_help", lambda parser: flags.update(parser._option_string_actions)
    )
    with pytest.raises(SystemExit):
        main([*command.split(), "--help"])
    assert set(expected) <= flags


@pytest.mark.parametrize(("table_name", "expected"), CONTRACT["columns"].items())
def test_table_has_documented_columns(results, table_name, expected):
    types = {field.name: str(field.type) for field in results.table(table_name).schema}
    assert expected.items() <= types.items()


def test_manifest_has_documented_keys(results):
    stored = json.loads(Path(results.directory, "manifest.json").read_text(encoding="utf-8"))
    assert stored == results.manifest
    assert set(CONTRACT["manifest"]) <= list_key_paths(stored)
    assert results.changes.keys() >= results.manifest["changes"].keys()


@pytest.mark.parametrize(("command", "expected"), CONTRACT["json"].items())
def test_json_output_has_documented_keys(results, command, expected, tmp_path, capsys):
    arguments = {
        "run": [REVIEWS, "--output", results.directory, "--append"],
        "load": [results.directory, "--to", f"duckdb:///{tmp_path}/reviews.duckdb"],
        "analyze": ["The room was lovely."],
        "evaluate triplets": [write_triplets(tmp_path / "set.jsonl")],
        "evaluate survey": [write_survey(tmp_path)],
    }[command]
    assert main([*command.split(), *map(str, arguments), "--json"]) == 0
    assert set(expected) <= list_key_paths(json.loads(capsys.readouterr().out))
