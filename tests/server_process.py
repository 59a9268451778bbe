"""Run a server program on loopback for the duration of a test."""

import socket
import subprocess
import time
from contextlib import contextmanager


@contextmanager
def run_server(command, port, **popen_options):
    """Start `command`, wait until it listens on `port`, and kill it on exit."""
    with subprocess.Popen(command, **popen_options) as server:
        try:
            while not _is_listening(port):
                assert server.poll() is None, f"{command[0]} exited with status {server.returncode}"
                time.sleep(0.1)
            yield
        finally:
            server.kill()


def _is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0
