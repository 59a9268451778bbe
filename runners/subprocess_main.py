"""The entry point of the subprocess that runs a job on a Beam runner.

`subprocess_client` starts it, and `subprocess_messages` defines the protocol.
"""

import gc
import os
import pkgutil
import signal
import sys
import threading
import traceback
from contextlib import suppress
from multiprocessing.connection import Connection
from pathlib import Path
from queue import SimpleQueue
from typing import Any

import apache_beam as beam
import grpc
from apache_beam.transforms import userstate

from opinionflow.runners.backend import Backend
from opinionflow.runners.errors import to_user_error
from opinionflow.runners.subprocess_messages import (
    JOB_STOPPED_FILE_NAME,
    Failure,
    JobFinished,
    JobRequest,
    Ready,
    Reply,
    StartRequest,
)

# Named by import path, so that only the selected backend's dependencies are imported.
_BACKEND_CLASSES = {
    "DirectRunner": "opinionflow.runners.direct:DirectBackend",
    "FlinkRunner": "opinionflow.runners.flink.backend:FlinkBackend",
    "DataflowRunner": "opinionflow.runners.dataflow.backend:DataflowBackend",
}


def main(connection: Connection) -> None:
    """Start the requested backend and run one job, replying on `connection`."""
    send_lock = threading.Lock()

    def send_reply(reply: Reply) -> None:
        with send_lock, suppress(ConnectionError):
            connection.send(reply)

    start_request: StartRequest = connection.recv()
    _bind_grpc_servers_to_loopback()
    _disable_slow_checks()
    job_requests: SimpleQueue[JobRequest] = SimpleQueue()
    try:
        backend_class: type[Backend] = pkgutil.resolve_name(_BACKEND_CLASSES[start_request.runner])
        backend = backend_class(start_request.beam_options, send_reply)
        threading.Thread(target=_receive_requests, args=(connection, job_requests, backend)).start()
        send_reply(Ready(backend.start()))
        job, worker_count = job_requests.get()
        send_reply(JobFinished(backend.run_job(backend.prepare_job(job), worker_count)))
    except Exception as error:
        send_reply(Failure(to_user_error(error)))


def _bind_grpc_servers_to_loopback() -> None:
    """Patch `grpc.server`: Beam binds its unauthenticated ports to all interfaces, with no option."""
    create_server = grpc.server

    def create_loopback_server(*args: Any, **kwargs: Any) -> grpc.Server:
        server = create_server(*args, **kwargs)
        add_port = server.add_insecure_port
        server.add_insecure_port = lambda address: add_port(address.replace("[::]", "localhost"))
        return server

    grpc.server = create_loopback_server


def _disable_slow_checks() -> None:
    """Disable checks that take longer than a small job. The in-process pipeline tests still run them."""
    beam.typehints.disable_type_annotations()
    # Beam repeatedly inspects every DoFn method for state and timer parameters. No DoFn here has any.
    userstate.get_dofn_specs = lambda dofn: (set(), set())
    gc.freeze()  # exclude the imported modules from garbage collection


def _receive_requests(
    connection: Connection, job_requests: SimpleQueue[JobRequest], backend: Backend
) -> None:
    """Queue requests until `connection` closes, then cancel the job and kill this process group.

    The connection closes when the driver receives the result, is interrupted or dies.
    """
    try:
        with suppress(EOFError, ConnectionError):
            while True:
                job_requests.put(connection.recv())
        backend.cancel_job()
        Path(os.environ["TMPDIR"], JOB_STOPPED_FILE_NAME).touch()
    except Exception:
        traceback.print_exc()
    finally:
        os.killpg(0, signal.SIGKILL)


if __name__ == "__main__":
    main(Connection(int(sys.argv[1])))
