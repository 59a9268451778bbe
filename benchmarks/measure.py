"""Measure the wall time and peak memory of concurrent commands."""

import os
import shlex
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from itertools import count
from typing import NamedTuple

import psutil

from opinionflow.errors import OpinionflowError

Command = Sequence[object]

# The sampling interval grows from the minimum to the maximum, so that the overhead on a long run is small.
_MIN_INTERVAL_SECONDS, _MAX_INTERVAL_SECONDS = 0.01, 0.25
_SAMPLES_PER_PROCESS_SCAN = 8  # listing descendants scans every process on the machine


class Measurement(NamedTuple):
    seconds: float
    peak_bytes: int
    """The maximum sampled sum of resident memory over all processes. Shared pages count once per process."""
    output: str = ""


def measure_opinionflow(*arguments: object) -> Measurement:
    """Measure one `opinionflow` command."""
    return measure_commands([[sys.executable, "-m", "opinionflow", *arguments]])


def measure_commands(
    commands: Sequence[Command], environment: Mapping[str, str] | None = None
) -> Measurement:
    """Run `commands` concurrently, and measure them and their descendants until the last command exits.

    Args:
        commands: The argument list of each command.
        environment: Variables to add to the current environment.

    Raises:
        OpinionflowError: If a command exits with a non-zero status.
    """
    argument_lists = [list(map(str, command)) for command in commands]
    variables = {**os.environ, **(environment or {})}
    stop_event = threading.Event()
    with tempfile.TemporaryFile("w+", errors="replace") as log, ThreadPoolExecutor(1) as executor:
        start = time.perf_counter()
        processes = [subprocess.Popen(argv, stdout=log, stderr=log, env=variables) for argv in argument_lists]
        roots = [psutil.Process(process.pid) for process in processes]
        peak_future = executor.submit(_sample_peak_bytes, roots, stop_event)
        try:
            exit_codes = [process.wait() for process in processes]
            seconds = time.perf_counter() - start
        finally:
            stop_event.set()
        log.seek(0)
        output = log.read()
    for argv, exit_code in zip(argument_lists, exit_codes, strict=True):
        if exit_code:
            raise OpinionflowError(f"{shlex.join(argv)} exited with {exit_code}:\n{output}")
    return Measurement(seconds, peak_future.result(), output)


def _sample_peak_bytes(roots: Sequence[psutil.Process], stop_event: threading.Event) -> int:
    """Sample the memory of `roots` and their descendants until `stop_event` is set, skipping exited ones."""
    peak_bytes = 0
    for sample_index in count():
        if sample_index % _SAMPLES_PER_PROCESS_SCAN == 0:
            processes = list(roots)
            for root in roots:
                with suppress(psutil.NoSuchProcess):
                    processes += root.children(recursive=True)
        total_bytes = 0
        for process in processes:
            with suppress(psutil.NoSuchProcess):
                total_bytes += process.memory_info().rss
        peak_bytes = max(peak_bytes, total_bytes)
        if stop_event.wait(min(_MIN_INTERVAL_SECONDS * (1 + sample_index / 4), _MAX_INTERVAL_SECONDS)):
            break
    return peak_bytes
