import errno
import shutil
from pathlib import Path

import pyarrow.parquet as pq

from opinionflow.results.cleanup import delete_unreferenced_files, list_managed_files
from opinionflow.results.manifest import list_referenced_paths, read_manifest
from tests.results.helpers import commit_text, list_file_categories, read_texts


def read_latest_texts(directory):
    return pq.read_table(directory / "latest/rejects")["text"].to_pylist()


def test_overwrite_deletes_previous_result_and_preserves_user_files(tmp_path):
    commit_text(tmp_path, "old")
    (tmp_path / "tables/backup").mkdir()
    managed_name = next(tmp_path.glob("tables/rejects/*")).name
    user_paths = (
        "notes.txt",
        "facts/user.parquet",
        "tables/rejects/of-user.txt",
        "latest/rejects/_user",
        managed_name,
        f"tables/backup/{managed_name}",
    )
    for path in user_paths:
        (tmp_path / path).write_text("user data")
    commit_text(tmp_path, "new")
    assert read_texts(tmp_path) == read_latest_texts(tmp_path) == ["new"]
    for path in user_paths:
        assert (tmp_path / path).read_text() == "user data"
        (tmp_path / path).unlink()
    assert list_file_categories(tmp_path) == ["facts", "latest", "tables"]


def test_delete_unreferenced_files_removes_partial_files_and_empty_directories(tmp_path):
    commit_text(tmp_path, "text")
    directory, hex_name = str(tmp_path), "0" * 32
    (tmp_path / "scratch").mkdir()
    (tmp_path / f"scratch/of-{hex_name}.arrow.{hex_name}.partial").touch()
    (tmp_path / f"manifest.json.{hex_name}.partial").touch()
    manifest = read_manifest(directory)
    delete_unreferenced_files(directory, manifest, list_managed_files(directory))
    assert set(list_managed_files(directory)) == list_referenced_paths(manifest)
    assert not list(tmp_path.rglob("*.partial"))
    assert not (tmp_path / "scratch").exists()


def test_latest_links_remain_valid_after_directory_move(tmp_path):
    commit_text(tmp_path / "source", "text")
    destination = (tmp_path / "source").rename(tmp_path / "destination")
    assert read_texts(destination) == read_latest_texts(destination) == ["text"]


def test_latest_links_replace_regular_files_from_dereferencing_copy(tmp_path):
    commit_text(tmp_path / "source", "old")
    destination = shutil.copytree(tmp_path / "source", tmp_path / "destination")
    commit_text(destination, "new")
    assert read_latest_texts(destination) == ["new"]


def test_latest_contains_copies_on_file_system_without_symlinks(tmp_path, monkeypatch):
    def refuse_symlink(*_):
        raise OSError(errno.EOPNOTSUPP, "Operation not supported")

    monkeypatch.setattr(Path, "symlink_to", refuse_symlink)
    for text in ("old", "new"):
        commit_text(tmp_path, text)
        assert read_texts(tmp_path) == read_latest_texts(tmp_path) == [text]
