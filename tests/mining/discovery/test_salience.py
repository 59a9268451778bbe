import numpy as np
import pytest

from opinionflow.mining.discovery.salience import find_critical_drop


@pytest.mark.parametrize(
    ("phi", "min_features", "expected_count"),
    [
        # From rank 2 the drops are 1, 5, 1, 9. Their mean is 4, and 5 is the first drop that is at least 4.
        ([100, 50, 49, 44, 43, 34, 33], 2, 3),
        ([100, 50, 49, 44, 43, 34, 33], 1, 1),
        ([100, 50, 49, 44, 43, 34, 33], 4, 5),
        ([3, 3, 3, 3], 2, 2),
        ([9, 5], 2, 2),
        ([9, 5], 30, 2),
        ([], 30, 0),
    ],
)
def test_find_critical_drop_returns_feature_count(phi, min_features, expected_count):
    assert find_critical_drop(np.array(phi, float), min_features) == expected_count
