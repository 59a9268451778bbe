"""The driver's client for the subprocess that runs Beam.

Beam runs in a separate process group. This isolates the caller from its logging, threads and monkey
patches, and lets one signal terminate it with all its workers and servers, in any state.
"""

import logging
import os
import signal
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from multiprocessing import Pipe
from multiprocessing.connection import Connection
from pathlib import Path

from opinionflow.errors import OpinionflowError
from opinionflow.pipelines.spec import JobResult, JobSpec
from opinionflow.runners.defaults import SINGLE_THREAD_ENVIRONMENT
from opinionflow.runners.subprocess_messages import (
    JOB_STOPPED_FILE_NAME,
    Failure,
    JobFinished,
    JobRequest,
    LogMessage,
    Ready,
    StartRequest,
)

_POLL_INTERVAL_SECONDS = 0.25
# Beam retries a cancellation that Dataflow refuses for 180 s, after any staging that is in progress.
_CANCEL_TIMEOUTS_SECONDS = {"DirectRunner": 0, "FlinkRunner": 60, "DataflowRunner": 300}
_LOG_FILE_NAME = "log"

_logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class BeamSubprocess:
    """A handle to a running `subprocess_main` process."""

    process: subprocess.Popen[bytes]
    connection: Connection
    temporary_directory: Path
    cancel_timeout_seconds: float  # how long the process may take to cancel a remote job

    def wait_until_ready(self) -> Ready:
        """Block until the backend has started. Call this once, before `run_job`."""
        return self._receive_reply(Ready)

    def run_job(self, job: JobSpec, worker_count: int, on_poll: Callable[[], None]) -> JobResult:
        """Run `job`, calling `on_poll` periodically, then stop the process.

        After this returns or raises, no worker can write to the result directory.
        """
        try:
            with suppress(ConnectionError):  # `_receive_reply` reports why the process exited
                self.connection.send(JobRequest(job, worker_count))
            return self._receive_reply(JobFinished, on_poll).result
        except KeyboardInterrupt:
            if self.cancel_timeout_seconds:
                _logger.info("Cancelling the job.")
            raise
        finally:
            try:
                self.stop()
            finally:
                if (
                    self.cancel_timeout_seconds
                    and not (self.temporary_directory / JOB_STOPPED_FILE_NAME).exists()
                ):
                    _logger.warning(
                        "The job may still be running. Check the runner's console, and cancel it there."
                    )

    def stop(self) -> None:
        """Close the connection, wait up to `cancel_timeout_seconds`, then kill the process group."""
        if self.connection.closed:
            return
        self.connection.close()
        try:
            with suppress(subprocess.TimeoutExpired):
                self.process.wait(self.cancel_timeout_seconds)
        finally:
            with suppress(ProcessLookupError, PermissionError):  # the process group has already exited
                os.killpg(self.process.pid, signal.SIGKILL)
            self.process.wait()

    def _receive_reply[T](self, reply_type: type[T], on_poll: Callable[[], None] = lambda: None) -> T:
        """Wait for a reply of `reply_type`. Log each `LogMessage`, and raise the error of a `Failure`."""
        while True:
            while not self.connection.poll(_POLL_INTERVAL_SECONDS):
                on_poll()
            try:
                reply = self.connection.recv()
            except ConnectionError, EOFError:
                reply = Failure(_build_exit_error(self.process.wait()))
            match reply:
                case Failure(error):
                    error.add_note((self.temporary_directory / _LOG_FILE_NAME).read_text(errors="replace"))
                    raise error
                case LogMessage(text):
                    _logger.info(text)
                case _:
                    assert isinstance(reply, reply_type), f"Expected {reply_type.__name__}, got {reply!r}"
                    return reply


@contextmanager
def start_beam_subprocess(runner: str, beam_options: Sequence[str]) -> Iterator[BeamSubprocess]:
    """Start `subprocess_main` for `runner`, and stop it on exit."""
    parent_connection, child_connection = Pipe()
    with tempfile.TemporaryDirectory(prefix="opinionflow-", ignore_cleanup_errors=True) as directory:
        environment = {
            "TMPDIR": directory,  # Beam does not delete its temporary files
            "no_grpc_proxy": "localhost,127.0.0.1",  # a proxy cannot reach loopback servers
            "PYTHONSAFEPATH": "1",  # do not import from the working directory
        }
        with child_connection, Path(directory, _LOG_FILE_NAME).open("ab") as log_file:
            process = subprocess.Popen(
                [sys.executable, "-m", "opinionflow.runners.subprocess_main", str(child_connection.fileno())],
                stdin=subprocess.DEVNULL,
                stdout=log_file,
                stderr=log_file,
                pass_fds=[child_connection.fileno()],
                env=os.environ | SINGLE_THREAD_ENVIRONMENT | environment,
                process_group=0,
            )
        client = BeamSubprocess(process, parent_connection, Path(directory), _CANCEL_TIMEOUTS_SECONDS[runner])
        try:
            parent_connection.send(StartRequest(runner, list(beam_options)))
            yield client
        finally:
            client.stop()


def _build_exit_error(exit_code: int) -> OpinionflowError:
    if exit_code == -signal.SIGKILL:
        return OpinionflowError("The job's process was killed (SIGKILL), possibly out of memory.")
    return OpinionflowError(f"The job's process exited with status {exit_code}.")
