from benchmarks.markdown import MarkdownWriter, format_timing
from benchmarks.measure import Measurement


def test_format_timing_returns_median_range_run_count_and_peak_memory():
    runs = [Measurement(12, 10**9), Measurement(10, 15 * 10**8), Measurement(500, 10**9)]
    assert format_timing(runs) == ["12.0", "10.0–500", "3", "1.50"]


def test_write_row_records_failure_and_continues(capsys):
    writer = MarkdownWriter()
    writer.start_table(["Operation"], ["Seconds"])
    for name, seconds in (("invalid", "x"), ("valid", "2")):
        with writer.write_row(name) as cells:
            cells.append(str(int(seconds)))
    assert capsys.readouterr().out.splitlines()[-2:] == ["| invalid | failed |", "| valid | 2 |"]
    assert writer.failures == ["invalid"]
