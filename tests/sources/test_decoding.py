import codecs
import io

import pytest

from opinionflow import storage
from opinionflow.cli import main
from opinionflow.errors import InputError
from opinionflow.results.manifest import read_manifest
from opinionflow.sources import decoding
from opinionflow.sources.options import ReadOptions

TEXTS = ["The café wasn’t cheap at £18.", "Fine."]


@pytest.mark.parametrize("line_terminator", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize(
    ("encoding", "byte_order_mark"),
    [("utf-8", ""), ("cp1252", ""), *((name, "\ufeff") for name in ("utf-8", "utf-16-le", "utf-16-be"))],
)
def test_read_lines_supports_encodings_and_line_terminators(
    read_records, write_file, encoding, byte_order_mark, line_terminator
):
    path = write_file(line_terminator.join([byte_order_mark + "text", *TEXTS]).encode(encoding))
    assert read_records(path, fields="row text") == [(2, TEXTS[0]), (3, TEXTS[1])]


@pytest.mark.parametrize("index", [0, 1, 2])
def test_read_lines_rejects_only_line_with_stray_byte(read_records, write_file, index):
    lines = ["Le café".encode(), "Hôtel".encode()]
    lines.insert(index, b"A caf\xe9")
    records = read_records(write_file(b"\n".join([b"text", *lines])))
    rejected = records.pop(index)
    assert [record["text"] for record in records] == ["Le café", "Hôtel"]
    assert (rejected["reason"], rejected["row"]) == ("malformed", index + 2)
    assert "not UTF-8" in rejected["detail"]


LEGACY_ROWS = {
    "cp1251": ("Отель Москва", "The room was clean."),
    "shift_jis": ("さくら旅館", "The room wasn’t clean."),
    "mac_roman": ("Hôtel du Parc", "The café wasn’t clean, and we didn’t sleep."),
    "gbk": ("北京饭店", "The room was clean."),
}


@pytest.mark.parametrize(("encoding", "row"), LEGACY_ROWS.items())
def test_plan_input_requires_option_for_other_code_page(read_records, write_file, encoding, row):
    path = write_file(("hotel;text\n" + f"{row[0]};{row[1]}\n" * 4000).encode(encoding))
    with pytest.raises(InputError, match=r"may be .*--encoding"):
        read_records(path)
    assert read_records(path, fields="entity text", encoding=encoding, worker_count=3) == [row] * 4000


@pytest.mark.parametrize("requested", ["cp1251", "UTF-16"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_encoding_option_does_not_apply_to_unicode_file(read_records, write_file, requested, encoding):
    path = write_file(f"text\n{TEXTS[0]}".encode(encoding))
    assert read_records(path, fields="text", encoding=requested) == TEXTS[:1]


@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be"])
def test_encoding_option_reads_utf16_without_byte_order_mark(read_records, write_file, encoding):
    path = write_file(f"text\n{TEXTS[0]}".encode(encoding))
    assert read_records(path, fields="text", encoding=encoding) == TEXTS[:1]


@pytest.mark.parametrize("name", ["klingon", "", "base64", "iso-2022-jp"])
def test_read_options_rejects_unusable_encoding(name):
    with pytest.raises(InputError, match="--encoding"):
        ReadOptions(encoding=name)


def test_plan_input_rejects_utf16_without_byte_order_mark(read_records, write_file):
    with pytest.raises(InputError, match="UTF-16 without a byte-order mark"):
        read_records(write_file("text\nGood room.\n".encode("utf-16-le")))


def test_plan_input_rejects_truncated_utf16(read_records, write_file):
    with pytest.raises(InputError, match="truncated"):
        read_records(write_file("text\nGood room.\n".encode("utf-16")[:-3]))


def test_read_lines_rejects_only_oversized_row(read_records, write_file):
    path = write_file("text,rating\n" + "a" * 9_000_000 + ",1\nGood room.,5\n")
    assert read_records(path, fields="row reason", worker_count=2) == [(2, "too_long"), (3, None)]


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_detect_stream_encoding_finds_non_ascii_after_megabytes(encoding):
    stream = io.BytesIO(("Good room.\n" * 300_000 + "The café.\n").encode(encoding))
    assert codecs.lookup(decoding.detect_stream_encoding(stream)).name == encoding


@pytest.mark.parametrize("padding", ["", "a", "aa"])
def test_detect_stream_encoding_samples_complete_characters_of_long_line(padding):
    stream = io.BytesIO(f"é{padding}{'酒店 ' * 400_000}".encode())
    assert decoding.detect_stream_encoding(stream) == "utf-8"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize(
    "text", ["", "Well… 5 €", "café", 'was good room€ß"', '<meta charset="windows-1252">café']
)
def test_decode_text_round_trips_symbols_and_ignores_declared_charset(encoding, text):
    assert storage.decode_text(text.encode(encoding)) == text


def test_read_text_reports_file_with_unsupported_encoding(write_file):
    path = write_file(b"Good room \x81\x8d", "features.txt")
    with pytest.raises(InputError, match=r"features\.txt: the text is not UTF-8, UTF-16 or Windows-1252"):
        storage.read_text(str(path))


def test_run_names_and_stores_encoding(write_file, tmp_path, capsys):
    path = write_file("hotel,text\nОтель Москва,The room was dirty.\n".encode("cp1251"))
    output = tmp_path / "result"
    assert main(["run", str(path), "--output", str(output), "--encoding", "Windows-1251"]) == 0
    assert f"Decoded {path} as cp1251" in capsys.readouterr().out
    assert read_manifest(str(output)).settings.encoding == "cp1251"
