import pytest
from pyarrow import fs

from opinionflow import storage
from opinionflow.errors import InputError
from opinionflow.sources.discovery import list_files


def list_relative_names(tmp_path, *inputs):
    return [
        file.name.removeprefix(f"{tmp_path}/")
        for file in list_files([f"{tmp_path}/{pattern}" for pattern in inputs])
    ]


def test_list_files_skips_ignored_names_and_results(write_file, tmp_path):
    ignored_names = [
        ".hidden",
        ".git/c",
        "~$a.xlsx",
        "__MACOSX/a.csv",
        "out/.opinionflow",
        "out/tables/d.csv",
    ]
    for name in ["a.csv", "sub/b.csv", *ignored_names]:
        write_file("x", f"in/{name}")
    (tmp_path / "in/sub/loop").symlink_to(tmp_path / "in")
    assert list_relative_names(tmp_path, "in") == ["in/a.csv", "in/sub/b.csv"]
    assert list_relative_names(tmp_path, "in/**/*.csv") == ["in/a.csv", "in/sub/b.csv"]
    assert list_relative_names(tmp_path, "*/*.csv") == ["in/a.csv"]


def test_list_files_includes_user_files_in_result_directory(write_file, tmp_path):
    for name in (".opinionflow", "manifest.json", "reviews.csv"):
        write_file("x", f"in/{name}")
    assert list_relative_names(tmp_path, "in") == ["in/reviews.csv"]


def test_list_files_deduplicates_by_real_path(write_file, tmp_path):
    (tmp_path / "link.csv").symlink_to(write_file("x", "in/a.csv"))
    assert list_relative_names(tmp_path, "in", "in/a.csv", "in/../in/*.csv", "link.csv") == ["in/a.csv"]


def test_list_files_prefers_literal_brackets_to_glob(write_file, tmp_path):
    for name in ("r[1].csv", "r1.csv", "[old]/a.csv"):
        write_file("x", name)
    assert list_relative_names(tmp_path, "r[1].csv") == ["r[1].csv"]
    assert list_relative_names(tmp_path, "r[12].csv") == ["r1.csv"]
    assert list_relative_names(tmp_path, "[old]/*.csv") == ["[old]/a.csv"]


def test_list_files_returns_relative_name_and_absolute_location(write_file, tmp_path, monkeypatch):
    write_file("x", "a.csv")
    monkeypatch.chdir(tmp_path)
    assert list_files(["*.csv"]) == [("a.csv", str(tmp_path / "a.csv"), 1)]


@pytest.mark.parametrize(("pattern", "message"), [("no.csv", "does not exist"), ("*.csv", "No file matches")])
def test_list_files_reports_missing_input(tmp_path, pattern, message):
    with pytest.raises(InputError, match=message):
        list_relative_names(tmp_path, pattern)


@pytest.mark.parametrize("pattern", ["gs://bucket/in/", "gs://bucket/in/*.csv", "gs://bucket/**/a.csv"])
def test_list_files_supports_object_stores(read_records, write_file, tmp_path, monkeypatch, pattern):
    write_file("text\nGood room.\n", "bucket/in/a.csv")
    fake_object_store = fs.SubTreeFileSystem(str(tmp_path), fs.LocalFileSystem())
    monkeypatch.setattr(storage, "_get_object_store", lambda bucket_uri: fake_object_store)
    assert read_records(pattern, fields="file text") == [("gs://bucket/in/a.csv", "Good room.")]
