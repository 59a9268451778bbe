import bz2
import gzip
import io
import lzma
import tarfile
import zipfile

import pytest

from opinionflow.errors import InputError
from opinionflow.sources import archives, opener
from opinionflow.sources.archives import is_unsupported_archive
from opinionflow.sources.opener import FileSource

CSV_CONTENT = b"text\n" + b"".join(b"Room %d was good.\n" % index for index in range(300))
TRIPADVISOR_CONTENT = b"Mar 5 2024 \tNice\tGood room.\t\n"


def build_zip(files):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def build_tar(files):
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w") as archive:
        for name, content in files.items():
            member = tarfile.TarInfo(name)
            member.size = len(content)
            archive.addfile(member, io.BytesIO(content))
    return buffer.getvalue()


COMPRESSORS = {
    "gz": gzip.compress,
    "xz": lzma.compress,
    "bz2": bz2.compress,
    "zip": lambda content: build_zip({"a.csv": content}),
    "tar.xz": lambda content: lzma.compress(build_tar({"a.csv": content})),
}


@pytest.mark.parametrize("max_buffered_bytes", [0, 2**20])
@pytest.mark.parametrize("suffix", COMPRESSORS)
def test_plan_input_detects_compression_from_content(
    read_records, write_file, monkeypatch, suffix, max_buffered_bytes
):
    monkeypatch.setattr(opener, "_MAX_BUFFERED_BYTES", max_buffered_bytes)
    assert read_records(write_file(COMPRESSORS[suffix](CSV_CONTENT)), fields="row text")[-1] == (
        301,
        "Room 299 was good.",
    )


@pytest.mark.parametrize("build_archive", [build_zip, build_tar])
def test_archive_walker_yields_members_as_files(read_records, write_file, build_archive):
    members = {
        "london/the ritz": TRIPADVISOR_CONTENT,
        "__MACOSX/london/._the ritz": b"\0" * 99,
        "savoy.gz": gzip.compress(TRIPADVISOR_CONTENT),
    }
    path = write_file(
        build_archive(members | {"out/.opinionflow": b"", "out/tables/a.csv": CSV_CONTENT}), "hotels"
    )
    records = read_records(path, fields="file entity")
    assert records == [(f"{path}/london/the ritz", "the ritz"), (f"{path}/savoy.gz", "savoy")]


@pytest.mark.parametrize("suffix", COMPRESSORS)
def test_plan_input_rejects_truncated_archive(read_records, write_file, suffix):
    with pytest.raises(InputError, match=f"a.csv.{suffix} is truncated or corrupt"):
        read_records(write_file(COMPRESSORS[suffix](CSV_CONTENT)[:-30], f"a.csv.{suffix}"))


def test_plan_input_rejects_tar_truncated_between_members(read_records, write_file):
    with pytest.raises(InputError, match="unexpected end of archive at byte 1,024"):
        read_records(
            write_file(build_tar({"a": TRIPADVISOR_CONTENT, "b": TRIPADVISOR_CONTENT})[:1024], "hotels.tar")
        )


@pytest.mark.parametrize("suffix", COMPRESSORS)
def test_plan_input_rejects_excessive_compression_ratio(read_records, write_file, monkeypatch, suffix):
    monkeypatch.setattr(archives, "RATIO_CHECK_THRESHOLD_BYTES", 100_000)
    with pytest.raises(InputError, match="compression ratio exceeds the limit of 200"):
        read_records(write_file(COMPRESSORS[suffix](b"text\n" + b"a" * 500_000)))


def test_plan_input_rejects_excessive_archive_depth(read_records, write_file):
    content = CSV_CONTENT
    for _ in range(5):
        content = gzip.compress(content)
    with pytest.raises(InputError, match="nested over 4 levels deep"):
        read_records(write_file(content))


@pytest.mark.parametrize(
    ("name", "content", "expected"),
    [
        ("a.RAR", b"", True),
        ("a", b"7z\xbc\xaf'\x1c", True),
        ("a.bin", b"(\xb5/\xfd", True),
        ("a.png", b"\x89PNG", False),
    ],
)
def test_is_unsupported_archive_checks_suffix_and_signature(name, content, expected):
    assert is_unsupported_archive(FileSource(name, ()), io.BytesIO(content)) == expected
