import pytest

from opinionflow.records.file_series import continues_series


@pytest.mark.parametrize(
    ("earlier_name", "later_name"),
    [("week-9.csv", "week-10.csv"), ("export_Feb.csv", "export_March.csv"), ("tuesday.csv", "friday.csv")],
)
def test_continues_series_accepts_only_later_name(earlier_name, later_name):
    assert continues_series(later_name, earlier_name)
    assert not continues_series(earlier_name, later_name)


@pytest.mark.parametrize(
    ("earlier_name", "name"),
    [("a-1.csv", "copy-2.csv"), ("market.csv", "mayket.csv"), ("<table 1>", "<table 2>")],
)
def test_continues_series_rejects_other_series(earlier_name, name):
    assert not continues_series(name, earlier_name)
