"""Delete the files that a manifest does not reference. Only files with a generated name are deleted."""

import os
import posixpath
import re
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

from pyarrow import fs

from opinionflow import storage
from opinionflow.results.manifest import Manifest, list_referenced_paths
from opinionflow.results.schemas import TABLE_COLUMNS
from opinionflow.results.state import STATE_SCHEMAS

LEASE_EXTENSION = "ticket"  # part of the stored format: concurrent runs may be of different releases
_MAX_CONCURRENT_DELETES = 32  # on an object store, where each takes two or three requests
_TOP_LEVEL_DIRECTORIES = ("facts", "tables", "scratch")
# Children precede their parents, so that one pass removes all empty directories.
_MANAGED_DIRECTORIES = (
    *(f"tables/{name}" for name in TABLE_COLUMNS),
    *(f"facts/{name}" for name in STATE_SCHEMAS),
    *_TOP_LEVEL_DIRECTORIES,
)
_PARTIAL_SUFFIX = r"\.[0-9a-f]{32}\.partial"
_MANAGED_NAME_PATTERN = re.compile(rf"of-[0-9a-f]{{32}}\.[a-z]+(?:{_PARTIAL_SUFFIX})?")
_PARTIAL_MANIFEST_PATTERN = re.compile(rf"manifest\.json{_PARTIAL_SUFFIX}")


def list_managed_files(directory: str) -> list[str]:
    """List the relative paths of the files that any run wrote to `directory`, except the manifest.

    A file with a generated name in any other subdirectory is a user's copy, and is excluded.
    """
    filesystem, root = storage.resolve_filesystem(directory)
    selectors = (
        fs.FileSelector(f"{root}/{name}", allow_not_found=True, recursive=True)
        for name in _TOP_LEVEL_DIRECTORIES
    )
    paths = (
        file_info.path[len(root) + 1 :]
        for selector in selectors
        for file_info in filesystem.get_file_info(selector)
        if file_info.is_file and _MANAGED_NAME_PATTERN.fullmatch(file_info.base_name)
    )
    return [path for path in paths if posixpath.dirname(path) in _MANAGED_DIRECTORIES]


def is_facts_path(path: str) -> bool:
    return posixpath.dirname(path) == "facts" and path.endswith(".parquet")


def delete_unreferenced_files(directory: str, manifest: Manifest | None, paths: Iterable[str]) -> None:
    """Delete those of `paths` that `manifest` does not reference.

    In a local `directory`, also update the symlinks in `latest/`, and delete partially written manifests
    and empty subdirectories.
    """
    if manifest and storage.is_local(directory):
        _update_latest_links(Path(directory), manifest)
    unreferenced_paths = set(paths) - (list_referenced_paths(manifest) if manifest else set())
    lease_paths = {path for path in unreferenced_paths if path.endswith(LEASE_EXTENSION)}
    delete_files(directory, unreferenced_paths - lease_paths)
    delete_files(directory, lease_paths)  # last, so that no run commits a file that is about to be deleted
    if storage.is_local(directory):
        for name in filter(_PARTIAL_MANIFEST_PATTERN.fullmatch, os.listdir(directory)):
            os.remove(f"{directory}/{name}")
        for name in _MANAGED_DIRECTORIES:
            with suppress(OSError):  # the directory is missing or not empty
                os.rmdir(f"{directory}/{name}")


def delete_files(directory: str, paths: Iterable[str]) -> None:
    """Delete those of `paths`, relative to `directory`, that exist."""
    filesystem, root = storage.resolve_filesystem(directory)

    def delete_file(path: str) -> None:
        with suppress(FileNotFoundError):  # on an object store, a concurrent run may delete it first
            filesystem.delete_file(f"{root}/{path}")

    with ThreadPoolExecutor(1 if storage.is_local(directory) else _MAX_CONCURRENT_DELETES) as executor:
        list(executor.map(delete_file, paths))


def _update_latest_links(directory: Path, manifest: Manifest) -> None:
    for table_name, paths in manifest.table_paths.items():
        link_directory = directory / "latest" / table_name
        link_directory.mkdir(parents=True, exist_ok=True)
        targets_by_name = {posixpath.basename(path): path for path in paths}
        existing_names = set(filter(_MANAGED_NAME_PATTERN.fullmatch, os.listdir(link_directory)))
        for name in existing_names - targets_by_name.keys():
            (link_directory / name).unlink()
        for name in targets_by_name.keys() - existing_names:
            try:
                (link_directory / name).symlink_to(f"../../{targets_by_name[name]}")
            except OSError:  # FAT and many network mounts have no symlinks
                with storage.write_atomically(str(link_directory / name)) as file:
                    file.write((directory / targets_by_name[name]).read_bytes())
