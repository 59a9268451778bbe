"""Compare the tables of two results."""

import pyarrow.compute as pc

from benchmarks.row_comparison import find_row_difference
from opinionflow.results.schemas import TABLE_COLUMNS


def assert_same_tables(actual, expected, ignored_reason=None):
    """Assert that all tables are equal, with floats to 1e-6.

    Row order, the `source` column and rejects whose reason is `ignored_reason` are ignored.
    """
    for name in TABLE_COLUMNS:
        tables = [actual.table(name), expected.table(name)]
        if name == "rejects" and ignored_reason:
            tables = [table.filter(pc.field("reason") != ignored_reason) for table in tables]
        difference = find_row_difference(*tables)
        assert difference is None, f"In {name}, {difference}"
