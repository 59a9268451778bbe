from dataclasses import replace

import pytest

from opinionflow.errors import OpinionflowError
from opinionflow.mining.methods import Method
from opinionflow.results.store import ResultStore
from opinionflow.runners.model_staging import stage_method


def test_staged_method_rejects_package_digest_mismatch(tmp_path):
    staged_method = stage_method(Method("learned"), ResultStore(str(tmp_path)))
    assert staged_method.describe() == Method("learned").describe()
    with pytest.raises(OpinionflowError, match="differs from the driver's"):
        replace(staged_method, package_digest="older").load()
