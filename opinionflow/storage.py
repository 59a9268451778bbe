"""File access by location: a local path, or a `gs://` or `s3://` URI."""

import os
import re
import shutil
import tempfile
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import lru_cache
from pathlib import Path

import pyarrow as pa
from pyarrow import fs

from opinionflow.errors import InputError

# The empty file that marks a result directory, and the entries that a result owns in that directory.
RESULT_MARKER = ".opinionflow"
RESULT_ENTRIES = ("manifest.json", "facts", "tables", "scratch", "latest")

BYTE_ORDER_MARK = "\ufeff"
_CANDIDATE_ENCODINGS = (
    *("utf-8", "utf-8-sig", "utf-16", "cp1252", "mac-roman", "cp850", "cp1250", "cp1251", "koi8-r"),
    *("cp1253", "cp1255", "cp1256", "cp874", "cp932", "euc_jp", "gb18030", "cp950", "cp949"),
)
# On English text with a few accents, all Latin code pages have about the same confidence.
_CONFIDENCE_TOLERANCE = 0.015
_MIN_CONFIDENCE = 0.001

_BUCKET_URI = re.compile(r"([a-z][a-z0-9+.-]*)://([^/]*)")


def is_local(location: str) -> bool:
    """Return whether `location` is a local path rather than a URI."""
    return _BUCKET_URI.match(location) is None


def make_absolute(location: str | os.PathLike[str]) -> str:
    """Return `location` in a form that does not depend on the working directory or on `~`."""
    location = os.fspath(location)
    return os.path.abspath(os.path.expanduser(location)) if is_local(location) else location.rstrip("/")


def get_cache_directory() -> Path:
    """Return the download cache directory: `$OPINIONFLOW_CACHE`, or the platform's default."""
    import platformdirs

    directory = os.environ.get("OPINIONFLOW_CACHE") or platformdirs.user_cache_dir("opinionflow")
    return Path(directory).expanduser().absolute()


def resolve_filesystem(location: str) -> tuple[fs.FileSystem, str]:
    """Return the file system of `location`, and the path within that file system.

    Raises:
        InputError: The URI scheme is neither `gs` nor `s3`.
    """
    bucket_match = _BUCKET_URI.match(location)
    if bucket_match is None:
        return fs.LocalFileSystem(), make_absolute(location)
    if bucket_match[1] not in ("gs", "s3"):
        # Only the scheme is quoted: the rest may be a misplaced database URL with a password.
        raise InputError(
            f"Unsupported URI scheme {bucket_match[1]}://. Use a local path, or a gs:// or s3:// URI."
        )
    return _get_object_store(bucket_match[0]), location[bucket_match.start(2) :]


@lru_cache(maxsize=16)
def _get_object_store(bucket_uri: str) -> fs.FileSystem:
    return fs.FileSystem.from_uri(bucket_uri)[0]


def exists(location: str) -> bool:
    """Return whether a file or directory exists at `location`."""
    filesystem, path = resolve_filesystem(location)
    return filesystem.get_file_info(path).type != fs.FileType.NotFound


def open_file(location: str, stored_size: int | None = None) -> pa.NativeFile:
    """Open the file at `location` for seekable reading.

    Args:
        location: A path or URI.
        stored_size: The size that a listing reported, if the file must still have it.

    Raises:
        InputError: The size is not `stored_size`. The message is a clause for the caller to prefix.
    """
    filesystem, path = resolve_filesystem(location)
    file = filesystem.open_input_file(path)
    if stored_size not in (None, file.size()):
        file.close()
        raise InputError("the file changed while it was being read. Retry once it is completely written.")
    if filesystem.type_name != "gcs" or not file.metadata().get("Content-Encoding"):
        return file
    # GCS serves such an object decompressed: it is longer than its size, and ranges are ignored.
    local_copy = tempfile.TemporaryFile()  # noqa: SIM115
    with file:
        shutil.copyfileobj(file, local_copy)
    local_copy.seek(0)
    return pa.PythonFile(local_copy, "r")


def detect_encoding(data: bytes) -> str:
    """Return the codec name of `data`: a Unicode encoding, or "cp1252".

    Raises:
        InputError: Another encoding is clearly more likely. The message is a clause for the caller to prefix.
    """
    from chardet import detect_all

    matches = detect_all(
        data + b"\n\n", ignore_threshold=True, compat_names=False, include_encodings=_CANDIDATE_ENCODINGS
    )
    min_confidence = max(matches[0]["confidence"] - _CONFIDENCE_TOLERANCE, _MIN_CONFIDENCE)
    for match in matches:
        name = match["encoding"] or ""
        if match["confidence"] >= min_confidence and name.startswith(("utf-", "cp1252")):
            return name
    guess = matches[0]["encoding"] if matches[0]["confidence"] >= _MIN_CONFIDENCE else "a legacy encoding"
    raise InputError(f"the text is not UTF-8, UTF-16 or Windows-1252; it may be {guess}. Save it as UTF-8.")


def decode_text(data: bytes) -> str:
    """Decode `data` and strip any byte-order mark.

    Raises:
        InputError: As for `detect_encoding`.
    """
    return data.decode(detect_encoding(data)).removeprefix(BYTE_ORDER_MARK)


def read_text(location: str) -> str:
    """Read and decode the small text file at `location`.

    Raises:
        InputError: The file cannot be opened or decoded.
    """
    try:
        with open_file(location) as file:
            return decode_text(file.read())
    except OSError as error:
        cause = os.strerror(error.errno) if error.errno else error
        raise InputError(f"Cannot read {location}: {cause}.") from None
    except InputError as error:
        raise InputError(f"Cannot read {location}: {error}") from None


@contextmanager
def write_atomically(location: str, durable: bool = True) -> Iterator[pa.NativeFile]:
    """Yield an output stream whose content replaces the file at `location` if the block succeeds.

    Args:
        location: A path or URI. Missing local directories are created.
        durable: Whether to flush a local file and its name to the disk, so that they survive a power loss.
    """
    filesystem, path = resolve_filesystem(location)
    if not is_local(location):
        # Closing an object store stream publishes the object even after an error, so buffer the content.
        buffer = pa.BufferOutputStream()
        yield buffer
        with filesystem.open_output_stream(path, compression=None) as stream:
            stream.write(buffer.getvalue())
        return
    directory = Path(path).parent
    changed_directories = [directory, *(new.parent for new in Path(path).parents if not new.exists())]
    directory.mkdir(parents=True, exist_ok=True)
    temporary_path = f"{path}.{uuid.uuid4().hex}.partial"
    try:
        with filesystem.open_output_stream(temporary_path, compression=None) as stream:
            yield stream
        if durable:
            _sync_to_disk(temporary_path)
        os.replace(temporary_path, path)
    finally:
        if os.path.exists(temporary_path):
            os.remove(temporary_path)
    for changed_directory in changed_directories if durable else ():
        with suppress(OSError):  # some network file systems cannot sync a directory
            _sync_to_disk(changed_directory)


def _sync_to_disk(path: str | Path) -> None:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
