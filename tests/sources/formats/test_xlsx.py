from datetime import date, datetime

import openpyxl
import pytest

from opinionflow.errors import InputError


@pytest.fixture
def workbook():
    return openpyxl.Workbook()


def write_cells(sheet, rows, first_row=1, first_column=1):
    for row, values in enumerate(rows, first_row):
        for column, value in enumerate(values, first_column):
            sheet.cell(row, column, value)


def test_sheet_reader_finds_table_at_offset(read_records, workbook, tmp_path):
    rows = [["Our reviews"], [], ["Review ID", "Date", "Review"], [1001, datetime(2024, 3, 5, 9), "Good."]]
    write_cells(workbook.active, [*rows, [], ["007", "5 Mar 2024", "Fine."]], first_row=100, first_column=3)
    workbook.save(tmp_path / "a.xlsx")
    records = read_records(tmp_path, fields="row review_id date text")
    assert records == [(103, "1001", date(2024, 3, 5), "Good."), (105, "007", date(2024, 3, 5), "Fine.")]


def test_plan_input_reads_review_sheets_and_skips_notes(read_records, workbook, tmp_path):
    write_cells(workbook.active, [["Notes"], ["This is our export."], ["It is not final."]])
    for name in ("May", "June"):
        write_cells(workbook.create_sheet(name), [["text"], ["Good."]])
    workbook.create_sheet("Empty")
    workbook.save(tmp_path / "a.xlsx")
    assert read_records(tmp_path, fields="file") == [f"{tmp_path}/a.xlsx[May]", f"{tmp_path}/a.xlsx[June]"]


def test_sheet_reader_copies_merged_cell_to_its_rows(read_records, workbook, tmp_path):
    write_cells(workbook.active, [["hotel", "text"], ["Inn", "a"], [None, "b"], [None, "c"]], first_column=2)
    workbook.active.merge_cells("B2:B3")
    workbook.save(tmp_path / "a.xlsx")
    assert read_records(tmp_path, fields="entity") == ["Inn", "Inn", ""]


def test_create_sheet_readers_rejects_oversized_sheet(read_records, workbook, tmp_path):
    write_cells(workbook.active, [["text"], ["Good."]])
    workbook.active["ZZ1000000"] = "x"
    workbook.save(tmp_path / "a.xlsx")
    with pytest.raises(InputError, match="1,000,000 rows and 702 columns"):
        read_records(tmp_path)
