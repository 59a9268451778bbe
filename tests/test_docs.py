"""Checks of the manual's Python examples, commands and relative links."""

import re
import shlex
import shutil
from pathlib import Path

import pytest

from opinionflow import cli

ROOT = Path(__file__).parents[1]
PAGES = {
    str(path.relative_to(ROOT)): path.read_text(encoding="utf-8")
    for path in sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md"), *ROOT.glob("examples/**/*.md")])
}
EXAMPLE = re.compile(r"^```python\n(.*?)^```", re.MULTILINE | re.DOTALL)
CODE = re.compile(r"^```.*?^```|`[^`\n]*`", re.MULTILINE | re.DOTALL)


@pytest.mark.parametrize("page", [page for page, text in PAGES.items() if EXAMPLE.search(text)])
def test_python_examples_run(page, tmp_path, monkeypatch, capsys):
    (tmp_path / "examples").symlink_to(ROOT / "examples")
    monkeypatch.chdir(tmp_path)
    code = "\n".join(EXAMPLE.findall(PAGES[page]))
    exec(compile(code, page, "exec"), {"__name__": "__main__"})
    assert bool(capsys.readouterr().out.strip()) == ("print(" in code)


def extract_commands(page):
    lines = re.findall(
        r"^opinionflow (.*)", "\n".join(CODE.findall(PAGES[page])).replace("\\\n", ""), re.MULTILINE
    )
    # Strip optional arguments in brackets, redirections and pipes.
    return [shlex.split(re.sub(r" [\[<>|].*", "", line), comments=True) for line in lines]


@pytest.mark.parametrize("page", [page for page in PAGES if extract_commands(page)])
def test_documented_commands_parse(page):
    for command in extract_commands(page):
        arguments = cli._parse_arguments(command)
        assert "--runner" in command or not getattr(arguments, "beam_options", []), command


def test_readme_commands_run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copy(ROOT / "examples" / "reviews.csv", tmp_path)
    assert [cli.main(command) for command in extract_commands("README.md")] == [0] * 5
    assert {"results", "report.html", "reviews.duckdb"} < {path.name for path in tmp_path.iterdir()}


def extract_anchors(text):
    headings = re.findall(r"^#+ (.*)", text, re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES)
def test_relative_links_resolve(page):
    broken_links = []
    for link in re.findall(r"\]\((?!https?:)([^)\s]+)\)", CODE.sub("", PAGES[page])):
        path, _, anchor = link.partition("#")
        target = (ROOT / page).parent / path if path else ROOT / page
        if not target.exists() or (
            anchor and anchor not in extract_anchors(target.read_text(encoding="utf-8"))
        ):
            broken_links.append(link)
    assert not broken_links
