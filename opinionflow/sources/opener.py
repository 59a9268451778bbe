"""Streams for files that may be compressed or nested in archives."""

import bz2
import gzip
import io
import lzma
import posixpath
import re
import tarfile
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, BinaryIO, NamedTuple

import pyarrow as pa

from opinionflow import storage
from opinionflow.errors import InputError

DECOMPRESSORS: dict[str, Any] = {"gzip": gzip.open, "xz": lzma.open, "bzip2": bz2.open}
CORRUPTION_ERRORS = (
    OSError,
    EOFError,
    ValueError,
    zlib.error,
    lzma.LZMAError,
    zipfile.BadZipFile,
    tarfile.TarError,
)
# Each file is read several times, and a backward seek restarts decompression, so small files are buffered.
_MAX_BUFFERED_BYTES = 8 * 2**20


class StreamLayer(NamedTuple):
    """One level of nesting between a stored file and its uncompressed content."""

    kind: str  # "file", a key of DECOMPRESSORS, "zip", "zip member", "tar" or "tar member"
    locator: Any = None  # a file's location, a zip member's index or a tar member's byte offset
    size: int = 0  # in bytes, for files and members


@dataclass(frozen=True)
class FileSource:
    """A picklable reference to a stored file or an archive member."""

    name: str
    layers: tuple[StreamLayer, ...]  # outermost first

    @property
    def base_name(self) -> str:
        """The name without directories and compression suffixes."""
        return re.sub(r"(?i)(\.(gz|xz|bz2))+$", "", posixpath.basename(self.name))

    def with_layer(self, layer: StreamLayer, member_path: str = "") -> FileSource:
        """Return the source nested one `layer` deeper, with any `member_path` appended to its name."""
        return FileSource(f"{self.name}/{member_path}" if member_path else self.name, (*self.layers, layer))


@contextmanager
def wrap_read_errors(file_name: str) -> Iterator[None]:
    """Re-raise I/O, decompression and parsing errors as an `InputError` that includes `file_name`."""
    try:
        yield
    except InputError as error:
        raise InputError(f"Cannot read {file_name}: {error}") from error
    except (PermissionError, FileNotFoundError) as error:
        raise InputError(f"Cannot open {file_name}: {error}") from error
    except (*CORRUPTION_ERRORS, RuntimeError, pa.ArrowException) as error:
        raise InputError(
            f"{file_name} is truncated or corrupt ({error}). Export or download it again."
        ) from error


class SourceOpener:
    """A stack of open layers, which consecutive members of one archive reuse."""

    def __init__(self) -> None:
        self._stack: list[tuple[StreamLayer, Any]] = []

    def open(self, source: FileSource) -> Any:
        """Return the stream or archive of the innermost layer of `source`, and close unrelated layers."""
        common_depth = 0
        for (open_layer, _), requested_layer in zip(self._stack, source.layers, strict=False):
            if open_layer != requested_layer:
                break
            common_depth += 1
        if common_depth < len(source.layers):
            self.close(from_depth=common_depth)
        for layer in source.layers[common_depth:]:
            parent = self._stack[-1][1] if self._stack else None
            self._stack.append((layer, _open_layer(parent, layer)))
        return self._stack[len(source.layers) - 1][1]

    def close(self, from_depth: int = 0) -> None:
        """Close all layers except the outermost `from_depth`."""
        while len(self._stack) > from_depth:
            self._stack.pop()[1].close()


class _LazySeekReader(io.RawIOBase):
    """A reader that seeks in `file` only to read. On GCS a seek is a request, which fails at the end."""

    def __init__(self, file: pa.NativeFile) -> None:
        self._file, self._size = file, file.size()
        self._position = self._file_position = 0

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        position = offset + {io.SEEK_SET: 0, io.SEEK_CUR: self._position, io.SEEK_END: self._size}[whence]
        if position < 0:
            raise OSError(f"cannot seek to the negative position {position}")
        self._position = position
        return position

    def readinto(self, buffer: Any) -> int:
        if self._position >= self._size:
            return 0
        if self._position != self._file_position:
            self._file.seek(self._position)
        byte_count: int = self._file.readinto(buffer)
        self._position = self._file_position = self._position + byte_count
        return byte_count

    def close(self) -> None:
        self._file.close()
        super().close()


def _open_layer(parent: Any, layer: StreamLayer) -> Any:
    if layer.kind == "file":
        file = storage.open_file(layer.locator, stored_size=layer.size)
        return _buffer_if_small(io.BufferedReader(_LazySeekReader(file), 2**18), file.size())
    if layer.kind == "zip member":
        return _buffer_if_small(parent.open(parent.infolist()[layer.locator]), layer.size)
    if layer.kind == "tar member":
        member = tarfile.TarInfo()
        member.offset_data, member.size = layer.locator, layer.size
        return _buffer_if_small(parent.extractfile(member), layer.size)
    parent.seek(0)
    if layer.kind == "zip":
        return zipfile.ZipFile(parent)
    if layer.kind == "tar":
        return tarfile.TarFile(fileobj=parent, encoding="utf-8", errors="replace")
    return DECOMPRESSORS[layer.kind](parent)


def _buffer_if_small(stream: BinaryIO, size: int) -> BinaryIO:
    if size > _MAX_BUFFERED_BYTES:
        return stream
    with stream:
        return io.BytesIO(stream.read(size))
