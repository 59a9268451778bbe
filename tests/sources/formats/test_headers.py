import csv
import io

import openpyxl
import pytest

NAMES = ["StartDate", "Progress", "ResponseId", "Q2"]
LABELS = ["Start Date", "Progress", "Response ID", "Comments"]
IMPORT_IDS = [f'{{"ImportId":"{name}"}}' for name in NAMES]
DATA = ["2024-03-15", "100", "R_1", "The soup was cold."]


@pytest.mark.parametrize("suffix", ["csv", "xlsx"])
@pytest.mark.parametrize(
    "header_rows",
    [
        [NAMES, LABELS, IMPORT_IDS],
        [NAMES, IMPORT_IDS],
        [NAMES, LABELS],
        [["V1", "V2", "V3", "Q2"], ["StartDate", "Finished", "ResponseID", "How was it?"]],
        [["Start Date", "Collector ID", "Return?", "Q2"], ["", "", "Response", "Open-Ended Response"]],
        [["Respondent ID", "Rate us", "", "Q2"], ["", "Food", "Service", ""]],
        [NAMES],
    ],
)
def test_find_label_rows_skips_survey_headers(read_records, write_file, header_rows, suffix):
    rows = [*header_rows, DATA, *header_rows, DATA]
    text, binary, workbook = io.StringIO(), io.BytesIO(), openpyxl.Workbook()
    csv.writer(text).writerows(rows)
    for row in rows:
        workbook.active.append(row)
    workbook.save(binary)
    path = write_file((text if suffix == "csv" else binary).getvalue(), f"survey.{suffix}")
    assert read_records(path, fields="text", columns={"text": "Q2"}) == [DATA[-1]] * 2
