"""Infrastructure for cluster tests: the workers' Python environment, and an S3 server."""

import os
import shutil
import socket
import subprocess
import sys
import sysconfig
import time
import venv
from contextlib import contextmanager, suppress
from pathlib import Path

from pyarrow import fs

from opinionflow.runners.dataflow.wheel import build_wheel
from opinionflow.runners.flink.jars import find_free_port

# Interpreter arguments that run the CLI with the pipeline of a large input: several partitions, and
# unrolled HITS steps.
LARGE_INPUT_COMMAND = (
    "-c",
    "import sys, opinionflow.cli as cli, opinionflow.runners.driver.job as job;"
    "job._MIN_PARTITION_BYTES = 1; sys.exit(cli.main())",
)


def install_worker_environment(directory):
    """Create a virtual environment with the staged wheel and the current libraries. Return its `python`."""
    venv.create(directory, symlinks=True)
    site_packages = Path(sysconfig.get_path("purelib", "venv", {"base": directory}))
    pip_options = ["--quiet", "--no-index", "--no-deps", "--target", site_packages]
    subprocess.run([sys.executable, "-m", "pip", "install", *pip_options, build_wheel(directory)], check=True)
    # Python does not process the .pth files of these directories, so the editable install is excluded.
    library_paths = [path for path in sys.path if "site-packages" in path]
    (site_packages / "libraries.pth").write_text("\n".join(library_paths))
    return str(directory / "bin" / "python")


@contextmanager
def start_s3_server(directory):
    """Start a loopback S3 server with the bucket `reviews`, and yield its clients' environment variables."""
    weed_path = shutil.which("weed", path=f"build/seaweedfs/bin{os.pathsep}{os.environ['PATH']}")
    assert weed_path, "SeaweedFS is missing: run .ci/install-clusters"
    ports = {
        f"{service}.port{suffix}": find_free_port()
        for service in ("master", "volume", "filer", "s3")
        for suffix in ("", ".grpc")
    }
    command = [
        *(os.path.abspath(weed_path), "server", "-s3", f"-dir={directory}"),
        *("-ip=127.0.0.1", "-ip.bind=127.0.0.1"),
        *("-master.telemetry=false", "-master.volumeSizeLimitMB=64", "-volume.max=32", "-s3.port.iceberg=0"),
        *(f"-{name}={port}" for name, port in ports.items()),
    ]
    environment = {
        "AWS_ENDPOINT_URL": f"http://127.0.0.1:{ports['s3.port']}",
        "AWS_ACCESS_KEY_ID": "tester",
        "AWS_SECRET_ACCESS_KEY": "not-a-secret",
        "AWS_DEFAULT_REGION": "us-east-1",
    }
    log_path = directory / "log"
    with (
        log_path.open("w") as log_file,
        subprocess.Popen(
            command, cwd=directory, env=os.environ | environment, stdout=log_file, stderr=log_file
        ) as server,
    ):
        try:
            while not _is_listening(ports["s3.port"]):
                assert server.poll() is None, log_path.read_text()
                time.sleep(0.2)
            fs.S3FileSystem(
                endpoint_override=environment["AWS_ENDPOINT_URL"],
                access_key=environment["AWS_ACCESS_KEY_ID"],
                secret_key=environment["AWS_SECRET_ACCESS_KEY"],
                region=environment["AWS_DEFAULT_REGION"],
                allow_bucket_creation=True,
            ).create_dir("reviews")
            yield environment
        finally:
            server.kill()


def _is_listening(port):
    with suppress(ConnectionRefusedError), socket.create_connection(("127.0.0.1", port)):
        return True
    return False
