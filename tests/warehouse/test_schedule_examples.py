"""Run the command in `examples/schedule/crontab` with the variables that the file sets."""

import json
import os
import subprocess
import sysconfig
from pathlib import Path

from tests.warehouse.clients import DuckDBClient

EXAMPLES_DIRECTORY = Path(__file__).parents[2] / "examples"


def test_crontab_prints_output_only_on_failure(tmp_path):
    lines = (EXAMPLES_DIRECTORY / "schedule" / "crontab").read_text().splitlines()
    variables = dict(line.split("=", 1) for line in lines if line[:1].isupper())
    variables |= {"PATH": f"{sysconfig.get_path('scripts')}:{os.defpath}", "REVIEWS_DIR": str(tmp_path)}
    command = lines[-1].split(maxsplit=5)[5]
    assert "%" not in command  # cron treats % as a newline

    def run_cron_command():
        process = subprocess.run(
            command, shell=True, env=os.environ | variables, capture_output=True, text=True
        )
        return process.returncode, process.stdout + process.stderr

    (tmp_path / "incoming").mkdir()
    (tmp_path / "incoming" / "figures.csv").write_text("a,b\n1,2\n")  # an input with no review text
    assert run_cron_command() == (0, "")
    run_summary, load_summary = map(json.loads, (tmp_path / "summaries.jsonl").read_text().splitlines())
    assert (run_summary["passed_over"][0]["file"], load_summary["changed"]) == ("incoming/figures.csv", True)
    assert DuckDBClient(tmp_path / "reviews.duckdb").query("SELECT result_commit FROM opinionflow_loads") == [
        {"result_commit": run_summary["commit"]}
    ]

    (tmp_path / "results" / "manifest.json").write_text("{")
    exit_code, output = run_cron_command()
    assert exit_code != 0
    assert "manifest.json" in output
