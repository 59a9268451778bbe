import apache_beam as beam
import pyarrow as pa
from apache_beam.runners.portability.fn_api_runner import FnApiRunner
from apache_beam.testing.util import assert_that

from opinionflow.results.store import ResultStore
from opinionflow.transforms.shuffle.partition import CoalesceTables, Shuffle


def test_shuffle_preserves_rows_and_assigns_each_key_to_one_partition(tmp_path, monkeypatch):
    monkeypatch.setattr("opinionflow.transforms.shuffle.partition.TARGET_FILE_BYTES", 1)
    keys = [None, *map(str, range(19))]
    tables = [pa.table({"key": keys, "value": range(start, start + 20)}) for start in (0, 20, 40)]

    def assert_partitioned(partitions):
        assert len(partitions) == 3
        assert sorted(value for table in partitions for value in table["value"].to_pylist()) == list(
            range(60)
        )
        assert sum(len(table["key"].unique()) for table in partitions) == 20

    with beam.Pipeline(FnApiRunner()) as pipeline:
        shuffle = Shuffle(ResultStore(str(tmp_path)), ["key"], partition_count=3)
        assert_that(pipeline | beam.Create([*tables, tables[0][:0]]) | shuffle, assert_partitioned)


def test_coalesce_tables_flushes_at_target_size_and_bundle_end(monkeypatch):
    table = pa.table({"value": [1, 2]})
    monkeypatch.setattr("opinionflow.transforms.shuffle.partition.TARGET_FILE_BYTES", 2 * table.nbytes)
    coalesce = CoalesceTables()
    coalesce.start_bundle()
    assert [list(map(len, coalesce.process(table))) for _ in range(3)] == [[], [4], []]
    assert [len(output.value) for output in coalesce.finish_bundle()] == [2]
