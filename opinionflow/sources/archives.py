"""Listing of the files inside gzip, xz, bzip2, zip and tar containers."""

import posixpath
import re
import tarfile
import zipfile
from collections import Counter
from collections.abc import Iterator
from typing import Any, BinaryIO

from opinionflow import storage
from opinionflow.errors import InputError
from opinionflow.sources.discovery import InputFile, is_ignored_name
from opinionflow.sources.limits import MAX_ARCHIVE_DEPTH, MAX_COMPRESSION_RATIO, RATIO_CHECK_THRESHOLD_BYTES
from opinionflow.sources.opener import (
    CORRUPTION_ERRORS,
    DECOMPRESSORS,
    FileSource,
    SourceOpener,
    StreamLayer,
    wrap_read_errors,
)

_CONTAINER_SIGNATURE = re.compile(
    rb"(?P<gzip>\x1f\x8b)|(?P<xz>\xfd7zXZ\0)|(?P<bzip2>BZh[1-9]1AY&SY)|(?P<zip>PK\x03\x04|PK\x05\x06)"
    rb"|(?P<tar>.{257}ustar[\0 ][0 ])",
    re.DOTALL,
)
# RAR, 7z, Zstandard, LZ4, Unix compress and CAB.
_UNSUPPORTED_SIGNATURES = (
    b"Rar!\x1a\x07",
    b"7z\xbc\xaf",
    b"(\xb5/\xfd",
    b'\x04"M\x18',
    b"\x1f\x9d",
    b"MSCF\0",
)
_UNSUPPORTED_SUFFIXES = (".rar", ".7z", ".zst", ".lz4", ".lzma", ".br", ".zipx", ".snappy")
_ZIP_ENCRYPTED_FLAG = 1


def is_unsupported_archive(source: FileSource, stream: BinaryIO) -> bool:
    """Return whether `source`, whose content is `stream`, is an archive that `ArchiveWalker` cannot list."""
    stream.seek(0)
    return source.base_name.lower().endswith(_UNSUPPORTED_SUFFIXES) or stream.read(8).startswith(
        _UNSUPPORTED_SIGNATURES
    )


class ArchiveWalker:
    """An iterable of the uncompressed files in `file`, or of `file` itself if it is not a container.

    Iteration raises `InputError` if a container is corrupt or encrypted, or exceeds
    `MAX_ARCHIVE_DEPTH` or `MAX_COMPRESSION_RATIO`.
    """

    def __init__(self, file: InputFile, opener: SourceOpener) -> None:
        self._root = FileSource(file.name, (StreamLayer("file", file.location, file.size),))
        self._stored_bytes = file.size
        self._opener = opener
        self._uncompressed_bytes = 0

    def __iter__(self) -> Iterator[FileSource]:
        return self._walk_source(self._root, depth=0)

    def _walk_source(self, source: FileSource, depth: int) -> Iterator[FileSource]:
        with wrap_read_errors(source.name):
            children = self._list_children(source)
            if children and depth == MAX_ARCHIVE_DEPTH:
                raise InputError(
                    f"archives are nested over {MAX_ARCHIVE_DEPTH} levels deep. Extract the archive first."
                )
        if not children:
            yield source
        for child in children:
            yield from self._walk_source(child, depth + 1)

    def _list_children(self, source: FileSource) -> list[FileSource]:
        stream = self._opener.open(source)
        stream.seek(0)
        signature = _CONTAINER_SIGNATURE.match(stream.read(tarfile.BLOCKSIZE))
        if signature is None:
            return []
        kind = str(signature.lastgroup)
        container_source = source.with_layer(StreamLayer(kind))
        container = self._opener.open(container_source)
        if kind in DECOMPRESSORS:
            self._verify_compressed_stream(container)
            return [container_source]
        members = self._list_zip_members(container) if kind == "zip" else _list_tar_members(container)
        return _build_member_sources(container_source, members)

    def _verify_compressed_stream(self, stream: Any) -> None:
        """Read `stream` to its end, to check its size and checksum before any row is parsed."""
        root_stream = self._opener.open(self._root)
        line_number = 1
        try:
            while block := stream.read1(2**20):
                self._add_uncompressed_bytes(len(block), root_stream.tell())
                line_number += block.count(b"\n")
        except CORRUPTION_ERRORS as error:
            raise EOFError(f"near line {line_number:,} of its content: {error}") from error

    def _list_zip_members(self, archive: zipfile.ZipFile) -> list[tuple[str, StreamLayer]]:
        if {"[Content_Types].xml", "mimetype"} & set(archive.namelist()):
            return []  # an Office or OpenDocument file, which is read as a single file
        members = []
        for index, info in enumerate(archive.infolist()):
            if info.flag_bits & _ZIP_ENCRYPTED_FLAG:
                raise InputError("the archive is password-protected. Extract it first.")
            if info.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
                raise InputError(
                    f"{info.filename} uses an unsupported compression method. Extract the archive first."
                )
            self._add_uncompressed_bytes(info.file_size, self._stored_bytes)
            if info.filename and not info.is_dir():
                members.append((info.filename, StreamLayer("zip member", index, info.file_size)))
        return members

    def _add_uncompressed_bytes(self, byte_count: int, compressed_bytes: int) -> None:
        """Add `byte_count` to the running total, and check its ratio to `compressed_bytes`."""
        self._uncompressed_bytes += byte_count
        max_bytes = max(RATIO_CHECK_THRESHOLD_BYTES, MAX_COMPRESSION_RATIO * compressed_bytes)
        if self._uncompressed_bytes > max_bytes:
            raise InputError(
                f"the compression ratio exceeds the limit of {MAX_COMPRESSION_RATIO}. "
                "If you trust the file, extract it first."
            )


def _list_tar_members(archive: Any) -> list[tuple[str, StreamLayer]]:
    members = [
        (info.name, StreamLayer("tar member", info.offset_data, info.size))
        for info in archive
        if info.isreg()
    ]
    # tarfile treats a missing or invalid header as the end. A complete archive ends in two zero blocks.
    if archive.fileobj.read(tarfile.BLOCKSIZE) != bytes(tarfile.BLOCKSIZE):
        raise EOFError(f"unexpected end of archive at byte {archive.offset:,}")
    return members


def _build_member_sources(archive: FileSource, members: list[tuple[str, StreamLayer]]) -> list[FileSource]:
    """Return a uniquely named source for each member, except for ignored names and result entries."""
    paths = [posixpath.normpath(name.replace("\\", "/")).lstrip("/") for name, _ in members]
    result_prefixes = tuple(
        posixpath.join(directory, entry, "")
        for directory, name in map(posixpath.split, paths)
        if name == storage.RESULT_MARKER
        for entry in storage.RESULT_ENTRIES
    )
    path_counts: Counter[str] = Counter()
    sources = []
    for path, (_, layer) in zip(paths, members, strict=True):
        is_ignored = any(is_ignored_name(segment) for segment in path.split("/") if segment != "..")
        if not is_ignored and not f"{path}/".startswith(result_prefixes):
            path_counts[path] += 1  # an archive can contain duplicate paths
            unique_path = path if path_counts[path] == 1 else f"({path_counts[path]})/{path}"
            sources.append(archive.with_layer(layer, unique_path))
    return sources
