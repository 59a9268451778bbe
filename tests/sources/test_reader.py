"""Property tests of `plan_input` combined with `read_work_unit`."""

import contextlib
import csv
import gzip
import io
import json
import unicodedata
from datetime import date
from pathlib import Path

import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from opinionflow.errors import InputError
from opinionflow.sources import splitting

TEXT_FRAGMENTS = st.sampled_from(
    ['"', ",", ";", "\t", "\n", " ", "\\", "|", "'", "é", "’", "€", "room", "was", "4", "{"]
)
ANY_CHARACTER = st.characters(exclude_categories=("Cs", "Cc", "Cn"), exclude_characters="\ufeff")


def build_table_strategy(fragments):
    text = st.lists(fragments, max_size=12).map(
        lambda parts: unicodedata.normalize("NFC", f"A{''.join(parts)}!")
    )
    row = st.fixed_dictionaries(
        {
            "review_id": st.integers(0, 999).map("{:03}".format),
            "entity": st.sampled_from(["Harbour Inn", 'The "Ritz", London', "Hôtel"]),
            "date": st.dates(date(1990, 1, 1), date(2040, 1, 1)),
            "rating": st.sampled_from([1.0, 3.5, 5.0, None]),
            "text": text,
        }
    )
    return st.lists(row, min_size=1, max_size=6).flatmap(
        lambda rows: st.permutations(list(rows[0])).map(
            lambda order: [{key: values[key] for key in order} for values in rows]
        )
    )


def encode_csv(rows, encoding="utf-8", **dialect):
    buffer = io.StringIO()
    csv.writer(buffer, **dialect).writerows([rows[0], *(row.values() for row in rows)])
    return buffer.getvalue().encode(encoding)


def encode_parquet(rows):
    buffer = io.BytesIO()
    pq.write_table(pa.Table.from_pylist(rows), buffer, row_group_size=2)
    return buffer.getvalue()


def encode_xlsx(rows):
    workbook, buffer = openpyxl.Workbook(), io.BytesIO()
    for row in [rows[0], *(row.values() for row in rows)]:
        workbook.active.append(list(row))
    workbook.save(buffer)
    return buffer.getvalue()


def encode_json(value, **dump_options):
    return json.dumps(value, default=str, **dump_options).encode()


ENCODERS = {
    "a.csv": encode_csv,
    "windows.csv": lambda rows: encode_csv(rows, "cp1252", delimiter=";"),
    "unicode.txt": lambda rows: encode_csv(rows, "utf-16", delimiter="\t"),
    "quoted.csv.gz": lambda rows: gzip.compress(encode_csv(rows, delimiter="|", quoting=csv.QUOTE_ALL)),
    "lines.json": lambda rows: b"\n".join(encode_json(row, ensure_ascii=False) for row in rows),
    "array.json": lambda rows: encode_json(rows, indent=2),
    "wrapped.json": lambda rows: encode_json({"count": len(rows), "result": {"items": rows}}),
    "a.parquet": encode_parquet,
    "a.xlsx": encode_xlsx,
}


@pytest.fixture(scope="module")
def input_directory(tmp_path_factory):
    return tmp_path_factory.mktemp("properties")


@pytest.mark.parametrize("name", ENCODERS)
@settings(max_examples=25)
@given(data=st.data())
def test_read_records_round_trips_every_format(read_records, input_directory, name, data):
    rows = data.draw(
        build_table_strategy(TEXT_FRAGMENTS if name == "windows.csv" else TEXT_FRAGMENTS | ANY_CHARACTER)
    )
    (input_directory / name).write_bytes(ENCODERS[name](rows))
    # Random fragments are in no language, so their code page cannot be detected.
    records = read_records(input_directory / name, encoding="cp1252")
    assert [{key: record[key] for key in rows[0]} for record in records] == rows


SAMPLE_ROWS = [
    {"text": f'Room {index} was "good",\nI think.', "rating": 4, "date": date(2024, 3, 5)}
    for index in range(4)
]
VALID_FILES = {name: encode(SAMPLE_ROWS) for name, encode in ENCODERS.items()} | {
    "hotel": b"Mar 5 2024 \tNice\tGood room.\t\n" * 3,
    "a.html": (Path(__file__).parent / "exports/schema-org.html").read_bytes(),
}


@pytest.mark.parametrize("name", VALID_FILES)
@settings(max_examples=25)
@given(start=st.floats(0, 1), length=st.sampled_from([0, 1, 4, 50, 10**6]), patch=st.binary(max_size=50))
def test_read_records_returns_records_or_input_error_for_corrupt_file(
    read_records, input_directory, name, start, length, patch
):
    content = bytearray(VALID_FILES[name])
    offset = int(start * len(content))
    content[offset : offset + length] = patch[:length] if length < 50 else patch
    (input_directory / name).write_bytes(content)
    with contextlib.suppress(InputError):
        assert all(row["reason"] is None or row["detail"] for row in read_records(input_directory / name))


@settings(max_examples=15)
@given(st.lists(st.sampled_from(['"', '""', ",", "\n", "\r\n", "4", "good " * 200, '\\"']), max_size=120))
def test_read_records_parses_malformed_csv_independently_of_splits(read_records, input_directory, fragments):
    path = input_directory / "broken.csv"
    path.write_bytes(("text,rating\n" + ("Good room.,4\n" + "".join(fragments) + "\n") * 20).encode())
    unsplit_records = read_records(path)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(splitting, "_MIN_SPLIT_INPUT_SIZE", 0)
        assert read_records(path, worker_count=7) == unsplit_records
