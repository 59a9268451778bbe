"""Locate and identify the files of an extractor. This module does not import ONNX Runtime."""

import hashlib
import posixpath
from pathlib import Path

from opinionflow import storage
from opinionflow.errors import InputError

PACKAGED_DIRECTORY = Path(__file__).parent / "data"
NETWORK_FILE = "network.onnx"
VOCABULARY_FILE = "vocabulary.json"
REMEDY = "Set --extractor to a directory that `python -m training` wrote, or omit it for the default."


def read_file(directory: str | None, name: str) -> bytes:
    """Read the file `name` of the extractor in `directory`, or of the packaged one if that is None.

    Raises:
        InputError: The directory or the file is missing or unreadable.
    """
    if directory is None:
        return (PACKAGED_DIRECTORY / name).read_bytes()
    location = posixpath.join(directory, name)
    try:
        if not storage.exists(directory):
            raise InputError(f"The extractor directory {directory} does not exist. {REMEDY}")
        if not storage.exists(location):
            raise InputError(f"{directory} is not an extractor directory: it has no {name}. {REMEDY}")
        with storage.open_file(location) as file:
            return file.read()
    except OSError as error:
        raise InputError(f"Cannot read {location}: {error}") from error


def describe_model(directory: str | None = None) -> dict[str, str]:
    """Return the extractor's name, and a hash of its files."""
    digest = hashlib.sha256()
    for name in (NETWORK_FILE, VOCABULARY_FILE):
        digest.update(hashlib.sha256(read_file(directory, name)).digest())
    name = "opinionflow-student" if directory is None else Path(storage.make_absolute(directory)).name
    return {"name": name, "sha256": digest.hexdigest()}
