"""Tests of the requests to Dataflow, against a mock of its API on loopback."""

import json
import re
import shutil
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from importlib.metadata import version
from pathlib import Path
from zipfile import ZipFile

import apache_beam as beam
import pytest
from apache_beam.options.pipeline_options import GoogleCloudOptions
from apache_beam.options.pipeline_options_validator import PipelineOptionsValidator
from apache_beam.portability.api import beam_runner_api_pb2
from apache_beam.runners.pipeline_utils import validate_pipeline_graph

from opinionflow.errors import InputError, OpinionflowError
from opinionflow.runners.dataflow import flex_template
from opinionflow.runners.dataflow.backend import DataflowBackend
from opinionflow.runners.errors import DryRunExit
from tests.cluster import LARGE_INPUT_COMMAND
from tests.runners.test_direct import EXAMPLE_REVIEWS_PATH

# These tests require apache-beam[gcp], which .ci/install-clusters installs.
pytestmark = pytest.mark.servers

REPOSITORY_ROOT = Path(__file__).parents[3]
DEPLOY_DIRECTORY = REPOSITORY_ROOT / "runners" / "deploy"
# cloud.google.com/dataflow/docs/request-quotas limits a request to 20 MB, and its graph to 10 MB.
MAX_GRAPH_BYTES = 10_000_000


class MockDataflowHandler(BaseHTTPRequestHandler):
    """Records requests, and reports one job as running until a PUT request cancels it."""

    def handle_api_request(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        if body:
            self.server.requests.append((self.command, self.path.partition("?")[0], json.loads(body)))
        is_cancelled = any(method == "PUT" for method, *_ in self.server.requests)
        job = {"id": "one", "currentState": "JOB_STATE_CANCELLED" if is_cancelled else "JOB_STATE_RUNNING"}
        self.send_response(200)
        self.end_headers()
        self.wfile.write(json.dumps(job).encode())

    do_GET = do_POST = do_PUT = handle_api_request

    def log_message(self, *_):
        pass


@pytest.fixture
def api_server():
    with ThreadingHTTPServer(("127.0.0.1", 0), MockDataflowHandler) as server:
        server.requests = []
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture
def beam_options(api_server, tmp_path):
    (tmp_path / "staged").mkdir()
    return [
        "--project=some-project",
        "--region=europe-west1",
        "--no_auth",
        f"--temp_location={tmp_path}/staged",
        f"--dataflow_endpoint=http://localhost:{api_server.server_port}",
    ]


def run_command(input_path, output_directory, *options):
    arguments = ["run", input_path, "--output", output_directory, "--runner=DataflowRunner", *options]
    return subprocess.run([sys.executable, *LARGE_INPUT_COMMAND, *arguments], capture_output=True, text=True)


def test_run_stages_valid_request_graph_and_wheel(beam_options, api_server, tmp_path):
    (tmp_path / "in").mkdir()
    for index in range(300):
        (tmp_path / "in" / f"hotel-{index}.csv").write_text(f"text\n{f'Room {index} was clean. ' * 20}\n")
    request_path = tmp_path / "request.json"
    process = run_command(
        tmp_path / "in", tmp_path / "out", *beam_options, f"--template_location={request_path}"
    )
    assert process.returncode == 0, process.stderr
    assert "It was not run" in process.stderr
    assert api_server.requests == []
    assert not (tmp_path / "out" / "manifest.json").exists()

    request = request_path.read_bytes()
    job = json.loads(request)
    [pool] = job["environment"]["workerPools"]
    assert len(request) < MAX_GRAPH_BYTES / 100
    assert re.fullmatch(r"[a-z]([-a-z0-9]{0,38}[a-z0-9])?", job["name"])
    assert pool["numThreadsPerWorker"] == 1
    [image] = pool["sdkHarnessContainerImages"]
    assert image["containerImage"].endswith(f":{version('apache-beam')}")

    graph_path = tmp_path / "staged" / "pipeline.pb"
    graph = beam_runner_api_pb2.Pipeline.FromString(graph_path.read_bytes())
    validate_pipeline_graph(graph)
    assert len(graph_path.read_bytes()) < MAX_GRAPH_BYTES / 5
    transform_names = [transform.unique_name for transform in graph.components.transforms.values()]
    assert len(transform_names) == len(set(transform_names))
    assert "IterateHits/Join 30" in transform_names
    assert {pcollection.is_bounded for pcollection in graph.components.pcollections.values()} == {
        beam_runner_api_pb2.IsBounded.BOUNDED
    }

    [wheel_path] = graph_path.parent.glob("opinionflow-*.whl")
    assert wheel_path.name in [package["name"] for package in pool["packages"]]
    assert (graph_path.parent / "extra_packages.txt").read_text().split() == [wheel_path.name]
    with ZipFile(wheel_path) as wheel:
        assert {
            "opinionflow/transforms/shuffle/partition.py",
            "opinionflow/mining/learned/data/network.onnx",
        } <= {*wheel.namelist()}
        metadata = wheel.read(f"opinionflow-{version('opinionflow')}.dist-info/METADATA").decode()
    assert "Requires-Dist: onnxruntime" in metadata


def test_backend_submits_and_cancels_job(beam_options, api_server):
    replies = []
    backend = DataflowBackend([*beam_options, "--max_num_workers=7"], replies.append)
    pipeline = backend.create_pipeline(backend.start())
    _ = pipeline | beam.Impulse()
    pipeline.run()
    assert "dataflow/jobs/europe-west1/one?project=some-project" in replies[0].text
    backend.cancel_job()
    jobs_path = "/v1b3/projects/some-project/locations/europe-west1/jobs"
    requests = api_server.requests
    assert [request[:2] for request in requests] == [("POST", jobs_path), ("PUT", f"{jobs_path}/one")]
    assert requests[0][2]["environment"]["workerPools"][0]["autoscalingSettings"]["maxNumWorkers"] == 7


def test_backend_dry_run_submits_nothing(beam_options, api_server):
    backend = DataflowBackend([*beam_options, "--dry_run", "true"], print)
    pipeline = backend.create_pipeline(backend.start())
    _ = pipeline | beam.Impulse()
    with pytest.raises(DryRunExit):
        pipeline.run()
    assert api_server.requests == []


def test_backend_options_pass_beam_service_checks(beam_options, api_server, monkeypatch):
    """Beam skips these checks for a localhost endpoint. A dry run makes no request to the bucket."""
    monkeypatch.setattr(PipelineOptionsValidator, "is_service_runner", lambda self: True)
    monkeypatch.setattr(PipelineOptionsValidator, "validate_endpoint_url", lambda *_: True)  # allows a port
    options = [*beam_options, "--temp_location=gs://some-bucket/temp", "--dry_run=true"]
    monkeypatch.setattr(GoogleCloudOptions, "_warn_if_soft_delete_policy_enabled", lambda *_: None)
    assert DataflowBackend(options, print).start() > 0
    with pytest.raises(InputError, match="Invalid job_name"):
        DataflowBackend([*options, "--job_name=Not_Valid"], print).start()
    assert api_server.requests == []


def test_run_rejects_local_paths_before_any_request(beam_options, api_server, tmp_path):
    process = run_command(EXAMPLE_REVIEWS_PATH, tmp_path / "out", *beam_options)
    assert (process.returncode, api_server.requests) == (2, [])
    assert f"Dataflow's workers cannot reach {tmp_path}/out" in process.stderr


def test_flex_template_builds_single_worker_job(beam_options, tmp_path):
    from google.cloud.dataflow import TemplateMetadata

    metadata = TemplateMetadata.from_json((DEPLOY_DIRECTORY / "flex-template.json").read_text())
    parameter_values = {
        "input": "gs://b/in",
        "output": "gs://b/out",
        "sdk_container_image": "some/image",
        "options": "--append",
    }
    assert [parameter.name for parameter in metadata.parameters] == list(parameter_values)
    assert all(
        re.match(pattern, parameter_values[parameter.name])
        for parameter in metadata.parameters
        for pattern in parameter.regexes
    )

    launcher_options = [
        *beam_options,
        "--runner=DataflowRunner",
        "--job_name=reviews",
        f"--template_location={tmp_path}/job.json",
    ]
    flex_template.main(
        [*launcher_options, *(f"--{name}={value}" for name, value in parameter_values.items())]
    )
    [pool] = json.loads((tmp_path / "job.json").read_text())["environment"]["workerPools"]
    assert (pool["numWorkers"], pool["autoscalingSettings"]["maxNumWorkers"]) == (1, 1)
    assert [image["containerImage"] for image in pool["sdkHarnessContainerImages"]] == ["some/image"]


def test_flex_template_reports_driver_failure(tmp_path):
    with pytest.raises(OpinionflowError, match=r"exited with 2: .*missing\.csv"):
        flex_template.run_driver([f"{tmp_path}/missing.csv", f"--output={tmp_path}/out"])


def test_dockerfile_passes_lint_and_matches_repository():
    linter = shutil.which("dockerfile-utils", path=REPOSITORY_ROOT / "build" / "node_modules" / ".bin")
    assert linter, "dockerfile-utils is missing: run .ci/install-clusters"
    assert subprocess.check_output([linter, "lint", DEPLOY_DIRECTORY / "Dockerfile"], text=True) == ""
    dockerfile = (DEPLOY_DIRECTORY / "Dockerfile").read_text()
    assert set(re.findall(r"\d+\.\d+\.\d+", dockerfile)) == {version("apache-beam")}
    assert dockerfile.endswith('ENTRYPOINT ["/opt/apache/beam/boot"]\n')
    copy_sources = " ".join(re.findall(r"^COPY (?!--)(.*) \S+$", dockerfile, re.MULTILINE)).split()
    assert copy_sources
    assert [pattern for pattern in copy_sources if not list(REPOSITORY_ROOT.glob(pattern))] == []
