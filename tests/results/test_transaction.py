import os
from datetime import timedelta

import pytest
from pyarrow import fs

import opinionflow
from opinionflow import storage
from opinionflow.errors import InputError, OpinionflowError
from opinionflow.results import transaction
from opinionflow.results.transaction import LEASE_TIMEOUT, begin_transaction, validate_output_directory
from tests.results.helpers import call_before_next_publication, commit_text, list_file_categories, read_texts


def make_failing_callback(error_type):
    def raise_error():
        raise error_type

    return raise_error


def test_commit_preserves_result_id_and_assigns_new_commit_id(tmp_path):
    manifests = []
    for name in ("a", "a", "b"):
        commit_text(tmp_path / name, "text")
        manifests.append(opinionflow.open(tmp_path / name).manifest)
    first, second, unrelated = manifests
    assert first["id"] == second["id"] != unrelated["id"]
    assert len({manifest["commit"] for manifest in manifests}) == 3
    assert [manifest["sequence"] for manifest in manifests] == [1, 2, 1]


@pytest.mark.parametrize(
    ("error_type", "facts_file_count"), [(KeyboardInterrupt, 2), (OpinionflowError, 2), (InputError, 1)]
)
def test_failed_transaction_preserves_previous_result(tmp_path, error_type, facts_file_count):
    commit_text(tmp_path, "old")
    with pytest.raises(error_type):
        commit_text(tmp_path, "new", make_failing_callback(error_type))
    assert read_texts(tmp_path) == ["old"]
    assert list_file_categories(tmp_path) == ["facts"] * facts_file_count + ["latest", "tables"]


def test_commit_syncs_new_result_before_deleting_previous_one(tmp_path, monkeypatch):
    commit_text(tmp_path, "old")
    (old_table,) = tmp_path.glob("tables/rejects/*")
    synced_inodes = []

    def record_sync(descriptor):
        assert old_table.exists()
        synced_inodes.append(os.fstat(descriptor).st_ino)

    monkeypatch.setattr(os, "fsync", record_sync)
    commit_text(tmp_path, "new")
    new_files = [*tmp_path.glob("facts/*"), *tmp_path.glob("tables/rejects/*"), tmp_path / "manifest.json"]
    assert synced_inodes == [path.stat().st_ino for file in new_files for path in (file, file.parent)]
    assert not old_table.exists()


def test_commit_rejects_missing_file(tmp_path):
    def delete_new_facts():
        next(tmp_path.glob(f"facts/of-{b'new'.hex()}*")).unlink()

    commit_text(tmp_path, "old")
    with pytest.raises(OpinionflowError, match="was removed during the run"):
        commit_text(tmp_path, "new", before_commit=delete_new_facts)
    assert read_texts(tmp_path) == ["old"]


def test_validate_output_directory_rejects_existing_result(tmp_path):
    commit_text(tmp_path, "old")
    with pytest.raises(InputError, match="--append or --overwrite"):
        validate_output_directory(str(tmp_path), may_exist=False)


def test_validate_output_directory_names_parent_that_is_a_file(tmp_path):
    (tmp_path / "notes").touch()
    with pytest.raises(InputError, match=f"{tmp_path}/notes is a file"):
        validate_output_directory(str(tmp_path / "notes/out"), may_exist=True)


def test_begin_transaction_rejects_concurrent_writer(tmp_path):
    with (
        begin_transaction(str(tmp_path), None),
        pytest.raises(OpinionflowError, match="Another run is writing"),
    ):
        commit_text(tmp_path, "second")


def test_begin_transaction_rejects_stale_previous_manifest(tmp_path):
    commit_text(tmp_path, "concurrent")
    with pytest.raises(OpinionflowError, match="Another run changed"), begin_transaction(str(tmp_path), None):
        pass


@pytest.fixture
def bucket_url(tmp_path, monkeypatch):
    """Return the URL of a fake object store, which has no locks and stores its objects in `tmp_path`."""

    class FakeObjectStore(fs.SubTreeFileSystem):
        def open_output_stream(self, path, **options):
            (tmp_path.parent / path).parent.mkdir(parents=True, exist_ok=True)
            return super().open_output_stream(path, **options)

    object_store = FakeObjectStore(str(tmp_path.parent), fs.LocalFileSystem())
    resolve_real_filesystem = storage.resolve_filesystem

    def resolve_filesystem(location):
        if location.startswith("s3://"):
            return object_store, location.removeprefix("s3://")
        return resolve_real_filesystem(location)

    monkeypatch.setattr(storage, "resolve_filesystem", resolve_filesystem)
    return f"s3://{tmp_path.name}"


def test_object_store_rejects_second_of_concurrent_commits(bucket_url, tmp_path):
    commit_text(bucket_url, "old")
    with pytest.raises(OpinionflowError, match="Another run changed"):
        commit_text(bucket_url, "slow", before_commit=lambda: commit_text(bucket_url, "fast"))
    assert read_texts(bucket_url) == ["fast"]
    assert list_file_categories(tmp_path) == ["facts", "tables"]


def test_object_store_lease_blocks_commit_between_check_and_write(bucket_url, monkeypatch):
    def commit_concurrently():
        with pytest.raises(OpinionflowError, match=r"another run holds the commit lease \(timeout 300 s\)"):
            commit_text(bucket_url, "fast")

    call_before_next_publication(monkeypatch, commit_concurrently)
    commit_text(bucket_url, "slow")
    assert read_texts(bucket_url) == ["slow"]


def test_object_store_rejects_commit_after_lease_is_revoked(bucket_url, monkeypatch):
    monkeypatch.setattr(transaction, "LEASE_TIMEOUT", timedelta(seconds=-1))
    call_before_next_publication(monkeypatch, lambda: commit_text(bucket_url, "later"))
    with pytest.raises(OpinionflowError, match="Another run changed"):
        commit_text(bucket_url, "suspended")
    assert read_texts(bucket_url) == ["later"]


def test_object_store_ignores_expired_lease(bucket_url, tmp_path):
    (tmp_path / "scratch").mkdir()
    (lease_path := tmp_path / f"scratch/of-{'0' * 32}.ticket").touch()
    os.utime(lease_path, (0, lease_path.stat().st_mtime - LEASE_TIMEOUT.total_seconds() - 1))
    commit_text(bucket_url, "new")
    assert list_file_categories(tmp_path) == ["facts", "tables"]


def test_object_store_failed_run_preserves_files_of_concurrent_run(bucket_url, tmp_path):
    def run_failing_transaction():
        with pytest.raises(InputError):
            commit_text(bucket_url, "failed", make_failing_callback(InputError))

    commit_text(bucket_url, "succeeded", before_commit=run_failing_transaction)
    assert read_texts(bucket_url) == ["succeeded"]
    assert list_file_categories(tmp_path) == ["facts", "tables"]
