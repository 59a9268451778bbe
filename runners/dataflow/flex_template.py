"""The Flex Template's pipeline: a single step that runs `opinionflow run` on a Dataflow worker.

A template launcher only builds the job graph, and exits before the job starts. The driver must run until
it has committed the result, so it runs in this one-worker job and submits the mining job from there.
"""

import argparse
import logging
import shlex
import subprocess
import sys
import uuid
from collections.abc import Sequence

import apache_beam as beam
from apache_beam.options.pipeline_options import GoogleCloudOptions, PipelineOptions

from opinionflow import storage
from opinionflow.errors import OpinionflowError

_SUCCEEDED = "succeeded"
_UNFINISHED = (
    "The driver's worker was lost, and the run is not repeated. Cancel the job whose name ends in -mining "
    "if it is still active, and launch the template again."
)


def main(argv: Sequence[str] | None = None) -> None:
    """Build and launch the driver job from the launcher's arguments, by default `sys.argv`."""
    argv = sys.argv[1:] if argv is None else argv
    options = PipelineOptions(argv, num_workers=1, max_num_workers=1, save_main_session=False)
    pipeline = beam.Pipeline(options=options)
    temp_location = options.view_as(GoogleCloudOptions).temp_location.rstrip("/")
    outcome_location = f"{temp_location}/opinionflow-outcome-{uuid.uuid4().hex}"
    run_step = beam.Map(run_driver_once, build_run_arguments(argv), outcome_location)
    _ = pipeline | beam.Impulse() | "opinionflow run" >> run_step
    pipeline.run()


def build_run_arguments(argv: Sequence[str]) -> list[str]:
    """Convert the template parameters and Beam options in `argv` to arguments of `opinionflow run`."""
    parser = argparse.ArgumentParser(allow_abbrev=False)
    for flag in ("--input", "--output", "--job_name"):
        parser.add_argument(flag, required=True)
    parser.add_argument("--options", default="")
    parser.add_argument("--template_location")  # not forwarded: it would make the mining job a dry run
    args, beam_options = parser.parse_known_args(argv)
    arguments = [args.input, f"--output={args.output}", f"--job_name={args.job_name}-mining"]
    return [*arguments, *beam_options, *shlex.split(args.options)]


def run_driver_once(_: bytes, arguments: list[str], outcome_location: str) -> None:
    """Run the driver, unless an earlier attempt recorded its outcome in the file `outcome_location`.

    Dataflow tries a failed bundle four times, which would resubmit a failed or cancelled mining job.

    Raises:
        OpinionflowError: The first attempt failed or did not finish.
    """

    def record_outcome(outcome: str) -> None:
        with storage.write_atomically(outcome_location) as file:
            file.write(outcome.encode())

    if storage.exists(outcome_location):
        if (outcome := storage.read_text(outcome_location)) != _SUCCEEDED:
            raise OpinionflowError(outcome)
        return
    record_outcome(_UNFINISHED)
    try:
        run_driver(arguments)
    except OpinionflowError as error:
        record_outcome(str(error))
        raise
    record_outcome(_SUCCEEDED)


def run_driver(arguments: list[str]) -> None:
    """Run `opinionflow run` with `arguments` in a subprocess, and log its output.

    Raises:
        OpinionflowError: The command exits with a non-zero status.
    """
    command = [sys.executable, "-m", "opinionflow", "run", *arguments]
    line = ""
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True) as process:
        for line in process.stdout or ():
            logging.info(line.rstrip())
    if process.returncode:
        raise OpinionflowError(f"opinionflow run exited with {process.returncode}: {line.strip()}")
