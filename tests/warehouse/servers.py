"""Context managers that run PostgreSQL, PgBouncer or a BigQuery emulator on a free loopback port."""

import os
import shutil
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from opinionflow.runners.flink.jars import find_free_port
from tests.server_process import run_server

PASSWORD = "s3cret-word"
_SERVER_USER = "nobody" if os.geteuid() == 0 else None  # PostgreSQL and PgBouncer refuse to run as root
_EMULATOR_PYTHON = Path(__file__).parents[2] / "build" / "bqemulator" / "bin" / "python"


@contextmanager
def start_postgresql(*settings: str) -> Iterator[int]:
    """Start a server with `settings`, and yield its port. The user `postgres` has `PASSWORD`."""
    initdb_path = shutil.which("initdb") or max(
        Path("/usr/lib/postgresql").glob("*/bin/initdb"), default=None
    )
    assert initdb_path, "PostgreSQL is missing: run .ci/install-warehouses"
    with tempfile.TemporaryDirectory() as server_directory:

        def run_program(program: str, *arguments: str) -> None:
            command = [str(Path(initdb_path).with_name(program)), "--pgdata=data", *arguments]
            subprocess.run(
                command, cwd=server_directory, user=_SERVER_USER, check=True, stdout=subprocess.DEVNULL
            )

        if _SERVER_USER:
            shutil.chown(server_directory, _SERVER_USER)
        Path(server_directory, "password").write_text(PASSWORD)
        auth_options = ("--username=postgres", "--pwfile=password", "--auth=scram-sha-256")
        run_program("initdb", *auth_options, "--encoding=UTF8", "--locale=C", "--no-sync")
        port = find_free_port()
        settings = (f"port={port}", "listen_addresses=127.0.0.1", "unix_socket_directories=", *settings)
        run_program(
            "pg_ctl", "start", "--log=log", "--options", " ".join(f"-c {setting}" for setting in settings)
        )
        try:
            yield port
        finally:
            run_program("pg_ctl", "stop", "--mode=immediate")


@contextmanager
def start_pgbouncer(postgresql_port: int) -> Iterator[int]:
    """Start a transaction pooler whose clients all share one server session, and yield its port."""
    program = shutil.which("pgbouncer", path=f"{os.environ['PATH']}:/usr/sbin")
    assert program, "PgBouncer is missing: run .ci/install-warehouses"
    port = find_free_port()
    with tempfile.TemporaryDirectory() as server_directory:
        os.chmod(server_directory, 0o755)
        Path(server_directory, "pgbouncer.ini").write_text(f"""[databases]
postgres = host=127.0.0.1 port={postgresql_port} user=postgres password={PASSWORD}
[pgbouncer]
listen_addr = 127.0.0.1
listen_port = {port}
unix_socket_dir =
auth_type = any
pool_mode = transaction
default_pool_size = 1
""")
        with run_server([program, "--quiet", "pgbouncer.ini"], port, cwd=server_directory, user=_SERVER_USER):
            yield port


@contextmanager
def start_bigquery_emulator() -> Iterator[str]:
    """Start an emulator, and yield its base URL."""
    assert _EMULATOR_PYTHON.exists(), "The BigQuery emulator is missing: run .ci/install-warehouses"
    port = find_free_port()
    script = Path(__file__).with_name("emulator.py")
    command = [_EMULATOR_PYTHON, "-P", script, "start", f"--rest-port={port}", "--grpc-port=0"]
    offline_environment = {"BQEMU_ENABLE_FORMAT_EXTENSIONS": "false", "BQEMU_METRICS_ENABLED": "false"}
    with run_server([*command, "--log-level=critical"], port, env=os.environ | offline_environment):
        yield f"http://127.0.0.1:{port}"
