"""The messages between the driver and the Beam subprocess.

The driver sends `StartRequest` and receives `Ready`, then sends `JobRequest` and receives `JobFinished`.
`Failure` can replace either reply, and `LogMessage` can arrive at any time.
"""

from typing import NamedTuple

from opinionflow.errors import OpinionflowError
from opinionflow.pipelines.spec import JobResult, JobSpec

# The connection is closed by then, so a file in the subprocess's TMPDIR confirms that no job is left running.
JOB_STOPPED_FILE_NAME = "job-stopped"


class StartRequest(NamedTuple):
    runner: str
    beam_options: list[str]


class JobRequest(NamedTuple):
    job: JobSpec
    worker_count: int


class Ready(NamedTuple):
    worker_count: int | None  # None means one worker per local core


class JobFinished(NamedTuple):
    result: JobResult


class LogMessage(NamedTuple):
    text: str


class Failure(NamedTuple):
    error: OpinionflowError


Reply = Ready | JobFinished | LogMessage | Failure
