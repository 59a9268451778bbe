"""Run the job on a standalone Flink cluster, and compare it with a local run of the same input."""

import argparse
import json
import sys
import tempfile
from pathlib import Path

import opinionflow
from benchmarks.measure import measure_commands
from benchmarks.row_comparison import find_row_difference
from opinionflow.results.reader import Results
from opinionflow.results.schemas import TABLE_COLUMNS
from opinionflow.runners.flink.cluster import start_standalone_cluster
from opinionflow.runners.flink.jars import fetch_jars, find_free_port
from opinionflow.runners.flink.rest_client import FlinkRestClient

_UNIT_COUNTS_FILE_NAME = "unit-counts.json"


def main() -> None:
    """Print the comparison, and exit with status 1 if any table differs."""
    parser = argparse.ArgumentParser(prog="python -m benchmarks.cluster", description=__doc__)
    parser.add_argument("input")
    parser.add_argument("local", help="the result of a local run with no option other than --method")
    args = parser.parse_args()
    local = opinionflow.open(args.local)
    fetch_jars(print)
    with tempfile.TemporaryDirectory(prefix="cluster-") as directory:
        # Use a subprocess, so that the cluster is part of the measured process tree.
        script = "import sys, benchmarks.cluster as cluster; cluster.run_on_cluster(*sys.argv[1:])"
        method = local.typed_manifest.model["method"]
        measurement = measure_commands([[sys.executable, "-c", script, args.input, method, directory]])
        flink = opinionflow.open(f"{directory}/result")
        differing_tables = [
            name for name in TABLE_COLUMNS if find_row_difference(local.table(name), flink.table(name))
        ]
        flink_seconds, local_seconds = _get_run_seconds(flink), _get_run_seconds(local)
        print(f"Records: {flink.typed_manifest.counts.record_count:,}")
        print(f"Wall time, including cluster startup and shutdown: {measurement.seconds:.1f} s")
        print(f"Run time: {flink_seconds:.1f} s on Flink, {local_seconds:.1f} s locally")
        print(f"Overhead: {flink_seconds / local_seconds:.2f} times")
        print(f"Peak memory, summed over all processes: {measurement.peak_bytes / 2**20:,.0f} MiB")
        print(f"Work units mined by each TaskManager: {Path(directory, _UNIT_COUNTS_FILE_NAME).read_text()}")
    print(f"Tables that differ: {', '.join(differing_tables) or 'none'}")
    sys.exit(bool(differing_tables))


def run_on_cluster(input_path: str, method: str, directory: str) -> None:
    """Run the job on a new cluster, and write its result and work unit counts to `directory`."""
    with start_standalone_cluster(find_free_port(), find_free_port()) as cluster:
        options = [f"--flink_master={cluster.master}", f"--environment_config={cluster.pool_address}"]
        opinionflow.run(
            input_path, f"{directory}/result", method=method, runner="FlinkRunner", beam_options=options
        )
        unit_counts = count_mined_units(FlinkRestClient(cluster.master))
        Path(directory, _UNIT_COUNTS_FILE_NAME).write_text(json.dumps(unit_counts))


def count_mined_units(client: FlinkRestClient) -> list[int]:
    """Return the work unit count of each TaskManager that ran the latest `ExtractFacts` stage."""
    for job in sorted(client.request("jobs/overview")["jobs"], key=lambda job: -job["start-time"]):
        for vertex in client.request(f"jobs/{job['jid']}")["vertices"]:
            if "ExtractFacts" in vertex["name"]:
                response = client.request(f"jobs/{job['jid']}/vertices/{vertex['id']}/taskmanagers")
                return [manager["metrics"]["read-records"] for manager in response["taskmanagers"]]
    return []


def _get_run_seconds(results: Results) -> float:
    timings = results.typed_manifest.timings
    return timings.planning_seconds + timings.job_seconds


if __name__ == "__main__":
    main()
