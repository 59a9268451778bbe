import shutil
from pathlib import Path

import pytest

from opinionflow import mining
from opinionflow.mining.code_digest import compute_code_digest


@pytest.fixture
def package_directory(tmp_path):
    ignored = shutil.ignore_patterns("__pycache__", "*.onnx")
    return shutil.copytree(Path(mining.__file__).parent, tmp_path / "mining", ignore=ignored)


@pytest.mark.parametrize(
    ("path", "appended_text", "changed_methods"),
    [
        ("facts.py", "LIMIT = 1", {"learned", "rules"}),
        ("cleaning/markup.py", "LIMIT = 1", {"learned", "rules"}),
        ("cleaning/data/english-words.txt", "zzz", {"learned", "rules"}),
        ("learned/extractor.py", "LIMIT = 1", {"learned"}),
        ("rules/patterns.py", "LIMIT = 1", {"rules"}),
        ("reliability/hits.py", "LIMIT = 1", set()),
        ("facts.py", "# A comment.", set()),
    ],
)
def test_code_digest_changes_only_with_extraction_code(
    package_directory, path, appended_text, changed_methods
):
    before = {method: compute_code_digest(method, package_directory) for method in ("learned", "rules")}
    with (package_directory / path).open("a", encoding="utf-8") as file:
        file.write(f"\n{appended_text}\n")
    changed = {
        method for method in before if compute_code_digest(method, package_directory) != before[method]
    }
    assert changed == changed_methods


@pytest.mark.parametrize("path", ["facts.py", "learned/extractor.py", "cleaning/boundaries.py"])
def test_code_digest_rejects_missing_module(package_directory, path):
    (package_directory / path).unlink()
    with pytest.raises(ModuleNotFoundError, match=path):
        compute_code_digest("learned", package_directory)
