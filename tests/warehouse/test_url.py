"""Test URL parsing. No test opens a connection."""

import sys

import pytest

import opinionflow
from opinionflow import InputError, OpinionflowError
from opinionflow.warehouse.url import parse_database_url
from tests.stored_results import store_result


@pytest.mark.parametrize(
    ("url", "expected_location"),
    [
        ("postgresql://ann:hunter2@db.example:5433/shop?sslmode=require", "db.example:5433/shop"),
        ("postgres://ann:hun%40ter2@[::1]/shop", "[::1]/shop"),
        ("postgresql://ann:hun?ter2#@one:1,two:2/shop", "one:1,two:2/shop"),
        ("postgresql:///shop?password=hunter2", "/shop"),
    ],
)
def test_parse_database_url_redacts_password(url, expected_location):
    parsed_url = parse_database_url(url)
    assert (parsed_url.display_url, parsed_url.target) == (f"postgresql://{expected_location}", url)
    assert "ter2" not in repr(parsed_url) + str(parsed_url.build_load_error(f"cannot use {url}"))


@pytest.mark.parametrize(
    "url",
    [
        "postgresql://ann:hun@ter2@db.example/shop",
        "postgresql://ann:hun/ter2@db.example/shop",
        "postgresql://ann:12/ter2@db.example/shop",
        "postgresql://ann:hun%ter2@db.example/shop",
        "postgresql://ann:hun ter2@db.example/shop",
        "postgresql://ann:hunter2",
        "postgresql://db.example/shop?password=hun&ter2",
        "mysql://ann:hunter2@db.example/shop",
        "host=db.example password=hunter2",
        "bigquery://ann:hunter2@project/dataset",
        "bigquery://project/data`set",
        "duckdb://file.db",
        "duckdb:///:memory:",
        "",
    ],
)
def test_parse_database_url_rejects_invalid_url_without_quoting_it(url):
    with pytest.raises(InputError) as raised:
        parse_database_url(url)
    assert "ter2" not in str(raised.value)


def test_parse_database_url_resolves_relative_and_absolute_duckdb_paths(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert parse_database_url("duckdb:///a/b.db").target == f"{tmp_path}/a/b.db"
    assert parse_database_url("duckdb:////a/b.db").target == "/a/b.db"


@pytest.mark.parametrize(("url", "schema"), [("bigquery://p/d", "other"), ("duckdb:///a.db", "é" * 32)])
def test_parse_database_url_rejects_invalid_schema(url, schema):
    with pytest.raises(InputError, match="--schema"):
        parse_database_url(url, schema)


def test_load_names_missing_extra(result_directory, monkeypatch):
    monkeypatch.setitem(sys.modules, "opinionflow.warehouse.backends.bigquery", None)
    with pytest.raises(OpinionflowError, match=r"pip install '\.\[bigquery\]'"):
        opinionflow.load(store_result(result_directory, []), "bigquery://project/dataset")
