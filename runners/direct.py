"""The DirectRunner backend, which runs the job on the local machine."""

import shlex
import sys
import threading

import apache_beam as beam
import grpc
from apache_beam.options.pipeline_options import PipelineOptions
from apache_beam.runners.portability.fn_api_runner import FnApiRunner
from apache_beam.transforms.environments import SubprocessSDKEnvironment

from opinionflow.runners.backend import Backend
from opinionflow.runners.errors import to_user_error

# Beam's default command does not quote the interpreter path, and waits for a slow interpreter shutdown.
_WORKER_SCRIPT = (
    "import os, apache_beam.runners.worker.sdk_worker_main as worker; worker.main([]); os._exit(0)"
)
_WORKER_COMMAND = f"exec {shlex.join([sys.executable, '-c', _WORKER_SCRIPT])}"


class DirectBackend(Backend):
    """Runs the job on Beam's `FnApiRunner`."""

    def start(self) -> None:
        # Beam blocks forever if a worker dies: only the thread that started the worker gets an exception.
        threading.excepthook = self._handle_thread_exception

    def create_pipeline(self, worker_count: int) -> beam.Pipeline:
        # A single worker runs in this process.
        environment = (
            SubprocessSDKEnvironment.from_command_string(_WORKER_COMMAND) if worker_count > 1 else None
        )
        options = PipelineOptions([], direct_num_workers=worker_count, pipeline_type_check=False)
        # Use FnApiRunner directly, because DirectRunner would first try to download Prism.
        return beam.Pipeline(FnApiRunner(environment), options)

    def _handle_thread_exception(self, args: threading.ExceptHookArgs) -> None:
        # A dead worker's gRPC errors arrive before its exit status, and do not name the cause.
        if not isinstance(args.exc_value, grpc.RpcError):
            self.fail_run(to_user_error(args.exc_value or args.exc_type()))
