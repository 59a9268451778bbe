"""Start Python workers for the Flink TaskManager on this machine.

Beam's own worker pool listens on all interfaces, and starts a new interpreter for each worker. Flink stops
its workers between stages, so that would add seconds to each of the job's many stages. This pool forks
workers from a server that has already imported the pipeline.
"""

import argparse
import logging
import multiprocessing
import multiprocessing.forkserver
import os
import signal
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from multiprocessing import connection
from multiprocessing.process import BaseProcess

import grpc
from apache_beam.portability.api import beam_fn_api_pb2 as messages
from apache_beam.portability.api import beam_fn_api_pb2_grpc as services
from apache_beam.runners.worker.sdk_worker import SdkHarness

from opinionflow.runners.defaults import DEFAULT_WORKER_POOL_PORT, SINGLE_THREAD_ENVIRONMENT

DEFAULT_ADDRESS = f"localhost:{DEFAULT_WORKER_POOL_PORT}"
_PRELOADED_MODULES = ["opinionflow.pipelines.pipeline", "opinionflow.runners.model_staging", "pyarrow.acero"]


class _WorkerPoolServicer(services.BeamFnExternalWorkerPoolServicer):
    def __init__(self, on_worker_failure: Callable[[int], None]) -> None:
        self._on_worker_failure = on_worker_failure
        # An exit code can be read only once, and `Process.start` polls every child for it.
        self._exit_code_lock = threading.Lock()

    def StartWorker(self, request: messages.StartWorkerRequest, _: object) -> messages.StartWorkerResponse:
        worker = multiprocessing.get_context("forkserver").Process(
            target=_run_worker, args=(request.control_endpoint.url, request.worker_id), daemon=True
        )
        with self._exit_code_lock:
            worker.start()
        threading.Thread(target=self._monitor_worker, args=(worker,), daemon=True).start()
        return messages.StartWorkerResponse()

    def StopWorker(self, request: messages.StopWorkerRequest, _: object) -> messages.StopWorkerResponse:
        # Worker ids are not unique across jobs, so each worker exits by itself when it is disconnected.
        return messages.StopWorkerResponse()

    def _monitor_worker(self, worker: BaseProcess) -> None:
        connection.wait([worker.sentinel])
        with self._exit_code_lock:
            exit_code = worker.exitcode
        if exit_code:
            self._on_worker_failure(exit_code)


def start_server(address: str, on_worker_failure: Callable[[int], None]) -> tuple[grpc.Server, int]:
    """Start a worker pool.

    Args:
        address: The HOST:PORT to listen on. Port 0 selects a free port.
        on_worker_failure: Receives each non-zero exit code of a worker.

    Returns:
        The running gRPC server and its port.
    """
    os.environ.update(SINGLE_THREAD_ENVIRONMENT)
    multiprocessing.set_forkserver_preload(_PRELOADED_MODULES)
    multiprocessing.forkserver.ensure_running()
    server = grpc.server(ThreadPoolExecutor(1), options=[("grpc.so_reuseport", False)])
    services.add_BeamFnExternalWorkerPoolServicer_to_server(_WorkerPoolServicer(on_worker_failure), server)
    port = server.add_insecure_port(address)
    server.start()
    return server, port


def _run_worker(control_address: str, worker_id: str) -> None:
    harness = SdkHarness(control_address, worker_id=worker_id)
    thread = threading.Thread(target=harness.run, daemon=True)
    thread.start()
    # Exit as soon as the TaskManager disconnects. The harness would first finish its abandoned bundle.
    while thread.is_alive() and harness._alive:
        thread.join(0.1)
    os._exit(0)


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m opinionflow.runners.worker_pool", description=__doc__)
    parser.add_argument(
        "--address", default=DEFAULT_ADDRESS, help="the HOST:PORT to listen on (default: %(default)s)"
    )
    # PID 1 of a container ignores SIGTERM unless it installs a handler.
    signal.signal(signal.SIGTERM, lambda *_: parser.exit())
    log_failure = partial(logging.error, "A worker exited with status %d.")
    server, _ = start_server(parser.parse_args().address, log_failure)
    server.wait_for_termination()


if __name__ == "__main__":
    main()
