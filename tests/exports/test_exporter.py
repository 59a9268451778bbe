import csv
import json
from datetime import date, datetime
from pathlib import Path

import openpyxl
import pytest
from python_calamine import CalamineWorkbook

import opinionflow
from opinionflow import InputError
from opinionflow.exports import writers
from opinionflow.results.schemas import TABLE_COLUMNS
from tests.stored_results import make_review, store_result

FORMULA_TEXTS = ["=1+1", "+1", "-1", "@SUM(A1)", "\t1", "\r1", "  =1", "＝1"]
NON_FORMULA_TEXTS = [
    "{=1+1}",
    "007",
    "1-1",
    'a,"b"\nc',
    "é😀",
    "https://example.com",
    "<r><t>x</t></r>",
    "_x000A_",
    "a\x01",
]


def read_csv(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def read_sheets(path):
    workbook = CalamineWorkbook.from_path(path)
    return {
        name: workbook.get_sheet_by_name(name, load_merged_cells=False).to_python()
        for name in workbook.sheet_names
    }


def read_jsonl(path):
    return [json.loads(line) for line in path.read_bytes().splitlines()]


@pytest.fixture
def result_directory(tmp_path):
    return tmp_path / "results"


@pytest.fixture
def export_table(result_directory, tmp_path):
    def export_to_file(table, name, **options):
        opinionflow.export(result_directory, table, tmp_path / name, **options)
        return tmp_path / name

    return export_to_file


@pytest.mark.parametrize("reviews", [[], [make_review(1), make_review(2, date=None), make_review(3)]])
def test_export_writes_every_table_in_every_format(reviews, result_directory, export_table):
    results = opinionflow.open(store_result(result_directory, reviews))
    for name in TABLE_COLUMNS:
        table = results.table(name)
        assert read_jsonl(export_table(name, "t.jsonl")) == json.loads(
            json.dumps(table.to_pylist(), default=str)
        )
        assert len(read_csv(export_table(name, "t.csv"))) == len(table)
        header, *rows = read_sheets(export_table(name, "t.XLSX"))[name]
        assert (header, len(rows)) == (table.column_names, len(table))


def test_export_preserves_text_and_escapes_formulas(result_directory, export_table):
    texts = FORMULA_TEXTS + NON_FORMULA_TEXTS
    store_result(
        result_directory, [make_review(index, text=text) for index, text in enumerate(texts)], keep=["=brand"]
    )
    assert [row["text"] for row in read_jsonl(export_table("reviews", "t.jsonl"))] == texts

    rows = read_csv(export_table("reviews", "t.csv"))
    assert [row["text"] for row in rows] == [f"'{text}" for text in FORMULA_TEXTS] + NON_FORMULA_TEXTS
    assert list(rows[0])[-1] == "'=brand"

    xlsx_path = export_table("reviews", "t.xlsx")
    header, *rows = read_sheets(xlsx_path)["reviews"]
    assert [row[header.index("text")] for row in rows] == texts
    cells = [cell for row in openpyxl.load_workbook(xlsx_path).active for cell in row]
    assert not any(cell.data_type == "f" or cell.hyperlink for cell in cells)


@pytest.mark.parametrize("delimiter", [",", ";", "\t"])
def test_export_csv_starts_no_cell_with_formula_under_any_delimiter(
    delimiter, result_directory, export_table
):
    texts = ["Nice;=1+1;ok", "a\n=2+2", "a\r\n @b", 'a;"=1+1', "a\t+1", " \n=1", "\t=1", ";;=1;-2"]
    store_result(result_directory, [make_review(index, text=text) for index, text in enumerate(texts)])
    path = export_table("reviews", "t.csv")
    with path.open(encoding="utf-8-sig", newline="") as file:
        cells = [cell for row in csv.reader(file, delimiter=delimiter) for cell in row]
    assert [cell for cell in cells if cell.lstrip().startswith(("=", "+", "-", "@"))] == []
    assert [row["text"].replace("'", "") for row in read_csv(path)] == texts


def test_export_preserves_numbers_dates_and_lists(result_directory, export_table):
    store_result(result_directory, [make_review(1, polarity=-0.5), make_review(2, date=date(1899, 1, 1))])
    assert read_csv(export_table("triplets", "t.csv"))[0]["polarity"] == "-0.5"
    assert read_csv(export_table("pairs", "t.csv"))[0]["modifiers"] == 'very, a "b", {c}'
    _, modern_row, pre_1900_row = openpyxl.load_workbook(export_table("reviews", "t.xlsx")).active.values
    assert (modern_row[:4], pre_1900_row[2]) == (("1", "Inn", datetime(2024, 3, 5), 4), "1899-01-01")


def test_export_xlsx_continues_on_next_sheet(result_directory, export_table, monkeypatch):
    monkeypatch.setattr(writers, "MAX_SHEET_ROWS", 3)
    store_result(result_directory, [make_review(index) for index in range(5)])
    workbook = openpyxl.load_workbook(export_table("reviews", "t.xlsx"))
    assert {sheet.title: [cell.value for cell in sheet["A"]] for sheet in workbook} == {
        "reviews": ["review_id", "0", "1"],
        "reviews 2": ["review_id", "2", "3"],
        "reviews 3": ["review_id", "4"],
    }


def test_export_xlsx_rejects_oversized_cell_and_preserves_existing_file(
    result_directory, export_table, tmp_path
):
    store_result(result_directory, [make_review(1, text="x" * 32_767)])
    original_bytes = export_table("reviews", "t.xlsx").read_bytes()
    store_result(result_directory, [make_review(1, text="😀" * 16_384)])
    with pytest.raises(InputError, match=r"Export as \.jsonl"):
        export_table("reviews", "t.xlsx")
    assert [path.read_bytes() for path in tmp_path.glob("t.*")] == [original_bytes]


def test_export_by_aggregates_kept_column(result_directory, export_table):
    reviews = [
        make_review(1, "Inn", 1.0, brand="b"),
        make_review(1, "Lodge", -0.5, brand="b", date=date(2024, 4, 9)),
        make_review(2, "Lodge", 1.0, brand="b", copy=True),
        make_review(3, "Inn", 0.5, brand="a"),
        make_review(4, "Inn", -1.0, brand=None),
    ]
    store_result(result_directory, reviews, keep=["brand"])
    rows = read_jsonl(export_table("summary", "t.jsonl", by="brand"))
    assert list(rows[0]) == ["brand", *list(TABLE_COLUMNS["summary"])[2:]]
    assert [(row["brand"], row["reviews"], row["polarity"]) for row in rows] == [
        ("", 1, -1.0),
        ("a", 1, 0.5),
        ("b", 2, 0.25),
    ]
    trend_rows = read_jsonl(export_table("trends", "t.jsonl", by="brand"))
    assert [row["month"] for row in trend_rows if row["brand"] == "b"] == ["2024-03-01", "2024-04-01"]


def test_export_by_aggregates_topics(result_directory, export_table):
    reviews = [
        make_review(1, "Inn", 1.0, brand="b", topic="service"),
        make_review(1, "Lodge", -0.5, brand="b", topic="service"),
        make_review(2, "Inn", -1.0, brand="a", topic="price"),
        make_review(3, "Inn", -1.0, brand="a"),
    ]
    store_result(result_directory, reviews, keep=["brand"])
    rows = read_jsonl(export_table("topic_summary", "t.jsonl", by="brand"))
    assert list(rows[0]) == ["brand", *list(TABLE_COLUMNS["topic_summary"])[2:]]
    assert [(row["brand"], row["topic"], row["reviews"], row["complaints"]) for row in rows] == [
        ("a", "price", 1, 1),
        ("b", "service", 2, 1),
    ]


def test_export_sorts_themes_by_rank(result_directory, export_table):
    store_result(result_directory, [make_review(index, theme=f"theme {index}") for index in range(3)])
    assert [row["rank"] for row in read_jsonl(export_table("themes", "t.jsonl"))] == [1, 2, 3]


@pytest.mark.parametrize("name", TABLE_COLUMNS)
def test_export_writes_current_columns_for_released_result(name, tmp_path):
    released_result = Path(__file__).parents[1] / "results" / "format-1" / "result"
    opinionflow.export(released_result, name, tmp_path / "t.csv")
    header = next(csv.reader((tmp_path / "t.csv").read_text("utf-8-sig").splitlines()))
    assert header[: len(TABLE_COLUMNS[name])] == list(TABLE_COLUMNS[name])


@pytest.mark.parametrize(("kept_column", "column"), [("source", "kept_source"), ("feature", "kept_feature")])
def test_export_by_prefixes_conflicting_column_name(kept_column, column, result_directory, export_table):
    store_result(
        result_directory,
        [make_review(1, group="g", kept_source="x", feature="x")],
        keep=[kept_column],
        grouped=True,
    )
    (row,) = read_jsonl(export_table("summary", "t.jsonl", by=kept_column))
    assert list(row.items())[:3] == [(column, "x"), ("group", "g"), ("feature", "room")]


@pytest.mark.parametrize(
    ("table", "name", "by", "expected_message"),
    [
        ("sumary", "t.csv", None, "no table 'sumary': choose from reviews"),
        ("summary", "t.xls", None, r"must end in one of \.csv"),
        ("summary", "t.csv", "make", "--by make is not a kept column. Choose from brand"),
        ("pairs", "t.csv", "brand", "summary, trends or topic_summary"),
    ],
)
def test_export_rejects_invalid_arguments_without_writing(
    table, name, by, expected_message, result_directory, export_table, tmp_path
):
    store_result(result_directory, [make_review(1)], keep=["brand"])
    with pytest.raises(InputError, match=expected_message):
        export_table(table, name, by=by)
    assert list(tmp_path.iterdir()) == [result_directory]


@pytest.mark.parametrize(
    ("source", "name"), [("a.csv:2", "a.csv"), ("../a.xlsx[May]:2", "a.xlsx"), ("{}/a.csv:2", "a.csv")]
)
def test_export_refuses_to_overwrite_input(source, name, result_directory, export_table, tmp_path):
    store_result(result_directory, [make_review(1, source=source.format(tmp_path))])
    (tmp_path / name).write_text("user data")
    with pytest.raises(InputError, match="an input of this result"):
        export_table("reviews", name)
    assert (tmp_path / name).read_text() == "user data"
