"""Read from and commit to a Google Cloud Storage emulator on loopback."""

import gzip
import io
import random
import sys
import uuid
import zipfile
from datetime import timedelta
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from pyarrow import fs

import opinionflow
from opinionflow import OpinionflowError, storage
from opinionflow.results import transaction
from opinionflow.results.cleanup import delete_files, list_managed_files
from opinionflow.results.manifest import list_referenced_paths
from opinionflow.runners.flink.jars import find_free_port
from opinionflow.sources import opener
from opinionflow.sources.discovery import list_files
from tests.append_scenarios import use_stub_executor
from tests.results.helpers import call_before_next_publication, commit_text, read_texts
from tests.server_process import run_server

pytestmark = pytest.mark.servers

EMULATOR_PATH = Path(__file__).parents[2] / "build" / "bin" / "fake-gcs-server"
TEXTS = [f"The room {index} was clean." for index in range(250)]
CSV_CONTENT = "\n".join(["text", *TEXTS, ""]).encode()


def connect_anonymously(address):
    return fs.GcsFileSystem(
        anonymous=True,
        scheme="http",
        endpoint_override=address,
        project_id="test-project",
        retry_time_limit=timedelta(seconds=10),
    )


@pytest.fixture(scope="module")
def emulator_address():
    assert EMULATOR_PATH.exists(), "The GCS emulator is missing: run .ci/install-gcs"
    port = find_free_port()
    address = f"127.0.0.1:{port}"
    options = ["-backend=memory", "-scheme=http", "-host=127.0.0.1", f"-port={port}", "-log-level=error"]
    with run_server([EMULATOR_PATH, *options, f"-external-url=http://{address}"], port):
        yield address


@pytest.fixture
def filesystem(emulator_address):
    return connect_anonymously(emulator_address)


@pytest.fixture
def transcoding_proxy(emulator_address, bucket_url, monkeypatch):
    port, script = find_free_port(), Path(__file__).with_name("transcoding_proxy.py")
    with run_server([sys.executable, "-P", script, str(port), emulator_address], port):
        proxied_filesystem = connect_anonymously(f"127.0.0.1:{port}")
        monkeypatch.setattr(storage, "_get_object_store", lambda bucket_uri: proxied_filesystem)
        yield


@pytest.fixture
def bucket_url(filesystem, monkeypatch):
    """Create a bucket, and resolve every `gs://` location in this process to the emulator."""
    monkeypatch.setenv("no_proxy", "*")
    monkeypatch.setattr(storage, "_get_object_store", lambda bucket_uri: filesystem)
    filesystem.create_dir(name := uuid.uuid4().hex)
    return f"gs://{name}"


@pytest.fixture
def upload(filesystem, bucket_url):
    def upload(name, content, metadata=None):
        path = f"{bucket_url.removeprefix('gs://')}/{name}"
        with filesystem.open_output_stream(path, compression=None, metadata=metadata) as stream:
            stream.write(content)
        return f"gs://{path}"

    return upload


@pytest.mark.parametrize(
    ("pattern", "expected_names"),
    [
        ("", ["in/2024", "in/2024/05/b.csv", "in/2024/c.csv", "in/a.csv", "inbox.csv"]),
        ("/in/", ["in/2024", "in/2024/05/b.csv", "in/2024/c.csv", "in/a.csv"]),
        ("/in/**/*.csv", ["in/2024/05/b.csv", "in/2024/c.csv", "in/a.csv"]),
        ("/*/*/05/*.csv", ["in/2024/05/b.csv"]),
        ("/in/*.csv", ["in/a.csv"]),
    ],
)
def test_list_files_finds_subdirectories_without_markers(pattern, expected_names, bucket_url, upload):
    ignored_names = ["in/.git/d.csv", "in/out/.opinionflow", "in/out/tables/e.csv"]
    for name in ["in/2024", "in/2024/05/b.csv", "in/2024/c.csv", "in/a.csv", "inbox.csv", *ignored_names]:
        upload(name, b"x")
    files = list_files([bucket_url + pattern])
    assert [file.name for file in files] == [f"{bucket_url}/{name}" for name in expected_names]


@pytest.mark.usefixtures("transcoding_proxy")
@pytest.mark.parametrize("max_buffered_bytes", [0, 2**20])
def test_gzip_encoded_object_is_read_completely(max_buffered_bytes, upload, read_records, monkeypatch):
    monkeypatch.setattr(opener, "_MAX_BUFFERED_BYTES", max_buffered_bytes)
    location = upload("reviews.csv", gzip.compress(CSV_CONTENT), {"Content-Encoding": "gzip"})
    assert read_records(location, fields="text", worker_count=3) == TEXTS
    assert storage.read_text(location) == CSV_CONTENT.decode()


def test_large_parquet_and_zip_are_readable(upload, read_records):
    padding, parquet_file, zip_file = random.Random(0).randbytes(9 * 2**20), io.BytesIO(), io.BytesIO()
    pq.write_table(
        pa.table({"text": TEXTS}).replace_schema_metadata({"padding": padding[: 2**22]}), parquet_file
    )
    with zipfile.ZipFile(zip_file, "w") as archive:
        archive.writestr(".padding", padding)
        archive.writestr("reviews.csv", CSV_CONTENT)
    for name, file in (("reviews.parquet", parquet_file), ("reviews.zip", zip_file)):
        assert file.tell() > opener._MAX_BUFFERED_BYTES
        assert read_records(upload(name, file.getvalue()), fields="text") == TEXTS


def test_run_appends_to_result_in_bucket(bucket_url, upload, monkeypatch):
    use_stub_executor(monkeypatch)
    for month in (1, 2):
        upload(
            f"in/{month}/reviews.csv", f"review_id,text\nr-{month},A good room in month {month}.\n".encode()
        )
        results = opinionflow.run(f"{bucket_url}/in", f"{bucket_url}/out", append=True, min_features=1)
    assert sorted(results.table("reviews")["review_id"].to_pylist()) == ["r-1", "r-2"]
    assert set(list_managed_files(results.directory)) == list_referenced_paths(results.typed_manifest)


def test_commit_fails_after_lease_is_revoked(bucket_url, monkeypatch):
    directory = f"{bucket_url}/out"
    monkeypatch.setattr(transaction, "LEASE_TIMEOUT", timedelta(seconds=-1))
    call_before_next_publication(monkeypatch, lambda: commit_text(directory, "later"))
    with pytest.raises(OpinionflowError, match="Another run changed"):
        commit_text(directory, "suspended")
    assert read_texts(directory) == ["later"]


def test_delete_files_ignores_missing_objects(bucket_url, upload):
    for index in range(50):
        upload(f"{index}.arrow", b"x")
    delete_files(bucket_url, [f"{index}.arrow" for index in range(1, 60)])
    assert [file.name for file in list_files([bucket_url])] == [f"{bucket_url}/0.arrow"]
