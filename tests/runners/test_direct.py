"""End-to-end tests of DirectRunner, with real worker processes."""

import csv
import os
import random
import signal
import subprocess
import sys
import time
from pathlib import Path

import psutil
import pytest

import opinionflow
from tests.tables import assert_same_tables

EXAMPLE_REVIEWS_PATH = Path(__file__).parents[2] / "examples" / "reviews.csv"


def write_reviews(path, review_count, shuffle_seed=0):
    """Write `review_count` reviews of three example texts each, plus 20 duplicates and 20 copies."""
    with EXAMPLE_REVIEWS_PATH.open(newline="") as file:
        examples = list(csv.DictReader(file))
    rng = random.Random(1)
    rows = [
        (row["entity"], row["date"], " ".join(example["text"] for example in rng.sample(examples, 3)))
        for row in rng.choices(examples, k=review_count)
    ]
    rows += rows[:20] + [("Elsewhere", *row[1:]) for row in rows[20:40]]
    random.Random(shuffle_seed).shuffle(rows)
    with path.open("w", newline="") as file:
        csv.writer(file).writerows([("entity", "date", "text"), *rows])
    return path


def wait_until(condition):
    for _ in range(1200):
        if condition():
            return
        time.sleep(0.05)
    pytest.fail("The condition was not met within 60 s.")


def has_exited(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def get_listening_hosts(processes):
    return {
        connection.laddr.ip
        for process in processes
        for connection in process.net_connections()
        if connection.status == psutil.CONN_LISTEN
    }


@pytest.mark.parametrize("method", ["learned", "rules"])
def test_run_is_independent_of_worker_count_and_row_order(tmp_path, monkeypatch, method):
    # Workers must not import from the working directory.
    (tmp_path / "opinionflow").mkdir()
    (tmp_path / "opinionflow" / "__init__.py").write_text("raise SystemExit(3)")
    monkeypatch.chdir(tmp_path)
    serial_results = opinionflow.run(write_reviews(tmp_path / "a.csv", 700), "one", method=method, workers=1)
    monkeypatch.setattr("opinionflow.runners.driver.job._MIN_PARTITION_BYTES", 1)
    shuffled_path = write_reviews(tmp_path / "b.csv", 700, shuffle_seed=1)
    parallel_results = opinionflow.run(shuffled_path, "two", method=method, workers=2)
    manifest = parallel_results.manifest
    assert manifest["timings"]["workers"] == 2
    assert (manifest["counts"]["rejects"], manifest["counts"]["copies"]) == (20, 20)
    assert_same_tables(parallel_results, serial_results)


def test_run_defaults_to_one_worker_for_small_input(tmp_path, monkeypatch):
    monkeypatch.setattr("opinionflow.runners.executor.get_cpu_count", lambda: 4)
    results = opinionflow.run(write_reviews(tmp_path / "a.csv", 700), tmp_path / "out")
    assert results.manifest["timings"]["workers"] == 1


@pytest.fixture
def running_job(tmp_path):
    """Start a two-worker job, and yield its driver process and the driver's descendants."""
    input_path = write_reviews(tmp_path / "in.csv", 700)
    arguments = ["run", input_path, "--output", tmp_path / "out", "--workers", "2"]
    driver = psutil.Popen(
        [sys.executable, "-m", "opinionflow", *arguments], stderr=subprocess.PIPE, text=True
    )
    with driver:
        try:
            wait_until(lambda: len(driver.children(recursive=True)) == 3 or driver.poll() is not None)
            descendants = driver.children(recursive=True)
            wait_until(lambda: all(process.net_connections() for process in descendants))
            yield driver, descendants
        finally:
            if driver.poll() is None:
                driver.kill()


@pytest.mark.parametrize("trigger_glob", ["scratch/*", "tables/triplets/*"])
def test_run_reports_killed_worker(running_job, tmp_path, trigger_glob):
    driver, descendants = running_job
    wait_until(lambda: list(tmp_path.glob(f"out/{trigger_glob}")))
    listening_hosts = get_listening_hosts(descendants)
    assert listening_hosts
    assert listening_hosts <= {"127.0.0.1", "::1", "::ffff:127.0.0.1"}

    descendants[-1].kill()
    _, stderr = driver.communicate(timeout=60)
    assert driver.returncode == 1
    assert "A worker was killed" in stderr, stderr
    assert "Traceback" not in stderr
    wait_until(lambda: all(map(has_exited, descendants)))
    assert not (tmp_path / "out" / "manifest.json").exists()


@pytest.mark.parametrize("signal_number", [signal.SIGTERM, signal.SIGKILL])
def test_run_leaves_no_orphan_processes(running_job, signal_number):
    driver, descendants = running_job
    os.kill(driver.pid, signal_number)
    assert driver.wait(60) != 0
    wait_until(lambda: all(map(has_exited, descendants)))
