"""Tests of the Flink backend that need no cluster. `test_cluster.py` has the end-to-end tests."""

import socket
from unittest.mock import Mock

import pytest

from opinionflow.errors import OpinionflowError
from opinionflow.runners.flink.backend import FlinkBackend
from opinionflow.runners.flink.cluster import MIN_BUFFERS_KEY
from opinionflow.runners.flink.rest_client import FlinkRestClient


def test_start_reports_unreachable_master():
    with socket.socket() as non_listening_socket:
        non_listening_socket.bind(("127.0.0.1", 0))
        master = f"127.0.0.1:{non_listening_socket.getsockname()[1]}"
        with pytest.raises(OpinionflowError, match=f"Cannot reach a Flink JobManager at {master}"):
            FlinkBackend([f"--flink_master={master}"], print).start()


@pytest.mark.parametrize(
    ("final_state", "expected_submission_count"),
    [
        ("FAILED: ResourceManagerException: TaskManager is no longer reachable.", 4),
        ("FAILED: java.lang.RuntimeException: Traceback (most recent call last):", 1),
        ("CANCELLED: unknown error", 1),
    ],
)
def test_run_job_retries_only_cluster_failures(monkeypatch, final_state, expected_submission_count):
    run_job = Mock(side_effect=RuntimeError(f"Pipeline x failed in state {final_state}"))
    monkeypatch.setattr("opinionflow.runners.backend.run_job", run_job)
    monkeypatch.setattr("opinionflow.runners.flink.backend._RETRY_DELAYS_SECONDS", (0, 0, 0))
    backend = FlinkBackend([], print)
    backend._rest_client = Mock()
    with pytest.raises(RuntimeError):
        backend.run_job(Mock(), 2)
    assert run_job.call_count == expected_submission_count


@pytest.mark.parametrize(
    ("use_batch_mode", "free_slot_count", "expected_parallelism"),
    [(False, 3, 3), (False, 0, 1), (True, 3, 8)],
)
def test_create_pipeline_fits_pipelined_job_into_free_slots(
    use_batch_mode, free_slot_count, expected_parallelism, monkeypatch
):
    responses = {
        "config": {"flink-version": "1.20.5"},
        "taskmanagers": {"taskmanagers": [{"slotsNumber": 4}] * 2},
        "overview": {"slots-available": free_slot_count},
        "jobmanager/config": [{"key": MIN_BUFFERS_KEY, "value": "16" if use_batch_mode else "512"}],
    }
    monkeypatch.setattr(FlinkRestClient, "request", lambda self, path: responses[path])
    monkeypatch.setattr(FlinkBackend, "_start_job_server", lambda self: setattr(self, "_job_server_port", 0))
    backend = FlinkBackend(["--flink_master=localhost:0"], print)
    options = backend.create_pipeline(backend.start()).options
    assert options.get_all_options()["parallelism"] == expected_parallelism
