import sys

import pytest

from benchmarks.measure import measure_commands
from opinionflow.errors import OpinionflowError

MB = 10**6
# Allocate 100 MB, wait for the other process to do the same, and sleep for several sampling intervals.
ALLOCATE_SCRIPT = """
import pathlib, sys, time
buffer = b"x" * 100_000_000
barrier_directory = pathlib.Path(sys.argv[1])
(barrier_directory / sys.argv[2]).touch()
while len(list(barrier_directory.iterdir())) < 2:
    time.sleep(0.01)
time.sleep(1)
"""


def test_measure_commands_sums_memory_over_process_trees(tmp_path):
    allocate_command = [sys.executable, "-c", ALLOCATE_SCRIPT, str(tmp_path)]
    parent_command = [sys.executable, "-c", "import subprocess, sys; subprocess.run(sys.argv[1:])"]

    measurement = measure_commands(
        [[*allocate_command, "first"], [*parent_command, *allocate_command, "second"]]
    )

    assert 200 * MB < measurement.peak_bytes < 300 * MB


def test_measure_commands_raises_with_output_of_failed_command():
    failing_command = [sys.executable, "-c", "import os, sys; sys.exit(os.environ['MESSAGE'])"]
    with pytest.raises(OpinionflowError, match="exited with 1:\nsimulated failure"):
        measure_commands([[sys.executable, "-c", "pass"], failing_command], {"MESSAGE": "simulated failure"})
