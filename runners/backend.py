"""The interface that the Beam subprocess requires of each runner."""

from abc import ABC, abstractmethod
from argparse import ArgumentParser
from collections.abc import Callable, Sequence
from typing import Any, NoReturn

import apache_beam as beam
from apache_beam.options.pipeline_options import PipelineOptions

from opinionflow.errors import InputError, OpinionflowError
from opinionflow.pipelines.pipeline import run_job
from opinionflow.pipelines.spec import JobResult, JobSpec
from opinionflow.runners.subprocess_messages import Failure, LogMessage, Reply


class Backend(ABC):
    """An adapter for one Beam runner.

    Args:
        beam_options: The user's Beam options, as command-line arguments.
        send_reply: Sends a message to the driver. It must be thread-safe.
    """

    def __init__(self, beam_options: Sequence[str], send_reply: Callable[[Reply], None]) -> None:
        self.beam_options = list(beam_options)
        self._send_reply = send_reply

    def start(self) -> int | None:
        """Validate the options and initialize the runner.

        Returns:
            The number of available workers, or None for one per local core.
        """
        return None

    def prepare_job(self, job: JobSpec) -> JobSpec:
        """Return `job` adapted to this runner's workers."""
        return job

    def run_job(self, job: JobSpec, worker_count: int) -> JobResult:
        """Run `job` to completion on `worker_count` workers."""
        return run_job(job, lambda: self.create_pipeline(worker_count))

    @abstractmethod
    def create_pipeline(self, worker_count: int) -> beam.Pipeline:
        """Create an empty pipeline that runs on `worker_count` workers."""

    def cancel_job(self) -> None:  # noqa: B027
        """Cancel any work that runs outside this process group. This is called from another thread."""

    def log_info(self, text: str) -> None:
        """Log `text` in the driver, at level INFO."""
        self._send_reply(LogMessage(text))

    def fail_run(self, error: OpinionflowError) -> None:
        """Make the driver raise `error`. This is for threads that cannot raise it themselves."""
        self._send_reply(Failure(error))


def parse_beam_options(beam_options: Sequence[str], extra_flags: Sequence[str] = ()) -> dict[str, Any]:
    """Parse `beam_options` strictly. Beam's own parser only warns about an unknown option.

    Args:
        beam_options: Command-line arguments.
        extra_flags: Flags to accept in addition to those of Beam's Python SDK.

    Returns:
        The values that differ from their defaults, by option name.

    Raises:
        InputError: An option is unknown or malformed, or is `--streaming`.
    """

    def raise_input_error(message: str) -> NoReturn:
        raise InputError(f"Invalid Beam option: {message}. Write options as --name=value.")

    parsers: list[ArgumentParser] = []
    PipelineOptions([]).get_all_options(add_extra_args_fn=parsers.append)
    [parser] = parsers
    parser.error = raise_input_error  # type: ignore[method-assign]
    for flag in extra_flags:
        parser.add_argument(flag)
    args, unknown_arguments = parser.parse_known_args(beam_options)
    if unknown_arguments:
        raise InputError(f"Unrecognised arguments: {' '.join(unknown_arguments)}")
    if args.streaming:
        raise InputError("--streaming is not supported: this is a batch job. For new reviews, use --append.")
    return {name: value for name, value in vars(args).items() if value != parser.get_default(name)}
