import shutil

import apache_beam as beam
import pytest
from apache_beam.runners.portability.fn_api_runner import FnApiRunner
from apache_beam.testing.util import assert_that, equal_to

from opinionflow.errors import OpinionflowError
from opinionflow.results.store import ResultStore
from opinionflow.transforms.shuffle.staging import CreateFromFile, StagedObject


def test_create_from_file_excludes_items_from_pipeline_proto(tmp_path):
    items = [str(digit) * 100_000 for digit in range(10)]
    with beam.Pipeline(FnApiRunner()) as pipeline:
        lengths = pipeline | CreateFromFile(ResultStore(str(tmp_path)), items) | beam.Map(len)
        assert pipeline.to_runner_api().ByteSize() < 100_000
        assert_that(lengths, equal_to([100_000] * 10))


def test_staged_object_load_rejects_modified_or_missing_file(tmp_path):
    store = ResultStore(str(tmp_path))
    first, second = StagedObject.dump("first", store), StagedObject.dump("second", store)
    assert first.load() == "first"
    shutil.move(tmp_path / second.path, tmp_path / first.path)
    with pytest.raises(OpinionflowError, match="was modified after this run wrote it"):
        first.load()
    with pytest.raises(OpinionflowError, match=f"Workers cannot access {tmp_path}"):
        second.load()
