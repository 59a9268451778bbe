"""Test `opinionflow report` and `write_report` end to end."""

import re
from datetime import date
from pathlib import Path

import pyarrow.parquet as pq
import pytest

import opinionflow
from opinionflow.cli import main
from opinionflow.report import render
from tests.report.synthetic_results import ALDER, ROYAL, TINY, copy_results


@pytest.fixture
def run_report_command(tmp_path, monkeypatch, capsys):
    """Return a function that writes r.html in `tmp_path`, and returns the exit code, stdout and stderr."""
    monkeypatch.chdir(tmp_path)

    def run_command(result_directory, *options):
        return main(["report", str(result_directory), "--output", "r.html", *options]), *capsys.readouterr()

    return run_command


def copy_with_empty_tables(results, directory, *table_names):
    table_paths = copy_results(results, directory).typed_manifest.table_paths
    for path in (directory / path for name in table_names for path in table_paths[name]):
        pq.write_table(pq.read_table(path)[:0], path)
    return directory


def test_report_command_and_api_write_identical_file(hotel_results, run_report_command, tmp_path):
    options = ["--entity", ALDER, "--entity", ROYAL, "--by", "brand", "--since", "2024-02-01"]
    exit_code, stdout, _ = run_report_command(hotel_results.directory, *options)
    assert (exit_code, "r.html" in stdout) == (0, True)
    opinionflow.write_report(
        hotel_results, "new/p.html", entities=[ALDER, ROYAL], by="brand", since=date(2024, 2, 1)
    )
    assert sorted(path.name for path in tmp_path.rglob("*")) == ["new", "p.html", "r.html"]
    assert Path("r.html").read_bytes() == Path("new/p.html").read_bytes()
    assert hotel_results.directory not in Path("r.html").read_text()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--entity", "alder"], f"Did you mean '{ALDER}'?"),
        (["--entity", TINY, "Cafe Royal"], f"Did you mean '{ROYAL}'?"),
        (["--by", "city"], "Choose from brand, app_version, or run the job again with --keep city."),
        (["--since", "01/02/2024"], "--since '01/02/2024' is not a date. Use the form YYYY-MM-DD."),
        (["--until", "2020-01-01"], "none of the reviews. They date from 2024-01-01 to 2024-12-15."),
        (["--output", "in.csv"], "must end in .html"),
    ],
)
def test_report_invalid_option_preserves_existing_file(hotel_results, run_report_command, options, message):
    Path("r.html").write_text("existing")
    exit_code, _, stderr = run_report_command(hotel_results.directory, *options)
    assert (exit_code, Path("r.html").read_text()) == (2, "existing")
    assert message in stderr


def test_report_rejects_missing_or_empty_result(hotel_results, run_report_command, tmp_path):
    table_names = hotel_results.typed_manifest.table_paths
    for directory, message in [
        ("missing", "contains no finished run"),
        (copy_with_empty_tables(hotel_results, tmp_path / "empty", *table_names), "contains no reviews"),
    ]:
        exit_code, _, stderr = run_report_command(directory)
        assert exit_code == 2
        assert message in stderr


def test_report_over_size_limit_drops_only_quotes(hotel_results, run_report_command, monkeypatch):
    def list_data_blocks():
        return re.findall(r'id="(?!quotes|excerpts)[\w.]+">[\w+/=]+<', Path("r.html").read_text())

    run_report_command(hotel_results.directory)
    max_bytes, expected = Path("r.html").stat().st_size - 200, list_data_blocks()
    monkeypatch.setattr(render, "MAX_REPORT_BYTES", max_bytes)
    monkeypatch.setattr(render, "MIN_QUOTES", 1)
    run_report_command(hotel_results.directory)
    assert Path("r.html").stat().st_size <= max_bytes
    assert list_data_blocks() == expected != []
