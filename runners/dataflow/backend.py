"""The DataflowRunner backend."""

import tempfile
import threading
import time
from dataclasses import replace
from pathlib import Path
from typing import Any

import apache_beam as beam
from apache_beam.options.pipeline_options import PipelineOptions
from apache_beam.runners.dataflow.dataflow_runner import DataflowRunner

from opinionflow import storage
from opinionflow.errors import InputError, OpinionflowError
from opinionflow.pipelines.spec import JobSpec
from opinionflow.runners.backend import Backend, parse_beam_options
from opinionflow.runners.dataflow.wheel import build_wheel
from opinionflow.runners.errors import DryRunExit
from opinionflow.runners.model_staging import stage_method

# Dataflow autoscales its workers. The input is split for at least this many.
_DEFAULT_WORKER_COUNT = 16
# Without a temp_location, Beam would create a bucket.
_REQUIRED_OPTIONS = ("project", "region", "temp_location")


class DataflowBackend(Backend):
    """Submits the job to Google Cloud Dataflow, with a wheel of the installed package."""

    _pipeline_result: Any = None
    _submission_lock = threading.Lock()  # makes `cancel_job` wait for a submission in progress

    def start(self) -> int:
        self._user_options = options = parse_beam_options(self.beam_options)
        if missing_flags := [f"--{name}" for name in _REQUIRED_OPTIONS if name not in options]:
            raise InputError(f"DataflowRunner requires {' and '.join(missing_flags)}.")
        try:
            from apache_beam.runners.dataflow.internal import apiclient  # noqa: F401
        except ImportError:
            raise OpinionflowError(
                f"Dataflow requires Google's libraries: pip install 'apache-beam[gcp]=={beam.__version__}'"
            ) from None
        self._is_dry_run = bool(options.get("dry_run") or options.get("template_location"))
        self._wheel_path = build_wheel(Path(tempfile.mkdtemp()))
        try:
            self.create_pipeline(_DEFAULT_WORKER_COUNT)  # validates the options
        except ValueError as error:
            raise InputError(str(error)) from None
        return _DEFAULT_WORKER_COUNT

    def prepare_job(self, job: JobSpec) -> JobSpec:
        input_locations = (location for unit in job.work_units for location in unit.locations)
        if local_path := next(filter(storage.is_local, (job.store.directory, *input_locations)), None):
            message = (
                f"Dataflow's workers cannot reach {local_path}. Put the input and the output under gs://."
            )
            if not self._is_dry_run:
                raise InputError(message)
            self.log_info(f"This job would fail without the dry run. {message}")
        return replace(job, method=stage_method(job.method, job.store))

    def create_pipeline(self, worker_count: int) -> beam.Pipeline:
        backend = self

        class CancellablePipeline(beam.Pipeline):
            def run(self, *args: Any, **kwargs: Any) -> Any:
                with backend._submission_lock:
                    backend._pipeline_result = super().run(*args, **kwargs)
                backend._report_submission()
                return backend._pipeline_result

        default_options = [
            # Dataflow starts one process per core. More threads would only contend for the GIL.
            "--number_of_worker_harness_threads=1",
            "--job_name=opinionflow-" + time.strftime("%Y%m%d-%H%M%S", time.gmtime()),
            f"--extra_package={self._wheel_path}",
        ]
        options = PipelineOptions(
            [*default_options, *self.beam_options], pipeline_type_check=False, save_main_session=False
        )
        return CancellablePipeline(DataflowRunner(), options)

    def cancel_job(self) -> None:
        with self._submission_lock:
            result = self._pipeline_result
            if result and not self._is_dry_run and not result.is_in_terminal_state():
                result.cancel()
                result.wait_until_finish()

    def _report_submission(self) -> None:
        if self._is_dry_run:
            raise DryRunExit("The Dataflow job is valid. It was not run, so there is no result.")
        region, project = self._user_options["region"], self._user_options["project"]
        job_id = self._pipeline_result.job_id()
        self.log_info(
            f"The job is at https://console.cloud.google.com/dataflow/jobs/{region}/{job_id}?project={project}"
        )
