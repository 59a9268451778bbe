"""Discovery of labelled data files."""

import posixpath
from fnmatch import fnmatchcase

from pyarrow import fs

from opinionflow import storage
from opinionflow.errors import InputError


def find_dataset_files(location: str, pattern: str) -> list[str]:
    """Return `location` if it is a file, or the files in it that match the lower-case glob `pattern`.

    Raises:
        InputError: `location` does not exist, or contains no matching file.
    """
    filesystem, path = storage.resolve_filesystem(location)
    file_type = filesystem.get_file_info(path).type
    if file_type == fs.FileType.NotFound:
        raise InputError(f"{location} does not exist.")
    if file_type == fs.FileType.File:
        return [storage.make_absolute(location)]
    if files := list_matching_files(location, pattern):
        return files
    raise InputError(
        f"{location} contains no file matching {pattern}. Specify a directory that does, or a file."
    )


def list_matching_files(directory: str, pattern: str) -> list[str]:
    """List the entries of `directory` that match the lower-case glob `pattern`, except hidden ones."""
    filesystem, path = storage.resolve_filesystem(directory)
    listing = filesystem.get_file_info(fs.FileSelector(path, allow_not_found=True))
    names = sorted(info.base_name for info in listing if not info.base_name.startswith("."))
    return [
        f"{storage.make_absolute(directory)}/{name}" for name in names if fnmatchcase(name.lower(), pattern)
    ]


def get_file_stem(location: str) -> str:
    """Return the file name of `location` without its last extension."""
    return posixpath.splitext(posixpath.basename(location))[0]
