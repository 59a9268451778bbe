"""Expansion of input paths, directories and glob patterns into a list of files."""

import hashlib
import os
import posixpath
import re
from collections.abc import Iterator, Sequence
from fnmatch import fnmatchcase
from typing import NamedTuple

from pyarrow import ArrowInvalid, fs

from opinionflow import storage
from opinionflow.errors import InputError

_WILDCARD = re.compile(r"[*?\[]")
# A repeated slash stays in the next segment, so that Arrow reports the name instead of the walk missing it.
_SEPARATOR = re.compile(r"(?<=[^/])/")


class InputFile(NamedTuple):
    """A stored input file, before any decompression."""

    name: str  # for display: relative if the input argument was relative
    location: str  # absolute
    size: int  # in bytes

    def compute_digest(self) -> str:
        """Hash the location and the content. Size and modification time can miss a change."""
        digest = hashlib.sha256(f"{self.location}\0".encode())
        with storage.open_file(self.location) as file:
            while block := file.read(2**22):
                digest.update(block)
        return digest.hexdigest()[:32]


def is_ignored_name(name: str) -> bool:
    """Return whether `name` is a hidden file, an Office lock file or a macOS metadata directory."""
    return name.startswith((".", "~$")) or name == "__MACOSX"


def list_files(inputs: Sequence[str], require_match: bool = True) -> list[InputFile]:
    """List the distinct files of `inputs`, sorted by location.

    Args:
        inputs: Files, directories (searched recursively) and glob patterns.
        require_match: Whether a glob pattern without matches is an error.

    Raises:
        InputError: An input does not exist or cannot be listed.
    """
    files_by_real_path: dict[str, InputFile] = {}
    for pattern in map(os.fspath, inputs):
        try:
            files = list(_expand_input(pattern, require_match))
        except UnicodeError:
            raise InputError(f"A file name in {pattern!a} is not UTF-8. Rename the file.") from None
        except (OSError, ArrowInvalid) as error:
            raise InputError(f"Cannot list {pattern}: {error}") from error
        for file in files:
            files_by_real_path.setdefault(_resolve_real_path(file.location), file)
    return sorted(files_by_real_path.values(), key=lambda file: file.location)


def _expand_input(pattern: str, require_match: bool) -> Iterator[InputFile]:
    if not pattern:
        raise InputError("An input path is empty. Specify a file, a directory or a glob pattern.")
    tree, paths = _FileTree(), [pattern]
    if _WILDCARD.search(pattern) and _get_file_info(pattern).type == fs.FileType.NotFound:
        paths = list(tree.match_glob("", pattern.replace(os.sep, "/").split("/")))
        if not paths and require_match:
            raise InputError(f"No file matches {pattern}.")
    for path in paths:
        info = _get_file_info(path)
        if info.type == fs.FileType.NotFound:
            raise InputError(f"{path} does not exist.")
        if info.type == fs.FileType.Unknown:
            raise InputError(f"{path} is a pipe or a device. Save its content to a file, and pass that file.")
        for entry_path, entry in tree.walk(path, info, set()):
            if entry.is_file:
                yield InputFile(entry_path, storage.make_absolute(entry_path), entry.size)


class _FileTree:
    """The directories that one input argument covers. Each is listed once."""

    def __init__(self) -> None:
        # By the directory's path in its file system. A key is a name, and whether the entry is a file: on an
        # object store, a file and a directory can share a name.
        self._entries: dict[str, dict[tuple[str, bool], fs.FileInfo]] = {}

    def match_glob(self, directory: str, segments: list[str]) -> Iterator[str]:
        """Yield the paths under `directory` ("" or ending in a slash) that match the pattern's `segments`."""
        segment, remaining_segments = segments[0], segments[1:]
        if segment == "**":
            for path, info in self.walk(directory, _get_file_info(directory), set()):
                if info.type == fs.FileType.Directory:
                    yield from self.match_glob(posixpath.join(path, ""), remaining_segments or ["*"])
            return
        if not _WILDCARD.search(segment) or storage.exists(directory + segment):
            names = [segment]
        else:
            names = [name for name, _ in self._list_entries(directory) if fnmatchcase(name, segment)]
        for name in names:
            path = directory + name
            if remaining_segments:
                yield from self.match_glob(path + "/", remaining_segments)
            elif storage.exists(path):
                yield path

    def walk(self, path: str, info: fs.FileInfo, visited: set[str]) -> Iterator[tuple[str, fs.FileInfo]]:
        """Yield the files and non-empty directories at and below `path`. `visited` breaks symlink cycles."""
        if info.is_file:
            yield path, info
        elif info.type == fs.FileType.Directory and _resolve_real_path(path) not in visited:
            visited.add(_resolve_real_path(path))
            if entries := self._list_entries(path):
                yield path, info
            for name, entry in entries:
                yield from self.walk(posixpath.join(path, "") + name, entry, visited)

    def _list_entries(self, directory: str) -> list[tuple[str, fs.FileInfo]]:
        filesystem, path = storage.resolve_filesystem(storage.make_absolute(directory))
        if path not in self._entries and _get_file_info(directory).type == fs.FileType.Directory:
            self._read_directory(filesystem, path)
        entries = self._entries.get(path, {})
        # Exclude the entries of a result, but not the user's files in the same directory.
        result_entries = storage.RESULT_ENTRIES if (storage.RESULT_MARKER, True) in entries else ()
        return [
            (name, entries[name, is_file])
            for name, is_file in sorted(entries)
            if not is_ignored_name(name) and name not in result_entries
        ]

    def _read_directory(self, filesystem: fs.FileSystem, path: str) -> None:
        # Arrow omits subdirectories from a flat GCS listing, so they are derived from the objects' names.
        is_recursive = filesystem.type_name == "gcs"
        for info in filesystem.get_file_info(fs.FileSelector(path, recursive=is_recursive)):
            relative_path = info.path[len(path) + 1 :] if is_recursive else info.base_name
            *directory_names, name = _SEPARATOR.split(relative_path)
            parent = path
            for directory_name in directory_names:
                child = fs.FileInfo(f"{parent}/{directory_name}", fs.FileType.Directory)
                self._entries.setdefault(parent, {})[directory_name, False] = child
                parent = child.path
            self._entries.setdefault(parent, {})[name, info.is_file] = info


def _get_file_info(location: str) -> fs.FileInfo:
    filesystem, path = storage.resolve_filesystem(storage.make_absolute(location))
    if "/" not in path:  # a bucket, whose metadata needs a permission that listing does not
        return fs.FileInfo(path, fs.FileType.Directory)
    return filesystem.get_file_info(path)


def _resolve_real_path(location: str) -> str:
    location = storage.make_absolute(location)
    return os.path.realpath(location) if storage.is_local(location) else location
