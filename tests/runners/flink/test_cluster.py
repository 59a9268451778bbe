"""End-to-end tests on Flink. The standalone cluster's workers share only storage with the driver."""

import shutil
import signal
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from functools import cache

import psutil
import pytest

import opinionflow
from benchmarks.cluster import count_mined_units
from opinionflow import storage
from opinionflow.runners.flink.cluster import start_standalone_cluster
from opinionflow.runners.flink.jars import find_free_port
from opinionflow.runners.flink.rest_client import FlinkRestClient
from tests.cluster import LARGE_INPUT_COMMAND, install_worker_environment, start_s3_server
from tests.runners.test_direct import get_listening_hosts, has_exited, wait_until, write_reviews
from tests.tables import assert_same_tables

pytestmark = pytest.mark.servers

LOOPBACK_HOSTS = {"127.0.0.1", "127.0.0.2", "::1", "::ffff:127.0.0.1", "::ffff:127.0.0.2"}


@pytest.fixture(scope="module")
def input_path(tmp_path_factory):
    return write_reviews(tmp_path_factory.mktemp("input") / "reviews.csv", 700)


@pytest.fixture(scope="module")
def run_locally(input_path):
    """Return a cached function from a method name to its DirectRunner result."""
    return cache(
        lambda method: opinionflow.run(input_path, input_path.parent / method, method=method, workers=1)
    )


@pytest.fixture(scope="module")
def worker_home(tmp_path_factory):
    return tmp_path_factory.mktemp("home")


@pytest.fixture(scope="module")
def worker_python(tmp_path_factory):
    return install_worker_environment(tmp_path_factory.mktemp("worker"))


@pytest.fixture(scope="module")
def s3_environment(tmp_path_factory):
    with start_s3_server(tmp_path_factory.mktemp("s3")) as environment:
        yield environment


@contextmanager
def start_driver(input_path, output_directory, *options, python_arguments=("-m", "opinionflow")):
    arguments = ["run", input_path, "--output", output_directory, "--runner", "FlinkRunner", *options]
    driver = psutil.Popen([sys.executable, *python_arguments, *arguments], stderr=subprocess.PIPE, text=True)
    with driver:
        try:
            yield driver
        finally:
            if driver.poll() is None:
                driver.kill()


def poll_while_running(driver, get_value):
    """Return the first truthy result of `get_value`. Fail if `driver` exits before that."""
    while not (value := get_value()):
        assert driver.poll() is None, driver.stderr.read()
        time.sleep(0.2)
    return value


def list_process_tree(process):
    return [process, *process.children(recursive=True)]


def list_cluster_processes(cluster):
    return [psutil.Process(process.pid) for process in cluster.processes.values()]


def list_forked_workers(driver):
    """List the children of the fork server, which is a child of the Beam subprocess."""
    with suppress(psutil.NoSuchProcess):
        return [
            worker
            for beam_subprocess in driver.children()
            for fork_server in beam_subprocess.children()
            for worker in fork_server.children()
        ]


def build_beam_options(cluster):
    return ["--flink_master", cluster.master, "--environment_config", cluster.pool_address]


def find_running_job_id(client):
    jobs = client.request("jobs/overview")["jobs"]
    return next((job["jid"] for job in jobs if job["state"] == "RUNNING"), None)


def assert_recovers_from_task_manager_loss(cluster, input_path, output_directory, expected, **driver_options):
    with start_driver(input_path, output_directory, *build_beam_options(cluster), **driver_options) as driver:
        poll_while_running(driver, lambda: list(output_directory.glob("facts/*.parquet")))
        # Check the ports now, because Beam's servers run only during a job.
        processes = [*list_cluster_processes(cluster), *list_process_tree(driver)]
        assert get_listening_hosts(processes) <= LOOPBACK_HOSTS
        cluster.processes["TaskManager 2"].kill()
        assert driver.wait(900) == 0, driver.stderr.read()
        assert "Resubmitting the job" in driver.stderr.read()
    results = opinionflow.open(output_directory)
    assert_same_tables(results, expected)
    referenced_paths = {path for paths in results.manifest["tables"].values() for path in paths}
    actual_paths = {str(path.relative_to(output_directory)) for path in output_directory.glob("tables/*/*")}
    assert actual_paths == referenced_paths


class TestStandaloneCluster:
    """These tests share one cluster and depend on their order: the last one kills a TaskManager."""

    @pytest.fixture(scope="class")
    @staticmethod
    def cluster(worker_python, worker_home, s3_environment):
        environment = dict.fromkeys(("HOME", "XDG_CACHE_HOME", "OPINIONFLOW_CACHE"), str(worker_home))
        with start_standalone_cluster(
            find_free_port(),
            find_free_port(),
            1,
            worker_python,
            PYTHONPATH="",
            **environment,
            **s3_environment,
        ) as cluster:
            yield cluster

    @pytest.fixture
    def beam_options(self, cluster):
        return build_beam_options(cluster)

    def test_cluster_listens_on_loopback_and_imports_from_wheel(self, cluster, worker_python, worker_home):
        assert set() < get_listening_hosts(list_cluster_processes(cluster)) <= LOOPBACK_HOSTS
        command = [worker_python, "-I", "-c", "from opinionflow import runners; print(runners.__file__)"]
        module_path = subprocess.check_output(command, cwd=worker_home, text=True)
        assert module_path.startswith(worker_python.removesuffix("bin/python"))

    def test_run_uses_both_task_managers_and_matches_local_run(
        self, cluster, beam_options, input_path, run_locally, tmp_path, monkeypatch
    ):
        expected = run_locally("learned")
        # Force several partitions, and therefore the unrolled HITS steps of a large input.
        monkeypatch.setattr("opinionflow.runners.driver.job._MIN_PARTITION_BYTES", 1)
        results = opinionflow.run(
            input_path, tmp_path / "out", runner="FlinkRunner", beam_options=beam_options
        )
        assert_same_tables(results, expected)
        assert count_mined_units(FlinkRestClient(cluster.master)) == [1, 1]

    def test_run_rules_on_s3_uses_staged_model(
        self, beam_options, input_path, run_locally, s3_environment, worker_home, monkeypatch
    ):
        for name, value in s3_environment.items():
            monkeypatch.setenv(name, value)
        with storage.write_atomically("s3://reviews/in/reviews.csv") as file:
            file.write(input_path.read_bytes())
        results = opinionflow.run(
            "s3://reviews/in",
            "s3://reviews/out",
            method="rules",
            runner="FlinkRunner",
            beam_options=beam_options,
        )
        assert_same_tables(results, run_locally("rules"))
        assert [path for path in worker_home.rglob("*") if path.is_file()] == []

    def test_append_matches_local_append(self, beam_options, input_path, run_locally, tmp_path):
        run_locally("learned")
        append_path = write_reviews(tmp_path / "append.csv", 800)
        for name in ("local", "flink"):
            shutil.copytree(input_path.parent / "learned", tmp_path / name, symlinks=True)
        expected = opinionflow.run(append_path, tmp_path / "local", append=True, workers=1)
        results = opinionflow.run(
            append_path, tmp_path / "flink", append=True, runner="FlinkRunner", beam_options=beam_options
        )
        assert results.manifest["changes"]["new"] == expected.manifest["changes"]["new"] > 0
        assert_same_tables(results, expected)

    def test_run_cancels_job_on_interrupt(self, cluster, beam_options, input_path, tmp_path):
        client = FlinkRestClient(cluster.master)
        with start_driver(input_path, tmp_path / "out", *beam_options) as driver:
            job_id = poll_while_running(driver, lambda: find_running_job_id(client))
            processes = list_process_tree(driver)
            driver.send_signal(signal.SIGINT)
            assert driver.wait(120) == 1
        assert client.request(f"jobs/{job_id}")["state"] == "CANCELED"
        wait_until(lambda: all(map(has_exited, processes)))
        assert not (tmp_path / "out" / "manifest.json").exists()

    def test_run_recovers_from_task_manager_loss(self, cluster, input_path, run_locally, tmp_path):
        assert_recovers_from_task_manager_loss(cluster, input_path, tmp_path / "out", run_locally("learned"))


def test_large_job_recovers_with_default_flink_buffers(input_path, run_locally, tmp_path):
    with start_standalone_cluster(find_free_port(), find_free_port(), buffers=512) as cluster:
        assert_recovers_from_task_manager_loss(
            cluster,
            input_path,
            tmp_path / "out",
            run_locally("learned"),
            python_arguments=LARGE_INPUT_COMMAND,
        )


def test_embedded_cluster_listens_on_loopback_and_shuts_down(input_path, run_locally, tmp_path):
    with start_driver(input_path, tmp_path / "out", "--workers", "2") as driver:
        poll_while_running(driver, lambda: list((tmp_path / "out").glob("facts/*.parquet")))
        processes = list_process_tree(driver)
        assert len(list_forked_workers(driver)) == 2
        assert set() < get_listening_hosts(processes) <= LOOPBACK_HOSTS
        assert driver.wait(600) == 0, driver.stderr.read()
    wait_until(lambda: all(map(has_exited, processes)))
    assert_same_tables(opinionflow.open(tmp_path / "out"), run_locally("learned"))


def test_embedded_cluster_reports_killed_worker(input_path, tmp_path):
    with start_driver(input_path, tmp_path / "out", "--workers", "2") as driver:
        worker, *_ = poll_while_running(driver, lambda: list_forked_workers(driver))
        processes = list_process_tree(driver)
        worker.kill()
        assert driver.wait(30) == 1
        assert "A worker was killed" in driver.stderr.read()
    wait_until(lambda: all(map(has_exited, processes)))
