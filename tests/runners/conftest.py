import shutil
from pathlib import Path
from types import SimpleNamespace

import pytest

import opinionflow
from opinionflow.cli import main
from tests.append_scenarios import INITIAL_ROWS, use_stub_executor, write_rows
from tests.record_factories import extract_stub_triplets


@pytest.fixture(scope="session")
def workspace_template(tmp_path_factory):
    directory = tmp_path_factory.mktemp("workspace")
    with pytest.MonkeyPatch.context() as monkeypatch:
        use_stub_executor(monkeypatch)
        monkeypatch.chdir(directory)
        write_rows(Path("in/1.csv"), INITIAL_ROWS)
        opinionflow.run("in/*.csv", "out", append=True, method="rules", min_features=1, keep=["rating"])
    return directory


@pytest.fixture
def workspace(workspace_template, tmp_path, monkeypatch, capfd):
    """Change to a directory with `INITIAL_ROWS` in `in/1.csv` and their result in `out`."""
    shutil.copytree(workspace_template, tmp_path, symlinks=True, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)
    mined_texts = []
    use_stub_executor(monkeypatch, lambda texts: mined_texts.extend(texts) or extract_stub_triplets(texts))

    def run_command(*arguments):
        mined_texts.clear()
        exit_code = main(arguments)
        stdout, stderr = capfd.readouterr()
        return SimpleNamespace(
            exit_code=exit_code, stdout=stdout, stderr=stderr, mined_texts=list(mined_texts)
        )

    def run_append(*options):
        return run_command("run", "in/*.csv", "--output", "out", "--append", *options)

    return SimpleNamespace(
        run_command=run_command, run_append=run_append, initial_results=opinionflow.open("out")
    )
