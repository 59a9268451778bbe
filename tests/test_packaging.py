"""The package, installed outside the checkout."""

import subprocess
import sys
from pathlib import Path

import pytest

pytestmark = pytest.mark.packaging
ROOT = Path(__file__).parents[1]


def run_command(*command, cwd):
    return subprocess.run(command, cwd=cwd, check=True, stdout=subprocess.PIPE, text=True).stdout


def test_wheel_and_git_installs_run_the_job(tmp_path):
    # Building the wheel from the sdist tests both. The space in the path tests shell quoting.
    run_command("git", "clone", "--quiet", ROOT, "clone", cwd=tmp_path)
    run_command(sys.executable, "-m", "build", "--outdir", "dist", "clone", cwd=tmp_path)
    run_command(sys.executable, "-m", "venv", "new env", cwd=tmp_path)
    python, command = (tmp_path / "new env" / "bin" / name for name in ("python", "opinionflow"))
    header, *rows = (ROOT / "examples" / "reviews.csv").read_text().splitlines(keepends=True)
    (tmp_path / "in.csv").write_text(
        header + "".join(f"{copy_index} {row}" for copy_index in range(8) for row in rows)
    )

    for package in (*tmp_path.glob("dist/*.whl"), f"git+{(tmp_path / 'clone').as_uri()}"):
        run_command(python, "-m", "pip", "install", "--quiet", package, cwd=tmp_path)
        for method in ("learned", "rules"):
            options = ("--output", "out", "--overwrite", "--workers", "2", "--method", method)
            assert "Kept 2,000 reviews" in run_command(command, "run", "in.csv", *options, cwd=tmp_path)
        assert "r.html" in run_command(command, "report", "out", "--output", "r.html", cwd=tmp_path)
        assert not list(tmp_path.glob("new env/lib/*/site-packages/transforms"))
        run_command(python, "-m", "pip", "uninstall", "--quiet", "--yes", "opinionflow", cwd=tmp_path)
