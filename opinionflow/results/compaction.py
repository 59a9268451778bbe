"""Rewrite stored facts to merge small files or delete rows. Replaced files remain until the commit."""

from collections.abc import Callable, Sequence

import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import fs

from opinionflow import storage
from opinionflow.errors import OpinionflowError
from opinionflow.results.cleanup import delete_unreferenced_files, list_managed_files
from opinionflow.results.manifest import MANIFEST_FILE_NAME, list_referenced_paths, read_manifest
from opinionflow.results.store import ResultStore

_TARGET_FILE_BYTES = 4 << 20  # slightly less than the facts of one work unit
_SMALL_FILE_BYTES = 2 << 20
_MAX_SMALL_FILE_COUNT = 3  # more than this triggers compaction


def get_facts_sizes(store: ResultStore, facts_paths: Sequence[str]) -> dict[str, int]:
    """Return the size in bytes of each of `facts_paths`.

    Raises:
        OpinionflowError: One of the files does not exist.
    """
    filesystem, root = storage.resolve_filesystem(store.directory)
    file_infos = filesystem.get_file_info(fs.FileSelector(f"{root}/facts", allow_not_found=True))
    sizes = {f"facts/{file_info.base_name}": file_info.size for file_info in file_infos}
    if missing_paths := [path for path in facts_paths if path not in sizes]:
        raise OpinionflowError(
            f"{store.resolve_path(missing_paths[0])} is missing. Restore it, or rebuild the result with "
            "--overwrite."
        )
    return {path: sizes[path] for path in facts_paths}


def compact_facts(store: ResultStore, sizes: dict[str, int]) -> list[str]:
    """Merge small facts files, since every facts file produces one file of each per-review table.

    Args:
        store: The result directory.
        sizes: The size in bytes of each facts file, by path.

    Returns:
        The paths of files that together contain the same facts.
    """
    small_paths = [path for path, size in sizes.items() if size < _SMALL_FILE_BYTES]
    if len(small_paths) <= _MAX_SMALL_FILE_COUNT:
        return list(sizes)
    groups: dict[int, list[str]] = {}
    offset = 0
    for path in small_paths:
        groups.setdefault(offset // _TARGET_FILE_BYTES, []).append(path)
        offset += sizes[path]
    merged_paths = [_merge_files(store, paths) if len(paths) > 1 else paths[0] for paths in groups.values()]
    return [*(path for path, size in sizes.items() if size >= _SMALL_FILE_BYTES), *merged_paths]


def delete_rows(
    store: ResultStore, facts_paths: Sequence[str], should_delete: Callable[[str], pa.Array]
) -> list[str]:
    """Rewrite the facts files that contain rows to delete.

    Args:
        store: The result directory.
        facts_paths: The files to filter.
        should_delete: Maps the path of a facts file to a mask of the rows to delete.

    Returns:
        The paths of files that together contain the remaining rows.
    """
    remaining_paths = []
    for path in facts_paths:
        retain_mask = pc.invert(should_delete(path))
        if pc.all(retain_mask).as_py():
            remaining_paths.append(path)
        elif pc.any(retain_mask).as_py():
            remaining_paths.append(write_facts(store, store.read_table(path).filter(retain_mask)))
    return remaining_paths


def finish_erasure(directory: str) -> None:
    """Delete the files that an erasure left in `directory` if it was killed after its commit.

    This needs no lock: a run that wrote a file before that commit cannot commit.
    """
    manifest = read_manifest(directory)
    if manifest is None or not manifest.changes.erased_count:
        return
    paths = sorted(set(list_managed_files(directory)) - list_referenced_paths(manifest))
    filesystem, root = storage.resolve_filesystem(directory)
    commit, *files = filesystem.get_file_info([f"{root}/{path}" for path in (MANIFEST_FILE_NAME, *paths)])
    stale_paths = [
        path for path, file in zip(paths, files, strict=True) if file.is_file and file.mtime <= commit.mtime
    ]
    if stale_paths and read_manifest(directory) == manifest:
        delete_unreferenced_files(directory, manifest, stale_paths)


def _merge_files(store: ResultStore, paths: Sequence[str]) -> str:
    # Promotion matches columns by name. Re-mined facts have a different column order.
    return write_facts(store, pa.concat_tables(map(store.read_table, paths), promote_options="default"))


def write_facts(store: ResultStore, facts: pa.Table) -> str:
    """Write `facts` to a new facts file, and return its path."""
    path = store.create_path("facts", "parquet")
    store.write_table(path, facts)
    return path
