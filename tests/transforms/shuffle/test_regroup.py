import apache_beam as beam
import pyarrow as pa
from apache_beam.runners.portability.fn_api_runner import FnApiRunner
from apache_beam.testing.util import assert_that, equal_to

from opinionflow.results.store import ResultStore
from opinionflow.transforms.shuffle.regroup import RegroupBySourceFile, add_source_position


def test_regroup_by_source_file_restores_files_and_row_order(tmp_path, monkeypatch):
    monkeypatch.setattr("opinionflow.transforms.shuffle.partition.TARGET_FILE_BYTES", 1)
    rows = pa.concat_tables(
        add_source_position(pa.table({"value": values, "unused": values}), path)
        for path, values in {"a": [3, 1, 2], "b": [5, 4]}.items()
    )
    shuffled_tables = [rows.take([4, 2]), rows.take([1, 3, 0]), rows[:0]]
    with beam.Pipeline(FnApiRunner()) as pipeline:
        files = (
            pipeline
            | beam.Create(shuffled_tables)
            | RegroupBySourceFile(ResultStore(str(tmp_path)), ["value"])
            | beam.MapTuple(lambda path, table: (path, table.to_pydict()))
        )
        assert_that(files, equal_to([("a", {"value": [3, 1, 2]}), ("b", {"value": [5, 4]})]))
