"""The driver's interface for running a job on a named Beam runner."""

import math
import os
import tempfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass, replace
from typing import Protocol

from opinionflow.errors import InputError
from opinionflow.pipelines.spec import JobResult, JobSpec
from opinionflow.runners.cgroups import read_cpu_quotas
from opinionflow.runners.defaults import RUNNERS
from opinionflow.runners.progress_counters import FactsProgressCounter, FileProgressCounter
from opinionflow.runners.subprocess_client import BeamSubprocess, start_beam_subprocess


class Executor(Protocol):
    """Runs a single job."""

    @property
    def worker_count(self) -> int:
        """The number of worker processes that can run in parallel."""

    @property
    def min_parallel_bytes(self) -> int:
        """The input size below which starting a second worker costs more time than it saves."""

    def run_job(self, job: JobSpec, worker_count: int, on_progress: Callable[[int], None]) -> JobResult:
        """Run `job`, then shut down. `on_progress` receives the number of records mined so far."""


def create_executor(runner: str, beam_options: Sequence[str]) -> AbstractContextManager[Executor]:
    """Validate the arguments, and return a context manager that starts and stops the executor.

    Raises:
        InputError: `runner` is unknown, `beam_options` is a string, or DirectRunner is given options.
    """
    if runner not in RUNNERS:
        raise InputError(f"Unknown runner {runner!r}: choose {' or '.join(RUNNERS)}.")
    if isinstance(beam_options, str):
        raise InputError(f"beam_options must be a list of arguments, not the string {beam_options!r}.")
    if runner == "DirectRunner" and beam_options:
        raise InputError(f"Unrecognised arguments: {' '.join(beam_options)}")
    return _start_executor(runner, beam_options)


def get_cpu_count() -> int:
    """Return the number of CPUs that this process may use. A fractional cgroup quota is rounded up."""
    return min([os.process_cpu_count() or 1, *map(math.ceil, read_cpu_quotas())])


@contextmanager
def _start_executor(runner: str, beam_options: Sequence[str]) -> Iterator[Executor]:
    with start_beam_subprocess(runner, beam_options) as process:
        if runner == "DirectRunner":
            # Do not wait here, so that the subprocess imports Beam while the driver plans the input.
            yield _LocalExecutor(process, get_cpu_count())
        else:
            yield _ClusterExecutor(process, process.wait_until_ready().worker_count or get_cpu_count())


@dataclass(frozen=True)
class _LocalExecutor:
    process: BeamSubprocess
    worker_count: int
    min_parallel_bytes = 800_000

    def run_job(self, job: JobSpec, worker_count: int, on_progress: Callable[[int], None]) -> JobResult:
        self.process.wait_until_ready()
        with tempfile.NamedTemporaryFile(dir=self.process.temporary_directory) as file:
            counter = FileProgressCounter(file.name)
            job = replace(job, on_progress=counter.increment)
            return self.process.run_job(job, worker_count, lambda: on_progress(counter.get_count()))


@dataclass(frozen=True)
class _ClusterExecutor:
    process: BeamSubprocess
    worker_count: int
    min_parallel_bytes = 0

    def run_job(self, job: JobSpec, worker_count: int, on_progress: Callable[[int], None]) -> JobResult:
        counter = FactsProgressCounter(job.store)
        return self.process.run_job(job, worker_count, lambda: on_progress(counter.get_count()))
