"""The FlinkRunner backend, for the user's cluster or a temporary one embedded in Beam's job server."""

import socket
import subprocess
import tempfile
import time
import uuid
from dataclasses import replace
from pathlib import Path

import apache_beam as beam
from apache_beam.options.pipeline_options import PipelineOptions
from apache_beam.runners.portability.portable_runner import PortableRunner

from opinionflow.errors import InputError, OpinionflowError
from opinionflow.pipelines.spec import JobResult, JobSpec
from opinionflow.runners import worker_pool
from opinionflow.runners.backend import Backend, parse_beam_options
from opinionflow.runners.errors import build_worker_exit_error, to_user_error
from opinionflow.runners.flink.cluster import MIN_BUFFERS_KEY, write_configuration
from opinionflow.runners.flink.jars import build_java_command, fetch_jars, find_free_port
from opinionflow.runners.flink.rest_client import FlinkRestClient
from opinionflow.runners.model_staging import stage_method

# Options of Beam's Java runner that apply to a batch job and that the Python SDK does not declare.
_JAVA_FLAGS = ("--flink_conf_dir",)
# The delay before each resubmission. Flink can take 50 s to detect a dead TaskManager.
_RETRY_DELAYS_SECONDS = (2, 15, 45)
# Batch mode runs one stage at a time, so each slot gets its own Python process. If MIN_BUFFERS_KEY is above
# this limit (Flink's default is 512), batch mode exhausts the network buffers, and the job runs pipelined.
_BATCH_MODE_BUFFER_LIMIT = 64
_UNSUPPORTED_OPTION_HINTS = {
    "flink_job_server_jar": "opinionflow starts its own job server",
    "flink_submit_uber_jar": "opinionflow starts its own job server",
    "job_endpoint": "opinionflow starts its own job server",
    "parallelism": "use --workers",
}


class FlinkBackend(Backend):
    """Submits the job to Flink through a local Beam job server."""

    _rest_client: FlinkRestClient | None = None  # None for the embedded cluster
    _job_server: subprocess.Popen[bytes] | None = None
    _use_batch_mode = True

    def start(self) -> int | None:
        self._user_options = parse_beam_options(self.beam_options, _JAVA_FLAGS)
        for option in self._user_options.keys() & _UNSUPPORTED_OPTION_HINTS.keys():
            raise InputError(f"--{option} is not supported: {_UNSUPPORTED_OPTION_HINTS[option]}.")
        self._job_name = f"{self._user_options.get('job_name', 'opinionflow')}-{uuid.uuid4().hex[:8]}"
        self._master_address = self._user_options.get("flink_master", "[local]")
        slot_counts = []
        if self._master_address == "[local]":
            self._pool_server, pool_port = worker_pool.start_server(
                "localhost:0", lambda exit_code: self.fail_run(build_worker_exit_error(exit_code))
            )
            self._pool_address = f"localhost:{pool_port}"
        else:
            self._rest_client = FlinkRestClient(self._master_address)
            self._pool_address = worker_pool.DEFAULT_ADDRESS
            slot_counts = self._rest_client.get_slot_counts()
            min_buffers = int(self._rest_client.get_configuration().get(MIN_BUFFERS_KEY, 512))
            self._use_batch_mode = min_buffers <= _BATCH_MODE_BUFFER_LIMIT
            if not self._use_batch_mode and max(slot_counts, default=1) > 1:
                self.log_info(
                    f"Some slots may share a core. To avoid that, set {MIN_BUFFERS_KEY} to 16 on the cluster."
                )
        self._start_job_server()
        return sum(slot_counts) or None

    def prepare_job(self, job: JobSpec) -> JobSpec:
        job = replace(job, method=stage_method(job.method, job.store))
        self._wait_for_job_server()
        return job

    def run_job(self, job: JobSpec, worker_count: int) -> JobResult:
        """Run `job`, retrying after a cluster failure. Flink 1.20 ignores a batch job's restart strategy."""
        for delay_seconds in _RETRY_DELAYS_SECONDS if self._rest_client else ():
            try:
                return super().run_job(job, worker_count)
            except RuntimeError as error:
                # Do not retry a cancelled job, or a Python exception, which would recur.
                if "in state FAILED" not in str(error) or "Traceback (most recent call last)" in str(error):
                    raise
                self.log_info(f"{to_user_error(error)} Resubmitting the job, which reuses the mined records.")
                time.sleep(delay_seconds)
        return super().run_job(job, worker_count)

    def create_pipeline(self, worker_count: int) -> beam.Pipeline:
        slot_counts = self._rest_client.get_slot_counts() if self._rest_client else [worker_count]
        parallelism = min(worker_count, sum(slot_counts) or worker_count)
        if self._rest_client and slot_counts and not self._use_batch_mode:
            # A pipelined job needs all its slots at once, so it would wait for those of other jobs.
            parallelism = max(1, min(parallelism, self._rest_client.get_free_slot_count()))
        default_options: dict[str, object] = {
            # Start one Python process per slot. Slots that share a process are limited to one core.
            "sdk_worker_parallelism": max(slot_counts, default=1),
            "environment_cache_millis": 10_000,  # reuse the processes between stages, where Flink allows it
            "execution_mode_for_batch": "BATCH_FORCED" if self._use_batch_mode else "PIPELINED_FORCED",
        }
        if "environment_type" not in self._user_options:
            default_options |= {"environment_type": "EXTERNAL", "environment_config": self._pool_address}
        options = PipelineOptions(
            [
                *(f"--{name}={value}" for name, value in default_options.items()),
                # In pipelined mode, the stages that are blocked on input would occupy every worker.
                *(["--load_balance_bundles"] if self._use_batch_mode else []),
                # Beam would stage a package list in a directory that only the driver can read.
                "--experiments=disable_logging_submission_environment",
                *self.beam_options,
            ],
            flink_master=self._master_address,
            job_endpoint=f"localhost:{self._job_server_port}",
            job_name=self._job_name,
            parallelism=parallelism,
            pipeline_type_check=False,
        )
        return beam.Pipeline(PortableRunner(), options)

    def cancel_job(self) -> None:
        if self._job_server:
            self._job_server.kill()  # first, so that it cannot submit another job
            if self._rest_client:
                self._rest_client.cancel_job(self._job_name)

    def _start_job_server(self) -> None:
        jars = fetch_jars(self.log_info)
        directory = Path(tempfile.mkdtemp())
        self._job_server_port = find_free_port()
        config_directory = self._user_options.get("flink_conf_dir") or write_configuration(directory, {})
        arguments = (
            "org.apache.beam.runners.flink.FlinkJobServerDriver",
            "--job-host=localhost",
            f"--job-port={self._job_server_port}",
            "--artifact-port=0",
            "--expansion-port=-1",
            f"--artifacts-dir={directory}",
            f"--flink-master={self._master_address}",
            f"--flink-conf-dir={config_directory}",
        )
        self._job_server = subprocess.Popen(build_java_command(jars, directory, ["-Xmx1g"], *arguments))

    def _wait_for_job_server(self) -> None:
        assert self._job_server
        while (exit_code := self._job_server.poll()) is None:
            with socket.socket() as probe:
                if probe.connect_ex(("127.0.0.1", self._job_server_port)) == 0:
                    return
            time.sleep(0.1)
        raise OpinionflowError(f"Beam's job server exited with status {exit_code}. It requires JDK 25.")
