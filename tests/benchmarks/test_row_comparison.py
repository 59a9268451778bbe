import pyarrow as pa
import pytest

from benchmarks.row_comparison import find_row_difference

COLUMNS = {"feature": ["bed", "room"], "hub": [0.5, None], "modifiers": [["very"], []], "source": ["a", "b"]}


@pytest.mark.parametrize(
    ("overrides", "is_equal"),
    [
        ({"hub": [0.5000001, None], "source": ["c", "d"]}, True),
        ({"hub": [0.50001, None]}, False),
        ({"hub": [0.5, 0.0]}, False),
        ({"feature": ["bed", "roof"]}, False),
        ({"modifiers": [[], ["very"]]}, False),
    ],
)
def test_find_row_difference_ignores_only_order_source_and_rounding(overrides, is_equal):
    difference = find_row_difference(pa.table(COLUMNS), pa.table(COLUMNS | overrides).take([1, 0]))
    assert (difference is None) == is_equal
