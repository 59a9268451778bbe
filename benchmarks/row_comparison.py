"""Compare the rows of two result tables. The tests use the same definition of equality."""

import numpy as np
import pyarrow as pa

_FLOAT_TOLERANCE = 1e-6


def find_row_difference(actual: pa.Table, expected: pa.Table) -> str | None:
    """Describe the first difference, or return None. Row order, `source` and rounding error are ignored."""
    if actual.schema != expected.schema:
        return f"the schema is\n{actual.schema}\nand not\n{expected.schema}"
    if len(actual) != len(expected):
        return f"the row count is {len(actual)}, not {len(expected)}"
    float_columns = [field.name for field in actual.schema if pa.types.is_floating(field.type)]
    exact_columns = [name for name in actual.column_names if name not in (*float_columns, "source")]
    scalar_columns = [name for name in exact_columns if not pa.types.is_nested(actual[name].type)]
    sort_keys = [(name, "ascending") for name in (*scalar_columns, *float_columns)]
    actual, expected = actual.sort_by(sort_keys), expected.sort_by(sort_keys)
    for name in (*exact_columns, *float_columns):
        if actual[name].equals(expected[name]):
            continue
        if name in float_columns:
            arrays = actual[name].to_numpy(), expected[name].to_numpy()
            is_equal = np.isclose(*arrays, rtol=0, atol=_FLOAT_TOLERANCE, equal_nan=True)
        else:
            is_equal = np.array(list(map(pa.Scalar.equals, actual[name], expected[name], strict=True)))
        if not is_equal.all():
            actual_row, expected_row = (
                table.take([is_equal.argmin()]).to_pylist() for table in (actual, expected)
            )
            return f"`{name}` differs: {actual_row[0]} is not {expected_row[0]}"
    return None
