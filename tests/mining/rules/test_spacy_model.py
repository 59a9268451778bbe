import asyncio
import hashlib
import io
import json
import shutil
import subprocess
import sys
import tarfile
import threading
from concurrent.futures import ThreadPoolExecutor
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from types import SimpleNamespace

import pytest

from opinionflow.errors import InputError, OpinionflowError
from opinionflow.mining.rules import spacy_model


def write_package(path, config):
    with tarfile.open(path, "w:bz2") as archive:
        member = tarfile.TarInfo("site-packages/en_core_web_sm/en_core_web_sm-3.8.0/config.cfg")
        member.size = len(config)
        archive.addfile(member, io.BytesIO(config))


@pytest.fixture
def conda_channel(tmp_path, monkeypatch):
    """Serve a conda channel with a one-file model on loopback, and configure an empty cache."""
    package = tmp_path / "forge" / "noarch" / "spacy-model-en_core_web_sm-3.8.0-0.tar.bz2"
    package.parent.mkdir(parents=True)
    write_package(package, b"valid")
    sha256 = hashlib.sha256(package.read_bytes()).hexdigest()
    record = {"name": "spacy-model-en_core_web_sm", "version": "3.8.0", "build": "0", "build_number": 0}
    index = {"packages": {package.name: {**record, "subdir": "noarch", "depends": [], "sha256": sha256}}}
    package.with_name("repodata.json").write_text(json.dumps(index))
    requests = []

    class Handler(SimpleHTTPRequestHandler):
        def __init__(self, *args):
            super().__init__(*args, directory=tmp_path)

        def log_message(self, *args):
            requests.append(self.path)

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        monkeypatch.setattr(spacy_model, "_CONDA_CHANNEL", f"http://127.0.0.1:{server.server_port}/forge")
        monkeypatch.setattr(spacy_model, "_PACKAGE_SHA256", sha256)
        monkeypatch.setenv("OPINIONFLOW_CACHE", str(tmp_path / "cache"))
        yield SimpleNamespace(package=package, requests=requests, cache=tmp_path / "cache")
        server.shutdown()


def read_default_config():
    return Path(spacy_model.locate_model(None), "config.cfg").read_text()


def test_locate_model_downloads_once_for_concurrent_and_later_calls(conda_channel):
    with ThreadPoolExecutor(4) as executor:
        assert list(executor.map(lambda _: read_default_config(), range(4))) == ["valid"] * 4
    assert sum(path.endswith(conda_channel.package.name) for path in conda_channel.requests) == 1

    conda_channel.requests.clear()
    assert read_default_config() == "valid"
    assert not conda_channel.requests


@pytest.mark.parametrize(
    "corrupt_package",
    [
        lambda package: write_package(package, b"another model"),
        lambda package: package.write_bytes(package.read_bytes()[:60]),
        lambda package: package.with_name("repodata.json").write_text("{}"),
        Path.unlink,
    ],
    ids=["hash_mismatch", "truncated", "not_in_index", "missing_file"],
)
def test_locate_model_reports_invalid_download_and_recovers(conda_channel, tmp_path, corrupt_package):
    shutil.copytree(conda_channel.package.parent, tmp_path / "backup")
    corrupt_package(conda_channel.package)
    with pytest.raises(OpinionflowError, match=r"(?s)Cannot download the spaCy model.*--model"):
        spacy_model.locate_model(None)

    shutil.copytree(tmp_path / "backup", conda_channel.package.parent, dirs_exist_ok=True)
    assert read_default_config() == "valid"


def test_locate_model_discards_aborted_download(conda_channel):
    stale_directory = (
        conda_channel.cache / "en_core_web_sm-3.8.0.partial/package/site-packages/en_core_web_sm"
    )
    (stale_directory / "en_core_web_sm-3.8.0" / "stale").mkdir(parents=True)
    assert [path.name for path in Path(spacy_model.locate_model(None)).iterdir()] == ["config.cfg"]


def test_locate_model_reports_unwritable_cache(conda_channel):
    conda_channel.cache.touch()
    with pytest.raises(OpinionflowError, match="OPINIONFLOW_CACHE"):
        spacy_model.locate_model(None)


def test_locate_model_downloads_inside_event_loop(conda_channel):
    async def run_notebook_cell():
        return read_default_config()

    assert asyncio.run(run_notebook_cell()) == "valid"


def write_model(directory, **meta_overrides):
    directory.mkdir(parents=True)
    pipeline = ["tagger", "parser", "morphologizer", "lemmatizer"]
    meta = {"lang": "en", "name": "custom", "version": "1.0", "pipeline": pipeline, **meta_overrides}
    (directory / "meta.json").write_text(json.dumps(meta))
    (directory / "config.cfg").touch()
    return str(directory)


def test_locate_model_finds_installed_model_by_name(tmp_path, monkeypatch):
    directory = write_model(tmp_path / "en_custom" / "en_custom-1.0")
    shutil.copy(Path(directory, "meta.json"), tmp_path / "en_custom")
    (tmp_path / "en_custom" / "__init__.py").write_text("raise AssertionError('imported')")
    monkeypatch.syspath_prepend(tmp_path)
    assert spacy_model.locate_model("en_custom") == directory


def test_locate_model_returns_absolute_path(tmp_path, monkeypatch):
    directory = write_model(tmp_path / "custom")
    monkeypatch.chdir(tmp_path)
    assert spacy_model.locate_model("custom") == directory


@pytest.mark.parametrize(
    ("meta_overrides", "cause"),
    [
        ({"lang": "de"}, "has the language 'de'"),
        ({"pipeline": ["tagger"]}, "no parser"),
        ({"pipeline": []}, "no tagger"),
        ({"pipeline": ["tagger", "parser"]}, "no attribute_ruler and no lemmatizer"),
    ],
)
def test_locate_model_rejects_unsuitable_model(tmp_path, meta_overrides, cause):
    with pytest.raises(InputError, match=cause):
        spacy_model.locate_model(write_model(tmp_path / "model", **meta_overrides))


@pytest.mark.parametrize("name", ["en_core_web_xl", "no/such/directory", "json", ""])
def test_locate_model_rejects_unknown_model(name):
    with pytest.raises(InputError, match="neither an installed spaCy model nor a directory"):
        spacy_model.locate_model(name)


def test_locate_model_rejects_non_model_directory(tmp_path):
    with pytest.raises(InputError, match="is not a spaCy model"):
        spacy_model.locate_model(str(tmp_path))


def test_describe_model_depends_on_content_only(tmp_path):
    first_directory, second_directory = write_model(tmp_path / "first"), write_model(tmp_path / "second")
    assert spacy_model.describe_model(first_directory) == spacy_model.describe_model(second_directory)
    assert spacy_model.describe_model(first_directory).items() >= {("name", "en_custom"), ("version", "1.0")}

    Path(second_directory, "config.cfg").write_text("changed")
    assert spacy_model.describe_model(first_directory) != spacy_model.describe_model(second_directory)


def test_describe_model_does_not_import_spacy(tmp_path):
    code = (
        "import sys; from opinionflow.mining.rules import parse, spacy_model; "
        "spacy_model.describe_model(sys.argv[1]); print('spacy' in sys.modules)"
    )
    output = subprocess.check_output([sys.executable, "-c", code, write_model(tmp_path / "model")], text=True)
    assert output.strip() == "False"
