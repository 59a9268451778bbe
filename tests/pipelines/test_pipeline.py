"""Run the pipeline in process, with Beam's type checks enabled and a deterministic extractor."""

import csv
import random
from types import SimpleNamespace

import apache_beam as beam
import pyarrow as pa
import pytest
from apache_beam.metrics import MetricsFilter
from apache_beam.runners.portability.fn_api_runner import FnApiRunner

from opinionflow.mining.methods import Method
from opinionflow.pipelines.pipeline import run_job
from opinionflow.pipelines.spec import JobSpec
from opinionflow.results.store import ResultStore
from opinionflow.sources.options import ReadOptions
from opinionflow.sources.planner import plan_input
from tests.append_scenarios import LONG_TEXT, use_stub_executor
from tests.tables import assert_same_tables


@pytest.fixture(autouse=True)
def stub_method(monkeypatch):
    use_stub_executor(monkeypatch)


def mine_rows(directory, rows, partition_count=1, create_runner=FnApiRunner):
    """Run a job over `(entity, date, text)` rows. The return value has `table`, like `Results`."""
    directory.mkdir(exist_ok=True)
    input_path = directory / "in.csv"
    with input_path.open("w", newline="") as file:
        csv.writer(file).writerows([("entity", "date", "text"), *rows])
    store = ResultStore(str(directory / "out"))
    work_units = plan_input([str(input_path)], ReadOptions(), 1).units
    job = JobSpec(
        work_units, store, Method(), features=None, min_features=30, partition_count=partition_count
    )
    pipelines = []

    def create_pipeline():
        pipelines.append(beam.Pipeline(create_runner()))
        return pipelines[-1]

    job_result = run_job(job, create_pipeline)

    def read_table(name):
        parts = [store.read_table(part.path) for part in job_result.parts if part.table_name == name]
        return pa.concat_tables([store.output_schema.get_table_schema(name).empty_table(), *parts])

    return SimpleNamespace(table=read_table, job_result=job_result, pipelines=pipelines)


def read_counters(pipeline):
    metrics = pipeline.result.metrics().query(MetricsFilter().with_namespace("opinionflow"))
    return {counter.key.metric.name: counter.committed for counter in metrics["counters"]}


def test_run_job_counts_copy_in_its_entity_but_once_across_entities(tmp_path):
    rows = [("a", "", LONG_TEXT), ("b", "", LONG_TEXT), ("b", "", LONG_TEXT), ("b", "", "A bad room.")]
    run = mine_rows(tmp_path, rows)

    def read_rows(table_name, *columns):
        return sorted(tuple(row.values()) for row in run.table(table_name).select(columns).to_pylist())

    assert read_rows("reviews", "entity", "copy") == [("a", False), ("b", False), ("b", True)]
    assert read_rows("rejects", "reason") == [("duplicate",)]
    assert read_rows("summary", "entity", "reviews", "polarity") == [("a", 1, 0.5), ("b", 2, 0.0)]
    assert read_rows("features", "feature", "phi", "reviews", "positive", "negative") == [
        ("room", 2, 2, 1, 1)
    ]
    assert read_rows("pairs", "opinion", "reviews") == [("bad", 1), ("good", 1)]
    assert read_rows("authorities", "entity") == [("a",), ("b",), ("b",)]
    assert run.job_result.record_counts.record_count == 4


def test_run_job_reports_record_counters(tmp_path):
    texts = [LONG_TEXT, LONG_TEXT, "A good bed.", "A bad room.", "", "It went boom."]
    (pipeline,) = mine_rows(tmp_path, [("a", "", text) for text in texts]).pipelines
    assert read_counters(pipeline) == {"records_read": 6, "records_mined": 4, "records_rejected": 3}


def test_run_job_is_independent_of_row_order_partitions_rounds_and_retries(tmp_path, monkeypatch):
    rng = random.Random(3)

    def generate_text():
        sentences = (
            f"We had a {rng.choice(['good', 'bad'])} {noun}." for noun in ("room", "bed", "breakfast")
        )
        return " ".join(sentence for sentence in sentences if rng.random() < 0.8)

    rows = [(rng.choice("abc"), f"2024-0{rng.randint(1, 3)}-15", generate_text()) for _ in range(120)]
    baseline = mine_rows(tmp_path / "baseline", rows)
    monkeypatch.setattr("opinionflow.pipelines.pipeline.HITS_STEPS_PER_ROUND", 4)
    rng.shuffle(rows)
    partitioned = mine_rows(
        tmp_path / "partitioned", rows, partition_count=3, create_runner=lambda: FnApiRunner(bundle_repeat=1)
    )
    assert partitioned.job_result.hits.step_count == baseline.job_result.hits.step_count > 4
    assert len(baseline.table("trends")) == 27
    assert_same_tables(partitioned, baseline)


def test_run_job_reuses_facts_only_for_identical_records(tmp_path, monkeypatch):
    first = mine_rows(tmp_path, [("a", "", "A good room.")])
    monkeypatch.setattr(Method, "load", lambda method: lambda texts: 1 / 0)
    repeated = mine_rows(tmp_path, [("a", "", "A good room.")])
    assert repeated.job_result.facts_paths == first.job_result.facts_paths
    assert read_counters(repeated.pipelines[0]).get("records_mined", 0) == 0
    changed = mine_rows(tmp_path, [("a", "", "A good bed.")])
    assert changed.job_result.record_counts.rejects_by_reason == {"failed": 1}
