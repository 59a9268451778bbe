from datetime import date

import pytest

from opinionflow.errors import InputError
from opinionflow.sources.values.dates import parse_date

DATE_STRINGS = """2024-03-05|2024/3/5|2024.03.05|20240305|20240305120000|2024-03-05T23:59:59-08:00
2024年3月5日
05.03.2024|5/3/24 14:30|05-03-2024|Tue, 05/03/2024|03 5, 2024|Mar 5 2024|March 5th, 2024|5-Mar-24|5. März 2024
mar. 5 mars 2024|5 de marzo de 2024|Tue Mar 05 12:00:00 +0000 2024|Tuesday, March 5, 2024 at 3:04 PM
Reviewed in the United States on March 5, 2024|1709640000|1709640000000|1709640000.5|1.70964E+12|45356|45356,5
２０２４-０３-０５"""


@pytest.mark.parametrize("value", DATE_STRINGS.replace("\n", "|").split("|"))
def test_parse_date_supports_formats(value):
    assert parse_date(value, "dmy") == date(2024, 3, 5)


@pytest.mark.parametrize(
    "value", ["soon", "2024", "0", "31/02/2024", "0000-00-00", "2 weeks ago", "Mar 5", "1.71E+12", "9" * 500]
)
def test_parse_date_returns_none_for_invalid_date(value):
    assert parse_date(value, "dmy") is None


def build_dates_csv(*values):
    return "date,text\n" + "".join(f"{value},Good room.\n" for value in values)


def test_infer_order_uses_last_row_of_large_file(read_records, write_file):
    records = read_records(
        write_file(build_dates_csv(*["01/02/2024"] * 5000, "01/13/2024")), fields="date", worker_count=4
    )
    assert set(records) == {date(2024, 1, 2), date(2024, 1, 13)}


def test_infer_order_requires_option_for_ambiguous_dates(read_records, write_file):
    path = write_file(build_dates_csv("01/01/2024", "01/02/2024"))
    with pytest.raises(InputError, match=r"01/02/2024 in row 3.*--date-order"):
        read_records(path)
    assert read_records(path, fields="date", date_order="dmy")[1] == date(2024, 2, 1)
    assert read_records(path, fields="date", date_order="mdy")[1] == date(2024, 1, 2)


def test_infer_order_accepts_equal_day_and_month(read_records, write_file):
    assert read_records(write_file(build_dates_csv("04/04/2024")), fields="date") == [date(2024, 4, 4)]


def test_infer_order_rejects_conflicting_orders(read_records, write_file):
    with pytest.raises(InputError, match=r"day first .*13/01/2024.* month first .*01/13/2024"):
        read_records(write_file(build_dates_csv("13/01/2024", "01/13/2024", "01/02/2024")))


def test_infer_order_obeys_option_despite_contrary_date(read_records, write_file):
    path = write_file(build_dates_csv("01/13/2024", "01/02/2024"))
    assert read_records(path, fields="date bad_date", date_order="dmy") == [
        (None, True),
        (date(2024, 2, 1), False),
    ]


def test_infer_order_rejects_option_that_most_dates_contradict(read_records, write_file):
    path = write_file(build_dates_csv("01/13/2024", "01/25/2024", "01/02/2024"))
    with pytest.raises(
        InputError, match=r"month first \(01/13/2024 in row 2\).*contradicts --date-order dmy"
    ):
        read_records(path, date_order="dmy")


def test_infer_order_reads_file_without_ambiguous_dates_under_either_option(read_records, write_file):
    path = write_file(build_dates_csv("03/25/2024"))
    assert read_records(path, fields="date", date_order="dmy") == [date(2024, 3, 25)]


def test_build_record_flags_invalid_date_without_rejecting(read_records, write_file):
    records = read_records(
        write_file(build_dates_csv("25/12/2024", "13/25/2024", "")), fields="date bad_date reason"
    )
    assert records == [(date(2024, 12, 25), False, None), (None, True, None), (None, False, None)]
