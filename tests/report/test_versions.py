import pyarrow as pa
import pytest

from opinionflow.report.versions import build_version_key, find_version_column


def test_build_version_key_orders_naturally():
    expected = ["4.9", "v4.10", "4.10.1", "4.10.1 (88)", "5.0-beta2", "5.0-beta10", "5.0rc1", "5.0", "10"]
    assert sorted(sorted(expected), key=build_version_key) == expected


@pytest.mark.parametrize(
    ("columns", "segment_column", "expected"),
    [
        ({"App Version Code": "4100", "App Version Name": "4.10"}, None, "App Version Name"),
        ({"Android OS Version": "14.0", "brand": "North"}, None, None),
        ({"os_version": "14.0", "app_version": "4.10"}, "os_version", "os_version"),
        ({"price": "4.99", "visited": "1.2.2024", "release_date": "2024-01-01"}, None, None),
        ({"price": "4.99", "tag": "4.10.2"}, None, "tag"),
    ],
)
def test_find_version_column(columns, segment_column, expected):
    table = pa.table({name: [value, None] for name, value in columns.items()})
    assert find_version_column(table, segment_column) == expected
