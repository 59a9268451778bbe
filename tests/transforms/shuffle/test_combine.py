import apache_beam as beam
import pyarrow as pa
from apache_beam.runners.portability.fn_api_runner import FnApiRunner
from apache_beam.testing.util import assert_that, equal_to

from opinionflow.results.store import ResultStore
from opinionflow.transforms.shuffle.combine import SumByKey


def test_sum_by_key_merges_many_spill_files(tmp_path, monkeypatch):
    monkeypatch.setattr("opinionflow.transforms.shuffle.partition.TARGET_FILE_BYTES", 1)
    tables = [pa.table({"noun": ["room", f"n{index % 2}"], "count": [1, index]}) for index in range(25)]
    with beam.Pipeline(FnApiRunner()) as pipeline:
        sums = (
            pipeline | beam.Create([*tables, tables[0][:0]]) | SumByKey(ResultStore(str(tmp_path)), ["noun"])
        )
        columns = sums | beam.Map(lambda table: table.sort_by("noun").to_pydict())
        assert_that(columns, equal_to([{"noun": ["n0", "n1", "room"], "count": [156, 144, 25]}]))
