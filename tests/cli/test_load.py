import json

import pytest

from opinionflow.cli import main
from tests.stored_results import make_review, store_result


@pytest.fixture(autouse=True)
def result_directory(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return store_result(tmp_path / "results", [make_review(1), make_review(2)])


def test_load_prints_text_or_json_summary(result_directory, capsys):
    command = ["load", "results", "--to", "duckdb:///new/reviews.db"]
    assert main(command) == 0
    assert "sent 2 of 2 reviews, and removed 0." in capsys.readouterr().out
    assert main(command) == 0
    assert "Nothing to load: duckdb:///new/reviews.db (schema main)" in capsys.readouterr().out

    store_result(result_directory, [make_review(2), make_review(3)])
    assert main([*command, "--json"]) == 0
    (line,) = capsys.readouterr().out.splitlines()
    summary = json.loads(line)
    assert (summary["changed"], summary["number"]) == (True, 2)
    assert (summary["reviews_sent"], summary["reviews_removed"]) == (1, 1)
    assert summary.keys() == {
        "warehouse",
        "schema",
        "number",
        "changed",
        "seconds",
        "reviews",
        "reviews_sent",
        "reviews_removed",
        "rows_sent",
    }
    assert (summary["rows_sent"]["triplets"], summary["rows_sent"]["authorities"]) == (1, 2)


def test_load_reads_url_from_environment(monkeypatch, capsys):
    monkeypatch.delenv("OPINIONFLOW_WAREHOUSE_URL", raising=False)
    assert main(["load", "results"]) == 2
    assert "Add --to URL, or set OPINIONFLOW_WAREHOUSE_URL" in capsys.readouterr().err
    monkeypatch.setenv("OPINIONFLOW_WAREHOUSE_URL", "duckdb:///default.db")
    for options, file_name in (([], "default.db"), (["--to", "duckdb:///given.db"], "given.db")):
        assert main(["load", "results", *options]) == 0
        assert f"Loaded duckdb:///{file_name}" in capsys.readouterr().out


def test_load_never_echoes_misplaced_password(capsys):
    assert main(["load", "postgresql://ann:hunter2@db.example/shop", "--to", "duckdb:///a.db"]) == 2
    with pytest.raises(SystemExit):
        main(["load", "results", "--to", "host=db.example", "password=hunter2", "--password=hunter2"])
    errors = capsys.readouterr().err
    assert "unrecognized arguments: *** --password" in errors
    assert "hunter2" not in errors
