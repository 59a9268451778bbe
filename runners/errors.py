"""Convert the failures of Beam runners and workers to errors for the user."""

import re
import signal
import traceback
from contextlib import suppress

from opinionflow.errors import OpinionflowError

# Matches the last line of a Python traceback, or the line of a Java stack trace that names an exception.
_EXCEPTION_LINE = re.compile(r"^(?:\w+\.)*[A-Z]\w*(?:Error|Exception|Invalid)\b.*", re.MULTILINE)
_HINTS_BY_SUBSTRING = {
    "java.net.ConnectException": "(Check that the cluster is up, with a worker pool on each TaskManager.)",
    "network buffers": "Or set taskmanager.network.sort-shuffle.min-buffers to 16 on the TaskManagers.",
}


class DryRunExit(OpinionflowError):
    """Raised by `run` and `forget` after a dry run, which validates the job and has no result to return."""


def to_user_error(error: BaseException) -> OpinionflowError:
    """Print the traceback of `error` to the log, and return an error with a one-line message."""
    with suppress(OSError):  # the log may be on a full disk
        traceback.print_exception(error)
    if isinstance(error, OpinionflowError):
        return error
    message = str(error).strip() or type(error).__name__
    if message.endswith(f"return code {-signal.SIGKILL}"):
        return build_worker_exit_error(-signal.SIGKILL)
    # Beam embeds the worker's formatted traceback in the message.
    cause = (_EXCEPTION_LINE.findall(message) or message.splitlines())[-1]
    cause = cause.rpartition(" failed in state FAILED: ")[2]
    cause = cause.partition(" [while running")[0].rpartition("opinionflow.errors.OpinionflowError: ")[2]
    hint = next((f" {hint}" for substring, hint in _HINTS_BY_SUBSTRING.items() if substring in cause), "")
    return OpinionflowError(f"The job failed: {cause}{hint}")


def build_worker_exit_error(exit_code: int) -> OpinionflowError:
    """Build the error for a worker process that terminated with a non-zero `exit_code`."""
    if exit_code == -signal.SIGKILL:
        return OpinionflowError(
            "A worker was killed (SIGKILL), possibly out of memory. Lower --workers to use less memory."
        )
    return OpinionflowError(f"A worker exited with status {exit_code}.")
