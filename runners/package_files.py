"""List and hash the files of the installed opinionflow package."""

import hashlib
from pathlib import Path

import opinionflow
from opinionflow import pipelines, runners, transforms


def list_files(directory: Path) -> dict[str, Path]:
    """Return the non-hidden files under `directory`, keyed by relative POSIX path."""
    paths = {path.relative_to(directory): path for path in directory.rglob("*") if path.is_file()}
    return {
        relative_path.as_posix(): path
        for relative_path, path in paths.items()
        if not any(part.startswith(".") for part in relative_path.parts)
    }


def list_package_files() -> dict[str, Path]:
    """Return the source and data files that workers need, keyed and sorted by installed path.

    In a checkout, the package spans four top-level directories.
    """
    paths = {
        f"{package.__name__.replace('.', '/')}/{name}": path
        for package in (opinionflow, pipelines, runners, transforms)
        for name, path in list_files(Path(package.__path__[0])).items()
        if (path.suffix in (".py", ".typed") or path.parent.name == "data") and path.parent.name != "deploy"
    }
    return dict(sorted(paths.items()))


def compute_package_digest() -> str:
    """Return the first 16 hex digits of the SHA-256 of the package's files."""
    digest = hashlib.sha256()
    for path in list_package_files().values():
        digest.update(path.read_bytes())
    return digest.hexdigest()[:16]
