"""Run a standalone Flink cluster on loopback: one JobManager, and two TaskManagers with worker pools."""

import argparse
import os
import signal
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from opinionflow.errors import OpinionflowError
from opinionflow.runners.defaults import DEFAULT_WORKER_POOL_PORT
from opinionflow.runners.flink.jars import build_java_command, fetch_jars, find_free_port
from opinionflow.runners.flink.rest_client import FlinkRestClient

# A job has one address for all worker pools, so each TaskManager resolves "localhost" to its own pool.
_POOL_HOSTS = ("127.0.0.1", "127.0.0.2")
_HOST_KEYS = (
    *("jobmanager.rpc.address", "jobmanager.bind-host", "taskmanager.host", "taskmanager.bind-host"),
    *("rest.address", "rest.bind-address"),
)
# The sizes that Flink's start script derives from its default of 1728 MB per TaskManager.
_TASK_MANAGER_MEMORY_MB = {
    "framework.heap.size": 128,
    "framework.off-heap.size": 128,
    "task.heap.size": 384,
    "task.off-heap.size": 0,
    "network.min": 128,
    "network.max": 128,
    "managed.size": 512,
    "jvm-metaspace.size": 256,
    "jvm-overhead.min": 192,
    "jvm-overhead.max": 192,
}
# Flink's default timeouts are as short as 10 s, which a fully loaded machine can exceed.
_TIMEOUT_KEY_PREFIXES = ("pekko.ask", "pekko.lookup", "pekko.tcp", "client", "heartbeat")
# Flink reserves 512 network buffers per task output by default. This job shuffles only file paths, so 16
# are enough.
MIN_BUFFERS_KEY = "taskmanager.network.sort-shuffle.min-buffers"
_MIN_BUFFERS = 16
_STARTUP_TIMEOUT_SECONDS = 300


class FlinkCluster(NamedTuple):
    """A running standalone cluster."""

    master: str  # the JobManager's REST address, for --flink_master
    pool_address: str  # for --environment_config
    processes: dict[str, subprocess.Popen[bytes]]  # by display name, such as "TaskManager 1"


def write_configuration(directory: Path, overrides: Mapping[str, object]) -> Path:
    """Write a loopback-only Flink `config.yaml` with `overrides` to `directory`, and return `directory`."""
    timeouts = {f"{prefix}.timeout": "120s" for prefix in _TIMEOUT_KEY_PREFIXES}
    config = {
        **dict.fromkeys(_HOST_KEYS, "127.0.0.1"),
        **timeouts,
        MIN_BUFFERS_KEY: _MIN_BUFFERS,
        **overrides,
    }
    (directory / "config.yaml").write_text("".join(f"{key}: {value}\n" for key, value in config.items()))
    return directory


@contextmanager
def start_standalone_cluster(
    rest_port: int,
    pool_port: int,
    slots: int = 1,
    python: str = sys.executable,
    buffers: int = _MIN_BUFFERS,
    **extra_environment: str,
) -> Iterator[FlinkCluster]:
    """Start a cluster, wait until it is ready, and stop it on exit.

    Args:
        rest_port: The JobManager's REST port.
        pool_port: The port of both worker pools.
        slots: The number of slots per TaskManager.
        python: The interpreter that runs the worker pools.
        buffers: The value of `MIN_BUFFERS_KEY`.
        **extra_environment: Environment variables to add to every process.

    Raises:
        OpinionflowError: A port is in use, a process exits during startup, or startup times out.
    """
    # As on any cluster, Beam's jars are submitted with each job.
    jars = [jar for jar in fetch_jars(_print_status) if not jar.name.startswith("beam-")]
    cluster = FlinkCluster(f"localhost:{rest_port}", f"localhost:{pool_port}", {})
    _check_addresses_free(("127.0.0.1", rest_port), *((host, pool_port) for host in _POOL_HOSTS))
    with ExitStack() as stack:
        directory = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="flink-")))
        environment = (
            os.environ | {"TMPDIR": str(directory), "no_grpc_proxy": "localhost"} | extra_environment
        )

        def start_process(name: str, command: list[str]) -> None:
            process = subprocess.Popen(command, cwd=directory, env=environment, process_group=0)
            stack.callback(_kill_process_group, process)
            cluster.processes[name] = process

        def build_flink_command(class_name: str, *jvm_options: str) -> list[str]:
            arguments = f"org.apache.flink.runtime.{class_name}", "--configDir", str(directory)
            return build_java_command(jars, directory, ["-Xmx512m", *jvm_options], *arguments)

        overrides = {
            **{f"taskmanager.memory.{key}": f"{size}m" for key, size in _TASK_MANAGER_MEMORY_MB.items()},
            "taskmanager.numberOfTaskSlots": slots,
            "taskmanager.cpu.cores": slots,
            "rest.port": rest_port,
            "jobmanager.rpc.port": find_free_port(),
            "heartbeat.interval": "2s",
            MIN_BUFFERS_KEY: buffers,
        }
        write_configuration(directory, overrides)
        start_process("JobManager", build_flink_command("entrypoint.StandaloneSessionClusterEntrypoint"))
        for number, host in enumerate(_POOL_HOSTS, 1):
            command = [python, "-m", "opinionflow.runners.worker_pool", f"--address={host}:{pool_port}"]
            start_process(f"worker pool {number}", command)
            hosts_path = directory / f"hosts-{number}"
            hosts_path.write_text(f"{host} localhost {socket.gethostname()}\n")
            command = build_flink_command(
                "taskexecutor.TaskManagerRunner", f"-Djdk.net.hosts.file={hosts_path}"
            )
            start_process(f"TaskManager {number}", command)
        _wait_until_ready(cluster, pool_port)
        yield cluster


def _check_addresses_free(*addresses: tuple[str, int]) -> None:
    for host, port in addresses:
        try:
            socket.create_server((host, port)).close()
        except OSError as error:
            raise OpinionflowError(
                f"Cannot listen on {host}:{port}: {os.strerror(error.errno or 0)}."
            ) from None


def _wait_until_ready(cluster: FlinkCluster, pool_port: int) -> None:
    deadline = time.monotonic() + _STARTUP_TIMEOUT_SECONDS
    while time.monotonic() < deadline:
        for name, process in cluster.processes.items():
            if process.poll() is not None:
                raise OpinionflowError(f"The {name} exited with status {process.returncode}.")
        with suppress(OpinionflowError, OSError):
            for host in _POOL_HOSTS:
                socket.create_connection((host, pool_port)).close()
            if len(FlinkRestClient(cluster.master).get_slot_counts()) == len(_POOL_HOSTS):
                return
        time.sleep(0.5)
    raise OpinionflowError(f"The cluster was not ready within {_STARTUP_TIMEOUT_SECONDS} s.")


def _kill_process_group(process: subprocess.Popen[bytes]) -> None:
    with suppress(ProcessLookupError, PermissionError):  # the process group has already exited
        os.killpg(process.pid, signal.SIGKILL)
    process.wait()


def _print_status(line: str) -> None:
    print(line, file=sys.stderr, flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m opinionflow.runners.flink.cluster", description=__doc__)
    parser.add_argument("--port", type=int, default=8081, help="JobManager REST port (default: %(default)s)")
    parser.add_argument("--slots", type=int, default=1, help="slots per TaskManager (default: %(default)s)")
    args = parser.parse_args()
    for signal_number in (signal.SIGTERM, signal.SIGHUP):
        signal.signal(signal_number, signal.default_int_handler)
    try:
        with (
            suppress(KeyboardInterrupt),
            start_standalone_cluster(args.port, DEFAULT_WORKER_POOL_PORT, args.slots) as cluster,
        ):
            _print_status(
                f"Flink is ready: add --runner FlinkRunner --flink_master {cluster.master}. Ctrl-C stops it."
            )
            cluster.processes["JobManager"].wait()
    except OpinionflowError as error:
        sys.exit(str(error))


if __name__ == "__main__":
    main()
